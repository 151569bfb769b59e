"""Telling cheaply whether files may have changed."""

import contextlib
import os
from pathlib import Path

_MOST_FILES = 200_000


def stamp_of(top: Path) -> int:
    """Of a file, or of a folder with all beneath it that is not hidden. Only for this process."""
    marks, waiting = [], [os.fspath(top)]
    for path in waiting:
        with contextlib.suppress(OSError):
            status = os.stat(path)
            marks.append((path, status.st_ino, status.st_size, status.st_ctime_ns))
            if len(waiting) < _MOST_FILES and (path is waiting[0] or not os.path.islink(path)):
                names = sorted(os.listdir(path)) if os.path.isdir(path) else []
                waiting += (f"{path}/{name}" for name in names if not name.startswith("."))
    return hash(tuple(marks))
