"""What waits to be judged. It is kept nowhere, since it is whatever lacks a judgement."""

import threading
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from itertools import count

from judge.submissions.log import Submission

_MOST_AT_ONCE = 48
_SUSPECT_DEATHS = 2


@dataclass(eq=False)
class Job:
    submission: Submission
    can_wait: bool = False  # nobody is waiting for it, so it comes after all the others
    anew: frozenset[str] = frozenset()  # the problems on which nothing that is stored is reused
    is_whole: bool = True  # if not, it is judged on no other problem
    deaths: int = 0  # of workers that had it in hand
    turn: int = 0
    is_running: bool = False


class Queue:
    """Entrants take turns. For any thread."""

    def __init__(self) -> None:
        self._jobs: list[Job] = []
        self._latest: dict[str, Job] = {}  # by their submissions' ids
        self._turns, self._lock = count(), threading.Lock()

    def add(self, job: Job) -> None:
        """If its submission is waiting already, the two become one."""
        with self._lock:
            same = self._latest.get(job.submission.id)
            if same and not same.is_running:
                same.submission = job.submission
                same.can_wait &= job.can_wait
                same.anew |= job.anew
                same.is_whole |= job.is_whole
            elif not same or job.anew:
                job.turn, self._latest[job.submission.id] = next(self._turns), job
                self._jobs.append(job)

    def keep_only(self, ids: Container[str]) -> None:
        with self._lock:
            for job in [e for e in self._jobs if not (e.is_running or e.submission.id in ids)]:
                self._remove(job)

    def claim(self, most_that_can_wait: int) -> Job | None:
        """An entrant has one job running, and beside it their newest, which may mend it.

        Jobs that may be killing the workers run apart, so that only the cause is given up.
        """
        with self._lock:
            running = [each for each in self._jobs if each.is_running]
            if len(running) >= _MOST_AT_ONCE:
                return None
            own = defaultdict[str, list[Job]](list)
            for each in running:
                own[each.submission.name].append(each)
            newest = {each.submission.name: each for each in self._jobs if not each.can_wait}
            has_room = sum(each.can_wait for each in running) < most_that_can_wait
            has_suspect = any(each.deaths >= _SUSPECT_DEATHS for each in running)

            def may_run(job: Job) -> bool:
                others = own.get(name := job.submission.name, ())
                if job.is_running or (has_suspect and job.deaths >= _SUSPECT_DEATHS):
                    return False
                if any(each.submission.id == job.submission.id for each in others):
                    return False
                if job.can_wait:
                    return has_room and not others
                return sum(not each.can_wait for each in others) <= (job is newest[name])

            if job := min(filter(may_run, self._jobs), key=_order, default=None):
                job.is_running = True
            return job

    def finish(self, id_: str) -> None:
        """Its entrant goes to the back of the line."""
        with self._lock:
            job = next(e for e in self._jobs if e.is_running and e.submission.id == id_)
            self._remove(job)
            turn, line = next(self._turns), (job.submission.name, job.can_wait)
            for each in self._jobs:
                if (each.submission.name, each.can_wait) == line:
                    each.turn = turn

    def put_back(self, *, after_a_death: bool) -> None:
        """All that were running."""
        with self._lock:
            for job in (each for each in self._jobs if each.is_running):
                job.is_running, job.deaths = False, job.deaths + after_a_death

    def jobs(self) -> list[Job]:
        """The running ones, and then the others in about the order in which they will run."""
        with self._lock:
            return sorted(self._jobs, key=lambda each: (not each.is_running, _order(each)))

    def job_for(self, submission: Submission) -> Job | None:
        return self._latest.get(submission.id)

    def waiting_before(self, submission: Submission) -> int:
        """Another entrant counts once, since only one of their jobs goes first."""
        job, name = self.job_for(submission), submission.name
        before = [e for e in self.jobs() if job and not e.is_running and _order(e) < _order(job)]
        return len({e if e.submission.name == name else e.submission.name for e in before})

    def _remove(self, job: Job) -> None:
        self._jobs.remove(job)
        if self._latest.get(job.submission.id) is job:
            del self._latest[job.submission.id]


def _order(job: Job) -> tuple[bool, int, int]:
    return job.can_wait, job.deaths, job.turn
