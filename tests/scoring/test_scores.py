import itertools

import pytest

from judge.results import Outcome, Verdict
from judge.scoring.scores import scores_of, worst_attempt

CRASH, FAULT = Outcome(verdict=Verdict.CRASH), Outcome(verdict=Verdict.JUDGE_ERROR)
STALL = Outcome(verdict=Verdict.WALL_LIMIT, doubt="stall")


def accepted(score):
    return Outcome(verdict=Verdict.ACCEPTED, score=score)


@pytest.mark.parametrize(("objective", "counts"), [("min", 5), ("max", -3)])
def test_of_attempts_that_differ_the_worst_counts_with_a_warning(objective, counts):
    for scores in itertools.permutations((-3, 0, 5)):
        worst = worst_attempt(list(map(accepted, scores)), objective)
        assert (worst.score, "differed" in worst.warnings[0]) == (counts, True)
    assert worst_attempt([accepted(3)] * 2, objective) == accepted(3)


@pytest.mark.parametrize("doubtful", [FAULT, STALL])
def test_an_attempt_in_doubt_leaves_the_puzzle_open_unless_another_failed_for_certain(doubtful):
    assert worst_attempt([accepted(3), doubtful], "min") == doubtful
    assert worst_attempt([doubtful, CRASH, accepted(3)], "min").verdict == "RTE"


def test_only_an_entry_that_passed_every_puzzle_has_a_score():
    entries = {"right": [accepted(0.1), accepted(0.2)], "wrong": [accepted(0), CRASH]}
    assert scores_of(entries) == {"right": 0.3}
