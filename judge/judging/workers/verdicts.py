"""From the facts of a run to its outcome."""

import signal
from collections.abc import Callable

from msgspec.structs import replace

from judge.files.printable import printable
from judge.games.base import Accepted, Rejected
from judge.judging.workers.checker import CheckerError
from judge.judging.workers.crashes import complaint_of
from judge.results import Code, Outcome, Verdict
from judge.sandbox.command import Facts, Limit, Limits, failure_of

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
_STALL_SHARE = 0.1
_NOT_ZERO = "it exits with a status other than 0"
_MAYBE_STALLED = "a busy machine may have held it up; the next run tries it again"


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
        code = code_of(facts) if verdict is Verdict.CRASH else None
        stderr = printable(facts.stderr[:_STDERR_SHOWN_BYTES], keep="\n\t")
        outcome = replace(measured, verdict=verdict, reason=reason, stderr=stderr, code=code)
        return outcome if facts.exceeded else _with_complaint(outcome, facts)

    if facts.exceeded is not None:
        return doubted_if_stalled(failed(_VERDICTS[facts.exceeded], f"it {trouble}"), facts)
    if facts.signal or facts.start_error or (facts.exit_status and require_exit_zero):
        return failed(Verdict.CRASH, f"it {trouble}")

    # A status alone may be the junk that a 1993 `main` returns.
    gave_up = facts.exit_status and (facts.stderr.strip() or not facts.stdout.strip())
    try:
        assessment = check(facts.stdout)
    except CheckerError as error:
        if gave_up:  # so the entry has failed, whatever the checker would have made of it
            return failed(Verdict.CRASH, f"it {trouble}")
        return replace(measured, reason=printable(str(error)), note=error.note, doubt="checker")
    if isinstance(assessment, Accepted):
        return replace(
            measured,
            verdict=Verdict.ACCEPTED,
            score=assessment.score,
            reason=assessment.remark,
            display=assessment.display,
            note=assessment.note,
            share=assessment.share,
            score_is_points=assessment.score_is_points,
            warnings=(*assessment.warnings, *[_NOT_ZERO] * bool(facts.exit_status)),
        )
    if gave_up:
        return failed(Verdict.CRASH, f"it {trouble}")
    wrong = failed(Verdict.WRONG_ANSWER, assessment.reason)
    return replace(wrong, display=assessment.display, note=assessment.note, share=assessment.kept)


def _with_complaint(outcome: Outcome, facts: Facts) -> Outcome:
    """A wrong answer has one if the entry caught an exception and printed it."""
    has_crashed = outcome.verdict is Verdict.CRASH
    line, exception = complaint_of(facts, has_crashed=has_crashed)
    return replace(outcome, complaint=line, exception=exception * has_crashed)


def code_of(facts: Facts) -> Code | None:
    """Compilers and runtimes start a thread a core, and a processor may lack an instruction."""
    is_short = facts.exceeded in (Limit.CPU, Limit.WALL, Limit.MEMORY, Limit.PROCESSES)
    return "machine" if is_short or facts.signal == signal.SIGILL else None


def doubted_if_stalled(outcome: Outcome, facts: Facts) -> Outcome:
    """A timeout is in doubt if the host took a real share of the time that ran out."""
    if facts.exceeded is Limit.WALL:
        # A program that chose to sleep for most of its time would have run out of it anyway.
        asleep_us = facts.wall_us - facts.cpu_us - facts.held_up_us
        is_stalled = facts.held_up_us > max(_STALL_SHARE * facts.wall_us, asleep_us)
    elif facts.exceeded is Limit.CPU:
        # Wall accounting charges a program for its waiting, and some hypervisors do.
        charged_us = facts.cpu_us + facts.held_up_us - facts.wall_us
        is_stalled = charged_us > _STALL_SHARE * facts.cpu_us
    else:
        is_stalled = False
    return replace(outcome, doubt="stall", warnings=(_MAYBE_STALLED,)) if is_stalled else outcome
