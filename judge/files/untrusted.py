"""Reading a file that someone else made: no link is followed, and no pipe is waited for."""

import contextlib
import hashlib
import io
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

OPEN_SAFELY = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY

_CHUNK_BYTES = 1 << 20


def read_start(path: Path | str, max_bytes: int, *, folder: int | None = None) -> bytes:
    """Up to `max_bytes` of a regular file; nothing of anything else."""
    with _opened(path, folder) as (stream, size):
        return stream.read(min(max_bytes, size))


def hash_start(path: Path | str, max_bytes: int, *, folder: int | None = None) -> tuple[str, int]:
    """The SHA-256 and the length of what `read_start` would give, without holding it."""
    sha256, length = hashlib.sha256(), 0
    with _opened(path, folder) as (stream, _):
        while chunk := stream.read(min(_CHUNK_BYTES, max_bytes - length)):
            sha256.update(chunk)
            length += len(chunk)
    return sha256.hexdigest(), length


@contextlib.contextmanager
def _opened(path: Path | str, folder: int | None) -> Iterator[tuple[BinaryIO, int]]:
    descriptor = os.open(path, OPEN_SAFELY, dir_fd=folder)
    try:
        facts = os.fstat(descriptor)
        if not stat.S_ISREG(facts.st_mode):
            yield io.BytesIO(), 0
            return
        with open(descriptor, "rb", closefd=False) as stream:
            yield stream, facts.st_size
    finally:
        os.close(descriptor)
