"""A problem's tree of groups: their verdicts and scores, and the puzzles that they leave unjudged.

A package states its tree, and the points and groups of contest.yaml make one.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias, TypeVar

from msgspec.structs import replace

from judge.results import Group, Outcome, ProblemMethod, PuzzleInfo, Score, Verdict
from judge.scoring.numbers import exact

Outcomes: TypeAlias = Sequence[Outcome]  # of one entry, on one problem
Failures: TypeAlias = Mapping[int, Verdict]  # by position; any other puzzle counts as accepted

_WORST_FIRST = (
    *(Verdict.JUDGE_ERROR, Verdict.BUILD_FAILED, Verdict.CRASH, Verdict.MEMORY_LIMIT),
    *(Verdict.CPU_LIMIT, Verdict.WALL_LIMIT, Verdict.OUTPUT_LIMIT, Verdict.WRONG_ANSWER),
    *(Verdict.NOT_ATTEMPTED, Verdict.ACCEPTED),
)
_NONE = Fraction(0)
_T = TypeVar("_T")


class Grade(NamedTuple):
    verdict: Verdict
    score: Fraction


class Earnings(NamedTuple):
    """Of one entry, on one problem."""

    puzzles: Sequence[Score | Fraction | None]
    score: Fraction
    best: int = 0  # these two as in `Standing`
    sole_best: int = 0


class _Judged(NamedTuple):
    group: Group
    verdict: Verdict
    reached: "list[int | _Judged]"


class _Scored(NamedTuple):
    item: int | _Judged
    score: Fraction
    parts: "Sequence[_Scored]" = ()  # one for each item that was reached


def tree_of(problem: ProblemMethod, puzzles: Sequence[PuzzleInfo]) -> Group:
    """In contest.yaml, a group earns what its worst puzzle would, and any other puzzle is a group
    by itself."""
    if problem.grading:
        return problem.grading
    members: dict[str | int, list[int]] = {}
    for position, puzzle in enumerate(puzzles):
        members.setdefault(position if puzzle.group is None else puzzle.group, []).append(position)
    groups = []
    for positions in members.values():
        first = puzzles[positions[0]]
        points = points_of(first, problem)
        groups.append(
            Group(
                name=first.group or first.id,
                items=tuple(positions),
                aggregation="min",
                max_score=points,
                accept_score=points,
                forfeits=True,
                by_points=True,
            )
        )
    return Group(name="", items=tuple(groups), by_points=True)


def points_of(puzzle: PuzzleInfo, problem: ProblemMethod) -> Score:
    """In a group, those of the whole group."""
    return puzzle.points if puzzle.group is None else problem.groups[puzzle.group]


def groups_in(group: Group) -> Iterator[Group]:
    """It and all beneath it, in order."""
    yield group
    for item in group.items:
        if isinstance(item, Group):
            yield from groups_in(item)


def puzzles_in(group: Group) -> list[int]:
    return [item for each in groups_in(group) for item in each.items if isinstance(item, int)]


def unstopped(group: Group) -> Group:
    """The same, but that no failure ends a group."""
    items = (unstopped(each) if isinstance(each, Group) else each for each in group.items)
    return replace(group, items=tuple(items), stops=False)


def skipped(root: Group, failures: Failures) -> set[int]:
    def reached(item: int | _Judged) -> list[int]:
        return [item] if isinstance(item, int) else [n for i in item.reached for n in reached(i)]

    return set(puzzles_in(root)).difference(reached(_judged(root, failures)))


def verdict_of(outcomes: Outcomes, root: Group | None = None) -> Verdict:
    """Of a submission: its first failure that is beyond doubt, unless its package forgives that."""
    failures = {n: each.verdict for n, each in enumerate(outcomes) if not each.accepted}
    is_pass_fail = root and root.aggregation == "pass-fail"
    if root and is_pass_fail and _judged(root, failures).verdict is Verdict.ACCEPTED:
        return Verdict.ACCEPTED
    tried = [each for each in outcomes if each.verdict is not Verdict.NOT_ATTEMPTED]
    if failed := [each for each in tried if not each.accepted]:
        return next((each.verdict for each in failed if each.is_final), Verdict.JUDGE_ERROR)
    return Verdict.ACCEPTED if tried else Verdict.NOT_ATTEMPTED


def grades(root: Group, outcomes: Outcomes) -> dict[str, Grade]:
    """By name, for the groups that were reached."""

    def named(scored: _Scored) -> Iterator[tuple[str, Grade]]:
        if isinstance(scored.item, _Judged):
            for part in scored.parts:
                yield from named(part)
            yield scored.item.group.name, Grade(scored.item.verdict, scored.score)

    return dict(named(_graded(root, outcomes)))


def by_grading(root: Group, outcomes: Outcomes) -> Earnings:
    """A group's score is shared out among its items, in proportion to their own."""
    each = [_NONE] * len(outcomes)
    if all(one.verdict in (Verdict.BUILD_FAILED, Verdict.NOT_ATTEMPTED) for one in outcomes):
        return Earnings(each, _NONE)  # and not what a rejected run would score

    def share_out(scored: _Scored, amount: Fraction) -> None:
        if isinstance(scored.item, int):
            each[scored.item] = amount
            return
        group = scored.item.group
        parts = _that_count(scored.parts, group)
        whole = 0 if group.by_points else sum(part.score for part in parts)
        equal = amount / len(parts) if parts[1:] else amount
        for part in parts:
            if group.by_points and isinstance(part.item, _Judged):
                share_out(part, part.score)
            else:
                share_out(part, amount * part.score / whole if whole else equal)

    graded = _graded(root, outcomes)
    share_out(graded, graded.score)
    return Earnings(each, graded.score)


def full_score(root: Group) -> Fraction | None:
    if root.max_score is None and root.by_points:  # no float would hold the sum exactly
        return sum((exact(each.max_score or 0) for each in groups_in(root)), _NONE)
    return None if root.max_score is None else exact(root.max_score)


def earned(outcome: Outcome, points: Fraction) -> Fraction:
    if outcome.score is None:
        return _NONE
    if outcome.score_is_points:
        return exact(outcome.score)
    return points if outcome.share is None else points * exact(outcome.share)


def puzzle_score(group: Group) -> Fraction:
    """What an accepted puzzle of the group scores, unless its checker says otherwise."""
    if group.accept_score is not None:
        return exact(group.accept_score)
    return exact(group.max_score or 0) / (len(group.items) if group.aggregation == "sum" else 1)


def _judged(root: Group, failures: Failures) -> _Judged:
    accepted: set[str] = set()

    def judge(group: Group) -> _Judged:
        reached: list[int | _Judged] = []
        verdicts: list[Verdict] = []
        for item in group.items if accepted.issuperset(group.requires) else ():
            reached.append(one := judge(item) if isinstance(item, Group) else item)
            verdicts.append(
                failures.get(one, Verdict.ACCEPTED) if isinstance(one, int) else one.verdict
            )
            if group.stops and verdicts[-1] is not Verdict.ACCEPTED:
                break
        if (verdict := _verdict(group, _that_count(verdicts, group))) is Verdict.ACCEPTED:
            accepted.add(group.name)
        return _Judged(group, verdict, reached)

    return judge(root)


def _that_count(reached: Sequence[_T], group: Group) -> Sequence[_T]:
    return reached[-1:] if group.last_only else reached


def _verdict(group: Group, verdicts: Sequence[Verdict]) -> Verdict:
    if not verdicts:
        return Verdict.NOT_ATTEMPTED
    if group.verdict == "always_accept" or (group.any_accepted and Verdict.ACCEPTED in verdicts):
        return Verdict.ACCEPTED
    if group.verdict == "worst_error":
        return min(verdicts, key=_WORST_FIRST.index)
    return next((each for each in verdicts if each is not Verdict.ACCEPTED), Verdict.ACCEPTED)


def _graded(root: Group, outcomes: Outcomes) -> _Scored:
    def score(item: int | _Judged, parent: Group) -> _Scored:
        if isinstance(item, int):
            return _Scored(item, _of_a_puzzle(outcomes[item], parent))
        group, verdict, reached = item
        parts = [score(each, group) for each in reached]
        scores = [part.score for part in _that_count(parts, group)]
        if group.accepts_once:
            own = [outcomes[n] for n in _that_count(reached, group) if isinstance(n, int)]
            scores = _given(own, scores) or [puzzle_score(group) * (verdict is Verdict.ACCEPTED)]
        return _Scored(item, _aggregate(group, verdict, scores), parts)

    failures = {n: each.verdict for n, each in enumerate(outcomes) if not each.accepted}
    return score(_judged(root, failures), root)


def _of_a_puzzle(outcome: Outcome, group: Group) -> Fraction:
    if outcome.accepted:
        return earned(outcome, _NONE if group.accepts_once else puzzle_score(group))
    kept = outcome.share if group.accepts_once else None
    return exact(group.reject_score if kept is None else kept)


def _given(outcomes: Outcomes, scores: Sequence[Fraction]) -> list[Fraction]:
    """What the checker gave, and what failures earn. Empty if it gave nothing."""
    if not any(each.score_is_points or each.share is not None for each in outcomes):
        return []
    pairs = zip(outcomes, scores, strict=True)
    return [score for each, score in pairs if each.score_is_points or not each.accepted]


def _aggregate(group: Group, verdict: Verdict, scores: Sequence[Fraction]) -> Fraction:
    is_all_or_nothing = group.forfeits or group.aggregation == "pass-fail"
    if not scores or (is_all_or_nothing and verdict is not Verdict.ACCEPTED):
        return exact(group.reject_score)
    match group.aggregation:
        case "pass-fail":
            return exact(group.max_score or 0)
        case "min":
            return min(scores)
        case "max":
            return max(scores)
        case "avg":
            return sum(scores, _NONE) / len(scores)
    return sum(scores, _NONE)
