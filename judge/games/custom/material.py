"""The files that a custom puzzle names."""

import codecs
import copy
import os
import re
from collections.abc import Iterator
from pathlib import Path

from judge.errors import Fault, InputError
from judge.files.blob import Blob

MAX_MB = 1024  # of one puzzle's files together
MAX_FILES = 1000

_SNIFFED_BYTES = 64


class Material:
    """Reads for one puzzle, within its limits. The bytes are left exactly as they are."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._room = MAX_MB << 20
        self.files: dict[str, Blob] = {}
        self.names: dict[str, str] = {}  # what `files` calls the things that the puzzle listed
        self.visible_files: set[str] = set()
        self.secret_files: set[str] = set()
        self.warnings: tuple[str, ...] = ()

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
        blob = self._read(path, self.visible_files if visible else self.secret_files)
        if oddity := _odd_encoding(blob.start(_SNIFFED_BYTES)):
            problem = f"{oddity}, which can fail entries that are right"
            remedy = "save it as UTF-8 without a byte-order mark"
            self.warnings += (str(Fault(path, None, problem, remedy)),)
        return blob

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


def _odd_encoding(start: bytes) -> str | None:
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "is in UTF-32"
    unmarked = re.fullmatch(rb"([\t-~]\0){2,}|(\0[\t-~]){2,}", start)
    if unmarked or start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "is in UTF-16"
    return "begins with a byte-order mark" if start.startswith(codecs.BOM_UTF8) else None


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
