"""The temporary folder that holds everything a sandboxed program is given or makes."""

import base64
import contextlib
import os
import secrets
import tempfile
from collections.abc import Iterator
from pathlib import Path

from judge.errors import HostError
from judge.files.mounts import file_system_of
from judge.sandbox.claim import claimed_folder, sweep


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
