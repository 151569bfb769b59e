"""From scores, times and rulings to the leaderboard, and what keeps it from being final.

No ruling needs anything to be run again.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from types import MappingProxyType
from typing import NamedTuple, get_args

from msgspec.structs import replace

from judge.errors import did_you_mean, some_of
from judge.results import (
    Doubt,
    EntryReport,
    Method,
    Objective,
    Outcome,
    PuzzleInfo,
    RecordedRank,
    Ruling,
    Score,
    Standing,
)
from judge.scoring.formats import format_of
from judge.scoring.formats.base import SortKey
from judge.scoring.numbers import badness, total
from judge.scoring.scores import EntryScore, score_entries, sort_keys
from judge.scoring.ties import Ties
from judge.scoring.times import Times

_BY_A_RULING = "add a `disqualify` or `out_of_competition` ruling to contest.yaml"
_EXPLANATIONS: dict[Doubt, tuple[str, str]] = {
    "host": ("a fault of this host left {} unjudged", "mend it and use `judge run` again"),
    "checker": (
        "the checker failed on the output of {}",
        "mend the checker and use `judge run` again (`judge feedback` writes out its messages), "
        f"or {_BY_A_RULING}",
    ),
    "stall": (
        "a busy machine may have caused a timeout of {}",
        "use `judge run` again while nothing else is running",
    ),
}


class InapplicableRuling(NamedTuple):
    """A ruling that these standings give no occasion for. It is left out."""

    ruling: Ruling
    problem: str
    remedy: str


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

    Those in `losing_ties` come after all others with their score, and their times do not tell them
    apart. One that has no time, or that `failed` a puzzle, shares the last rank of its score.
    """
    groups = [sorted(each) for _, each in groupby(sorted(keys, key=keys.__getitem__), keys.get)]
    left_out = {*losing_ties, *failed}
    timed = [
        [name for name in each if times.count(name) and name not in left_out] for each in groups
    ]
    ties = Ties(timed, times, method, sleepers, recorded)
    for equals, rivals in zip(groups, timed, strict=True):
        untimed = [name for name in equals if not (times.count(name) or name in left_out)]
        *ahead, last = list(ties.ranks(rivals)) or [[]]
        losers = [name for name in equals if name in losing_ties]
        losers.sort(key=lambda name: times.seconds(name) if times.count(name) else math.inf)
        found = [each for each in (*ahead, last + untimed, losers) if each] or [[]]
        found[-1] += (name for name in equals if name in failed)
        yield from found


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
    firsts = format_of(method).firsts(entries, method)

    ranked: list[Standing] = []
    for names in ranks(keys, times, method, losing_ties, failed, sleepers, recorded):
        rank, timed = len(ranked) + 1, {n for n in names if times.count(n) and n not in failed}
        is_close = len(timed) > 1 and method.tie_break == "adaptive" and names[0] not in losing_ties
        for name in names:
            lost_tie = name in losing_ties and keys[name] in contested
            row = replace(rows.pop(name), rank=rank, lost_tie=lost_tie, firsts=firsts.get(name, ()))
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


def ruled_standings(
    entries: Sequence[EntryReport],
    puzzles: Sequence[PuzzleInfo],
    times: Times,
    method: Method,
    rulings: Iterable[Ruling],
) -> tuple[tuple[Standing, ...], list[InapplicableRuling]]:
    """Ranked entries, valid ones out of competition, failed ones, and last the disqualified."""
    names = {entry.name for entry in entries}
    inapplicable, known = [], []
    for ruling in rulings:
        if unknown := [name for name in ruling.entries if name not in names]:
            remedy = did_you_mean(unknown[0], names, "mend or remove the ruling")
            inapplicable.append(
                InapplicableRuling(ruling, f"there is no entry '{unknown[0]}'", remedy)
            )
        else:
            known.append(ruling)

    aside = {ruling.entries[0]: ruling for ruling in known if ruling.sets_aside}
    scored = score_entries(entries, puzzles, method, known)
    # Those that remain are ranked afresh: who shares a rank depends on who leads it.
    rows = list(
        standings([e for e in entries if e.name not in aside], puzzles, times, method, scored)
    )
    for ruling in known:
        if ruling.kind == "order" and not _put_in_order(rows, ruling):
            problem = f"there is no shared rank to decide for {', '.join(ruling.entries)}"
            inapplicable.append(InapplicableRuling(ruling, problem, "mend or remove the ruling"))
    rows += (
        replace(row, rank=None, too_close=False, firsts=(), ruling=aside[row.entry.name])
        for row in standings(
            [e for e in entries if e.name in aside], puzzles, times, method, scored
        )
    )
    return tuple(sorted(rows, key=_section)), inapplicable


def _put_in_order(rows: list[Standing], ruling: Ruling) -> bool:
    """Those of the rank that the ruling does not name share the next one.

    False if there is no such rank.
    """
    by_name = {row.entry.name: row for row in rows}
    rank = by_name[ruling.entries[0]].rank if ruling.entries[0] in by_name else None
    sharing = [row.entry.name for row in rows if row.rank == rank]
    if rank is None or len(sharing) < 2 or not set(ruling.entries) <= set(sharing):
        return False
    placed = [
        replace(by_name[name], rank=rank + place, too_close=False, ruling=ruling)
        for place, name in enumerate(ruling.entries)
    ]
    others = [by_name[name] for name in sharing if name not in ruling.entries]
    rows[rank - 1 : rank - 1 + len(sharing)] = placed + [
        replace(row, rank=rank + len(placed), too_close=row.too_close and len(others) > 1)
        for row in others
    ]
    return True


def _section(row: Standing) -> tuple[bool, bool]:
    return row.ruling is not None and row.ruling.kind == "disqualify", row.score is None


def entries_in_doubt(rows: Iterable[Standing]) -> dict[Doubt, list[str]]:
    """Those whose place may yet change. A ruling that takes an entry's rank settles it."""
    names: dict[Doubt, list[str]] = {doubt: [] for doubt in get_args(Doubt)}
    for row in rows:
        if not (row.ruling and row.ruling.sets_aside):
            for doubt in {each.doubt or "host" for each in row.entry.outcomes if not each.is_final}:
                names[doubt].append(row.entry.name)
    return {doubt: each for doubt, each in names.items() if each}


def explain_doubts(rows: Iterable[Standing]) -> Iterator[tuple[str, str]]:
    """Each problem with its remedy. They name entries, so they are for the organiser only."""
    for doubt, names in entries_in_doubt(rows).items():
        problem, remedy = _EXPLANATIONS[doubt]
        yield problem.format(some_of(names)), remedy
