"""Who is at work among the results. A lock ends with the process that holds it.

A `judge run` has the machine to itself, and holds `run` for as long as it lasts. The server watches
that, and stops its worker, which holds `worker`.
"""

import contextlib
import fcntl
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from judge.contest.home import SERVER_FOLDER
from judge.errors import Fault, HostError, InputError
from judge.store.connection import LOCAL_DISK

_RUN, _WORKER, _ALONE = "run.lock", "worker.lock", "lock"
_POLL_SECONDS = 0.02
_PATIENCE_SECONDS = 20


@contextlib.contextmanager
def alone_in(folder: Path, who: str, remedy: str) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        try:
            is_ours = _try(stack.enter_context((folder / _ALONE).open("a")), fcntl.LOCK_EX)
        except OSError as error:
            problem = f"{folder} cannot lock files ({error.strerror})"
            raise HostError(problem, LOCAL_DISK) from error
        if not is_ours:
            raise InputError(Fault(folder, None, f"is in use by another {who}", remedy))
        yield


@contextlib.contextmanager
def right_of_way(results: Path, note: Callable[[str], None]) -> Iterator[None]:
    """For a run, which must hold the store."""
    with (results / _RUN).open("a") as run, (results / _WORKER).open("a") as worker:
        give_up = time.monotonic() + _PATIENCE_SECONDS
        if not all(_wait_for(each, lambda: time.monotonic() > give_up) for each in (run, worker)):
            note("`judge serve` has not paused its judging, which may disturb the times")
        yield


def is_run_under_way(results: Path) -> bool:
    return _is_held(results / _RUN)


def is_served(results: Path) -> bool:
    return _is_held(results / SERVER_FOLDER / _ALONE)


@contextlib.contextmanager
def as_the_worker(results: Path, gives_up: Callable[[], bool]) -> Iterator[bool]:
    """Waits for any run and any earlier worker. False if it gave up."""
    with (results / _WORKER).open("a") as worker:
        yield _wait_for(worker, gives_up)


def _is_held(path: Path) -> bool:
    with contextlib.suppress(OSError), path.open() as lock:
        return not _try(lock, fcntl.LOCK_SH)
    return False


def _wait_for(lock: IO[str], gives_up: Callable[[], bool]) -> bool:
    while not _try(lock, fcntl.LOCK_EX):
        if gives_up():
            return False
        time.sleep(_POLL_SECONDS)
    return True


def _try(lock: IO[str], kind: int) -> bool:
    try:
        fcntl.flock(lock, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
