"""One job: a submission on the samples, and its author's entry on the live puzzles."""

import time
import traceback
from collections.abc import Callable
from dataclasses import replace

from msgspec import structs

from judge.contest.model import Contest
from judge.entries.listing import FoundEntry
from judge.errors import HostError, JudgeError
from judge.files.output import locked
from judge.files.printable import printable
from judge.files.tree import digest_of
from judge.judging.checking.checked_entries import Lateness, check_entries
from judge.judging.checking.checking_pass import CheckingPass
from judge.judging.checking.plans import plan_entry
from judge.judging.progress import Progress
from judge.judging.untimed import untimed_results
from judge.judging.workers.jobs import Executor
from judge.organising.receipts import ARCHIVE_FOLDER, lateness, read_receipts
from judge.organising.submissions import entries_named
from judge.report import wording
from judge.results import EntryReport, Outcome, Results, Verdict
from judge.sandbox.base import Cancelled
from judge.sandbox.host import Host
from judge.server.editions import Edition
from judge.server.records.queue import Job
from judge.server.records.records import Records
from judge.server.records.scores import Judged
from judge.server.records.submissions import Grade, Submission
from judge.server.worker.turns import Cores

_MOST_DEATHS = 5  # after which a job is taken to be their cause


def basis_of(found: FoundEntry, late: Lateness, edition: Edition) -> Judged:
    terms = digest_of(edition.terms, late.get(found.name))
    return Judged(edition.live_puzzles, found.sent(), terms)


class Judging:
    def __init__(
        self, records: Records, edition: Edition, host: Host, cores: Cores, executor: Executor
    ) -> None:
        self._records, self._edition, self._host = records, edition, host
        self._cores, self._executor = cores, executor

    def do(self, job: Job) -> None:
        """Raises Cancelled, or the errors of the database."""
        submission = self._records.submissions.get(job.submission or "")
        if submission:
            self._judge_submission(job, submission)
        if self._edition.live.puzzles and not (submission and submission.is_trial):
            self._judge_entry(job)
        self._records.queue.finish(job)

    def _judge_submission(self, job: Job, submission: Submission) -> None:
        contest = self._edition.samples
        if submission.problem:
            meant = tuple(each for each in contest.problems if each.id == submission.problem)
            contest = replace(contest, problems=meant)
        if not contest.puzzles:
            summary = "not tried, since there are no samples to judge"
            self._records.submissions.set_verdict(submission.id, "", summary, None)
            return
        found = FoundEntry(job.name, self._records.path_of(submission), submission.problem)
        report = self._report(job, contest, found, {})
        results = untimed_results(contest, [report], self._host.level, self._host.accounting)
        self._records.submissions.set_verdict(submission.id, *_summed_up(results), results)

    def _judge_entry(self, job: Job) -> None:
        """As it now stands among the entries, which is how `judge run` will find it."""
        entries, scores, contest = self._records.entries, self._records.scores, self._edition.live
        with locked(entries / ARCHIVE_FOLDER):
            named = entries_named(entries, job.name, contest.rules)
            found = next((each for each in named if each.name == job.name), None)
            receipts = read_receipts(entries / ARCHIVE_FOLDER / job.name)
        if found is None:
            scores.withdraw(job.name)
            return
        late = lateness(entries, [found], contest)
        basis = basis_of(found, late, self._edition)
        if job.is_rejudging or scores.judged(job.name).get(job.name) != basis:
            since = receipts[-1].received.timestamp() if receipts else time.time()
            scores.put(self._report(job, contest, found, late), basis, min(since, time.time()))

    def _report(self, job: Job, contest: Contest, found: FoundEntry, late: Lateness) -> EntryReport:
        def checked() -> EntryReport:
            if job.deaths >= _MOST_DEATHS:
                problem = f"the worker died {job.deaths} times while it judged this"
                raise HostError(problem, "see whether the machine runs out of memory")
            with self._cores.step() as worker:
                plan = plan_entry(found, contest, worker)
            [report] = check_entries(
                [plan],
                contest,
                CheckingPass(self._cores, Progress()),
                self._executor,
                timed_by=None,
                rejudge=[job.name] * job.is_rejudging,
            ).reports(late)
            return report

        return _or_not_judged(checked, job.name, contest)


def _or_not_judged(judge: Callable[[], EntryReport], name: str, contest: Contest) -> EntryReport:
    """Whatever goes wrong with one entry, the others are judged, and it is not blamed."""
    try:
        return judge()
    except Cancelled:
        raise
    except (JudgeError, OSError) as error:
        reason = str(error)
    except Exception as error:
        traceback.print_exc()
        reason = f"the judge failed: {error!r}"
    outcome = Outcome(verdict=Verdict.JUDGE_ERROR, reason=printable(reason))
    return EntryReport(name=name, outcomes=(outcome,) * len(contest.puzzles))


def _summed_up(results: Results) -> tuple[Grade, str]:
    entry = results.standings[0].entry
    if entry.has_failed:
        bare = tuple(Outcome(verdict=each.verdict) for each in entry.outcomes)
        failures = wording.failures(structs.replace(entry, outcomes=bare), results)
        return "failed", ", ".join(failures) or Verdict.NOT_ATTEMPTED.words
    if not all(each.is_final for each in entry.outcomes):
        return "in doubt", Verdict.JUDGE_ERROR.words
    return "passed", f"accepted on {wording.counted(wording.passed(entry), 'sample')}"
