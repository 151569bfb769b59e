"""Calls to a Dask cluster's workers. Each is answered, whatever becomes of them.

Dask picks among the workers that a call names, and moves it when another is idle. But it waits
minutes for a worker that hangs, and for ever for one that is gone or has paused, so we hold a
roll call.
"""

import asyncio
import contextlib
import logging
import secrets
import time
from collections.abc import Callable, Collection, Coroutine, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from distributed import Client, fire_and_forget, get_worker

from judge.errors import HostError, JudgeError
from judge.judging.progress import Progress

_T = TypeVar("_T")
_CONNECT_SECONDS = 5
_ROLL_CALL_SECONDS = 1
_SILENT_SECONDS = 15  # a worker reports to the scheduler about once a second
_PAUSED_SECONDS = 5  # one that only has to spill some data is back sooner
_NO_SCHEDULER = "the scheduler was lost"
_PAUSED = "it has paused for want of memory; start it with a higher --memory-limit"
_CLOSING = ("closing", "closing_gracefully", "closed")  # of Dask's statuses


@dataclass(frozen=True)
class Reply:
    value: Any = None
    failure: str = ""  # why there is no value
    worker: str = ""  # who answered, if one did
    task: Any = None  # Dask's, by which a later call can ask to run `near` this one
    roster: object = None  # as it was at the time


_LOST = Reply(failure="it was lost")


class ClusterConnection:
    """For any thread. The coroutines run in the client's own."""

    def __init__(self, client: Client, progress: Progress) -> None:
        self.threads: Mapping[str, int] = client.nthreads()  # by each usable worker's address
        self._client: Any = client
        self._progress = progress
        self._answering = set(self.threads)  # usable or not
        self._silent: set[str] = set()  # alive, for all we know
        self._calls = 0
        self._roster = asyncio.Event()  # set, and replaced, when a worker is dismissed
        self._roll_calls = self._start(self._hold_roll_calls())

    def call(
        self, workers: Collection[str], work: "partial[Any]", near: Reply | None = None
    ) -> Future[Reply]:
        """To any one of them that is usable."""
        return self._start(self._call(workers, work, near))

    def ask_each(self, work: Mapping[str, "partial[Any]"]) -> dict[str, Reply]:
        calls = {worker: self.call([worker], each) for worker, each in work.items()}
        return {worker: call.result() for worker, call in calls.items()}

    def dismiss(self, worker: str, cause: str) -> None:
        async def in_turn() -> None:
            self._dismiss(worker, cause)

        self._start(in_turn()).result()

    def busy_workers(self) -> set[str]:
        """Those that have a task of anybody's. All of them, if that cannot be found out."""
        try:
            tasks = self._client.sync(
                self._client.scheduler.processing, callback_timeout=_CONNECT_SECONDS
            )
        except Exception:
            return set(self.threads)
        return {worker for worker, keys in tasks.items() if keys}

    def close(self, last: Callable[[], None]) -> None:
        """`last` is run on the workers at once, even on those that are busy or have paused.

        One that does not answer finds it waiting when it wakes.
        """
        self._roll_calls.cancel()
        for worker in sorted(self._silent | self._start(self._run_on_all(last)).result()):
            self._progress.note(f"worker {worker} was not reached, and may still hold the puzzles")
            with contextlib.suppress(Exception):
                options = {"workers": [worker], "allow_other_workers": True, "pure": False}
                fire_and_forget(self._client.submit(last, **options))

    def _start(self, coroutine: Coroutine[Any, Any, _T]) -> Future[_T]:
        return asyncio.run_coroutine_threadsafe(coroutine, self._client.loop.asyncio_loop)

    async def _run_on_all(self, work: Callable[[], None]) -> set[str]:
        """Returns the workers that were not reached."""
        unreached = set(self._answering)

        async def run_on(worker: str) -> None:
            with contextlib.suppress(Exception):
                running = self._client.run(work, workers=[worker], asynchronous=True)
                await asyncio.wait_for(running, _CONNECT_SECONDS)
                unreached.remove(worker)

        await asyncio.gather(*map(run_on, self._answering))
        return unreached

    async def _call(
        self, workers: Collection[str], work: "partial[Any]", near: Reply | None
    ) -> Reply:
        self._calls += 1
        try:
            while able := [worker for worker in workers if worker in self.threads]:
                # What was made before a dismissal may lie with the worker that hangs.
                beside = near.task if near and near.roster is self._roster else None
                attempt = asyncio.create_task(self._attempt(able, work, beside))
                loss = asyncio.create_task(self._roster.wait() if beside else self._dismissal(able))
                try:
                    await asyncio.wait([attempt, loss], return_when=asyncio.FIRST_COMPLETED)
                    if attempt.done():
                        return _LOST if attempt.cancelled() else attempt.result()
                finally:
                    attempt.cancel()
                    loss.cancel()
            return _LOST
        finally:
            self._calls -= 1

    async def _attempt(self, workers: list[str], work: "partial[Any]", beside: Any) -> Reply:
        roster = self._roster
        key = f"judge_{work.func.__name__}-{secrets.token_hex(16)}"  # Dask times tasks by name
        try:
            task = self._client.submit(_answer, work, beside, key=key, workers=workers)
            worker, value, failure = await task
        except Exception as error:  # Dask has several ways to say that the scheduler has gone
            return Reply(failure=_NO_SCHEDULER if isinstance(error, OSError) else repr(error))
        return Reply(value, failure, worker, task, roster)

    async def _dismissal(self, workers: Collection[str]) -> None:
        """Returns after that of one of these."""
        while all(worker in self.threads for worker in workers):
            await self._roster.wait()

    def _dismiss(self, worker: str, cause: str) -> None:
        if worker in self.threads:
            self.threads = {
                other: count for other, count in self.threads.items() if other != worker
            }
            self._progress.note(f"worker {worker} gets no more work: {cause}")
            self._roster.set()
            self._roster = asyncio.Event()

    async def _hold_roll_calls(self) -> None:
        heard: dict[str, tuple[float, float]] = {}  # by the scheduler's clock, and by ours
        paused: dict[str, float] = {}  # since when
        while True:
            await asyncio.sleep(_ROLL_CALL_SECONDS)
            if not self._calls:
                paused.clear()
                continue  # entries may be being timed here
            try:
                roll = await asyncio.wait_for(self._client.scheduler.identity(), _SILENT_SECONDS)
            except Exception:
                for worker in sorted(self._answering):
                    self._lose(worker, _NO_SCHEDULER, may_be_alive=True)
                return
            for worker in sorted(self._answering):
                if worker not in roll["workers"]:
                    self._lose(worker, _LOST.failure, may_be_alive=False)
                elif (seen := roll["workers"][worker]["last_seen"]) != heard.get(worker, [None])[0]:
                    heard[worker] = seen, time.monotonic()
                elif time.monotonic() - heard[worker][1] > _SILENT_SECONDS:
                    cause = f"it has been silent for {_SILENT_SECONDS} s"
                    self._lose(worker, cause, may_be_alive=True)
            for worker in self.threads:
                if (status := roll["workers"][worker]["status"]) == "running":
                    paused.pop(worker, None)
                elif status in _CLOSING:
                    self._dismiss(worker, "it is closing")
                elif (
                    time.monotonic() - paused.setdefault(worker, time.monotonic()) > _PAUSED_SECONDS
                ):
                    self._dismiss(worker, _PAUSED)

    def _lose(self, worker: str, cause: str, *, may_be_alive: bool) -> None:
        self._answering.remove(worker)
        if may_be_alive:
            self._silent.add(worker)
        self._dismiss(worker, cause)


def _answer(work: Callable[[], Any], _beside: object) -> tuple[str, Any, str]:
    """On a worker. Whatever a foreign machine raises is no reason to stop."""
    worker = get_worker().address
    try:
        return worker, work(), ""
    except Exception as error:
        return worker, None, str(error) if isinstance(error, JudgeError) else repr(error)


@contextlib.contextmanager
def connected_client(address: str) -> Iterator[Client]:
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)  # we say what matters
    remedy = "start `dask scheduler`, and give the address that it prints"
    if not address.strip():  # Dask would start a cluster of its own
        raise HostError("--cluster has no address", remedy)
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except Exception as error:  # by the address, anything from OSError to AssertionError
        raise HostError(f"cannot reach a Dask scheduler at {address} ({error})", remedy) from error
    try:
        yield client
    finally:
        with contextlib.suppress(Exception):
            client.close(timeout=_CONNECT_SECONDS)
