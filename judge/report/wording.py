"""Figures and phrases that every view puts in the same way."""

from judge.results import EntryReport, Results, Score, Standing, Verdict, Work

TOO_CLOSE = "too close to call"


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
    return str(score) if isinstance(score, int) else f"{score:.10g}"


def over_par(score: Score | None) -> str:
    return f"+{number(score)}" if score and score > 0 else number(score)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def first_failure(entry: EntryReport, results: Results) -> str:
    """Empty for a valid entry."""
    for puzzle, outcome in zip(results.puzzles, entry.outcomes, strict=True):
        if not outcome.accepted:
            place = "" if failed_before_running(entry) else f" on {puzzle.id}"
            return f"{outcome.verdict.words}{place}: {outcome.reason}"
    return ""


def failed_before_running(entry: EntryReport) -> bool:
    first = entry.outcomes[0]
    is_general = first.verdict in (Verdict.BUILD_FAILED, Verdict.JUDGE_ERROR)
    return is_general and all(outcome == first for outcome in entry.outcomes)


def entry_warnings(entry: EntryReport) -> list[str]:
    return list(dict.fromkeys(each for outcome in entry.outcomes for each in outcome.warnings))


def work_done(work: Work) -> str:
    def listed(builds: int, checks: int, rounds: int) -> str:
        parts = [(builds, "build"), (checks, "check"), (rounds, "timing round")]
        return ", ".join(counted(count, noun) for count, noun in parts if count)

    done = listed(work.builds, work.checks, work.rounds)
    reused = listed(work.builds_reused, work.checks_reused, work.rounds_reused)
    return f"Done: {done or 'nothing new'}." + (f" Reused: {reused}." if reused else "")
