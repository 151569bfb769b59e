"""Having files outlast a power cut."""

import os
import tempfile
from pathlib import Path


def sync(path: Path) -> None:
    """A file's content, or the names in a folder."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def sync_beneath(folder: Path) -> None:
    for path in (*folder.rglob("*"), folder):
        sync(path)


def write_whole(path: Path, content: bytes, mode: int = 0o600) -> None:
    """A reader never sees a part of it. By default it is for its owner's eyes only."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(descriptor, "wb") as stream:
            os.fchmod(descriptor, mode)
            stream.write(content)
            stream.flush()
            os.fsync(descriptor)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
