"""A `judge run` has the machine to itself: the server's judging gives way to it.

Both are locks among the results, so they end with the process that holds them. A run holds `run`
for as long as it lasts. The server watches that, and stops its worker, which holds `worker`.
"""

import contextlib
import fcntl
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

_RUN, _WORKER = "run.lock", "worker.lock"
_POLL_SECONDS = 0.02
_PATIENCE_SECONDS = 20


@contextlib.contextmanager
def right_of_way(results: Path, note: Callable[[str], None]) -> Iterator[None]:
    """For a run, which must hold the store."""
    with (results / _RUN).open("a") as run, (results / _WORKER).open("a") as worker:
        give_up = time.monotonic() + _PATIENCE_SECONDS
        if not all(_wait_for(each, lambda: time.monotonic() > give_up) for each in (run, worker)):
            note("`judge serve` has not paused its judging, which may disturb the times")
        yield


def is_run_under_way(results: Path) -> bool:
    with contextlib.suppress(OSError), (results / _RUN).open() as run:
        return not _try(run, fcntl.LOCK_SH)
    return False


@contextlib.contextmanager
def as_the_worker(results: Path, gives_up: Callable[[], bool]) -> Iterator[bool]:
    """Waits for any run and any earlier worker. False if it gave up."""
    with (results / _WORKER).open("a") as worker:
        yield _wait_for(worker, gives_up)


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
