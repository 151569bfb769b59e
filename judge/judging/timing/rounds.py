"""The timing rounds: serial, shuffled and interleaved, on one core."""

import contextlib
import os
import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from judge.files.tree import Digest
from judge.judging.progress import Progress
from judge.judging.timing.rivals import Rivals
from judge.judging.timing.schedule import Schedule
from judge.judging.workers.jobs import RunJob
from judge.judging.workers.worker import Worker
from judge.results import Outcome, Round
from judge.sandbox.workspace import remove_tree
from judge.scoring.times import Times
from judge.store.history import Session

_T = TypeVar("_T")
_IDLE_SECONDS_A_RUN = 0.005
_FAILED_WHEN_TIMED = "it passed when it was checked, but failed in a timed run"


class RoundTimer:
    """Runs rounds. A run that fails is written into `outcomes`; no other changes a score."""

    def __init__(
        self,
        jobs: Mapping[str, Mapping[int, RunJob]],
        outcomes: Mapping[str, list[Outcome]],
        rivals: Rivals,
        worker: Worker,
        progress: Progress,
    ) -> None:
        self._jobs = jobs
        self._outcomes = outcomes
        self._rivals = rivals
        self._worker = worker
        self._progress = progress
        self._copies: dict[tuple[str, Digest], Path] = {}  # by the entrant and the build
        self._runs: Counter[str] = Counter()
        self._cpu_seconds: dict[str, float] = defaultdict(float)
        self._idle_seconds: dict[str, float] = defaultdict(float)
        self.scores = rivals.scores()
        self.worse: set[str] = set()  # those that scored worse in the last round than when checked
        self.runs_an_entry = max(map(len, jobs.values()), default=0)

    def round(self, names: Sequence[str], seed: str) -> Round:
        dice, self.worse = random.Random(seed), set()
        # Two copies of one file can differ in speed for as long as they exist. With a new copy
        # for each round, made in a new order, that is noise like any other.
        for name in _shuffled(names, dice):
            for key, build in {
                job.build.key: job.build for job in self._jobs[name].values()
            }.items():
                old = self._copies.get((name, key))
                self._copies[name, key] = self._worker.stage(build)
                if old:
                    remove_tree(old)
        samples = {name: [0] * self.runs_an_entry for name in names}
        for puzzle in _shuffled(range(self.runs_an_entry), dice):
            for name in _shuffled(names, dice):
                if name in self.scores and name in samples:
                    samples[name][puzzle] = self._time_us(name, puzzle)
                else:
                    samples.pop(name, None)  # a round that has a gap is no sample
                self._progress.advance()
        return {name: tuple(times) for name, times in samples.items() if name in self.scores}

    def sleepers(self) -> set[str]:
        """Those that mostly wait, and for long enough to matter."""
        return {
            name
            for name, runs in self._runs.items()
            if self._idle_seconds[name] > _IDLE_SECONDS_A_RUN * runs + 4 * self._cpu_seconds[name]
        }

    def _time_us(self, name: str, puzzle: int) -> int:
        job, checked = self._jobs[name][puzzle], self._outcomes[name][puzzle]
        copy = self._copies[name, job.build.key]
        result = self._worker.run(job, copy, checked=checked)
        if result.needs_retry:
            result = self._worker.run(job, copy, checked=checked)
        timed = result.outcome
        if timed.score is None:
            self._fail(job, timed, result.output)
        elif self._rivals.is_worse(timed, checked, puzzle):
            self.worse.add(name)
        cpu_seconds = timed.cpu_seconds or 0
        self._runs[name] += 1
        self._cpu_seconds[name] += cpu_seconds
        self._idle_seconds[name] += (timed.wall_seconds or 0) - cpu_seconds
        return round(cpu_seconds * 1e6)

    def _fail(self, job: RunJob, outcome: Outcome, output: bytes) -> None:
        """It takes the place of the first attempt, for every entry that has this source."""
        if outcome.is_final:
            outcome = replace(outcome, warnings=(*outcome.warnings, _FAILED_WHEN_TIMED))
        outcome = self._worker.state.cache.put_outcome(job.key, outcome, output)
        for name, jobs in self._jobs.items():
            for puzzle, each in jobs.items():
                if each.key == job.key:
                    self._outcomes[name][puzzle] = outcome
        self.scores = self._rivals.scores()


def time_entries(
    timer: RoundTimer,
    schedule: Schedule,
    budget_seconds: float,
    session: Session,
    progress: Progress,
) -> tuple[Times, list[str]]:
    """Goes on from the rounds that `session` has. Also says whom the budget left undecided."""
    times = Times(session.rounds)

    def next_round() -> list[str]:
        return schedule.next_round(timer.scores, times, timer.sleepers(), session.worse)

    def may_go_on() -> bool:
        spent_seconds = sum(session.round_seconds[schedule.rounds :])
        return len(times.rounds) < schedule.rounds or spent_seconds < budget_seconds

    if (names := next_round()) and may_go_on():
        rounds_left = max(0, schedule.rounds - len(times.rounds))
        progress.begin("Timing", (1 + rounds_left) * len(names) * timer.runs_an_entry)
        timer.round(names, f"{session.seed} warm-up")
    while (names := next_round()) and may_go_on():
        number = len(times.rounds)
        if number == schedule.rounds:
            progress.begin("Timing close rivals", None)
        started = time.monotonic()
        samples = timer.round(names, f"{session.seed} {number}")
        session.add_round(samples, time.monotonic() - started, timer.worse)
        times.add(samples)
    return times, names


@contextlib.contextmanager
def keeping_off(core: int) -> Iterator[None]:
    """Leave that core, and what its caches hold, to the entries."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    usual = os.sched_getaffinity(0)
    os.sched_setaffinity(0, usual - {core} or usual)
    try:
        yield
    finally:
        os.sched_setaffinity(0, usual)


def _shuffled(items: Sequence[_T], dice: random.Random) -> list[_T]:
    return dice.sample(items, len(items))
