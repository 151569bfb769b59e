"""A submission's results on the samples, as its author may have them."""

from collections.abc import Sequence

import msgspec
from rich.console import RenderableType

from judge.contest.settings import Settings
from judge.organising import reply
from judge.report import wording
from judge.report.as_json import (
    NoResults,
    PrivateEntry,
    PrivateResults,
    ReceiptJson,
    private_results,
)
from judge.report.system_test import system_test
from judge.report.terminal import plain_text
from judge.results import Outcome, Results
from judge.scoring.formats import format_of
from judge.server.records.submissions import Submission, those_that_count


class SubmissionJson(msgspec.Struct, frozen=True, kw_only=True):
    """Programs rely on every key."""

    id: str
    state: str
    trial: bool
    submission: ReceiptJson
    entry: PrivateEntry | None
    results: PrivateResults | NoResults
    passed: bool | None
    reply: str


def does_count(submission: Submission, own: Sequence[Submission], problems: Sequence[str]) -> bool:
    """For any of these problems. `own` are all of its author's."""
    return any(each.id == submission.id for each in those_that_count(own, problems))


def warning_about(
    submission: Submission,
    results: Results | None,
    own: Sequence[Submission],
    problems: Sequence[str],
) -> str:
    """How it fails where it still counts, if it does. It may be replaced for some problems."""
    if not (results and submission.grade == "failed" and does_count(submission, own, problems)):
        return ""
    entry, summary = results.standings[0].entry, submission.summary
    by_problem = wording.by_problem(entry, results)
    kept = {
        id_: runs
        for id_, runs in by_problem.items()
        if not problems or does_count(submission, own, [id_])
    }
    if len(kept) < len(by_problem):
        failed = (runs for runs in kept.values() if _has_failed(runs))
        bare = (
            [(puzzle, Outcome(verdict=each.verdict)) for puzzle, each in runs] for runs in failed
        )
        summary = ", ".join(map(wording.first_failure, bare))
    is_partly_right = format_of(results.method).partial_credit and any(
        outcome.accepted for runs in kept.values() for _, outcome in runs
    )
    return summary and f"it {'fails some samples' if is_partly_right else 'is broken'}: {summary}"


def _has_failed(runs: wording.Runs) -> bool:
    return wording.was_attempted(runs) and any(e.is_final and not e.accepted for _, e in runs)


def api_document(
    submission: Submission, results: Results | None, counts: bool, settings: Settings
) -> SubmissionJson:
    document = private_results(results) if results else NoResults()
    return SubmissionJson(
        id=submission.id,
        state=submission.state,
        trial=submission.is_trial,
        submission=reply.receipt_json(submission.name, submission.receipt, counts=counts),
        entry=next(iter(document.entries), None),
        results=document,
        passed={"passed": True, "failed": False}.get(submission.grade),
        reply=_reply(submission, results, counts, settings) if submission.state == "done" else "",
    )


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
