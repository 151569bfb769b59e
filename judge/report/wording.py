"""Figures and phrases that every view puts in the same way."""

from collections.abc import Sequence
from typing import TypeAlias

from judge.files.text import moment as moment
from judge.results import (
    Adjustment,
    EntryReport,
    LatePenalty,
    Method,
    Outcome,
    ProblemMethod,
    PuzzleInfo,
    Results,
    Ruling,
    RulingKind,
    Score,
    Standing,
    Verdict,
    Work,
)
from judge.scoring.formats import format_of
from judge.scoring.numbers import number as number
from judge.scoring.numbers import percent as percent
from judge.scoring.numbers import plain, points, signed, total
from judge.scoring.scores import bonus, full_marks

Runs: TypeAlias = Sequence[tuple[PuzzleInfo, Outcome]]  # of one entry, on one problem

TOO_CLOSE = "too close to call"
LATE = "taken after the deadline"
LOST_TIE = "lost the tie, since a timed run failed or scored worse"
_WORSE_WHEN_TIMED = "a timed run failed or scored worse than the one that counts, so it wins no tie"
RULINGS: dict[RulingKind, str] = {
    "disqualify": "disqualified",
    "out_of_competition": "out of competition",
    "order": "placed by the organiser",
    "adjust": "adjusted",
}


class Figures:
    """How one contest's scores are written, and the columns that its standings have."""

    def __init__(self, results: Results) -> None:
        self.format = format_of(results.method)
        self.has_scores = self.format.has_scores(results)
        self.score = self.format.score_text(results)
        self.columns = self.format.columns(results)

    def cells(self, row: Standing) -> list[str]:
        return [column.cell(row) for column in self.columns]

    def breakdown(self, row: Standing) -> str:
        """The columns after the main ones as a phrase, for where there is no room for them."""
        cells = ((e.in_a_phrase, e.cell(row)) for e in self.columns[self.format.main_columns :])
        is_sparse = self.format.counts_tries  # few teams try every problem
        return ", ".join(f"{name} {cell}" for name, cell in cells if cell != "-" or not is_sparse)


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    return f"{seconds * 1000:.3f} ms" if seconds < 10 else f"{seconds:.3f} s"


def uncertainty(row: Standing) -> str:
    """Half the 95% interval, as a share of the time."""
    if row.cpu_interval is None or not row.cpu_seconds:
        return ""
    return f"±{row.cpu_interval[1] / row.cpu_seconds - 1:.1%}"


def off_par(results: Results) -> str:
    """What being worse than par is called."""
    return "over par" if results.method.objective == "min" else "short of par"


def against_par(gap: Score, results: Results) -> str:
    return f"{number(abs(gap))} {'better than par' if gap < 0 else off_par(results)}"


def of_full_marks(score: Score, results: Results) -> str:
    """What follows a mark. Empty if there are no full marks."""
    if (full := full_marks(results.puzzles, results.method)) is None:
        return ""
    above = bonus(score, results.method)
    return f"of {points(plain(full))}" + f", with a bonus of {points(above)}" * bool(above)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def rank(row: Standing) -> str:
    return "-" if row.rank is None else f"{row.rank}{'=' * row.too_close}"


def verdict(outcome: Outcome) -> str:
    return "skipped" if outcome.code == "skipped" else outcome.words


def reason(outcome: Outcome) -> str:
    return outcome.reason + f"; it said: {outcome.complaint}" * bool(outcome.complaint)


def ruling(row: Standing) -> str:
    return RULINGS[row.ruling.kind] + _because(row.ruling) if row.ruling else ""


def _because(what: Outcome | Ruling | Adjustment) -> str:
    why = reason(what) if isinstance(what, Outcome) else what.reason
    return f": {why}" if why else ""


def entry_warnings(entry: EntryReport) -> list[str]:
    warnings = dict.fromkeys(each for outcome in entry.outcomes for each in outcome.warnings)
    return [*warnings, *[_WORSE_WHEN_TIMED] * entry.worse_when_timed]


def work_done(work: Work) -> str:
    def listed(builds: int, checks: int, rounds: int) -> str:
        parts = [(builds, "build"), (checks, "check"), (rounds, "timing round")]
        return ", ".join(counted(count, noun) for count, noun in parts if count)

    done = listed(work.builds, work.checks, work.rounds)
    reused = listed(work.builds_reused, work.checks_reused, work.rounds_reused)
    return f"Done: {done or 'nothing new'}." + (f" Reused: {reused}." if reused else "")


def field(results: Results) -> str:
    if format_of(results.method).counts_tries:
        teams = counted(len(results.standings), "team")
        return f"{teams}, {counted(len(results.problems), 'problem')}"
    entries = counted(len(results.standings), "entry", "entries")
    problems = (
        f"{counted(len(results.problems), 'problem')}, " * results.method.has_several_problems
    )
    format_, pars = format_of(results.method), [puzzle.par for puzzle in results.puzzles]
    has_par = format_.has_par and None not in pars and format_.has_scores(results)
    par = f", par {number(total(each or 0 for each in pars))}" if has_par else ""
    return f"{entries}, {problems}{puzzles_counted(len(results.puzzles), results)}{par}"


def puzzles_counted(count: int, results: Results) -> str:
    return counted(count, "puzzle" if results.part == "secret" else f"{results.part} puzzle")


def adjustment(each: Adjustment) -> str:
    by = signed(each.by if each.kind == "ruling" else round(each.by, 6))
    return (
        f"{RULINGS['adjust']} by {by}{_because(each)}"
        if each.kind == "ruling"
        else f"{each.reason}: {by}"
    )


def remarks(row: Standing, results: Results) -> list[str]:
    """All that a table says of an entry besides its figures."""
    is_penalised = any(each.kind == "late" for each in row.adjustments)
    late, lost_tie = LATE * (row.entry.late and not is_penalised), LOST_TIE * row.lost_tie
    said = (ruling(row), late, *map(adjustment, row.adjustments), lost_tie)
    has_cells = format_of(results.method).counts_tries  # which show its failures
    return [*filter(None, said), *([] if has_cells else failures(row.entry, results))]


def by_problem(entry: EntryReport, results: Results) -> dict[str, list[tuple[PuzzleInfo, Outcome]]]:
    runs: dict[str, list[tuple[PuzzleInfo, Outcome]]] = {}
    for puzzle, outcome in zip(results.puzzles, entry.outcomes, strict=True):
        runs.setdefault(puzzle.problem, []).append((puzzle, outcome))
    return runs


def failures(entry: EntryReport, results: Results) -> list[str]:
    """The first on each problem. One that was not attempted shows in its column."""
    if entry.valid:
        return []
    problems = by_problem(entry, results).values()
    whole = [run for runs in problems for run in runs]
    if failed_before_running(whole) and was_attempted(whole):  # for one cause, such as its archive
        return [whole[0][1].verdict.words + _because(whole[0][1])]
    told = (
        runs for runs in problems if was_attempted(runs) or not results.method.has_several_problems
    )
    return list(filter(None, map(first_failure, told)))


def earns_nothing(problem: ProblemMethod, results: Results) -> bool:
    """A package's samples are only passed or failed. Their score would pass for the real one."""
    return results.sample and problem.grading is not None


def was_attempted(runs: Runs) -> bool:
    return runs[0][1].verdict is not Verdict.NOT_ATTEMPTED


def first_failure(runs: Runs) -> str:
    """On one problem. Empty if there is none."""
    for puzzle, outcome in runs:
        if not outcome.accepted:
            place = puzzle.problem if failed_before_running(runs) else puzzle.id
            return outcome.words + f" on {place}" * bool(place) + _because(outcome)
    return ""


def failed_before_running(runs: Runs) -> bool:
    first = runs[0][1]
    is_general = first.verdict in (Verdict.BUILD_FAILED, Verdict.JUDGE_ERROR, Verdict.NOT_ATTEMPTED)
    return is_general and all(outcome == first for _, outcome in runs)


def lateness(penalty: LatePenalty) -> str:
    return (
        f"Each day begun after the deadline costs {percent(penalty.per_day)} of the score. After "
        f"{counted(penalty.max_days, 'day')}, an entry earns nothing."
    )


def when_behind(method: Method) -> str:
    """Under `tie_break: adaptive`."""
    return (
        f"An entry ranks behind others only if its time is more than {percent(method.margin)} "
        "above that of one of them, and the rounds show that it is slower, with 95% confidence for "
        "the whole table."
    )
