"""Sharing the cores among jobs, so that an endless loop holds up no other entrant.

A job takes a core for one build or run at a time. It keeps it for a short while, and then the job
that has had the least time goes first. Jobs that have timed out never hold all of the cores,
and those that nobody is waiting for come last.
"""

import contextlib
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from judge.judging.workers.jobs import BuildJob, RunJob, RunResult
from judge.judging.workers.state import WorkerState
from judge.judging.workers.verdicts import TIMEOUTS
from judge.judging.workers.worker import Worker
from judge.sandbox.base import Cancelled
from judge.sandbox.host import Host
from judge.store.cache import Build


@dataclass(eq=False)
class Turn:
    """One job's use of the cores."""

    seconds: float = 0
    can_wait: bool = False
    has_timed_out: bool = False
    worker: Worker | None = None  # while it has a core
    since: float = 0


class Cores:
    """`build` and `run` are for a thread that is `in_turn`."""

    def __init__(self, host: Host, state: WorkerState, keep_seconds: float) -> None:
        self.state, self._keep_seconds = state, keep_seconds
        self._workers = [Worker(host.sandbox(core), state) for core in host.cores]
        self._idle = list(self._workers)
        self._waiting: list[Turn] = []
        self._holding: list[Turn] = []
        self._news = threading.Condition()
        self._own = threading.local()
        self.is_closed = False

    def take(self, turn: Turn) -> Worker:
        """Waits for a core, unless it has one. Raises Cancelled."""
        if turn.worker is None:
            with self._news:
                self._waiting.append(turn)
                self._news.wait_for(lambda: self.is_closed or self._next() is turn)
                self._waiting.remove(turn)
                if self.is_closed:
                    raise Cancelled
                turn.worker, turn.since = self._idle.pop(), time.monotonic()
                self._holding.append(turn)
                self._news.notify_all()
        return turn.worker

    def give_back(self, turn: Turn) -> None:
        if turn.worker:
            with self._news:
                self._idle.append(turn.worker)
                self._holding.remove(turn)
                turn.worker, turn.seconds = None, turn.seconds + time.monotonic() - turn.since
                self._news.notify_all()

    @contextlib.contextmanager
    def in_turn(self, turn: Turn) -> Iterator[None]:
        self._own.turn = turn
        try:
            yield
        finally:
            self.give_back(turn)

    @contextlib.contextmanager
    def step(self) -> Iterator[Worker]:
        turn: Turn = self._own.turn
        try:
            yield self.take(turn)
        finally:
            if turn.has_timed_out or time.monotonic() - turn.since >= self._keep_seconds:
                self.give_back(turn)

    def build(self, job: BuildJob) -> Build:
        with self.step() as worker:
            build = worker.build(job)
            self._own.turn.has_timed_out |= build.timed_out
        return build

    def run(self, job: RunJob) -> RunResult:
        with self.step() as worker:
            result = worker.run(job)
            self._own.turn.has_timed_out |= result.outcome.verdict in TIMEOUTS
        return result

    def cancel(self) -> None:
        """From any thread: stops the steps in progress, and refuses later ones."""
        with self._news:
            self.is_closed = True
            self._news.notify_all()
        for worker in self._workers:
            worker.sandbox.cancel()

    def close(self) -> None:
        self.cancel()
        with self._news:
            self._news.wait_for(lambda: not self._holding)
        for worker in self._workers:
            worker.sandbox.close()

    def _next(self) -> Turn | None:
        slow = sum(each.has_timed_out for each in self._holding)
        has_room = slow < max(1, len(self._workers) - 1)
        able = (each for each in self._waiting if has_room or not each.has_timed_out)
        first = min(able, key=lambda each: (each.can_wait, each.seconds), default=None)
        return first if self._idle else None


class StepByStep:
    """The executor for a job that takes turns."""

    def __init__(self, cores: Cores) -> None:
        self._cores = cores

    def placed(self, job: BuildJob) -> BuildJob:
        return job

    def build(self, jobs: Iterable[BuildJob]) -> Iterator[tuple[BuildJob, Build]]:
        return ((job, self._cores.build(job)) for job in jobs)

    def run(
        self, jobs: Iterable[RunJob], is_wanted: Callable[[RunJob], bool]
    ) -> Iterator[tuple[RunJob, RunResult]]:
        return ((job, self._cores.run(job)) for job in jobs if is_wanted(job))
