"""From the facts of a run to its outcome."""

from collections.abc import Callable

from msgspec.structs import replace

from judge.files.printable import printable
from judge.games.base import Accepted, Rejected
from judge.judging.workers.output_checker import CheckerError
from judge.results import Objective, Outcome, Verdict
from judge.sandbox.command import Facts, Limit, Limits
from judge.sandbox.endings import failure_of

TIMEOUTS = (Verdict.CPU_LIMIT, Verdict.WALL_LIMIT)

_VERDICTS = {
    Limit.CPU: Verdict.CPU_LIMIT,
    Limit.WALL: Verdict.WALL_LIMIT,
    Limit.MEMORY: Verdict.MEMORY_LIMIT,
    Limit.OUTPUT: Verdict.OUTPUT_LIMIT,
    Limit.SCRATCH: Verdict.OUTPUT_LIMIT,
    Limit.PROCESSES: Verdict.CRASH,
}
_STDERR_SHOWN_BYTES = 4096
_DIFFERED = "its answers differed between runs; the worst one counts"


def outcome_of(
    facts: Facts,
    limits: Limits,
    check: Callable[[bytes], Accepted | Rejected],
    *,
    require_exit_zero: bool,
) -> Outcome:
    """In order of precedence: a limit, a signal, a required exit status, the answer."""
    measured = Outcome(
        verdict=Verdict.JUDGE_ERROR,
        cpu_seconds=facts.cpu_us / 1e6,
        wall_seconds=facts.wall_us / 1e6,
        memory_kb=facts.memory_kb,
    )
    trouble = failure_of(facts, limits)

    def failed(verdict: Verdict, reason: str) -> Outcome:
        stderr = printable(facts.stderr[:_STDERR_SHOWN_BYTES], keep="\n\t")
        return replace(measured, verdict=verdict, reason=reason, stderr=stderr)

    if facts.exceeded is not None:
        return failed(_VERDICTS[facts.exceeded], f"it {trouble}")
    if facts.signal or facts.start_error or (facts.exit_status and require_exit_zero):
        return failed(Verdict.CRASH, f"it {trouble}")

    # A status alone may be the junk that a 1993 `main` returns.
    gave_up = facts.exit_status and (facts.stderr.strip() or not facts.stdout.strip())
    try:
        assessment = check(facts.stdout)
    except CheckerError as error:
        if gave_up:  # so the entry has failed, whatever the checker would have made of it
            return failed(Verdict.CRASH, f"it {trouble}")
        return replace(measured, reason=printable(str(error)), note=error.note)
    if isinstance(assessment, Accepted):
        return replace(
            measured,
            verdict=Verdict.ACCEPTED,
            score=assessment.score,
            reason=assessment.remark,
            display=assessment.display,
            note=assessment.note,
            warnings=("it exits with a status other than 0",) if facts.exit_status else (),
        )
    if gave_up:
        return failed(Verdict.CRASH, f"it {trouble}")
    wrong = failed(Verdict.WRONG_ANSWER, assessment.reason)
    return replace(wrong, display=assessment.display, note=assessment.note)


def worst_of(standing: Outcome, later: Outcome, objective: Objective) -> Outcome:
    """What counts once an accepted run has been repeated: `standing` itself if nothing changes."""
    if later.verdict is Verdict.JUDGE_ERROR:
        return later
    if later.score is None or standing.score is None:
        is_worse = True
    elif objective == "min":
        is_worse = later.score > standing.score
    else:
        is_worse = later.score < standing.score
    differed = (_DIFFERED,) if later.score != standing.score else ()
    warnings = tuple(dict.fromkeys((*standing.warnings, *later.warnings, *differed)))
    if not is_worse and warnings == standing.warnings:
        return standing
    return replace(later if is_worse else standing, warnings=warnings)


def looks_stalled(outcome: Outcome, limits: Limits) -> bool:
    """Did wall time run out on a program that was working, or was it stopped far too late?"""
    return outcome.verdict is Verdict.WALL_LIMIT and (
        (outcome.cpu_seconds or 0) > 0.1 * limits.cpu_seconds
        or (outcome.wall_seconds or 0) > limits.wall_seconds + 1
    )
