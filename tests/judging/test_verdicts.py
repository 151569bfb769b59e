import pytest

from judge.contest.settings import RunLimits
from judge.games.base import Accepted, Rejected
from judge.judging.workers.verdicts import looks_stalled, outcome_of, worst_of
from judge.results import Outcome, Verdict
from judge.sandbox.command import Facts, Limit

LIMITS = RunLimits().sandbox()


def judged(require_exit_zero=False, **changes):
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
    return outcome_of(
        Facts(**facts | changes),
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


def accepted(score):
    return Outcome(verdict=Verdict.ACCEPTED, score=score)


@pytest.mark.parametrize(
    ("first", "later", "objective", "counts"),
    [(3, 5, "min", 5), (5, 3, "min", 5), (3, 5, "max", 3), (5, 3, "max", 3)],
)
def test_of_answers_that_differ_the_worst_counts_with_a_warning(first, later, objective, counts):
    worst = worst_of(accepted(first), accepted(later), objective)
    assert worst.score == counts
    assert "differed" in worst.warnings[0]
    assert worst_of(worst, accepted(later), objective) is worst


def test_a_later_failure_counts_but_a_fault_of_the_host_brings_no_blame():
    crash, fault = Outcome(verdict=Verdict.CRASH), Outcome(verdict=Verdict.JUDGE_ERROR)
    assert worst_of(accepted(3), crash, "min").verdict == "RTE"
    assert worst_of(accepted(3), fault, "min") == fault


@pytest.mark.parametrize(
    ("cpu_us", "wall_us", "stalled"),
    [(500, 15_010_000, False), (3_000_000, 15_010_000, True), (500, 40_000_000, True)],
)
def test_a_sleeper_is_told_from_a_program_that_was_held_up(cpu_us, wall_us, stalled):
    outcome = judged(exceeded=Limit.WALL, cpu_us=cpu_us, wall_us=wall_us)
    assert looks_stalled(outcome, LIMITS) is stalled
