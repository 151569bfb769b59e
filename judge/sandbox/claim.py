"""Folders that a judge holds while it lives, and that the next one removes if it was killed."""

import contextlib
import fcntl
import os
import re
import secrets
from collections.abc import Callable, Iterator
from pathlib import Path

from judge.files.interrupts import uninterrupted

_NAME = re.compile(r"judge-[0-9a-f]{16}\.tmp")


@contextlib.contextmanager
def claimed_folder(parent: Path, mode: int, remove: Callable[[Path], None]) -> Iterator[Path]:
    """A new folder in `parent`, marked as in use by a lock that dies with this process."""
    lock = None
    try:
        with uninterrupted():
            while lock is None:  # another judge's sweep may take it between the two steps
                folder = parent / f"judge-{secrets.token_hex(8)}.tmp"
                folder.mkdir(mode)
                lock = _lock(folder)
        yield folder
    finally:
        if lock is not None:
            with uninterrupted():
                with contextlib.suppress(OSError):  # then it is left to the next sweep
                    remove(folder)
                os.close(lock)


def sweep(parent: Path, remove: Callable[[Path], None]) -> None:
    """Remove the folders that this user's dead judges left in `parent`."""
    with contextlib.suppress(OSError):
        for name in filter(_NAME.fullmatch, os.listdir(parent)):
            with contextlib.suppress(OSError):
                if (lock := _lock(parent / name)) is not None:
                    try:
                        if os.fstat(lock).st_uid == os.geteuid():
                            remove(parent / name)
                    finally:
                        os.close(lock)


def _lock(folder: Path) -> int | None:
    """None if the folder is taken or gone."""
    try:
        lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    except FileNotFoundError:
        return None
    held = False
    try:
        with contextlib.suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            held = folder.exists()
    finally:
        if not held:
            os.close(lock)
    return lock if held else None
