"""What runs in a Dask worker: a `WorkerPool` like the local one, with a temporary store."""

import atexit
import contextlib
import dataclasses
import threading
from collections.abc import Iterator, Sequence
from typing import Self

import msgspec

from judge.building.recipe import Recipe
from judge.contest.model import Contest, Problem
from judge.errors import HostError
from judge.files.code import code_digest
from judge.files.tree import Digest, Tree
from judge.games.base import Puzzle
from judge.judging.workers.jobs import BuildJob, RunJob, RunResult
from judge.judging.workers.local import WorkerPool
from judge.judging.workers.state import WorkerState
from judge.judging.workers.worker import Worker
from judge.sandbox.host import open_host
from judge.store.cache import Build
from judge.store.database import open_store

_IDLE_SECONDS = 600  # after which the organiser's judge is taken for dead


class ContestData(msgspec.Struct, frozen=True):
    """All that a worker needs to know of a contest. Streamed puzzles come with their jobs."""

    problems: Sequence[Problem]
    puzzle_count: int

    @classmethod
    def of(cls, contest: Contest) -> Self:
        problems = [
            dataclasses.replace(each, puzzles=tuple(p for p in each.puzzles if not p.streamed))
            for each in contest.in_play
        ]
        return cls(problems, len(contest.puzzles))


class _RemotePool:
    def __init__(self, data: ContestData, first_core: int, threads: int) -> None:
        self._busy = 0
        self._used = True
        self._lock = threading.Lock()
        self.closed = threading.Event()
        with contextlib.ExitStack() as stack:
            host = stack.enter_context(open_host())
            cache = stack.enter_context(open_store(None)).cache
            state = WorkerState(data.problems, data.puzzle_count, cache)
            count = min(threads, len(host.cores))
            cores = [host.cores[(first_core + n) % len(host.cores)] for n in range(count)]
            self._pool = stack.enter_context(contextlib.closing(WorkerPool(host, cores, state)))
            with self._pool.worker() as worker:
                state.prepare_checkers(worker.sandbox)
            self._stack = stack.pop_all()

    @contextlib.contextmanager
    def worker(self) -> Iterator[Worker]:
        with self._lock:
            self._busy, self._used = self._busy + 1, True
        try:
            with self._pool.worker() as worker:
                yield worker
        finally:
            with self._lock:
                self._busy -= 1

    def has_been_idle(self) -> bool:
        """Ever since this was last asked."""
        with self._lock:
            idle, self._used = not (self._used or self._busy), False
        return idle

    def close(self) -> None:
        self.closed.set()
        self._stack.close()


_pools: dict[str, _RemotePool] = {}  # by a token for each `judge run`


def installed_code() -> Digest:
    """Workers get work only if they would decide as we do."""
    return code_digest()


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
    with _worker(token) as worker:
        return worker.key_of(Digest(""), recipe)


def build(token: str, job: BuildJob, source: Tree) -> Build:
    """The program stays here."""
    with _worker(token) as worker:
        worker.state.cache.put_tree(source)
        return msgspec.structs.replace(worker.build(job), program=None, run=None)


def run(token: str, job: RunJob, source: Tree, puzzle: Puzzle | None) -> RunResult:
    with _worker(token) as worker:
        worker.state.cache.put_tree(source)
        return worker.run(job, puzzle=puzzle)


def _worker(token: str) -> contextlib.AbstractContextManager[Worker]:
    if token not in _pools:
        raise HostError("the worker no longer has this contest", "run again")
    return _pools[token].worker()
