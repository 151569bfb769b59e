"""Rounds side by side. A lane is a core, here or on a cluster, that runs whole rounds."""

import contextlib
import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Protocol

from judge.judging.progress import Progress
from judge.judging.timing.cores import (
    Load,
    disturbances,
    judges_cores,
    physical_cores,
    read_load,
    timing_cores,
)
from judge.judging.timing.rounds import EntryTimes, RoundJob, RoundRunner
from judge.judging.timing.timer import Timer
from judge.judging.workers.worker import Worker
from judge.results import Machine, Place
from judge.sandbox.base import Cancelled, keeping_to
from judge.sandbox.host import Host

Ran = tuple[Mapping[str, EntryTimes], Place]


class Lane(Protocol):
    least_seconds: float  # it takes as many rounds at a time as fill this

    def run(self, jobs: Sequence[RoundJob], advance: Callable[[], None]) -> list[Ran] | None:
        """None if the lane is lost. `advance` is called once for each timed run."""

    def cancel(self) -> None:
        """From any thread."""


@dataclass(frozen=True)
class Lanes:
    each: Sequence[Lane]
    identity: object  # rounds are resumed only on the same lanes
    read_loads: Callable[[], Mapping[int, Load]]  # by the machine's number
    machines: tuple[Machine, ...] = ()  # of a cluster


class LocalLane:
    least_seconds = 0.0

    def __init__(self, worker: Worker, core: int, own_cores: Collection[int]) -> None:
        """`own_cores` are those that the calling thread keeps to."""
        self._sandbox, self._runner = worker.sandbox, RoundRunner(worker)
        self._place, self._own_cores = Place(core=core), own_cores
        self._lock = threading.Lock()

    def run(self, jobs: Sequence[RoundJob], advance: Callable[[], None]) -> list[Ran]:
        with self._lock, keeping_to(self._own_cores):
            return [(self._runner.run(job, advance), self._place) for job in jobs]

    def cancel(self) -> None:
        self._sandbox.cancel()

    def close(self) -> None:
        """Stops the round in progress."""
        self.cancel()
        with self._lock:
            self._sandbox.close()


@contextlib.contextmanager
def local_lanes(host: Host, serial_worker: Worker, wanted: int | None) -> Iterator[Lanes]:
    """The serial worker, which is on the last core, serves the first."""
    physical = physical_cores(host.cores)
    cores = timing_cores(physical, wanted)
    with contextlib.ExitStack() as stack:
        workers = [serial_worker]
        workers += (
            Worker(stack.enter_context(host.sandbox(core)), serial_worker.state)
            for core in cores[1:]
        )
        each = [
            LocalLane(worker, core, judges_cores(physical, cores, core))
            for worker, core in zip(workers, cores, strict=True)
        ]
        yield Lanes(each, cores, lambda: {0: read_load(cores)})


def time_entries(timer: Timer, lanes: Lanes, progress: Progress) -> list[tuple[str, str]]:
    """Until no round is left to run, or no lane. Returns what disturbed them."""
    rounds_before, before = len(timer.times.rounds), lanes.read_loads()
    timer.lanes = len(lanes.each)
    _SideBySide(timer, lanes.each, progress).run()
    if len(timer.times.rounds) == rounds_before:
        return []
    return [
        (f"on the cluster's machine {number}: {warning}" if number else warning, remedy)
        for number, after in lanes.read_loads().items()
        if number in before
        for warning, remedy in disturbances(before[number], after)
    ]


class _SideBySide:
    """A thread for each lane. The caller's serves the first, so one lane needs no other."""

    def __init__(self, timer: Timer, lanes: Sequence[Lane], progress: Progress) -> None:
        self._timer, self._lanes, self._progress = timer, lanes, progress
        self._lock = threading.Lock()  # for the timer and the progress bar
        self._news = threading.Condition(self._lock)
        self._stopped = False

    def run(self) -> None:
        with ThreadPoolExecutor(len(self._lanes)) as threads, self._stopping_all_on_error():
            others = [threads.submit(self._serve, lane) for lane in self._lanes[1:]]
            self._serve(self._lanes[0])
            for each in others:
                each.result()

    def _serve(self, lane: Lane) -> None:
        with contextlib.suppress(Cancelled), self._stopping_all_on_error():
            while jobs := self._next_jobs(lane.least_seconds):
                ran = lane.run(jobs, self._advance)
                with self._news:
                    self._news.notify()
                    if ran is None:
                        self._timer.give_back(jobs)
                        return
                    for job, each in zip(jobs, ran, strict=True):
                        self._timer.take(job, *each)

    def _next_jobs(self, least_seconds: float) -> list[RoundJob]:
        with self._news:
            while not self._stopped:
                jobs = self._timer.issue(least_seconds)
                if jobs or not self._timer.is_waiting:
                    self._news.notify()  # each that wakes to an answer wakes the next
                    return jobs
                self._news.wait()
            return []

    def _advance(self) -> None:
        with self._lock:
            self._progress.advance()

    @contextlib.contextmanager
    def _stopping_all_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self._stopped = True
            for lane in self._lanes:
                lane.cancel()
            with self._news:
                self._news.notify_all()
            raise
