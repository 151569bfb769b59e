"""From scores and times to the leaderboard."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from judge.errors import Fault, InputError
from judge.results import METHOD_VERSION, EntryReport, Method, PuzzleInfo, Score, Standing
from judge.scoring.scores import badness, over_par, scores_of
from judge.scoring.times import Times

# Noise does not reach this factor, so it tells entries apart in too few rounds for statistics.
FAR_APART = 1.5


def refuse_newer(method: Method, path: Path) -> None:
    """Ranking by an older method than the one named would give wrong ranks in silence."""
    if method.version > METHOD_VERSION:
        problem = (
            f"is ranked by method {method.version}, and this judge knows up to {METHOD_VERSION}"
        )
        raise InputError(Fault(path, None, problem, "upgrade judge"))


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


def ranks(
    scores: Mapping[str, Score], times: Times, method: Method, losing_ties: Collection[str] = ()
) -> Iterator[list[str]]:
    """The entries that have a score in order, those of one rank together.

    Each is held against its rank's leader, not against its neighbour: "too close" is not
    transitive, and a chain of close neighbours can span any distance. Those in `losing_ties` come
    after all others with their score, and their times do not tell them apart.
    """

    def group(name: str) -> tuple[Score, bool]:
        return badness(scores[name], method.objective), name in losing_ties

    def place(name: str) -> tuple[tuple[Score, bool], float, str]:
        return group(name), times.seconds(name) if times.count(name) else math.inf, name

    for (_, loses_ties), equals in groupby(sorted(scores, key=place), key=group):
        rank: list[str] = []
        for name in equals:
            if rank and not loses_ties and is_behind(name, rank[0], times, method):
                yield rank
                rank = []
            rank.append(name)
        yield rank


def standings(
    entries: Iterable[EntryReport], puzzles: Sequence[PuzzleInfo], times: Times, method: Method
) -> tuple[Standing, ...]:
    by_name = {entry.name: entry for entry in entries}
    scores = scores_of({name: entry.outcomes for name, entry in by_name.items()})
    losing_ties = {name for name in scores if _loses_ties(by_name[name], method)}
    contested = {score for name, score in scores.items() if name not in losing_ties}

    def row_of(name: str, rank: int | None) -> Standing:
        entry = by_name[name]
        gap = over_par(entry.outcomes, puzzles, method.objective)
        lost_tie = name in losing_ties and scores[name] in contested
        return Standing(
            entry=entry, rank=rank, score=scores.get(name), over_par=gap, lost_tie=lost_tie
        )

    rows: list[Standing] = []
    for names in ranks(scores, times, method, losing_ties):
        rank = len(rows) + 1
        is_close = len(names) > 1 and method.tie_break == "adaptive" and names[0] not in losing_ties
        for name in names:
            row = row_of(name, rank)
            rows.append(
                replace(_with_times(row, times), too_close=is_close) if times.count(name) else row
            )
    unranked = [row_of(name, None) for name in by_name if name not in scores]
    return (*rows, *sorted(unranked, key=_place_without_rank))


def _loses_ties(entry: EntryReport, method: Method) -> bool:
    """Its time is not that of answers as good as those that gave it its score."""
    return entry.worse_when_timed and method.tie_break != "none" and method.version >= 2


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


def _place_without_rank(row: Standing) -> tuple[int, Score, str]:
    passed = sum(outcome.accepted for outcome in row.entry.outcomes)
    return -passed, row.over_par or 0, row.entry.name
