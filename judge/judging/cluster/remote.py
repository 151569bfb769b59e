"""What runs in a Dask worker: a `Pool` like the local one, with a temporary store."""

import atexit
import contextlib
import dataclasses
import platform
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Self

import msgspec

from judge.building.program import Recipe
from judge.contest.model import Problem
from judge.errors import HostError
from judge.files.tree import Digest, Tree, digest_of
from judge.games.base import Puzzle
from judge.judging.machine import describe_machine, this_boot
from judge.judging.timing.cores import judges_cores, physical_cores
from judge.judging.timing.lanes import LocalLane
from judge.judging.timing.rounds import EntryTimes, RoundJob
from judge.judging.workers.jobs import BuildJob, RunJob, RunResult
from judge.judging.workers.pool import Pool
from judge.judging.workers.state import WorkerState
from judge.judging.workers.worker import Worker
from judge.results import Machine
from judge.sandbox.base import Accounting, Cancelled, Level
from judge.sandbox.host import Host, open_host
from judge.sandbox.janitor import janitor_for
from judge.store.cache import Build
from judge.store.database import open_store

_IDLE_SECONDS = 600  # after which the organiser's judge is taken for dead


class Platform(msgspec.Struct, frozen=True):
    """What a worker must share with the organiser's machine to time the programs built there."""

    architecture: str
    level: Level
    accounting: Accounting
    versions: frozenset[tuple[str, str]]

    @classmethod
    def of(cls, host: Host, worker: Worker, builds: Iterable[BuildJob]) -> Self:
        versions = frozenset(
            (toolchain.language.name, toolchain.version)
            for recipe in (job.recipe for job in one_of_each_kind(builds))
            for toolchain in worker.state.toolchains[recipe.support].for_languages(
                recipe.languages, worker.sandbox
            )[0]
        )
        return cls(platform.machine(), host.level, host.accounting, versions)


def one_of_each_kind(builds: Iterable[BuildJob]) -> list[BuildJob]:
    return list(
        {digest_of(job.recipe.languages, job.recipe.support): job for job in builds}.values()
    )


class TimingOffer(msgspec.Struct, frozen=True):
    boot: str  # the same for all the workers of one machine
    machine: Machine
    platform: Platform
    physical: Mapping[int, str]  # the cores that it may use


class ContestData(msgspec.Struct, frozen=True):
    """All that a worker needs to know of a contest. Streamed puzzles come with their jobs."""

    problems: Sequence[Problem]
    puzzle_count: int

    @classmethod
    def of(cls, state: WorkerState) -> Self:
        problems = [
            dataclasses.replace(
                each, puzzles=tuple(p for p in each.puzzles if not p.streamed), package=None
            )
            for each in state.problems.values()
        ]
        return cls(problems, state.puzzle_count)


class _RemotePool:
    def __init__(self, data: ContestData, first_core: int, threads: int) -> None:
        self._busy = 0
        self._used = True
        self._lock = threading.Lock()
        self._lanes: dict[int, LocalLane] = {}
        self.closed = threading.Event()
        with contextlib.ExitStack() as stack:
            host = self.host = stack.enter_context(open_host())
            stack.enter_context(janitor_for(host.workspace))
            cache = stack.enter_context(open_store(None)).cache
            state = self.state = WorkerState(data.problems, data.puzzle_count, cache)
            count = min(threads, len(host.cores))
            cores = [host.cores[(first_core + n) % len(host.cores)] for n in range(count)]
            self.workers = stack.enter_context(contextlib.closing(Pool(host, cores, state)))
            with self.workers.worker() as worker:
                state.prepare_checkers(worker.sandbox)
            self._stack = stack.pop_all()

    @contextlib.contextmanager
    def in_use(self) -> Iterator[Self]:
        with self._lock:
            self._busy, self._used = self._busy + 1, True
        try:
            yield self
        finally:
            with self._lock:
                self._busy -= 1

    def lane(self, core: int, cores: Sequence[int]) -> LocalLane:
        with self._lock:
            if self.closed.is_set():
                raise Cancelled
            if core not in self._lanes:
                own_cores = judges_cores(physical_cores(self.host.cores), cores, core)
                worker = Worker(self.host.sandbox(core), self.state)
                self._lanes[core] = LocalLane(worker, core, own_cores)
                self._stack.callback(self._lanes[core].close)
            return self._lanes[core]

    def has_been_idle(self) -> bool:
        """Ever since this was last asked."""
        with self._lock:
            idle, self._used = not (self._used or self._busy), False
        return idle

    def close(self) -> None:
        with self._lock:
            self.closed.set()
        self._stack.close()


_pools: dict[str, _RemotePool] = {}  # by a token for each `judge run`


def open_pool(token: str, data: ContestData, first_core: int, threads: int) -> None:
    pool = _pools[token] = _RemotePool(data, first_core, threads)

    def close_if_abandoned() -> None:
        while not pool.closed.wait(_IDLE_SECONDS / 2):
            if pool.has_been_idle():
                close_pool(token)

    threading.Thread(target=close_if_abandoned, daemon=True).start()


def close_pool(token: str) -> None:
    if pool := _pools.pop(token, None):
        pool.close()


@atexit.register
def _close_all() -> None:
    for token in list(_pools):
        close_pool(token)


def tools_for(token: str, recipe: Recipe) -> Digest:
    """Names this host's tools and sandbox. Raises HostError if a tool is missing."""
    with _pool(token) as pool, pool.workers.worker() as worker:
        return worker.key_of(Digest(""), recipe)


def build(token: str, source: Tree, job: BuildJob) -> Build:
    """The program stays here."""
    with _pool(token) as pool, pool.workers.worker() as worker:
        pool.state.cache.put_tree(source)
        return msgspec.structs.replace(worker.build(job), program=None, run=None)


def run(token: str, source: Tree, jobs: Sequence[RunJob], puzzle: Puzzle | None) -> list[RunResult]:
    with _pool(token) as pool, pool.workers.worker() as worker:
        pool.state.cache.put_tree(source)
        return [worker.run(job, puzzle=puzzle) for job in jobs]


def timing_offer(token: str, builds: Sequence[BuildJob]) -> TimingOffer:
    with _pool(token) as pool, pool.workers.worker() as worker:
        ours = Platform.of(pool.host, worker, builds)
        return TimingOffer(this_boot(), describe_machine(), ours, physical_cores(pool.host.cores))


def keep(
    token: str,
    builds: Mapping[Digest, Build],
    programs: Sequence[Tree],
    puzzles: Mapping[tuple[str, Digest], Puzzle],
) -> bool:
    """What the rounds will need."""
    with _pool(token) as pool:
        for files in programs:
            pool.state.cache.put_tree(files)
        pool.state.programs.update(builds)
        pool.state.puzzles.update(puzzles)
    return True


def time_rounds(
    token: str, jobs: Sequence[RoundJob], core: int, cores: Sequence[int]
) -> list[Mapping[str, EntryTimes]]:
    """`cores` are all those of this machine that are timed on."""
    with _pool(token) as pool:
        return [entries for entries, _ in pool.lane(core, cores).run(jobs, lambda: None)]


def _pool(token: str) -> contextlib.AbstractContextManager[_RemotePool]:
    if token not in _pools:
        raise HostError("the worker no longer has this contest", "run again")
    return _pools[token].in_use()
