"""A process that removes a workspace as soon as its owner is killed.

The next judge on a machine sweeps up after a dead one, but on a cluster's worker none may come.
"""

import contextlib
import fcntl
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

_TRIES = 50


@contextlib.contextmanager
def janitor_for(workspace: Path) -> Iterator[None]:
    """It has its own session, so that it outlives a signal to the whole process group."""
    command = [sys.executable, "-I", "-S", __file__, str(workspace)]
    null = subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=null, stdout=null, stderr=null, start_new_session=True
    ) as janitor:
        try:
            yield
        finally:
            janitor.kill()


def _wait_and_remove(workspace: Path) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a batch system sends it to all of a job
    fcntl.flock(os.open(workspace, os.O_RDONLY), fcntl.LOCK_EX)  # the owner holds it while it lives
    # Its last run may still be alive, so `remove_tree` would not be safe. What this cannot remove
    # is that run's own, and is left to the next sweep.
    for _ in range(_TRIES):
        with contextlib.suppress(OSError):
            for path in workspace.iterdir():
                with contextlib.suppress(OSError, RecursionError):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
            workspace.rmdir()
        if not workspace.exists():
            return
        time.sleep(0.1)


if __name__ == "__main__":
    _wait_and_remove(Path(sys.argv[1]))
