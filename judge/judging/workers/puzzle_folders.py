"""One worker's copies of the puzzles' files, within a bound on the disk that they take."""

from collections.abc import Hashable
from pathlib import Path

from judge.files.blob import write_blobs
from judge.games.base import Puzzle
from judge.sandbox.workspace import new_path, remove_tree

_KEPT_BYTES = 64 << 20


class PuzzleFolders:
    """Puzzles come round in turn, so the first ones stay, and the rest take one place in turn."""

    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._folders: dict[Hashable, Path] = {}
        self._room = _KEPT_BYTES
        self._passing: Hashable | None = None

    def of(self, puzzle: Puzzle) -> Path:
        key = frozenset([(name, blob.sha256) for name, blob in puzzle.files.items()])
        if key not in self._folders:
            size = sum(blob.size for blob in puzzle.files.values())
            if self._passing and size > self._room:
                remove_tree(self._folders.pop(self._passing))
                self._passing = None
            write_blobs(puzzle.files, folder := new_path(self._workspace))
            self._folders[key] = folder
            if size > self._room:
                self._passing = key
            else:
                self._room -= size
        return self._folders[key]
