import itertools

import pytest

from judge.results import Outcome, ProblemMethod, PuzzleInfo, Verdict
from judge.scoring.scores import worst_attempt

CRASH, FAULT = Outcome(verdict=Verdict.CRASH), Outcome(verdict=Verdict.JUDGE_ERROR)
STALL = Outcome(verdict=Verdict.WALL_LIMIT, doubt="stall")


def accepted(score, **more):
    return Outcome(verdict=Verdict.ACCEPTED, score=score, **more)


def worst(attempts, objective="min", scoring="total"):
    puzzle = PuzzleInfo(id="1", title="1", par=None, points=10)
    return worst_attempt(attempts, puzzle, ProblemMethod(objective=objective, scoring=scoring))


@pytest.mark.parametrize(("objective", "counts"), [("min", 5), ("max", -3)])
def test_of_attempts_that_differ_the_worst_counts_with_a_warning(objective, counts):
    for scores in itertools.permutations((-3, 0, 5)):
        counted = worst(list(map(accepted, scores)), objective)
        assert (counted.score, "differed" in counted.warnings[0]) == (counts, True)
    assert worst([accepted(3)] * 2, objective) == accepted(3)


@pytest.mark.parametrize("doubtful", [FAULT, STALL])
def test_an_attempt_in_doubt_leaves_the_puzzle_open_unless_another_failed_for_certain(doubtful):
    assert worst([accepted(3), doubtful]) == doubtful
    assert worst([doubtful, CRASH, accepted(3)]).verdict == "RTE"


def test_under_points_the_worst_is_the_one_that_earns_least():
    attempts = [accepted(0), accepted(0, share=0.3), accepted(4, score_is_points=True)]
    assert worst(attempts, "max", "points").share == 0.3
    assert worst([accepted(9), accepted(3)], "min", "points").score == 9  # they earn the same
