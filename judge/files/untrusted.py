"""Reading a file that someone else made: no link is followed, and no pipe is waited for."""

import os
import stat
from pathlib import Path

OPEN_SAFELY = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY


def read_start(path: Path | str, max_bytes: int, *, folder: int | None = None) -> bytes:
    """Up to `max_bytes` of a regular file; nothing of anything else."""
    descriptor = os.open(path, OPEN_SAFELY, dir_fd=folder)
    try:
        facts = os.fstat(descriptor)
        if not stat.S_ISREG(facts.st_mode):
            return b""
        with open(descriptor, "rb", closefd=False) as stream:
            return stream.read(min(max_bytes, facts.st_size))
    finally:
        os.close(descriptor)
