"""Having files outlast a power cut."""

import os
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
