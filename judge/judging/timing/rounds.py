"""One timing round: serial, shuffled and interleaved, on one core."""

import random
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec

from judge.files.tree import Digest
from judge.judging.workers.jobs import RunJob, RunResult
from judge.judging.workers.worker import Worker
from judge.results import Outcome
from judge.sandbox.workspace import remove_tree

_T = TypeVar("_T")


class TimedRun(msgspec.Struct, frozen=True):
    job: RunJob
    checked: Outcome  # the one that counts


class RoundJob(msgspec.Struct, frozen=True, kw_only=True):
    number: int
    seed: str
    runs: Mapping[str, Sequence[TimedRun]]  # for each entry, one a puzzle
    slow: frozenset[str] = frozenset()  # these need no warm-up
    seconds: float = 0  # what it is expected to take

    @property
    def size(self) -> int:
        return sum(map(len, self.runs.values()))


class EntryTimes(msgspec.Struct, kw_only=True):
    """How one entry did in one round. After a failure it runs no further puzzle."""

    cpu_us: list[int]  # by puzzle
    idle_seconds: float = 0  # for which it ran without computing
    wall_seconds: float = 0  # all that the round spent on it
    surprises: dict[int, RunResult] = {}  # by puzzle, the runs that did not score as when checked
    failed: bool = False


class RoundRunner:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._copies: dict[tuple[str, Digest], Path] = {}  # by the entrant and the build
        self._warm: set[Digest] = set()

    def run(self, job: RoundJob, advance: Callable[[], None]) -> dict[str, EntryTimes]:
        """`advance` is called after each timed run."""
        dice, names = random.Random(job.seed), sorted(job.runs)
        entries = {name: EntryTimes(cpu_us=[0] * len(job.runs[name])) for name in names}
        for key in [key for key in self._copies if key[0] not in entries]:
            remove_tree(self._copies.pop(key))
        for name in _shuffled(names, dice):
            entries[name].wall_seconds = self._stage(name, job.runs[name])
        self._warm_up(
            (name, run) for name in names if name not in job.slow for run in job.runs[name]
        )
        for puzzle in _shuffled(range(len(job.runs[names[0]])), dice):
            for name in _shuffled(names, dice):
                if not entries[name].failed:
                    self._time(name, puzzle, job.runs[name][puzzle], entries[name])
                advance()
        return entries

    def _stage(self, name: str, runs: Sequence[TimedRun]) -> float:
        """Returns the seconds that it took.

        Two copies of one file can differ in speed for as long as they exist. With a new copy for
        each round, made in a new order, that is noise like any other.
        """
        started = time.monotonic()
        for key, build in {run.job.build.key: run.job.build for run in runs}.items():
            self._copies[name, key] = self._worker.stage(build, self._copies.get((name, key)))
        return time.monotonic() - started

    def _warm_up(self, runs: Iterable[tuple[str, TimedRun]]) -> None:
        """A program's first run on a core counts for nothing."""
        for name, run in runs:
            if run.job.build.key not in self._warm:
                self._warm.add(run.job.build.key)
                self._run(name, run)

    def _time(self, name: str, puzzle: int, run: TimedRun, times: EntryTimes) -> None:
        started = time.monotonic()
        result = self._run(name, run)
        if result.needs_retry:
            result = self._run(name, run)
        timed = result.outcome
        if (timed.score, timed.share) != (run.checked.score, run.checked.share):
            times.failed = timed.score is None
            times.surprises[puzzle] = RunResult(timed)
        cpu_seconds = timed.cpu_seconds or 0
        times.cpu_us[puzzle] = round(cpu_seconds * 1e6)
        times.idle_seconds += (timed.wall_seconds or 0) - cpu_seconds
        times.wall_seconds += time.monotonic() - started

    def _run(self, name: str, run: TimedRun) -> RunResult:
        copy = self._copies[name, run.job.build.key]
        return self._worker.run(run.job, copy, checked=run.checked)


def _shuffled(items: Sequence[_T], dice: random.Random) -> list[_T]:
    return dice.sample(items, len(items))
