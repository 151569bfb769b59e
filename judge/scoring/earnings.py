"""What the puzzles of one problem earn an entry, under `points` and under `relative`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from judge.results import Objective, Outcome, ProblemMethod, PuzzleInfo, Score
from judge.scoring.numbers import badness, exact

FULL_MARKS = Fraction(100)  # of a relative score
_NONE = Fraction(0)


class Earnings(NamedTuple):
    puzzles: list[Fraction]
    score: Fraction
    out_of: Fraction


class Best(NamedTuple):
    """On one puzzle, among the entries in competition."""

    score: Score | None  # None if nobody passed it
    holders: int


def points_of(puzzle: PuzzleInfo, method: ProblemMethod) -> Fraction:
    """In a group, those of the whole group."""
    return exact(puzzle.points if puzzle.group is None else method.groups[puzzle.group])


def earned(outcome: Outcome, points: Fraction) -> Fraction:
    if outcome.score is None:
        return _NONE
    if outcome.score_is_points:
        return exact(outcome.score)
    return points if outcome.share is None else points * exact(outcome.share)


def by_points(
    outcomes: Sequence[Outcome], puzzles: Sequence[PuzzleInfo], method: ProblemMethod
) -> Earnings:
    """A group earns what its worst puzzle would, and each of its puzzles gets an equal part."""
    units: dict[str | int, list[int]] = defaultdict(list)
    for position, puzzle in enumerate(puzzles):
        units[position if puzzle.group is None else puzzle.group].append(position)
    each, out_of = [_NONE] * len(puzzles), _NONE
    for positions in units.values():
        out_of += (points := points_of(puzzles[positions[0]], method))
        if all(outcomes[position].accepted for position in positions):
            least = min(earned(outcomes[position], points) for position in positions)
            for position in positions:
                each[position] = least / len(positions)
    return Earnings(each, sum(each, _NONE), out_of)


def best_of(outcomes: Iterable[Outcome], objective: Objective) -> Best:
    scores = [outcome.score for outcome in outcomes if outcome.score is not None]
    best = min(scores, key=lambda score: badness(score, objective), default=None)
    return Best(best, scores.count(best) if best is not None else 0)


def relative(own: Score | None, best: Score | None, objective: Objective) -> Fraction:
    """The smaller of the two in size as a percentage of the larger, and 0 across or at zero.

    Only an entry out of competition can beat the best, and it then gets more than 100.
    """
    if own is None:
        return _NONE
    if best is None or own == best:
        return FULL_MARKS
    beats_it = badness(own, objective) < badness(best, objective)
    if min(own, best) <= 0 <= max(own, best):
        return FULL_MARKS if beats_it else _NONE
    smaller, larger = sorted((abs(exact(own)), abs(exact(best))))
    return FULL_MARKS * (larger / smaller if beats_it else smaller / larger)


def by_relative(
    outcomes: Sequence[Outcome],
    puzzles: Sequence[PuzzleInfo],
    method: ProblemMethod,
    bests: Sequence[Best],
) -> Earnings:
    each = [
        relative(outcome.score, best.score, method.objective)
        for outcome, best in zip(outcomes, bests, strict=True)
    ]
    weights = [exact(puzzle.points) for puzzle in puzzles]
    weighted = sum((one * weight for one, weight in zip(each, weights, strict=True)), _NONE)
    return Earnings(each, weighted / (sum(weights) or 1), FULL_MARKS)
