"""A contest's way of scoring, in sentences for the kit and the site."""

from collections.abc import Sequence

from judge.report.wording import counted, number, percent
from judge.results import Group, LatePenalty, Method, ProblemInfo, ProblemMethod, PuzzleInfo
from judge.scoring.gaps import WIDEST_TIE
from judge.scoring.grading import groups_in

ZERO_AND_BELOW = (
    "A score that equals the best always earns 100. Where both are negative, the smaller in size "
    "is taken as a percentage of the larger. Where one is zero or their signs differ, it earns 0."
)


def who_wins(method: Method, unit: str, scored: bool) -> str:
    if method.has_partial_credit:
        best = "sum over the problems" if method.has_several_problems else "score"
        ties = _by_time(method, "Among equal scores that passed every puzzle, ")
        return f"The highest {best} wins. {ties or 'Equal scores share a rank: time is ignored.'}"
    attempts = _attempts(method.by_problem[""])
    if not scored:
        ties = (
            _by_time(method, "") or "All that pass every puzzle share first place: time is ignored."
        )
        return f"Every right answer is worth the same.{attempts} {ties}"
    best = f"The {'lowest' if method.objective == 'min' else 'highest'} total of {unit} wins."
    ties = _by_time(method, "Among equal totals, ") or "Equal totals share a rank: time is ignored."
    return f"{best}{attempts} {ties}"


def how_scored(method: ProblemMethod, info: ProblemInfo, puzzles: Sequence[PuzzleInfo]) -> str:
    """One problem, under partial credit."""
    own = [puzzle for puzzle in puzzles if puzzle.problem == method.id]
    if method.grading:
        how = _grading(method.grading, info)
    elif method.scoring == "relative":
        how = _relative(method, info, own)
    else:
        how = _points(method, info, own)
    worth = (
        ""
        if method.worth is None
        else f" That is scaled to what the problem is worth: {number(method.worth)}."
    )
    return how + worth + _attempts(method)


def lateness(penalty: LatePenalty) -> str:
    return (
        f"Each day begun after the deadline costs {percent(penalty.per_day)} of the score. After "
        f"{counted(penalty.max_days, 'day')}, an entry earns nothing."
    )


def _points(method: ProblemMethod, info: ProblemInfo, puzzles: Sequence[PuzzleInfo]) -> str:
    sentences = []
    if single := {puzzle.points for puzzle in puzzles if puzzle.group is None}:
        low, high = number(min(single)), number(max(single))
        points = (
            f"{low} point{'s' * (low != '1')}" if low == high else f"from {low} to {high} points"
        )
        outside = " outside the groups" * any(puzzle.group for puzzle in puzzles)
        sentences.append(f"Each puzzle{outside} that is passed earns {points}.")
    if groups := dict.fromkeys(puzzle.group for puzzle in puzzles if puzzle.group):
        listed = ", ".join(f"{name} {number(method.groups[name])}" for name in groups)
        sentences.append(f"A group earns its points only if all its puzzles are passed: {listed}.")
    if info.has_checker:
        sentences.append("The checker may give other points for an answer that it accepts.")
    return " ".join([*sentences, "The score is the sum."])


def _grading(root: Group, info: ProblemInfo) -> str:
    stops = any(each.stops for each in groups_in(root))
    skipping = " Puzzles that can no longer change the score are skipped." * stops
    if root.aggregation == "pass-fail":
        return (
            f"An entry that is accepted earns {number(root.max_score)}, and any other 0.{skipping}"
        )
    secret = next((each for each in groups_in(root) if each.name == "secret"), root)
    groups = [each for each in secret.items if isinstance(each, Group)]
    listed = ", ".join(
        each.name + ("" if each.max_score is None else f" up to {number(each.max_score)}")
        for each in groups
    )
    most = "" if root.max_score is None else f", of at most {number(root.max_score)}"
    return (
        f"The problem's package gives the score{most}"
        + f", from its groups: {listed}" * bool(groups)
        + "."
        + " Its validator may score each answer." * info.scored
        + skipping
    )


def _relative(method: ProblemMethod, info: ProblemInfo, puzzles: Sequence[PuzzleInfo]) -> str:
    best, ratio = ("fewest", "best / own") if method.objective == "min" else ("most", "own / best")
    weighted = ", weighted by the puzzles' points" * (len({each.points for each in puzzles}) > 1)
    return (
        f"Each puzzle earns 100 x {ratio}, where the best is the {best} {info.unit} of any entry "
        f"in competition, or 0 if it is failed. The score is the mean{weighted}."
    )


def when_behind(method: Method) -> str:
    """Under `tie_break: adaptive`."""
    margin = percent(method.margin)
    if method.margin >= WIDEST_TIE:
        return f"An entry ranks behind a rival if its time is more than {margin} higher."
    least = method.sequential * (
        f" A small gap needs {counted(method.least_rounds, 'round')}, unless the slower entry "
        "slept too long to get them."
    )
    return (
        f"An entry ranks behind a rival if its time is more than {percent(WIDEST_TIE)} higher, or "
        f"more than {margin} higher and the rounds that both ran show that it is slower with 95% "
        f"confidence.{least}"
    )


def _attempts(method: ProblemMethod) -> str:
    sentence = f" Each puzzle is run {method.attempts} times, and the worst attempt counts."
    return sentence * (method.attempts > 1)


def _by_time(method: Method, among: str) -> str:
    """Empty if time is ignored."""
    rule = {
        "adaptive": (
            "less CPU time wins. Entries share a rank unless one is shown to be more than "
            f"{percent(method.margin)} slower."
        ),
        "strict": "the lower mean CPU time wins, however small the gap.",
        "none": "",
    }[method.tie_break]
    return rule and (among + rule if among else rule[0].upper() + rule[1:])
