"""From scores and times to the leaderboard."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from types import MappingProxyType

from msgspec.structs import replace

from judge.results import (
    EntryReport,
    Method,
    Objective,
    Outcome,
    PuzzleInfo,
    RecordedRank,
    Score,
    Standing,
)
from judge.scoring.formats import format_of
from judge.scoring.formats.base import SortKey
from judge.scoring.numbers import badness, total
from judge.scoring.scores import EntryScore, score_entries, sort_keys
from judge.scoring.times import Times, is_behind

# Any of the first few of a rank may be its true leader, so rivals are held against them all.
POSSIBLE_LEADERS = 4


def ranks(
    keys: Mapping[str, SortKey],
    times: Times,
    method: Method,
    losing_ties: Collection[str] = (),
    failed: Collection[str] = (),
    sleepers: Collection[str] = (),
    recorded: Mapping[str, RecordedRank] = MappingProxyType({}),
) -> Iterator[list[str]]:
    """The entries that have a sort key in order, those of one rank together.

    Each is held against its rank's leaders, not against its neighbour: "too close" is not
    transitive, and a chain of close neighbours can span any distance.

    Those in `losing_ties` come after all others with their score, and their times do not tell them
    apart. One that has no time, or that `failed` a puzzle, shares the last rank of its score.
    """

    def place(name: str) -> tuple[bool, bool, float, str]:
        has_time = times.count(name) and name not in failed
        return (
            name in failed,
            name in losing_ties,
            times.seconds(name) if has_time else math.inf,
            name,
        )

    def starts_a_rank(name: str, rank: Sequence[str]) -> bool:
        if name in failed or rank[0] in losing_ties:
            return False
        return name in losing_ties or any(trails(name, each) for each in rank[:POSSIBLE_LEADERS])

    def trails(name: str, leader: str) -> bool:
        ours, theirs = recorded.get(name), recorded.get(leader)
        if ours and theirs and ours.score == theirs.score:
            return ours.rank != theirs.rank
        return is_behind(name, leader, times, method, sleepers)

    for _, equals in groupby(sorted(keys, key=keys.__getitem__), key=keys.__getitem__):
        rank: list[str] = []
        for name in sorted(equals, key=place):
            if rank and starts_a_rank(name, rank):
                yield rank
                rank = []
            rank.append(name)
        yield rank


def standings(
    entries: Sequence[EntryReport],
    puzzles: Sequence[PuzzleInfo],
    times: Times,
    method: Method,
    scored: Mapping[str, EntryScore] | None = None,
) -> tuple[Standing, ...]:
    """`scored` is needed if these entries are not the whole field, or if there are rulings."""
    scored = scored or score_entries(entries, puzzles, method)
    rows = {entry.name: _row(entry, scored[entry.name], puzzles, method) for entry in entries}
    keys = sort_keys(entries, scored, method)
    failed = {name for name in keys if not rows[name].entry.valid}
    losing_ties = {name for name in keys.keys() - failed if _loses_ties(rows[name].entry, method)}
    sleepers = {name for name in keys if rows[name].entry.sleeps}
    recorded = {entry.name: entry.recorded for entry in entries if entry.recorded}
    contested = {keys[name] for name in keys.keys() - failed - losing_ties}

    ranked: list[Standing] = []
    for names in ranks(keys, times, method, losing_ties, failed, sleepers, recorded):
        rank, timed = len(ranked) + 1, {n for n in names if times.count(n) and n not in failed}
        is_close = len(timed) > 1 and method.tie_break == "adaptive" and names[0] not in losing_ties
        for name in names:
            lost_tie = name in losing_ties and keys[name] in contested
            row = replace(rows.pop(name), rank=rank, lost_tie=lost_tie)
            ranked.append(
                replace(_with_times(row, times), too_close=is_close) if name in timed else row
            )
    return (*ranked, *sorted(rows.values(), key=_place_without_rank))


def _over_par(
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


def _row(
    entry: EntryReport, score: EntryScore, puzzles: Sequence[PuzzleInfo], method: Method
) -> Standing:
    has_par = format_of(method).has_par
    return Standing(
        entry=entry,
        rank=None,
        score=score.score,
        total=score.total,
        points=tuple(score.points),
        problems=score.problems,
        best=score.best,
        sole_best=score.sole_best,
        adjustments=tuple(score.adjustments),
        over_par=_over_par(entry.outcomes, puzzles, method.objective) if has_par else None,
    )


def _loses_ties(entry: EntryReport, method: Method) -> bool:
    """Its time is not that of answers as good as those that gave it its score."""
    return entry.worse_when_timed and method.tie_break != "none"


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
    return -row.entry.passed, row.over_par or 0, row.entry.name
