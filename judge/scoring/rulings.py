"""The leaderboard once the organiser has spoken. No ruling needs anything to be run again."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from judge.errors import did_you_mean
from judge.results import EntryReport, Method, PuzzleInfo, Ruling, Standing
from judge.scoring.ranking import standings
from judge.scoring.scores import score_entries
from judge.scoring.times import Times


class InapplicableRuling(NamedTuple):
    """A ruling that these standings give no occasion for. It is left out."""

    ruling: Ruling
    problem: str
    remedy: str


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
        replace(row, rank=None, too_close=False, ruling=aside[row.entry.name])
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
