"""This machine's cores, lent to one build or run at a time, and the executor that uses them.

Jobs that take turns share them fairly, so that nobody's endless loop or long build holds up another
entrant. A job keeps its core for a short while, and then the one that has had the least time goes
first. While others wait, a job's first long run is stopped early and waits its turn. A long build
shares its core. Those that have timed out share none and never hold every core, and those that can
wait come last.
"""

import contextlib
import itertools
import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from msgspec.structs import replace

from judge.files.tree import Digest, digest_of
from judge.judging.workers.jobs import BuildJob, RunJob, RunResult
from judge.judging.workers.state import WorkerState
from judge.judging.workers.verdicts import TIMEOUTS
from judge.judging.workers.worker import Worker
from judge.sandbox.base import Cancelled
from judge.sandbox.host import Host
from judge.store.cache import Build

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

_LONG_BUILD_SECONDS = 1.0  # after which it shares its core
_LONG_RUN_SECONDS = 0.1
_MOST_ON_A_CORE = 3
_LOOK_SECONDS = 0.1  # a build becomes a long one without telling anybody


@dataclass(eq=False)
class Turn:
    """One job's use of the cores."""

    keep_seconds: float = 0
    can_wait: bool = False
    seconds: float = 0
    has_run_long: bool = False
    has_timed_out: bool = False
    place: tuple[int, Worker] | None = None  # while it has a core
    since: float = 0
    is_building: bool = False


class Pool:
    def __init__(self, host: Host, cores: Sequence[int], state: WorkerState) -> None:
        self.state, self.size, self.is_closed = state, len(cores), False
        self.threads = ThreadPoolExecutor(len(cores))
        self._host = host
        self._workers: list[Worker] = []
        self._idle: dict[int, list[Worker]] = {core: [] for core in cores}
        self._holding: dict[int, list[Turn]] = {core: [] for core in cores}
        self._waiting: list[Turn] = []
        self._news = threading.Condition()

    @contextlib.contextmanager
    def worker(self, turn: Turn | None = None) -> Iterator[Worker]:
        """Waits for a core, unless the turn still has one. Raises Cancelled."""
        turn = turn or Turn()
        try:
            yield (turn.place or self._take(turn))[1]
        finally:
            if turn.has_timed_out or time.monotonic() - turn.since >= turn.keep_seconds:
                self.give_back(turn)

    def give_back(self, turn: Turn) -> None:
        with self._news:
            if turn.place:
                core, worker = turn.place
                self._idle[core].append(worker)
                self._holding[core].remove(turn)
                turn.place, turn.seconds = None, turn.seconds + time.monotonic() - turn.since
                self._news.notify_all()

    @property
    def has_queue(self) -> bool:
        """Is a job waiting that may well be a quick one?"""
        with self._news:
            return any(not (e.can_wait or e.has_run_long or e.has_timed_out) for e in self._waiting)

    def cancel(self) -> None:
        """From any thread: stops the jobs in progress. Any later one raises Cancelled."""
        with self._news:
            self.is_closed = True
            self._news.notify_all()
        self.threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.sandbox.cancel()

    def close(self) -> None:
        self.cancel()
        with self._news:
            self._news.wait_for(lambda: not any(self._holding.values()))
        for worker in self._workers:
            worker.sandbox.close()
        self.threads.shutdown()

    def _take(self, turn: Turn) -> tuple[int, Worker]:
        with self._news:
            self._waiting.append(turn)
            try:
                while not self.is_closed and (core := self._core_for(turn)) is None:
                    self._news.wait(_LOOK_SECONDS)
            finally:
                self._waiting.remove(turn)
            if self.is_closed or core is None:
                raise Cancelled
            if not self._idle[core]:
                self._workers.append(Worker(self._host.sandbox(core), self.state))
                self._idle[core].append(self._workers[-1])
            turn.place, turn.since = (core, self._idle[core].pop()), time.monotonic()
            self._holding[core].append(turn)
            self._news.notify_all()
            return turn.place

    def _core_for(self, turn: Turn) -> int | None:
        """None unless it is the next. A second try after a timeout gets a core to itself."""
        long_ago = time.monotonic() - _LONG_BUILD_SECONDS
        usable = [
            core
            for core, turns in self._holding.items()
            if len(turns) < _MOST_ON_A_CORE
            and all(e.is_building and e.since < long_ago and not e.has_timed_out for e in turns)
        ]
        if (core := min(usable, key=lambda each: len(self._holding[each]), default=None)) is None:
            return None
        is_shared = bool(self._holding[core])
        slow = sum(each.has_timed_out for turns in self._holding.values() for each in turns)
        takes_slow = not is_shared and slow < max(1, self.size - 1)
        able = (
            each
            for each in self._waiting
            if (takes_slow or not each.has_timed_out) and not (is_shared and each.can_wait)
        )
        first = min(able, key=lambda each: (each.can_wait, each.seconds), default=None)
        return core if first is turn else None


class LocalExecutor:
    """With a `turn` it does one job at a time, in the caller's thread. Otherwise on all cores."""

    def __init__(self, pool: Pool, turn: Turn | None = None) -> None:
        self.state, self._pool, self._turn = pool.state, pool, turn

    def worker(self) -> contextlib.AbstractContextManager[Worker]:
        return self._pool.worker(self._turn)

    def placed(self, job: BuildJob) -> BuildJob:
        return job

    def build_one(self, job: BuildJob) -> Build:
        with self._alone() as worker:
            return self._build(worker, job)

    def run_one(self, job: RunJob) -> RunResult:
        with self._alone() as worker:
            return self._run(worker, job)

    def build(self, jobs: Iterable[BuildJob]) -> Iterator[tuple[BuildJob, Build]]:
        return self.map(self._build, jobs)

    def run(
        self, jobs: Iterable[RunJob], is_wanted: Callable[[RunJob], bool]
    ) -> Iterator[tuple[RunJob, RunResult]]:
        unseen: dict[Digest, threading.Event] = {}  # timeouts, which may make the next unwanted

        def run(worker: Worker, job: RunJob) -> RunResult | None:
            for each in list(unseen.values()):
                each.wait(_LOOK_SECONDS)
            result = self._run_in_turn(worker, job) if is_wanted(job) else None
            if result and result.outcome.verdict in TIMEOUTS:
                unseen[job.key] = threading.Event()
            return result

        for job, result in self.map(run, jobs):
            if result:
                yield job, result
            if seen := unseen.pop(job.key, None):
                seen.set()

    def map(
        self, do: Callable[[Worker, _Job], _Result], jobs: Iterable[_Job]
    ) -> Iterator[tuple[_Job, _Result]]:
        def perform(job: _Job) -> tuple[_Job, _Result]:
            with self.worker() as worker:
                return job, do(worker, job)

        waiting = iter(jobs)
        if self._turn:
            yield from map(perform, waiting)
        ahead = 8 * self._pool.size  # so that few results wait in memory
        finished, under_way = queue.SimpleQueue[Future[tuple[_Job, _Result]]](), 0
        while True:
            for job in itertools.islice(waiting, ahead - under_way):
                self._pool.threads.submit(perform, job).add_done_callback(finished.put)
                under_way += 1
            if not under_way:
                return
            under_way -= 1
            yield finished.get().result()

    def _alone(self) -> contextlib.AbstractContextManager[Worker]:
        """For a second try. The first may have been on a cluster, or before a restart."""
        if self._turn:
            self._pool.give_back(self._turn)
            self._turn.has_timed_out = True
        return self.worker()

    def _build(self, worker: Worker, job: BuildJob) -> Build:
        turn = self._turn or Turn()
        turn.is_building = True
        try:
            build = worker.build(job)
        finally:
            turn.is_building = False
        turn.has_timed_out |= build.timed_out
        return build

    def _run_in_turn(self, worker: Worker, job: RunJob) -> RunResult:
        """A run cannot be put off once it has begun, so in a rush it is first given a moment."""
        turn = self._turn
        if not turn or turn.has_run_long or turn.has_timed_out or not self._pool.has_queue:
            return self._run(worker, job)
        seconds = min(job.limits.cpu_seconds, _LONG_RUN_SECONDS)
        limits = replace(job.limits, cpu_seconds=seconds)
        result = worker.run(replace(job, key=digest_of(job.key, seconds), limits=limits))
        if not result.needs_retry:
            return result
        turn.has_run_long = True
        self._pool.give_back(turn)
        turn.seconds += job.limits.cpu_seconds  # or it would pass those that are nearly done
        with self.worker() as another:
            turn.seconds -= job.limits.cpu_seconds
            return self._run(another, job)

    def _run(self, worker: Worker, job: RunJob) -> RunResult:
        result = worker.run(job)
        if self._turn and result.outcome.verdict in TIMEOUTS:
            self._turn.has_timed_out = True
        return result
