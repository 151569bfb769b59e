"""From all entries' outcomes to their scores. Nothing else decides who has one, and so a rank."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from judge.results import (
    Adjustment,
    EntryReport,
    LatePenalty,
    Method,
    Objective,
    Outcome,
    ProblemMethod,
    PuzzleInfo,
    Ruling,
    Score,
)
from judge.scoring.earnings import FULL_MARKS, Best, best_of, by_points, by_relative, points_of
from judge.scoring.grading import by_grading, full_score
from judge.scoring.numbers import badness, exact, plain, total


@dataclass
class EntryScore:
    """The fields are those of `Standing`."""

    exact: Fraction | None = None  # what it is ranked on
    total: Score | None = None
    points: list[Score | None] = field(default_factory=list)
    problems: dict[str, Score] = field(default_factory=dict)
    best: int = 0
    sole_best: int = 0
    adjustments: list[Adjustment] = field(default_factory=list)

    @property
    def score(self) -> Score | None:
        if self.exact is None:
            return None
        is_the_total = self.total is not None and exact(self.total) == self.exact
        return self.total if is_the_total else plain(self.exact)


def score_entries(
    entries: Sequence[EntryReport],
    puzzles: Sequence[PuzzleInfo],
    method: Method,
    rulings: Iterable[Ruling] = (),
) -> dict[str, EntryScore]:
    """By name. It takes them all together, since a relative score depends on the rivals."""
    scores = {entry.name: _before_problems(entry, len(puzzles)) for entry in entries}
    rulings = [ruling for ruling in rulings if ruling.entries[0] in scores]
    aside = {each.entries[0] for each in rulings if each.sets_aside}
    for problem in method.by_problem.values():
        positions = [n for n, puzzle in enumerate(puzzles) if puzzle.problem == problem.id]
        outcomes = {entry.name: [entry.outcomes[n] for n in positions] for entry in entries}
        own_puzzles = [puzzles[n] for n in positions]
        bests = []
        if problem.scoring == "relative":
            rivals = [each for name, each in outcomes.items() if name not in aside]
            bests = [
                best_of((r[n] for r in rivals), problem.objective) for n in range(len(positions))
            ]
        for entry in entries:
            score, own = scores[entry.name], outcomes[entry.name]
            points, earned = _problem_score(own, own_puzzles, problem, bests)
            for position, each in zip(positions, points, strict=True):
                score.points[position] = each
            if bests and entry.name not in aside:
                _count_bests(score, own, bests)
            if earned is not None:
                _add_problem(score, earned, problem.id, entry.days_late, method.late)
    for ruling in rulings:
        if ruling.kind == "adjust":
            score = scores[ruling.entries[0]]
            score.exact = None if score.exact is None else score.exact + exact(ruling.by)
            score.adjustments.append(Adjustment(kind="ruling", by=ruling.by, reason=ruling.reason))
    return scores


def full_marks(puzzles: Sequence[PuzzleInfo], method: Method) -> Fraction | None:
    """A total has none."""
    if method.has_several_problems:
        return sum((exact(each.worth or 0) for each in method.problems), Fraction(0)) or None
    problem = method.by_problem[""]
    if problem.grading:
        return full_score(problem.grading) or None
    if problem.scoring == "points":
        units = {each.group or n: points_of(each, problem) for n, each in enumerate(puzzles)}
        return sum(units.values(), Fraction(0)) or None
    return FULL_MARKS if problem.scoring == "relative" else None


def late_share(days: int, penalty: LatePenalty) -> Fraction:
    """The share of its score that an entry loses."""
    whole = Fraction(1)
    return whole if days > penalty.max_days else min(whole, days * exact(penalty.per_day))


def over_par(
    outcomes: Sequence[Outcome], puzzles: Sequence[PuzzleInfo], objective: Objective
) -> Score | None:
    """How much worse than par, on the puzzles that were passed. None if any puzzle has no par."""
    terms: list[Score] = []
    for outcome, puzzle in zip(outcomes, puzzles, strict=True):
        if puzzle.par is None:
            return None
        if outcome.score is not None:
            terms += badness(outcome.score, objective), -badness(puzzle.par, objective)
    return total(terms)


def _before_problems(entry: EntryReport, puzzles: int) -> EntryScore:
    own = total(outcome.score or 0 for outcome in entry.outcomes) if entry.valid else None
    return EntryScore(total=own, points=[None] * puzzles)


def _problem_score(
    outcomes: Sequence[Outcome],
    puzzles: Sequence[PuzzleInfo],
    method: ProblemMethod,
    bests: Sequence[Best],
) -> tuple[Sequence[Score | None], Fraction | None]:
    """What each puzzle earned, and the problem's score if the entry has one."""
    if method.scoring == "total":
        own = [outcome.score for outcome in outcomes]
        is_valid = all(outcome.accepted for outcome in outcomes)
        return own, exact(total(each or 0 for each in own)) if is_valid else None
    if method.grading:
        earnings = by_grading(method.grading, outcomes)
    elif method.scoring == "points":
        earnings = by_points(outcomes, puzzles, method)
    else:
        earnings = by_relative(outcomes, puzzles, method, bests)
    scale = 1 if method.worth is None else exact(method.worth) / (earnings.out_of or 1)
    return list(map(plain, earnings.puzzles)), earnings.score * scale


def _count_bests(score: EntryScore, outcomes: Sequence[Outcome], bests: Sequence[Best]) -> None:
    for outcome, best in zip(outcomes, bests, strict=True):
        if outcome.accepted and outcome.score == best.score:
            score.best += 1
            score.sole_best += best.holders == 1


def _add_problem(
    score: EntryScore,
    earned: Fraction,
    problem: str,
    days_late: Mapping[str, int],
    penalty: LatePenalty | None,
) -> None:
    if penalty and earned and (days := days_late.get(problem)):
        share = late_share(days, penalty)
        what = f"{problem} was " * bool(problem) + f"{days} day{'s' * (days > 1)} late"
        reason = f"{what}, which costs {plain(100 * share)}%"
        earned -= (lost := share * abs(earned))
        score.adjustments.append(Adjustment(kind="late", by=plain(-lost), reason=reason))
    if problem:
        score.problems[problem] = plain(earned)
    score.exact = (score.exact or 0) + earned
