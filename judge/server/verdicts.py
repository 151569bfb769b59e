"""A submission's results on the samples, as its author may have them."""

from typing import Any

from msgspec.structs import replace
from rich.console import RenderableType

from judge.contest.settings import Settings
from judge.organising import reply
from judge.report.as_json import FORMAT, private_document
from judge.report.system_test import system_test
from judge.report.terminal import plain_text
from judge.results import Outcome, Results, Verdict
from judge.server.records.submissions import Submission

_NOT_JUDGED = "the server failed, and not your entry; the organiser can see why"


def for_its_author(results: Results) -> Results:
    """Without a checker's notes for the organiser, or a fault that describes the host."""

    def shown(outcome: Outcome) -> Outcome:
        if outcome.verdict is Verdict.JUDGE_ERROR:
            return Outcome(verdict=outcome.verdict, doubt=outcome.doubt, reason=_NOT_JUDGED)
        return replace(outcome, note="")

    [row] = results.standings
    entry = replace(row.entry, outcomes=tuple(map(shown, row.entry.outcomes)))
    return replace(results, standings=(replace(row, entry=entry),))


def api_document(
    submission: Submission, results: Results | None, counts: bool, settings: Settings
) -> dict[str, Any]:
    """Programs rely on every key."""
    document: dict[str, Any] = (
        private_document(results) if results else {"format": FORMAT, "entries": []}
    )
    return {
        "id": submission.id,
        "state": submission.state,
        "trial": submission.is_trial,
        "submission": reply.receipt_keys(submission.name, submission.receipt, counts=counts),
        "entry": document["entries"][0] if results else None,
        "results": document,
        "passed": {"passed": True, "failed": False}.get(submission.grade),
        "reply": _reply(submission, results, counts, settings)
        if submission.state == "done"
        else "",
    }


def _reply(
    submission: Submission, results: Results | None, counts: bool, settings: Settings
) -> str:
    receipt = submission.receipt
    what = "trial" if submission.is_trial else "submission"
    head = [*reply.receipt_lines(submission.name, receipt, settings, what), ""]
    if submission.is_trial:
        last: RenderableType = "This was a trial, and does not count."
    else:
        last = reply.conclusion(results, settings, counts=counts, has_rival=receipt.number > 1)
    body = (
        system_test(results.standings[0], results) if results else [f"It was {submission.summary}."]
    )
    return plain_text([*head, *body, last])
