"""Holding what counts for each entrant to the history of their submissions."""

from collections.abc import Iterator
from itertools import pairwise

from judge.contest.model import Contest
from judge.judging.judgements import from_history
from judge.publishing.auditing.contents import Audit
from judge.report.wording import counted
from judge.results import EntryReport, Outcome, Results, Verdict
from judge.scoring.grading import verdict_of


def check_histories(results: Results, contest: Contest, report: Audit) -> None:
    entries = [row.entry for row in results.standings]
    for entry in entries:
        if entry.history or contest.format.counts_tries:
            report.findings += (f"{entry.name}: {each}" for each in _faults(entry, contest))
    sent = {(entry.name, each.number): each for entry in entries for each in entry.history}
    report.submissions = len(sent)
    settings = contest.settings
    # Extensions are private, so an audit can only point these out.
    if excused := sum(
        not settings.is_open(each.received)
        or bool(settings.late and each.days_late != settings.days_late(each.received))
        for each in sent.values()
        if each.received
    ):
        report.admitted.append(
            f"For {counted(excused, 'submission')} the organiser did not go by the contest's start "
            "and deadline, as after an extension."
        )


def _faults(entry: EntryReport, contest: Contest) -> Iterator[str]:
    problems = {each.id: each for each in contest.problems}
    for each in entry.history:
        truth = verdict_of(each.outcomes, problems[each.problem].grading) if each.outcomes else None
        if truth is None or each.verdict is not truth:
            yield f"the verdict of submission {each.number} is not the one that its runs give"
        if {run.verdict for run in each.outcomes if not run.accepted} == {Verdict.NOT_ATTEMPTED}:
            yield f"submission {each.number} skipped a puzzle, although it failed none"
    for id_ in problems:
        times = [each.received for each in entry.history if each.problem == id_ and each.received]
        if any(one > other for one, other in pairwise(times)):
            yield "its submissions are not in the order in which they were received"
    ours = from_history(entry.name, entry.history, contest)
    if list(map(_gist, ours.outcomes)) != list(map(_gist, entry.outcomes)):
        yield "what counts for it is not what its submissions give"
    elif (ours.days_late, ours.puzzles_late) != (entry.days_late, entry.puzzles_late):
        yield "its late penalty is not the one that its submissions give"
    elif _is_final(entry) and not _is_final(ours):
        yield "it is published as final, although a submission that could change it is unjudged"


def _is_final(entry: EntryReport) -> bool:
    return all(each.is_final for each in entry.outcomes)


def _gist(outcome: Outcome) -> tuple[object, ...]:
    return outcome.verdict, outcome.score, outcome.share, outcome.score_is_points
