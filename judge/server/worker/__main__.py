"""The worker process. It judges one edition of the contest, and ends when its input does.

Its standard input has the assignment, and then a byte whenever there is new work. Each line of its
standard output is a note for the organiser.
"""

import contextlib
import os
import pickle
import signal
import sys
import threading
import time

from judge.errors import JudgeError
from judge.files.printable import printable
from judge.judging.cluster import cluster_at
from judge.judging.progress import Progress
from judge.judging.workers.state import WorkerState
from judge.organising.privacy import secret_folders
from judge.sandbox.base import Cancelled
from judge.sandbox.host import open_host
from judge.server.editions import Edition
from judge.server.records.database import open_database
from judge.server.records.queue import Job
from judge.server.records.records import Records
from judge.server.records.submissions import those_that_count
from judge.server.worker.assignment import Assignment
from judge.server.worker.judging import Judging
from judge.server.worker.scanning import Scanner
from judge.server.worker.turns import Cores, StepByStep, Turn
from judge.store.database import open_store
from judge.store.right_of_way import as_the_worker

_KEEP_SECONDS = 0.5  # for which a job keeps its core; most are done by then
_MOST_AT_ONCE = 64
_MOST_JOBS = 500  # after which a new process begins with an empty cache, if there is a lull
_CLUSTER_IDLE_SECONDS = 240  # a cluster's workers drop a contest that has been idle for longer
_SCAN_SECONDS = 2
_MOST_SCAN_SHARE = 0.01
_GRACE_SECONDS = 8  # to clean up


class _Notes(Progress):
    def note(self, text: str) -> None:
        with contextlib.suppress(OSError):  # the server has gone
            os.write(1, f"{printable(text)}\n".encode())


class Dispatcher:
    """Starts a thread for each job, as cores come free."""

    def __init__(self) -> None:
        self.is_stopped = threading.Event()
        self.failure: BaseException | None = None
        self._news = threading.Event()
        self._running: list[Turn] = []
        self._most_that_can_wait = _MOST_AT_ONCE // 2
        self._cores: Cores | None = None

    def wake(self) -> None:
        self._news.set()

    def stop(self) -> None:
        self.is_stopped.set()
        self._news.set()
        if self._cores:
            self._cores.cancel()

    def work(self, assignment: Assignment, records: Records) -> None:
        setup, edition, contest = assignment.setup, assignment.edition, assignment.all_puzzles()
        hidden = {*secret_folders(edition.secret), setup.entries.resolve(), setup.results.resolve()}
        with contextlib.ExitStack() as stack:
            host = stack.enter_context(open_host(setup.level, hidden=hidden))
            cache = stack.enter_context(open_store(None)).cache
            shown = len(edition.samples.puzzles) or 1
            state = WorkerState(contest.in_play, shown, cache)
            cores = self._cores = Cores(host, state, 0 if setup.cluster else _KEEP_SECONDS)
            stack.callback(cores.close)
            _warm_up(cores, assignment)
            cluster = stack.enter_context(cluster_at(setup.cluster, contest, state, _Notes()))
            local = StepByStep(cores)
            executor = cluster.executor(local) if cluster else local
            judging = Judging(records, edition, host, cores, executor)
            if not cluster:  # more would only share the cores, and all end together
                self._most_that_can_wait = min(self._most_that_can_wait, 2 * len(host.cores))
            idle_seconds = _CLUSTER_IDLE_SECONDS if cluster else float("inf")
            try:
                self._dispatch(records, cores, judging, Scanner(records, edition), idle_seconds)
            finally:
                self.stop()

    def _dispatch(
        self, records: Records, cores: Cores, judging: Judging, scanner: Scanner, most_idle: float
    ) -> None:
        begun, last_job, next_scan = 0, time.monotonic(), 0.0
        while not self.is_stopped.is_set():
            self._news.clear()
            if time.monotonic() >= next_scan:
                began = time.thread_time()
                scanner.scan()
                cost = time.thread_time() - began
                next_scan = time.monotonic() + max(_SCAN_SECONDS, cost / _MOST_SCAN_SHARE)
            running = len(self._running)
            if running < _MOST_AT_ONCE and self._start_one(records, cores, judging):
                begun, last_job = begun + 1, time.monotonic()
            elif not running and (begun >= _MOST_JOBS or time.monotonic() - last_job > most_idle):
                return
            else:
                self._news.wait(next_scan - time.monotonic())

    def _start_one(self, records: Records, cores: Cores, judging: Judging) -> bool:
        """The job is chosen only once there is a core for it, since a fairer one may yet come."""
        cores.take(turn := Turn())
        job = None
        try:
            has_room = sum(each.can_wait for each in [*self._running]) < self._most_that_can_wait
            job = records.queue.claim(even_if_it_can_wait=has_room)
        finally:
            if job is None or job.can_wait:
                cores.give_back(turn)
        if job:
            turn.can_wait = job.can_wait
            self._running.append(turn)
            threading.Thread(target=self._do, args=[job, turn, cores, judging], daemon=True).start()
        return job is not None

    def _do(self, job: Job, turn: Turn, cores: Cores, judging: Judging) -> None:
        try:
            with cores.in_turn(turn):
                judging.do(job)
        except BaseException as error:
            if not self.is_stopped.is_set():
                self.failure = error
                self.stop()
        finally:
            self._running.remove(turn)
            self._news.set()


def _warm_up(cores: Cores, assignment: Assignment) -> None:
    """The checkers, and the first language, so that the first upload need not wait for them."""
    problem = assignment.edition.secret.problems[0]
    with cores.in_turn(Turn()), cores.step() as worker:
        cores.state.prepare_checkers(worker.sandbox)
        toolchains = cores.state.toolchains.get(problem.support.digest if problem.support else None)
        with contextlib.suppress(JudgeError):  # it is reported if an entry needs it
            if toolchains:
                toolchains.get(next(iter(problem.rules.languages.values())), worker.sandbox)


def _queue_doubts(records: Records) -> None:
    """The host may have been mended since.

    Not just after a death, or two jobs that kill the workers would revive each other for ever.
    """
    if any(job.deaths for job in records.queue.jobs()):
        return
    with records.database.writing():
        for submission in records.submissions.in_doubt():
            if submission.state == "done":
                records.queue.add(submission.name, submission.id, can_wait=True)
        for name in records.scores.faults():
            records.queue.add(name, can_wait=True, is_rejudging=True)


def _queue_outdated(records: Records, edition: Edition) -> None:
    """Entrants are told whether what counts is broken, which must be so by today's rules."""
    if records.database.note("sample terms") == edition.sample_terms:
        return
    with records.database.writing():
        for name in records.submissions.counts():
            own = records.submissions.of(name)
            for submission in those_that_count(own, edition.secret.rules.problems):
                records.queue.add(name, submission.id, can_wait=True)
        records.database.set_note("sample terms", edition.sample_terms)


def _listen(dispatcher: Dispatcher) -> None:
    while os.read(0, 4096):
        dispatcher.wake()
    dispatcher.stop()
    time.sleep(_GRACE_SECONDS)
    os._exit(1)


def _serve(assignment: Assignment) -> None:
    setup, dispatcher = assignment.setup, Dispatcher()
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=dispatcher.stop).start())
    threading.Thread(target=_listen, args=[dispatcher], daemon=True).start()
    with (
        as_the_worker(setup.results, dispatcher.is_stopped.is_set) as is_ours,
        open_database(setup.results, is_durable=False) as database,
    ):
        if is_ours:
            records = Records(database, setup.entries)
            records.queue.put_back(after_a_death=True)
            _queue_doubts(records)
            _queue_outdated(records, assignment.edition)
            with contextlib.suppress(Cancelled):
                dispatcher.work(assignment, records)
            records.queue.put_back(after_a_death=False)
            if dispatcher.failure:
                raise dispatcher.failure


def main() -> None:
    try:
        _serve(pickle.load(sys.stdin.buffer))
    except (EOFError, pickle.UnpicklingError):  # the server was killed
        pass
    except (JudgeError, OSError) as error:
        _Notes().note(f"nothing can be judged: {error}")
        sys.exit(1)


if __name__ == "__main__":
    main()
