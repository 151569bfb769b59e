"""What runs in a Dask worker: a `Crew` like the one at home, with a store that is thrown away."""

import atexit
import contextlib
import threading
from collections.abc import Iterator, Sequence

import msgspec

from judge.contest.checker import Checker
from judge.entries.recipe import Recipe
from judge.errors import HostError
from judge.files.code import code_digest
from judge.files.tree import Digest, Tree
from judge.games.base import Game, Puzzle
from judge.judging.jobs import Attempt, BuildJob, RunJob
from judge.judging.local import Crew
from judge.judging.worker import Supplies, Worker
from judge.sandbox.host import open_host
from judge.store.cache import Build
from judge.store.database import open_store

_IDLE_SECONDS = 600  # after which the organiser's judge is taken for dead


class Briefing(msgspec.Struct, frozen=True, kw_only=True):
    """All that a worker needs to know of a contest."""

    game: Game
    checker: Checker | None
    puzzles: Sequence[Puzzle]
    support: Tree | None


class _Station:
    def __init__(self, briefing: Briefing, first_core: int, threads: int) -> None:
        self._busy = 0
        self._used = True
        self._lock = threading.Lock()
        self.closed = threading.Event()
        with contextlib.ExitStack() as stack:
            host = stack.enter_context(open_host())
            cache = stack.enter_context(open_store(None)).cache
            if briefing.support:
                cache.put_tree(briefing.support)
            supplies = Supplies(briefing.game, briefing.checker, briefing.puzzles, cache)
            count = min(threads, len(host.cores))
            cores = [host.cores[(first_core + n) % len(host.cores)] for n in range(count)]
            self._crew = stack.enter_context(contextlib.closing(Crew(host, cores, supplies)))
            with self._crew.worker() as worker:
                supplies.referee.prepare(worker.sandbox)
            self._stack = stack.pop_all()

    @contextlib.contextmanager
    def worker(self) -> Iterator[Worker]:
        with self._lock:
            self._busy, self._used = self._busy + 1, True
        try:
            with self._crew.worker() as worker:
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


_stations: dict[str, _Station] = {}  # by a token for each `judge run`


def installed_code() -> Digest:
    """Workers get work only if they would decide as we do."""
    return code_digest("**/*.py", "**/*.[ch]")


def open_station(token: str, briefing: Briefing, first_core: int, threads: int) -> None:
    station = _stations[token] = _Station(briefing, first_core, threads)

    def close_if_forsaken() -> None:
        while not station.closed.wait(_IDLE_SECONDS / 2):
            if station.has_been_idle():
                close_station(token)

    threading.Thread(target=close_if_forsaken, daemon=True).start()


def close_station(token: str) -> None:
    if station := _stations.pop(token, None):
        station.close()


@atexit.register
def _close_all() -> None:
    for token in list(_stations):
        close_station(token)


def tools_for(token: str, recipe: Recipe) -> Digest:
    """Names this host's tools and sandbox. Raises HostError if a tool is missing."""
    with _worker(token) as worker:
        return worker.key_of(Digest(""), recipe)


def build(token: str, job: BuildJob, source: Tree) -> Build:
    """The program stays here."""
    with _worker(token) as worker:
        worker.supplies.cache.put_tree(source)
        return msgspec.structs.replace(worker.build(job), program=None, run=None)


def run(token: str, job: RunJob, source: Tree) -> Attempt:
    with _worker(token) as worker:
        worker.supplies.cache.put_tree(source)
        return worker.run(job)


def _worker(token: str) -> contextlib.AbstractContextManager[Worker]:
    if token not in _stations:
        raise HostError("the worker no longer has this contest", "run again")
    return _stations[token].worker()
