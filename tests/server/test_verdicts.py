"""The warning about a submission that counts, on made-up results."""

from datetime import UTC, datetime

from msgspec import UNSET

from judge.contest.load import load_contest
from judge.judging.untimed import untimed_results
from judge.organising.receipts import Receipt
from judge.results import EntryReport, Outcome, Verdict
from judge.server.records.submissions import Submission
from judge.server.verdicts import warning_about
from tests.harness import write
from tests.problems import PUZZLES


def sent(number, problem=UNSET):
    received = datetime.fromtimestamp(number, UTC)
    receipt = Receipt(number=number, received=received, late=False, sha256="", problem=problem)
    return Submission(str(number), "a", False, receipt, number, "failed", "as summed up", "done")


def test_a_failure_is_not_held_against_a_problem_that_was_sent_again(tmp_path):
    write(tmp_path, PUZZLES)
    contest = load_contest(tmp_path / "puzzles", part="sample")
    outcomes = tuple(
        Outcome(verdict=Verdict.ACCEPTED, score=1)
        if problem.id == "tour"
        else Outcome(verdict=Verdict.WRONG_ANSWER, reason="why")
        for problem, _ in contest.puzzles_by_problem()
    )
    results = untimed_results(contest, [EntryReport(name="a", outcomes=outcomes)], "", "")

    def warning(*again):
        own = [sent(1), *(sent(number, each) for number, each in enumerate(again, 2))]
        return warning_about(own[0], results, own, contest.rules.problems)

    assert warning() == "it fails some samples: as summed up"
    assert warning("sum", "tour") == "it is broken: wrong answer on words/1"
    assert warning("sum", "words") == warning(UNSET) == ""
