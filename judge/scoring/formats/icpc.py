"""`scoring: icpc`: the most problems solved, and then the least penalty time."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from fractions import Fraction
from functools import partial
from string import ascii_uppercase

import msgspec

from judge.results import (
    Clock,
    EntryReport,
    Method,
    ProblemInfo,
    ProblemMethod,
    Results,
    Score,
    Standing,
    Try,
    Verdict,
)
from judge.scoring.formats.base import Column, Format, Puzzles, SortKey, attempts, by_time
from judge.scoring.grading import Earnings, Outcomes, verdict_of


class Cell(msgspec.Struct, frozen=True):
    """One team on one problem, up to its solve."""

    tries: int = 0  # the accepted one too
    pending: int = 0
    minute: int | None = None  # of the solve
    first: bool = False

    def __str__(self) -> str:
        tries = f"{self.tries}{f'+{self.pending}?' * bool(self.pending)}"
        if self.minute is not None:
            return f"{self.tries}/{self.minute}{'*' * self.first}"
        return f"{tries}/-" if self.tries or self.pending else "-"


def letters(ids: Sequence[str]) -> dict[str, str]:
    """In order, but an id that is a letter keeps it. After Z comes AA."""
    own = {id_: id_.upper() for id_ in ids if len(id_) == 1 and id_.upper() in ascii_uppercase}
    taken = {id_.upper() for id_ in ids}
    every = (first + last for first in ("", *ascii_uppercase) for last in ascii_uppercase)
    free = (each for each in every if each not in taken)
    return {id_: own.get(id_) or next(free) for id_ in ids}


def elapsed(sent: Try, clock: Clock) -> timedelta:
    """One that has no time must gain nothing by that, so it came at the deadline."""
    time: datetime = sent.received or clock.deadline or clock.start
    return max(time - clock.start, timedelta(0))


def is_penalised(verdict: Verdict, clock: Clock) -> bool:
    if verdict is Verdict.BUILD_FAILED:
        return clock.compile_errors_count
    return verdict not in (Verdict.ACCEPTED, Verdict.JUDGE_ERROR, Verdict.NOT_ATTEMPTED)


def cells_of(entry: EntryReport, method: Method, firsts: Sequence[str] = ()) -> dict[str, Cell]:
    clock, cells = _clock(method), dict.fromkeys(method.by_problem, Cell())
    for sent in sorted(entry.history, key=partial(elapsed, clock=clock)):
        if (cell := cells[sent.problem]).minute is not None:
            continue
        if sent.verdict is Verdict.ACCEPTED:
            minute = elapsed(sent, clock) // timedelta(minutes=1)
            cell = Cell(cell.tries + 1, cell.pending, minute, sent.problem in firsts)
        elif _is_pending(sent):
            cell = Cell(cell.tries, cell.pending + 1)
        elif sent.verdict and is_penalised(sent.verdict, clock):
            cell = Cell(cell.tries + 1, cell.pending)
        cells[sent.problem] = cell
    return cells


def penalty_of(entry: EntryReport, method: Method) -> tuple[int, int]:
    """With the minute of its last solve."""
    cells, each_rejected = cells_of(entry, method).values(), _clock(method).penalty_minutes
    solved = [(cell.minute, cell.tries) for cell in cells if cell.minute is not None]
    penalty = sum(minute + each_rejected * (tries - 1) for minute, tries in solved)
    return penalty, max((minute for minute, _ in solved), default=0)


def _is_pending(sent: Try) -> bool:
    return sent.verdict in (None, Verdict.JUDGE_ERROR)


def _clock(method: Method) -> Clock:
    assert method.clock is not None
    return method.clock


class Icpc(Format):
    has_points = False
    counts = ("best",)
    checker_gives_points = True  # which count for nothing here
    counts_tries = True
    summed_as = "icpc"
    main_columns = 2
    short_legend = (
        "A problem has its tries and the minute of the solve. * marks the first solve, and ? "
        "pending tries."
    )

    def unit(self, of_a_puzzle: str) -> str:
        return "solved"

    def gives_marks(self, *, has_several_problems: bool) -> bool:
        return False

    def scorer(
        self, problem: ProblemMethod, puzzles: Puzzles, rivals: Sequence[Outcomes]
    ) -> Callable[[Outcomes], Earnings]:
        def earnings(outcomes: Outcomes) -> Earnings:
            is_solved = verdict_of(outcomes, problem.grading) is Verdict.ACCEPTED
            return Earnings([int(each.accepted) for each in outcomes], Fraction(is_solved))

        return earnings

    def full_marks(self, problem: ProblemMethod, puzzles: Puzzles) -> Fraction:
        return Fraction(1)

    def sort_key(self, entry: EntryReport, score: Fraction, method: Method) -> SortKey:
        return -score, *penalty_of(entry, method)

    def firsts(self, entries: Sequence[EntryReport], method: Method) -> dict[str, tuple[str, ...]]:
        """Nobody is first while an earlier submission is pending."""
        open_or_solved = [
            (elapsed(sent, _clock(method)), sent.problem, entry.name, is_solved)
            for entry in entries
            for sent in entry.history
            if (is_solved := sent.verdict is Verdict.ACCEPTED) or _is_pending(sent)
        ]
        earliest = {problem: time for time, problem, *_ in sorted(open_or_solved, reverse=True)}
        found: dict[str, tuple[str, ...]] = {}
        for time, problem, name, is_solved in open_or_solved:
            if is_solved and time == earliest[problem]:
                found[name] = (*found.get(name, ()), problem)
        return found

    def score_phrase(self, score: str, unit: str) -> str:
        return f"{score} {unit}"

    def shows_earnings(self, *, among_rivals: bool) -> bool:
        return False

    def cells(self, row: Standing, method: Method) -> dict[str, Cell]:
        return cells_of(row.entry, method, row.firsts)

    def penalty(self, row: Standing, method: Method) -> int:
        return penalty_of(row.entry, method)[0]

    def columns(self, results: Results) -> list[Column]:
        score, method = self.score_text(results), results.method

        def cell(problem: str, row: Standing) -> str:
            return str(self.cells(row, method)[problem])

        return [
            Column("Solved", lambda row: score(row.score)),
            Column("Penalty", lambda row: str(self.penalty(row, method)), "penalty", "penalty"),
            *(Column(p.letter, partial(cell, p.id), p.letter) for p in results.problems),
        ]

    def earnings_text(self, earned: Score | None) -> str:
        return "pass" if earned else ""

    def in_json(self, row: Standing, method: Method) -> dict[str, object]:
        return {"penalty": self.penalty(row, method), "cells": self.cells(row, method)}

    def who_wins(self, method: Method, unit: str, scored: bool) -> str:
        clock = _clock(method)
        build = "counts as rejected" if clock.compile_errors_count else "costs nothing"
        return (
            "Most problems solved wins, then least penalty, then the earlier last solve. A solved "
            "problem's penalty is the whole minutes from the start to its first accepted "
            f"submission, plus {clock.penalty_minutes} for each rejected one before that. A failed "
            f"build {build}. {by_time(method, 'Among equals that solved all, ')}"
        ).rstrip()

    def how_scored(self, problem: ProblemMethod, info: ProblemInfo, puzzles: Puzzles) -> str:
        return attempts(problem).strip()


FORMAT = Icpc()
