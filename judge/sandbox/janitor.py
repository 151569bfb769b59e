"""A process that removes a workspace as soon as its owner is killed.

The next judge on a machine sweeps up after a dead one, but on a cluster's worker none may come.
"""

import contextlib
import fcntl
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from judge.sandbox.workspace import remove_tree

_TRIES = 50


@contextlib.contextmanager
def janitor_for(workspace: Path) -> Iterator[None]:
    """It has its own session, so that it outlives a signal to the whole process group."""
    command = [sys.executable, "-P", "-m", __name__, str(workspace)]
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    null = subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=null, stdout=null, stderr=null, env=env, start_new_session=True
    ) as janitor:
        try:
            yield
        finally:
            janitor.kill()


def _wait_and_remove(workspace: Path) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a batch system sends it to all of a job
    fcntl.flock(os.open(workspace, os.O_RDONLY), fcntl.LOCK_EX)  # the owner holds it while it lives
    for _ in range(_TRIES):  # its last run may still be writing
        with contextlib.suppress(OSError):
            remove_tree(workspace)
        if not workspace.exists():
            return
        time.sleep(0.1)


if __name__ == "__main__":
    _wait_and_remove(Path(sys.argv[1]))
