"""Figures and phrases that every view puts in the same way."""

from datetime import datetime

from judge.results import (
    EntryReport,
    Method,
    Outcome,
    Results,
    RulingKind,
    Score,
    Standing,
    Verdict,
    Work,
)

TOO_CLOSE = "too close to call"
LATE = "taken after the deadline"
LOST_TIE = "lost the tie, since some of its timed answers scored worse"
_WORSE_WHEN_TIMED = "some timed answers scored worse than the one that counts, so it wins no tie"
RULINGS: dict[RulingKind, str] = {
    "disqualify": "disqualified",
    "out_of_competition": "out of competition",
    "order": "placed by the organiser",
}


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    return f"{seconds * 1000:.3f} ms" if seconds < 10 else f"{seconds:.3f} s"


def uncertainty(row: Standing) -> str:
    """Half the 95% interval, as a share of the time."""
    if row.cpu_interval is None or not row.cpu_seconds:
        return ""
    return f"±{row.cpu_interval[1] / row.cpu_seconds - 1:.1%}"


def number(score: Score | None) -> str:
    if score is None:
        return "-"
    return str(score) if isinstance(score, int) else f"{score:.15g}"


def over_par(gap: Score | None) -> str:
    return f"+{_gap(gap)}" if gap and gap > 0 else _gap(gap)


def _gap(gap: Score | None) -> str:
    """A difference of two floats has fewer good digits than they have."""
    return f"{round(gap, 9):.9g}" if isinstance(gap, float) else number(gap)


def has_scores(results: Results) -> bool:
    """False where every right answer scores 0, and a column of zeros would only puzzle."""
    pars = {puzzle.par for puzzle in results.puzzles}
    scores = {each.score for row in results.standings for each in row.entry.outcomes}
    return (pars | scores) - {None} != {0}


def has_par(results: Results) -> bool:
    return total_par(results) is not None and has_scores(results)


def off_par(results: Results) -> str:
    """What being worse than par is called."""
    return "over par" if results.method.objective == "min" else "short of par"


def against_par(gap: Score, results: Results) -> str:
    return f"{_gap(abs(gap))} {'better than par' if gap < 0 else off_par(results)}"


def score_headings(results: Results) -> list[str]:
    """Those of the columns for the total and for par that say something in this contest."""
    headings = [results.unit.capitalize(), off_par(results).capitalize()]
    return headings[: has_scores(results) + has_par(results)]


def score_cells(row: Standing, columns: int) -> list[str]:
    return [number(row.score), over_par(row.over_par if row.entry.valid else None)][:columns]


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def moment(time: datetime) -> str:
    return f"{time.day} {time:%B %Y, %H:%M:%S} {time.tzname()}"


def percent(fraction: float) -> str:
    return f"{fraction * 100:g}%"


def rank(row: Standing) -> str:
    return "-" if row.rank is None else f"{row.rank}{'=' * row.too_close}"


def passed(entry: EntryReport) -> int:
    return sum(outcome.accepted for outcome in entry.outcomes)


def total_par(results: Results) -> Score | None:
    pars = [puzzle.par for puzzle in results.puzzles if puzzle.par is not None]
    return sum(pars) if len(pars) == len(results.puzzles) else None


def field(results: Results) -> str:
    entries = counted(len(results.standings), "entry", "entries")
    puzzles = counted(len(results.puzzles), "sample puzzle" if results.sample else "puzzle")
    par = f", par {number(total_par(results))}" if has_par(results) else ""
    return f"{entries}, {puzzles}{par}"


def who_wins(method: Method, unit: str, scored: bool) -> str:
    if not scored:
        return f"Every right answer is worth the same. {_by_time_alone(method)}"
    best = f"The {'lowest' if method.objective == 'min' else 'highest'} total of {unit} wins."
    if method.attempts > 1:
        best += f" Each puzzle is run {method.attempts} times, and the worst attempt counts."
    ties = {
        "adaptive": (
            "Among equal totals, less CPU time wins. Entries share a rank unless one is shown to "
            f"be more than {percent(method.margin)} slower."
        ),
        "strict": "Among equal totals, the lower mean CPU time wins, however small the gap.",
        "none": "Equal totals share a rank: time is ignored.",
    }
    return f"{best} {ties[method.tie_break]}"


def _by_time_alone(method: Method) -> str:
    return {
        "adaptive": (
            "Less CPU time wins. Entries share a rank unless one is shown to be more than "
            f"{percent(method.margin)} slower."
        ),
        "strict": "The lower mean CPU time wins, however small the gap.",
        "none": "All that pass every puzzle share first place: time is ignored.",
    }[method.tie_break]


def ruling(row: Standing) -> str:
    return f"{RULINGS[row.ruling.kind]}: {row.ruling.reason}" if row.ruling else ""


def remarks(row: Standing, results: Results) -> list[str]:
    """All that a table says of an entry besides its figures."""
    late, lost_tie = LATE * row.entry.late, LOST_TIE * row.lost_tie
    said = (ruling(row), late, lost_tie, first_failure(row.entry, results))
    return [each for each in said if each]


def first_failure(entry: EntryReport, results: Results) -> str:
    """Empty for a valid entry."""
    for puzzle, outcome in zip(results.puzzles, entry.outcomes, strict=True):
        if not outcome.accepted:
            place = "" if failed_before_running(entry) else f" on {puzzle.id}"
            return outcome.verdict.words + place + _because(outcome)
    return ""


def _because(outcome: Outcome) -> str:
    return f": {outcome.reason}" if outcome.reason else ""


def failed_before_running(entry: EntryReport) -> bool:
    first = entry.outcomes[0]
    is_general = first.verdict in (Verdict.BUILD_FAILED, Verdict.JUDGE_ERROR)
    return is_general and all(outcome == first for outcome in entry.outcomes)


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
