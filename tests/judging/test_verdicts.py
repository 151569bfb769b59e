import pytest

from judge.contest.settings import RunLimits
from judge.entries.errors import BuildError
from judge.games.base import Accepted, Rejected
from judge.judging.workers.verdicts import outcome_of
from judge.judging.workers.worker import refusal
from judge.sandbox.command import Facts, Limit

LIMITS = RunLimits().sandbox()


def facts_with(**changes):
    facts = {
        "exit_status": 0,
        "signal": None,
        "exceeded": None,
        "cpu_us": 512,
        "wall_us": 600,
        "memory_kb": 700,
        "stdout": b"right",
        "stderr": b"",
    }
    return Facts(**facts | changes)


def judged(require_exit_zero=False, **changes):
    return outcome_of(
        facts_with(**changes),
        LIMITS,
        lambda output: Accepted(3, ()) if output == b"right" else Rejected("not right", ()),
        require_exit_zero=require_exit_zero,
    )


def test_a_right_answer_has_its_score_and_time():
    outcome = judged(stderr=b"chatter")
    assert (outcome.verdict, outcome.score, outcome.cpu_seconds) == ("AC", 3, 0.000512)
    assert (outcome.stderr, outcome.warnings) == ("", ())


@pytest.mark.parametrize(
    ("limit", "verdict", "named"),
    [
        (Limit.CPU, "TLE", "5 s of CPU"),
        (Limit.WALL, "WTL", "15 s of wall"),
        (Limit.MEMORY, "MLE", "512 MB"),
        (Limit.OUTPUT, "OLE", "1024 KB"),
        (Limit.SCRATCH, "OLE", "64 MB of files"),
        (Limit.PROCESSES, "RTE", "64 processes"),
    ],
)
def test_a_limit_decides_whatever_was_printed(limit, verdict, named):
    outcome = judged(exceeded=limit, signal=9, exit_status=None)
    assert (outcome.verdict, outcome.score) == (verdict, None)
    assert named in outcome.reason


def test_a_signal_is_a_crash_even_after_a_right_answer():
    outcome = judged(signal=11, exit_status=None, stderr=b"\x1b[2Joops\xff")
    assert (outcome.verdict, outcome.stderr) == ("RTE", "\\x1b[2Joops\\xff")


def test_a_junk_exit_status_is_only_a_warning_unless_zero_is_required():
    assert judged(exit_status=4).verdict == "AC"
    assert judged(exit_status=4).warnings
    assert judged(exit_status=4, require_exit_zero=True).verdict == "RTE"


def test_a_junk_exit_status_does_not_hide_what_is_wrong_with_the_answer():
    assert judged(exit_status=4, stdout=b"wrong").reason == "not right"
    assert judged(exit_status=1, stdout=b"half", stderr=b"Traceback").verdict == "RTE"
    assert judged(exit_status=1, stdout=b"").verdict == "RTE"


@pytest.mark.parametrize(
    ("limit", "cpu", "held_up", "wall", "doubt"),
    [
        pytest.param(Limit.WALL, 0, 0, 15, None, id="asleep"),
        pytest.param(Limit.WALL, 3, 0.1, 15, None, id="polling"),
        pytest.param(Limit.WALL, 2, 3, 15, None, id="polling beside another program"),
        pytest.param(Limit.WALL, 4, 11, 15, "stall", id="starved"),
        pytest.param(Limit.WALL, 0, 39, 40, "stall", id="frozen"),
        pytest.param(Limit.CPU, 5, 7, 12, None, id="endless on a shared core"),
        pytest.param(Limit.CPU, 5, 2, 5, "stall", id="charged for waiting"),
        pytest.param(Limit.MEMORY, 1, 9, 10, None, id="no timeout"),
    ],
)
def test_a_timeout_is_doubted_by_what_the_host_did(limit, cpu, held_up, wall, doubt):
    outcome = judged(exceeded=limit, cpu_us=cpu * 1e6, held_up_us=held_up * 1e6, wall_us=wall * 1e6)
    assert (outcome.doubt, outcome.is_final, bool(outcome.warnings)) == (
        doubt,
        not doubt,
        bool(doubt),
    )


@pytest.mark.parametrize(("held_up_us", "is_final"), [(0, True), (100e6, False)])
def test_so_is_that_of_a_build(held_up_us, is_final):
    facts = facts_with(exceeded=Limit.WALL, wall_us=120e6, held_up_us=held_up_us)
    assert refusal(BuildError("it took too long", facts=facts)).is_final == is_final
