"""Judging again, with nothing reused: one submission, or all of one problem."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from judge.server.live import Live
from judge.server.queue import Job
from judge.server.supervisor import Supervisor
from judge.submissions.log import Submission


@dataclass(frozen=True)
class Rejudging:
    """How far that of one problem has got."""

    problem: str
    began: datetime
    total: int
    done: int
    changed: list[Submission]  # those with another verdict or score on some puzzle


class Rejudger:
    def __init__(self, supervisor: Supervisor) -> None:
        self._supervisor = supervisor
        # By problem: when its latest began, and how each submission stood then.
        self._latest: dict[str, tuple[datetime, dict[Submission, object]]] = {}

    def rejudge(self, submission: Submission, live: Live) -> None:
        ids = (each.id for each in live.edition.live.problems if submission.may_answer(each.id))
        self._queue([Job(submission, anew=frozenset(ids))], live)

    def rejudge_problem(self, problem: str, live: Live) -> None:
        """After any new uploads. What they have for other problems is left as it is."""
        before = {each: _marks(each, problem, live) for each in submissions_for(problem, live)}
        anew = frozenset([problem])
        self._queue([Job(each, can_wait=True, anew=anew, is_whole=False) for each in before], live)
        self._latest[problem] = datetime.now(UTC), before

    def progress(self, live: Live) -> Iterator[Rejudging]:
        jobs = self._supervisor.queue.jobs()
        for id_ in (each.id for each in live.edition.live.problems if each.id in self._latest):
            began, before = self._latest[id_]
            left = {job.submission.id for job in jobs if id_ in job.anew}
            now = {each: _marks(each, id_, live) for each in before if each.id not in left}
            changed = [e for e, marks in now.items() if marks and before[e] not in (None, marks)]
            yield Rejudging(id_, began, len(before), len(now), changed)

    def _queue(self, jobs: list[Job], live: Live) -> None:
        if any(live.is_in_doubt(job.submission) for job in jobs):
            self._supervisor.renew()  # a worker remembers that a tool was missing
        live.submissions.cache.make_due(  # so that it outlasts the server
            live.edition.keys[part.part].of(job.submission, id_)
            for job in jobs
            for part in live.edition.parts_for(job.submission)
            for id_ in job.anew
        )
        for job in jobs:
            self._supervisor.add(job)


def submissions_for(problem: str, live: Live) -> list[Submission]:
    """Those that answer it or yet may, the latest first. A trial is none."""
    sent = (each for each in live.submissions if each.may_answer(problem) and not each.is_trial)
    answers = (e for e in sent if not (known := live.known(e, problem)) or known.is_attempt)
    return sorted(answers, key=lambda each: each.received, reverse=True)


def _marks(submission: Submission, problem: str, live: Live) -> object:
    """None until it has been judged."""
    known = live.known(submission, problem)
    return known and [(each.verdict, each.score, each.share) for each in known.outcomes]
