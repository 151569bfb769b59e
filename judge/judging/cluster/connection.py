"""The connection to a Dask scheduler, and the workers on which a pool of sandboxes is open."""

# `Future[...]` cannot be evaluated before distributed 2025.11.
from __future__ import annotations

import contextlib
import logging
import queue
import secrets
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from distributed import Client, Future

from judge.contest.model import Contest
from judge.errors import HostError, JudgeError
from judge.judging.cluster import remote
from judge.judging.progress import Progress

_CONNECT_SECONDS = 5
_PATIENCE_SECONDS = 30
_ROLL_CALL_SECONDS = 0.5


@dataclass(frozen=True)
class Reply:
    worker: str
    tag: Any
    value: Any = None
    failure: str = ""  # why there is no value


class ClusterConnection:
    """Sends calls to chosen workers, and answers for those that are lost on the way."""

    def __init__(self, client: Client, progress: Progress) -> None:
        self.token = secrets.token_hex(8)
        self.threads: dict[str, int] = client.nthreads()  # by the address of each usable worker
        self._client = client
        self._progress = progress
        self._calls: dict[Future[Any], tuple[str, Any]] = {}
        self._finished: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
        self._unsent: list[Reply] = []
        self._next_roll_call = 0.0

    def send(self, worker: str, tag: Any, function: Callable[..., Any], *arguments: Any) -> None:
        key = f"judge-{secrets.token_hex(8)}"
        try:
            future = self._client.submit(function, *arguments, key=key, workers=[worker])
            future.add_done_callback(self._finished.put)
        except Exception:  # the client has closed, and Dask has several ways to say so
            self._unsent.append(Reply(worker, tag, failure="the scheduler was lost"))
        else:
            self._calls[future] = worker, tag

    def calls_to(self, worker: str) -> int:
        return sum(address == worker for address, _ in self._calls.values())

    def replies(self) -> Iterator[Reply]:
        """One for each call, those sent meanwhile included."""
        while self._calls or self._unsent:
            if self._unsent:
                yield self._unsent.pop()
                continue
            with contextlib.suppress(queue.Empty):
                future = self._finished.get(timeout=_ROLL_CALL_SECONDS)
                if future in self._calls and (reply := self._reply(future)):
                    del self._calls[future]
                    yield reply
            if time.monotonic() > self._next_roll_call:
                yield from self._roll_call()

    def dismiss(self, worker: str, cause: str) -> None:
        if self.threads.pop(worker, None) is not None:
            self._progress.note(f"worker {worker} gets no more work: {cause}")

    def _reply(self, future: Future[Any]) -> Reply | None:
        """None if the value has not reached us, as when the worker died holding it."""
        worker, tag = self._calls[future]
        try:
            return Reply(worker, tag, future.result(timeout=_CONNECT_SECONDS))
        except TimeoutError:
            self._next_roll_call = 0
            self._finished.put(future)
            return None
        except JudgeError as error:
            return Reply(worker, tag, failure=str(error))
        except Exception as error:  # whatever a foreign machine raises is no reason to stop
            return Reply(worker, tag, failure=repr(error))

    def _roll_call(self) -> Iterator[Reply]:
        """Dask would wait for a lost worker to come back."""
        self._next_roll_call = time.monotonic() + _ROLL_CALL_SECONDS
        try:
            present = self._client.nthreads(callback_timeout=_PATIENCE_SECONDS)
        except Exception:
            present = {}  # the scheduler has gone, and all its workers with it
        for worker in self.threads.keys() - present.keys():
            self.dismiss(worker, "it was lost")
        for future, (worker, tag) in list(self._calls.items()):
            if worker not in present:
                del self._calls[future]
                yield Reply(worker, tag, failure="it was lost")


@contextlib.contextmanager
def open_cluster(address: str, contest: Contest, progress: Progress) -> Iterator[ClusterConnection]:
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)  # we say what matters
    client = _connect(address)
    try:
        cluster = ClusterConnection(client, progress)
        try:
            _open_pools(cluster, contest)
            if not cluster.threads:
                progress.note(f"{address} has no usable worker, so all is done on this machine")
            yield cluster
        finally:
            with contextlib.suppress(Exception):  # a pool also closes by itself, in time
                client.run(
                    remote.close_pool,
                    cluster.token,
                    on_error="ignore",
                    callback_timeout=_PATIENCE_SECONDS,
                )
    finally:
        with contextlib.suppress(Exception):
            client.close(timeout=_CONNECT_SECONDS)


def _connect(address: str) -> Client:
    remedy = "start `dask scheduler`, and give the address that it prints"
    if not address.strip():  # Dask would start a cluster of its own
        raise HostError("--cluster has no address", remedy)
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except Exception as error:  # by the address, anything from OSError to AssertionError
        raise HostError(f"cannot reach a Dask scheduler at {address} ({error})", remedy) from error


def _open_pools(cluster: ClusterConnection, contest: Contest) -> None:
    for worker in cluster.threads:
        cluster.send(worker, None, remote.installed_code)
    ours = remote.installed_code()
    for reply in cluster.replies():
        if reply.value != ours:
            cluster.dismiss(reply.worker, reply.failure or "it has another version of the judge")

    contest_data = remote.ContestData.of(contest)
    taken: Counter[str] = Counter()  # cores, on each machine that may have several workers
    for worker, threads in sorted(cluster.threads.items()):
        machine = worker.rpartition(":")[0]
        cluster.send(
            worker, None, remote.open_pool, cluster.token, contest_data, taken[machine], threads
        )
        taken[machine] += threads
    for reply in cluster.replies():
        if reply.failure:
            cluster.dismiss(reply.worker, reply.failure)
