"""The executor for this machine: a thread and a sandbox for each core."""

import contextlib
import itertools
import queue
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TypeVar

from judge.entries.program import Program
from judge.judging.jobs import Attempt, BuildFailure, BuildJob, RunJob
from judge.judging.worker import Supplies, Worker
from judge.sandbox.host import Host

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


class LocalExecutor:
    def __init__(self, workers: Sequence[Worker], threads: ThreadPoolExecutor) -> None:
        self._threads = threads
        self._ahead = 8 * len(workers)  # so that few results wait in memory
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        for worker in workers:
            self._idle.put(worker)

    def build(self, jobs: Iterable[BuildJob]) -> Iterator[tuple[BuildJob, Program | BuildFailure]]:
        return self._map(Worker.build, jobs)

    def run(self, jobs: Iterable[RunJob]) -> Iterator[tuple[RunJob, Attempt]]:
        return self._map(Worker.run, jobs)

    def _map(
        self, do: Callable[[Worker, _Job], _Result], jobs: Iterable[_Job]
    ) -> Iterator[tuple[_Job, _Result]]:
        def perform(job: _Job) -> tuple[_Job, _Result]:
            worker = self._idle.get()
            try:
                return job, do(worker, job)
            finally:
                self._idle.put(worker)

        waiting = iter(jobs)
        started: set[Future[tuple[_Job, _Result]]] = set()
        while True:
            for job in itertools.islice(waiting, self._ahead - len(started)):
                started.add(self._threads.submit(perform, job))
            if not started:
                return
            done, started = wait(started, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)


@contextlib.contextmanager
def local_executor(host: Host, supplies: Supplies, jobs: int | None) -> Iterator[LocalExecutor]:
    """No two runs share a core, however many `jobs` are asked for."""
    with contextlib.ExitStack() as stack:
        sandboxes = [stack.enter_context(host.sandbox(core)) for core in host.cores[:jobs]]
        threads = ThreadPoolExecutor(len(sandboxes))
        try:
            yield LocalExecutor([Worker(sandbox, supplies) for sandbox in sandboxes], threads)
        finally:
            for sandbox in sandboxes:
                sandbox.cancel()
            threads.shutdown(cancel_futures=True)
