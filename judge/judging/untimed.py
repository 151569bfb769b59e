"""Results of entries that were checked and not timed, so equal scores share a rank."""

from collections.abc import Sequence
from datetime import UTC, datetime

from judge.contest.model import Contest
from judge.judging.machine import describe_machine
from judge.results import EntryReport, Results, Ruling, Work
from judge.scoring.ranking import ruled_standings
from judge.scoring.times import Times


def untimed_results(
    contest: Contest,
    reports: Sequence[EntryReport],
    level: str,
    accounting: str,
    rulings: Sequence[Ruling] = (),
) -> Results:
    method, puzzles = contest.method(sequential=False), contest.puzzle_infos()
    rows, _ = ruled_standings(reports, puzzles, Times([]), method, rulings)
    return Results(
        title=contest.settings.title,
        game=contest.game_name,
        unit=contest.unit,
        part=contest.part,
        finished=datetime.now(UTC).replace(microsecond=0),
        sandbox=level,
        accounting=accounting,
        machine=describe_machine(),
        method=method,
        seed=0,
        copy_spread=None,
        problems=contest.problem_infos(),
        puzzles=puzzles,
        standings=rows,
        skipped={},
        warnings=(),
        work=Work(),
    )
