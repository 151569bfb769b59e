"""The temporary folders that hold everything a sandboxed program is given or makes.

A judge claims its folders while it lives, and the next one removes them if it was killed.
"""

import base64
import contextlib
import fcntl
import os
import re
import secrets
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from judge.errors import HostError
from judge.files.blob import Blob, write_blobs
from judge.files.interrupts import uninterrupted
from judge.files.mounts import file_system_of
from judge.files.tree import Tree
from judge.sandbox.base import Sandbox

_NAME = re.compile(r"judge-[0-9a-f]{16}\.tmp")


@contextlib.contextmanager
def open_workspace() -> Iterator[Path]:
    parent = _best_parent()
    sweep(parent, remove_tree)
    with claimed_folder(parent, 0o700, remove_tree) as workspace:
        yield workspace


def new_path(workspace: Path) -> Path:
    """A name that nobody can guess, as long as every other.

    It is short, since ext4 needs no block for a link whose target has under 60 bytes.
    """
    return workspace / base64.b32encode(secrets.token_bytes(8))[:12].decode().lower()


def _best_parent() -> Path:
    """Prefer a disk: copies of one program differ by up to 2% in CPU time on tmpfs."""
    usual = Path(tempfile.gettempdir())
    wanted = [usual] if "TMPDIR" in os.environ else [usual, Path("/var/tmp")]
    usable = [
        path.resolve()
        for path in wanted
        if os.access(path, os.W_OK) and not os.statvfs(path).f_flag & getattr(os, "ST_NOEXEC", 0)
    ]
    if not usable:
        raise HostError(
            f"programs cannot be run from {usual}", "set TMPDIR to a folder without `noexec`"
        )
    return min(usable, key=is_in_memory)


def is_in_memory(path: Path) -> bool:
    return file_system_of(path) == "tmpfs"


def remove_tree(top: Path) -> None:
    """Remove what a hostile program may have left, once none of its processes is alive.

    shutil.rmtree fails on folders that are locked or nested deeply. Here each folder is unlocked
    and moved to the top before it is emptied, so no path grows.
    """
    with contextlib.suppress(OSError):
        top.rmdir()
        return
    top.chmod(0o700)
    folders = [top]
    for folder in folders:
        with os.scandir(folder) as listing:
            items = list(listing)
        for item in items:
            if item.is_dir(follow_symlinks=False):
                os.chmod(item, 0o700)
                folders.append(Path(item).rename(new_path(top)))
            else:
                os.unlink(item)
    for folder in reversed(folders):
        folder.rmdir()


@contextmanager
def staged_folder(files: Tree | Mapping[str, Blob], sandbox: Sandbox) -> Iterator[Path]:
    folder = new_path(sandbox.workspace)
    try:
        try:
            if isinstance(files, Tree):
                files.write(folder)
            else:
                write_blobs(files, folder)
        except OSError as error:
            problem = f"cannot write a build's files in {sandbox.workspace} ({error.strerror})"
            raise HostError(problem, "make room there") from None
        yield folder
    finally:
        with suppress(OSError):  # what stays goes with the workspace
            remove_tree(folder)


def staged_if_any(files: Tree | None, sandbox: Sandbox) -> AbstractContextManager[Path | None]:
    return nullcontext() if files is None else staged_folder(files, sandbox)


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
