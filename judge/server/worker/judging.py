"""One job: a submission on the samples, and its author's entry on the live puzzles."""

import contextlib
import os
import re
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from judge.contest.model import Contest
from judge.entries.listing import FoundEntry, find_entries, shown_name
from judge.entries.policy import EntryRules
from judge.errors import HostError, InputError, JudgeError
from judge.files.output import locked
from judge.files.printable import printable
from judge.files.stamps import stamp_of
from judge.files.tree import digest_of
from judge.judging.checking.checked_entries import check_entries
from judge.judging.checking.checking_pass import CheckingPass
from judge.judging.checking.plans import plan_entry
from judge.judging.progress import Progress
from judge.judging.untimed import untimed_results
from judge.judging.workers.jobs import Executor
from judge.organising.committing import mend
from judge.organising.receipts import ARCHIVE_FOLDER, Receipt, lateness, read_receipts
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


class _ReplacedError(Exception):
    """The entry has changed. Its next job, or else a scan, sees to the new one."""


class _Watch(Progress):
    """Ends the judging of an entry that is replaced, so that the new one need not wait for it."""

    def __init__(self, path: Path) -> None:
        self._path, self._stamp = path, stamp_of(path)

    def advance(self) -> None:
        if stamp_of(self._path) != self._stamp:
            raise _ReplacedError


def basis_of(found: FoundEntry, entries: Path, edition: Edition) -> Judged:
    receipts, days_late = _receipts_of(found.name, entries), edition.settings.days_late
    late = [(each.number, days) for each in receipts or () if (days := days_late(each.received))]
    terms = digest_of(edition.terms, late, receipts is None)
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
            with contextlib.suppress(_ReplacedError):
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
        if not found.path.exists():
            if submission.grade not in ("passed", "failed"):
                summary = "not tried, since the organiser has removed its files"
                self._records.submissions.set_verdict(submission.id, "", summary, None)
            return
        report = self._report(job, contest, found, Progress())
        results = untimed_results(contest, [report], self._host.level, self._host.accounting)
        self._records.submissions.set_verdict(submission.id, *_summed_up(results), results)

    def _judge_entry(self, job: Job) -> None:
        """As it now stands among the entries, which is how `judge run` will find it."""
        entries, scores, contest = self._records.entries, self._records.scores, self._edition.live
        try:
            found = _entry_called(job.name, entries, contest.rules)
        except (InputError, OSError):  # a scan queues it again once the folder can be read
            return
        if found is None:
            scores.withdraw(job.name)
            return
        watch = _Watch(found.path)
        basis = basis_of(found, entries, self._edition)
        if job.is_rejudging or scores.judged(job.name).get(job.name) != basis:
            receipts = _receipts_of(job.name, entries)
            since = receipts[-1].received.timestamp() if receipts else time.time()
            report = self._report(job, contest, found, watch, is_live=True)
            watch.advance()  # or one version's score could be kept as another's
            scores.put(report, basis, min(since, time.time()))

    def _report(
        self,
        job: Job,
        contest: Contest,
        found: FoundEntry,
        progress: Progress,
        *,
        is_live: bool = False,
    ) -> EntryReport:
        def checked() -> EntryReport:
            if job.deaths >= _MOST_DEATHS:
                problem = f"the worker died {job.deaths} times while it judged this"
                raise HostError(problem, "see whether the machine runs out of memory")
            late = lateness(self._records.entries, [found], contest) if is_live else {}
            with self._cores.step() as worker:
                plan = plan_entry(found, contest, worker)
            [report] = check_entries(
                [plan],
                contest,
                CheckingPass(self._cores, progress),
                self._executor,
                timed_by=None,
                rejudge=[job.name] * job.is_rejudging,
            ).reports(late)
            return report

        report = _or_not_judged(checked, job.name, contest)
        if self._cores.is_closed:  # a failure may then be that of the stopping
            raise Cancelled
        return report


def _entry_called(name: str, entries: Path, rules: EntryRules) -> FoundEntry | None:
    """Its name depends on its namesakes: with a.py beside it, a.c is called a.c, and not a."""
    mend(entries)
    start = "" if rules.policy.name_pattern else re.split("[. ]", name)[0]
    archive = entries / ARCHIVE_FOLDER
    with locked(archive) if archive.is_dir() else contextlib.nullcontext():
        others = {each for each in os.listdir(entries) if not shown_name(each).startswith(start)}
        found, _ = find_entries(entries, rules, but=others)
    return next((each for each in found if each.name == name), None)


def _receipts_of(name: str, entries: Path) -> list[Receipt] | None:
    """None if one is damaged, which leaves that entry not judged, with the reason."""
    with contextlib.suppress(InputError):
        return read_receipts(entries / ARCHIVE_FOLDER / name)
    return None


def _or_not_judged(judge: Callable[[], EntryReport], name: str, contest: Contest) -> EntryReport:
    """Whatever goes wrong with one entry, the others are judged, and it is not blamed."""
    try:
        return judge()
    except (Cancelled, _ReplacedError):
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
    return "passed", f"accepted on {wording.counted(entry.passed, 'sample')}"
