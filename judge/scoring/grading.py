"""The verdicts and scores of a problem package's groups, and which puzzles they leave unjudged."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from judge.results import Group, Outcome, Verdict
from judge.scoring.earnings import Earnings, earned
from judge.scoring.numbers import exact

Failures: TypeAlias = Mapping[int, Verdict]  # by position; any other puzzle counts as accepted

_WORST_FIRST = (
    *(Verdict.JUDGE_ERROR, Verdict.BUILD_FAILED, Verdict.CRASH, Verdict.MEMORY_LIMIT),
    *(Verdict.CPU_LIMIT, Verdict.WALL_LIMIT, Verdict.OUTPUT_LIMIT, Verdict.WRONG_ANSWER),
    *(Verdict.NOT_ATTEMPTED, Verdict.ACCEPTED),
)
_NONE = Fraction(0)


class Grade(NamedTuple):
    verdict: Verdict
    score: Fraction


class _Judged(NamedTuple):
    verdict: Verdict
    items: tuple[int | Group, ...]  # those that were reached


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
    judged = _judged(root, failures).values()
    reached = {item for each in judged for item in each.items if isinstance(item, int)}
    return set(puzzles_in(root)) - reached


def grades(root: Group, outcomes: Sequence[Outcome]) -> dict[str, Grade]:
    """By name, for the groups that were reached."""
    scores = _Scores(root, outcomes)
    return {name: Grade(each.verdict, scores.groups[name]) for name, each in scores.judged.items()}


def by_grading(root: Group, outcomes: Sequence[Outcome]) -> Earnings:
    """A group's score is shared out among its items, in proportion to their own."""
    each, out_of = [_NONE] * len(outcomes), full_score(root) or _NONE
    if outcomes[0].verdict in (Verdict.BUILD_FAILED, Verdict.NOT_ATTEMPTED):
        return Earnings(each, _NONE, out_of)  # and not what a rejected run would score
    scores = _Scores(root, outcomes)

    def share_out(group: Group, amount: Fraction) -> None:
        parts = scores.parts[group.name]
        whole = sum(score for _, score in parts)
        for item, score in parts:
            share = amount * score / whole if whole else amount / len(parts)
            if isinstance(item, Group):
                share_out(item, share)
            else:
                each[item] = share

    share_out(root, scores.groups[root.name])
    return Earnings(each, scores.groups[root.name], out_of)


def full_score(root: Group) -> Fraction | None:
    return None if root.max_score is None else exact(root.max_score)


def puzzle_score(group: Group) -> Fraction:
    """What an accepted puzzle of the group scores, unless its checker says otherwise."""
    if group.accept_score is not None:
        return exact(group.accept_score)
    return exact(group.max_score or 0) / (len(group.items) if group.aggregation == "sum" else 1)


def _judged(root: Group, failures: Failures) -> dict[str, _Judged]:
    judged: dict[str, _Judged] = {}

    def is_accepted(name: str) -> bool:
        return name in judged and judged[name].verdict is Verdict.ACCEPTED

    def judge(group: Group) -> Verdict:
        verdicts: list[Verdict] = []
        for item in group.items if all(map(is_accepted, group.requires)) else ():
            verdicts.append(
                judge(item) if isinstance(item, Group) else failures.get(item, Verdict.ACCEPTED)
            )
            if group.stops and verdicts[-1] is not Verdict.ACCEPTED:
                break
        verdict = _verdict(group, verdicts[-1:] if group.last_only else verdicts)
        judged[group.name] = _Judged(verdict, group.items[: len(verdicts)])
        return verdict

    judge(root)
    return judged


def _verdict(group: Group, verdicts: Sequence[Verdict]) -> Verdict:
    if not verdicts:
        return Verdict.NOT_ATTEMPTED
    if group.verdict == "always_accept" or (group.any_accepted and Verdict.ACCEPTED in verdicts):
        return Verdict.ACCEPTED
    if group.verdict == "worst_error":
        return min(verdicts, key=_WORST_FIRST.index)
    return next((each for each in verdicts if each is not Verdict.ACCEPTED), Verdict.ACCEPTED)


class _Scores:
    def __init__(self, root: Group, outcomes: Sequence[Outcome]) -> None:
        failures = {n: each.verdict for n, each in enumerate(outcomes) if not each.accepted}
        self._outcomes = outcomes
        self.judged = _judged(root, failures)
        self.groups: dict[str, Fraction] = {}
        self.parts: dict[str, list[tuple[int | Group, Fraction]]] = {}  # those that count
        self._of(root, root)

    def _of(self, item: int | Group, parent: Group) -> Fraction:
        if isinstance(item, int):
            outcome = self._outcomes[item]
            if not outcome.accepted:
                kept = outcome.share if parent.accepts_once else None
                return exact(parent.reject_score if kept is None else kept)
            return earned(outcome, _NONE if parent.accepts_once else puzzle_score(parent))
        verdict, reached = self.judged[item.name]
        parts = [(each, self._of(each, item)) for each in reached]
        self.parts[item.name] = parts = parts[-1:] if item.last_only else parts
        scores = [score for _, score in parts]
        if item.accepts_once:
            scores = self._given([each for each, _ in parts], scores) or [
                puzzle_score(item) * (verdict is Verdict.ACCEPTED)
            ]
        self.groups[item.name] = _aggregate(item, verdict, scores)
        return self.groups[item.name]

    def _given(self, items: Sequence[int | Group], scores: Sequence[Fraction]) -> list[Fraction]:
        """What the checker gave, and what failures earn. Empty if it gave nothing."""
        outcomes = [self._outcomes[each] for each in items if isinstance(each, int)]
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
