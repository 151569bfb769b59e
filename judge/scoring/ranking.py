"""From scores and times to the leaderboard."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from msgspec.structs import replace

from judge.results import EntryReport, Method, PuzzleInfo, Score, Standing, total
from judge.scoring.times import Times

# Noise does not reach this factor, so it tells entries apart in too few rounds for statistics.
FAR_APART = 1.5


def is_behind(name: str, leader: str, times: Times, method: Method) -> bool:
    """Significantly, and by more than the margin."""
    if not (times.count(name) and times.count(leader)) or method.tie_break == "none":
        return False
    if method.tie_break == "strict":
        return times.seconds(name) > times.seconds(leader)
    if times.seconds(name) <= times.seconds(leader) * (1 + method.margin):
        return False
    pairs = times.shared(name, leader)
    if pairs and all(ours > theirs * FAR_APART for ours, theirs in pairs):
        return True
    return times.gap(name, leader, sequential=method.sequential).low > 0


def ranks(scores: Mapping[str, Score], times: Times, method: Method) -> Iterator[list[str]]:
    """The valid entries in order, those of one rank together.

    Each is held against its rank's leader, not against its neighbour: "too close" is not
    transitive, and a chain of close neighbours can span any distance.
    """
    sign = 1 if method.objective == "min" else -1

    def place(name: str) -> tuple[Score, float, str]:
        seconds = times.seconds(name) if times.count(name) else math.inf
        return sign * scores[name], seconds, name

    for _, equals in groupby(sorted(scores, key=place), key=scores.__getitem__):
        rank: list[str] = []
        for name in equals:
            if rank and is_behind(name, rank[0], times, method):
                yield rank
                rank = []
            rank.append(name)
        yield rank


def standings(
    entries: Iterable[EntryReport], puzzles: Sequence[PuzzleInfo], times: Times, method: Method
) -> tuple[Standing, ...]:
    by_name = {entry.name: entry for entry in entries}
    scores = {name: entry.score for name, entry in by_name.items() if entry.score is not None}
    rows: list[Standing] = []
    for names in ranks(scores, times, method):
        rank = len(rows) + 1
        for name in names:
            entry = by_name.pop(name)
            row = Standing(entry=entry, rank=rank, over_par=_over_par(entry, puzzles, method))
            if times.count(name):
                too_close = len(names) > 1 and method.tie_break == "adaptive"
                row = replace(_with_times(row, times), too_close=too_close)
            rows.append(row)
    failed = [
        Standing(entry=entry, rank=None, over_par=_over_par(entry, puzzles, method))
        for entry in by_name.values()
    ]
    return (*rows, *sorted(failed, key=_place_without_rank))


def _with_times(row: Standing, times: Times) -> Standing:
    name = row.entry.name
    parts = zip(row.entry.outcomes, times.puzzle_seconds(name), strict=True)
    outcomes = tuple(replace(outcome, cpu_seconds=seconds) for outcome, seconds in parts)
    interval = times.interval(name)
    return replace(
        row,
        entry=replace(row.entry, outcomes=outcomes),
        cpu_seconds=times.seconds(name),
        cpu_interval=interval and (interval.low, interval.high),
        rounds=times.count(name),
    )


def _over_par(entry: EntryReport, puzzles: Sequence[PuzzleInfo], method: Method) -> Score | None:
    terms: list[Score] = []
    for outcome, puzzle in zip(entry.outcomes, puzzles, strict=True):
        if puzzle.par is None:
            return None
        if outcome.score is not None:
            score, par = outcome.score, puzzle.par
            terms += (score, -par) if method.objective == "min" else (par, -score)
    return total(terms)


def _place_without_rank(row: Standing) -> tuple[int, Score, str]:
    passed = sum(outcome.accepted for outcome in row.entry.outcomes)
    return -passed, row.over_par or 0, row.entry.name
