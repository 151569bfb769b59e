"""Copies of the puzzles' files for runs to read, within a bound on the disk that they take.

Puzzles come round in turn. So the first ones stay, and serve all workers, and the rest take one
place of each worker's in turn.
"""

import threading
from collections.abc import Hashable, Mapping
from pathlib import Path

from judge.files.blob import Blob, write_blobs
from judge.sandbox.workspace import new_path, remove_tree

_KEPT_BYTES = 64 << 20


class KeptFolders:
    """Safe to share between threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._folders: dict[Hashable, Path] = {}
        self._room = _KEPT_BYTES

    def of(self, key: Hashable, files: Mapping[str, Blob], workspace: Path) -> Path | None:
        if key not in self._folders:
            size = sum(blob.size for blob in files.values())
            with self._lock:
                if key not in self._folders and size <= self._room:
                    write_blobs(files, folder := new_path(workspace))
                    self._folders[key], self._room = folder, self._room - size
        return self._folders.get(key)


class PuzzleFolders:
    def __init__(self, workspace: Path, kept: KeptFolders) -> None:
        self._workspace, self._kept = workspace, kept
        self._passing: tuple[Hashable, Path] | None = None

    def of(self, files: Mapping[str, Blob]) -> Path:
        key = frozenset([(name, blob.sha256) for name, blob in files.items()])
        if kept := self._kept.of(key, files, self._workspace):
            return kept
        if self._passing is None or self._passing[0] != key:
            if self._passing:
                remove_tree(self._passing[1])
                self._passing = None
            write_blobs(files, folder := new_path(self._workspace))
            self._passing = key, folder
        return self._passing[1]
