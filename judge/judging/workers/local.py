"""The executor for this machine: a thread and a sandbox for each core."""

import contextlib
import itertools
import queue
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from judge.judging.workers.jobs import BuildJob, RunJob, RunResult
from judge.judging.workers.state import WorkerState
from judge.judging.workers.worker import Worker
from judge.sandbox.host import Host
from judge.store.cache import Build

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


class WorkerPool:
    """A worker for each core, lent to one thread at a time."""

    def __init__(self, host: Host, cores: Sequence[int], state: WorkerState) -> None:
        self._sandboxes = [host.sandbox(core) for core in cores]
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        for sandbox in self._sandboxes:
            self._idle.put(Worker(sandbox, state))

    def __len__(self) -> int:
        return len(self._sandboxes)

    @contextlib.contextmanager
    def worker(self) -> Iterator[Worker]:
        worker = self._idle.get()
        try:
            yield worker
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        """Stops the jobs in progress. Any later one raises Cancelled."""
        for sandbox in self._sandboxes:
            sandbox.cancel()
        with contextlib.ExitStack() as stack:
            for _ in self._sandboxes:
                stack.enter_context(self.worker()).sandbox.close()


class LocalExecutor:
    def __init__(self, pool: WorkerPool, threads: ThreadPoolExecutor) -> None:
        self._pool = pool
        self._threads = threads

    def placed(self, job: BuildJob) -> BuildJob:
        return job

    def build(self, jobs: Iterable[BuildJob]) -> Iterator[tuple[BuildJob, Build]]:
        return self.map(Worker.build, jobs)

    def run(
        self, jobs: Iterable[RunJob], is_wanted: Callable[[RunJob], bool]
    ) -> Iterator[tuple[RunJob, RunResult]]:
        def run(worker: Worker, job: RunJob) -> RunResult | None:
            return worker.run(job) if is_wanted(job) else None

        return ((job, result) for job, result in self.map(run, jobs) if result)

    def map(
        self, do: Callable[[Worker, _Job], _Result], jobs: Iterable[_Job]
    ) -> Iterator[tuple[_Job, _Result]]:
        def perform(job: _Job) -> tuple[_Job, _Result]:
            with self._pool.worker() as worker:
                return job, do(worker, job)

        waiting = iter(jobs)
        ahead = 8 * len(self._pool)  # so that few results wait in memory
        finished, under_way = queue.SimpleQueue[Future[tuple[_Job, _Result]]](), 0
        while True:
            for job in itertools.islice(waiting, ahead - under_way):
                self._threads.submit(perform, job).add_done_callback(finished.put)
                under_way += 1
            if not under_way:
                return
            under_way -= 1
            yield finished.get().result()


@contextlib.contextmanager
def local_executor(host: Host, state: WorkerState, jobs: int | None) -> Iterator[LocalExecutor]:
    """No two runs share a core, however many `jobs` are asked for."""
    pool = WorkerPool(host, host.cores[:jobs], state)
    threads = ThreadPoolExecutor(len(pool))
    try:
        yield LocalExecutor(pool, threads)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        pool.close()
        threads.shutdown()
