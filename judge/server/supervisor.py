"""Keeping the queue full and a worker at it: a new one for each edition, and none during a run."""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import IO

import msgspec

from judge.errors import JudgeError
from judge.files.blob import pickled_for_this_machine
from judge.files.tree import Digest
from judge.judging.progress import Progress
from judge.server.live import Live
from judge.server.queue import Job, Queue
from judge.server.worker import Assignment, Report, Setup
from judge.store.locks import is_run_under_way

_LOOK_SECONDS = 0.1
_SCAN_SECONDS = 2
_MOST_SCAN_SHARE = 0.02
_STOP_SECONDS = 10
_LONGEST_REST_SECONDS = 15  # after a worker has said why it cannot go on
_MOST_JOBS = 500  # after which a new worker begins with less in memory and on disk, in a lull
_CLUSTER_IDLE_SECONDS = 240  # a cluster's workers drop a contest that has been idle for longer
_LEAN = {"MALLOC_MMAP_THRESHOLD_": "1048576"}  # or glibc keeps each thread's largest source


class Supervisor:
    def __init__(self, setup: Setup, live: Callable[[], Live], cores: int, notes: Progress) -> None:
        """`live` gives the latest edition's."""
        self._setup, self._live, self._notes = setup, live, notes
        self._most_that_can_wait = 24 if setup.cluster else 2 * cores  # more would all end together
        self.queue = Queue()
        self.is_paused = False
        self.renewals = 0
        self._news = threading.Event()
        self._is_stopped = self._must_renew = self._is_ready = False
        self._next_scan = self._last_job = 0.0
        self._jobs_done = 0
        self._stalled: set[str] = set()  # the submissions that have been tried again for that

    def add(self, job: Job) -> None:
        self.queue.add(job)
        self.wake()

    def wake(self) -> None:
        self._news.set()

    def renew(self) -> None:
        """A new worker looks for the tools again, and tries all that is in doubt."""
        self._must_renew = True
        self.renewals += 1
        self.wake()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        thread = threading.Thread(target=self._supervise)
        thread.start()
        try:
            yield
        finally:
            self._is_stopped = True
            self.wake()
            thread.join()

    def _supervise(self) -> None:
        failures, resting_until = 0, 0.0
        while not self._is_stopped:
            self.is_paused = is_run_under_way(self._setup.results)
            if self.is_paused or (time.monotonic() < resting_until and not self._must_renew):
                self._nap()
                continue
            try:
                status = self._one_worker()
            except (JudgeError, OSError) as error:
                self._notes.note(f"the worker cannot be started: {error}")
                status = 1
            self.queue.put_back(after_a_death=status < 0)
            if status < 0:
                self._notes.note(f"the worker was killed by signal {-status}; another goes on")
            failures = failures + 1 if status > 0 else 0
            rest = min(2**failures - 1, _LONGEST_REST_SECONDS) if failures else _LOOK_SECONDS
            resting_until = time.monotonic() + rest * bool(status)

    def _one_worker(self) -> int:
        """Returns its exit status."""
        live, self._must_renew, self._is_ready = self._live(), False, False
        live.submissions.read_judgements(afresh=True)
        # Not just after a death, or two jobs that kill workers would revive each other for ever.
        self._scan(with_doubts=not any(job.deaths for job in self.queue.jobs()))
        in_use = list(_builds_in_use(live)) if self._jobs_done >= _MOST_JOBS else None
        self._jobs_done, self._last_job = self._jobs_done * (in_use is None), time.monotonic()
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "judge.server.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _LEAN | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,  # Ctrl-C is for the server, which then stops the worker
        ) as worker:
            assert worker.stdin is not None
            reader = threading.Thread(target=self._listen, args=[worker.stdout, live])
            reader.start()
            with contextlib.suppress(BrokenPipeError), worker.stdin as orders:
                orders.write(
                    pickled_for_this_machine(Assignment(self._setup, live.edition, in_use))
                )
                while worker.poll() is None and self._still_serves(live):
                    while self._is_ready and (job := self.queue.claim(self._most_that_can_wait)):
                        orders.write(pickle.dumps(job))
                    orders.flush()
                    self._nap()
            try:
                worker.wait(_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                worker.kill()
            reader.join()
        return worker.returncode

    def _still_serves(self, live: Live) -> bool:
        if self._must_renew or self._live().edition.for_judging != live.edition.for_judging:
            return False
        is_idle = self._setup.cluster and time.monotonic() - self._last_job > _CLUSTER_IDLE_SECONDS
        if (is_idle or self._jobs_done >= _MOST_JOBS) and not self.queue.jobs():
            return False
        return not (self._is_stopped or is_run_under_way(self._setup.results))

    def _listen(self, lines: IO[bytes], live: Live) -> None:
        for line in lines:
            with contextlib.suppress(msgspec.DecodeError):  # it was killed in mid-line
                self._take(msgspec.json.decode(line, type=Report), live)
            self.wake()

    def _take(self, report: Report, live: Live) -> None:
        match report.kind:
            case "ready":
                self._is_ready = True
            case "note":
                self._notes.note(report.text)
            case "judged":
                with contextlib.suppress(JudgeError):  # which the next scan reports
                    live.submissions.read_judgements()
            case "done":
                self.queue.finish(report.text)
                self._jobs_done, self._last_job = self._jobs_done + 1, time.monotonic()

    def _nap(self) -> None:
        if time.monotonic() >= self._next_scan:
            try:
                self._scan()
            except JudgeError as error:
                self._notes.note(str(error))
                self._next_scan = time.monotonic() + _LONGEST_REST_SECONDS
        if self._news.wait(_LOOK_SECONDS):
            self._news.clear()

    def _scan(self, *, with_doubts: bool = False) -> None:
        """Queues what lacks a judgement, the latest first. The host may since have been mended."""
        live, began = self._live(), time.thread_time()
        live.submissions.scan(live.edition.secret.rules)
        self.queue.keep_only(live.submissions)
        for each in sorted(live.submissions, key=lambda e: (not e.is_trial, e.received))[::-1]:
            if not all(live.judgements(each)) or (with_doubts and live.is_in_doubt(each)):
                self.queue.add(Job(each, can_wait=True))
            if with_doubts and (due := live.due(each)):
                self.queue.add(Job(each, can_wait=True, anew=due, is_whole=False))
        if not self.queue.jobs():  # so the machine is no longer busy on our account
            for each in filter(live.was_stalled, live.submissions):
                if each.id not in self._stalled:
                    self._stalled.add(each.id)
                    self.queue.add(Job(each, can_wait=True))
        cost = time.thread_time() - began
        self._next_scan = time.monotonic() + max(_SCAN_SECONDS, cost / _MOST_SCAN_SHARE)


def _builds_in_use(live: Live) -> Iterator[Digest]:
    """The final run will time them."""
    for name in live.submissions.histories:
        for judgement in filter(None, (live.known(*each) for each in live.choice(name).needed())):
            yield from judgement.builds
