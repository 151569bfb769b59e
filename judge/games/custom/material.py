"""The files that a custom puzzle names."""

import copy
import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from judge.errors import Fault, InputError
from judge.files.blob import Blob
from judge.files.text import decoded, without_mark

MAX_MB = 1024  # of one puzzle's files together
MAX_FILES = 1000

_MARK_SIZES = (2, 3, 4)


class Material:
    """Reads for one puzzle, within its limits. The bytes are left exactly as they are."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._room = MAX_MB << 20
        self.files: dict[str, Blob] = {}
        self.names: dict[str, str] = {}  # what `files` calls the things that the puzzle listed
        self.visible_files: set[str] = set()
        self.secret_files: set[str] = set()

    def copy(self) -> "Material":
        """For one of several puzzles that share what has been added so far."""
        other = copy.copy(self)
        other.visible_files, other.secret_files = set(self.visible_files), set(self.secret_files)
        return other

    def text(self, stated: str, *, visible: bool) -> Blob:
        """What has a line break is the content itself, and anything else names a file."""
        if "\n" in stated:
            return Blob.of(stated.encode())
        path = self.path(stated)
        if not os.path.lexists(path):
            remedy = "check the path, or to give the text itself, write it below a '|'"
            raise InputError(Fault(path, None, "there is no such file", remedy))
        return self.text_at(path, visible=visible)

    def text_at(self, path: Path, *, visible: bool) -> Blob:
        """An input, or if it is not `visible` an answer."""
        return self._read(path, self.visible_files if visible else self.secret_files)

    def add(self, stated: str) -> None:
        """A file or a folder goes in under its own name."""
        path = self.path(stated)
        if path.name[:1] in ("", "."):
            raise InputError(Fault(path, None, "cannot be given to entries", "use a plain name"))
        if path.name in self.names.values():
            raise InputError(Fault(path, None, "has a namesake among them", "rename one"))
        self.names[stated] = path.name
        for each in _files_at(path):
            name = each.relative_to(path.parent).as_posix()
            if not name.isprintable() or "\\" in name:
                raise InputError(Fault(each, None, "its name cannot be passed on", "rename it"))
            if len(self.files) == MAX_FILES:
                raise InputError(Fault(path, None, f"makes over {MAX_FILES} files", "give fewer"))
            self.files[name] = self._read(each, self.visible_files)

    def path(self, stated: str) -> Path:
        return self._folder / stated.replace("\\", "/")

    def _read(self, path: Path, record: set[str]) -> Blob:
        blob = Blob.at(path, max_bytes=MAX_MB << 20)
        self._room -= blob.size
        if self._room < 0:
            problem = f"takes this puzzle's files over {MAX_MB} MB"
            raise InputError(Fault(path, None, problem, "make them smaller"))
        record.add(os.path.realpath(path))
        return blob


def unmarked(*blobs: Blob | None) -> dict[Blob, Blob]:
    """Those that have a byte-order mark, on which right entries would stumble, each as UTF-8."""
    return {
        blob: Blob.read_by(partial(_unmarked_start, blob), sys.maxsize)
        for blob in blobs
        # The mark alone is shown to the decoder, since the data may be large.
        if blob
        and not (start := blob.start(max(_MARK_SIZES))).isascii()
        and any(decoded(start[:size]).bom for size in _MARK_SIZES)
    }


def _unmarked_start(blob: Blob, size: int) -> Iterator[bytes]:
    yield without_mark(blob.read())[:size]


def _files_at(path: Path) -> Iterator[Path]:
    if not os.path.isdir(path):
        yield path
        return
    inside = [
        each
        for each in sorted(path.rglob("*"))
        if not each.is_dir() and not any(p.startswith(".") for p in each.relative_to(path).parts)
    ]
    if not inside:
        raise InputError(Fault(path, None, "is an empty folder", "fill it, or leave it out"))
    yield from inside
