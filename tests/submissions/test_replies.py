"""What a reply says of which submission counts, on made-up results."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from judge.contest.load import load_contest
from judge.entries.listing import FoundEntry
from judge.judging.judgements import untimed_results
from judge.organising.reply import Counting
from judge.results import EntryReport, Outcome, Verdict
from judge.submissions.log import Receipt, Submission
from tests.harness import write
from tests.problems import PUZZLES

ALL = ("words", "sum", "tour")


def sent(number, problem=None):
    received = datetime.fromtimestamp(number, UTC)
    receipt = Receipt(name="a", number=number, received=received, sha256="", problem=problem)
    return Submission(str(number), FoundEntry("a", Path(), problem), receipt)


FIRST, SECOND = sent(1), sent(2)


@pytest.fixture
def contest(tmp_path):
    write(tmp_path, PUZZLES)
    return load_contest(tmp_path / "puzzles", part="sample")


def test_a_failure_is_not_held_against_a_problem_that_was_sent_again(contest):
    outcomes = tuple(
        Outcome(verdict=Verdict.ACCEPTED, score=1)
        if problem.id == "tour"
        else Outcome(verdict=Verdict.WRONG_ANSWER, reason="why")
        for problem, _ in contest.puzzles_by_problem()
    )
    results = untimed_results(contest, [EntryReport(name="a", outcomes=outcomes)], "", "")

    def warning(*again):
        chosen = {id_: [SECOND if id_ in again else FIRST] for id_ in ALL}
        return Counting(FIRST, contest, ALL, chosen).warning([results])

    assert warning() == ("fails some puzzles", ["wrong answer on words/1", "wrong answer on sum/1"])
    assert warning("sum", "tour") == ("is broken", ["wrong answer on words/1"])
    assert warning("sum", "words")[1] == warning(*ALL)[1] == []


def test_it_names_the_submission_that_counts_for_each_problem(contest):
    chosen = {"words": [FIRST], "sum": [SECOND], "tour": [SECOND]}
    assert Counting(SECOND, contest, ["sum", "tour"], chosen).sentences() == [
        "For words, submission 1 still counts.",
        "For sum, tour, this is the submission that counts.",
    ]
    said = Counting(FIRST, contest, ["words", "sum"], chosen).sentences()
    assert said[1].startswith("For sum, it DOES NOT COUNT: submission 2 was received later")
    assert "answers none" in Counting(sent(3), contest, [], chosen).sentences()[0]
