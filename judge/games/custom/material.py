"""The files that a custom puzzle names."""

import os
from collections.abc import Iterator
from pathlib import Path

from judge.errors import Fault, InputError
from judge.files.text import read_bytes
from judge.files.tree import File

MAX_MB = 64  # of one puzzle's files together
MAX_FILES = 1000


class Material:
    """Reads for one puzzle, within its limits. The bytes are left exactly as they are."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._room = MAX_MB << 20
        self.files: dict[str, File] = {}
        self.names: dict[str, str] = {}  # what `files` calls the things that the puzzle listed
        self.visible_files: set[str] = set()
        self.secret_files: set[str] = set()

    def text(self, stated: str, *, visible: bool) -> bytes:
        """What has a line break is the content itself, and anything else names a file."""
        if "\n" in stated:
            return stated.encode()
        path = self._path(stated)
        if not os.path.lexists(path):
            remedy = "check the path, or to give the text itself, write it below a '|'"
            raise InputError(Fault(path, None, "there is no such file", remedy))
        return self._read(path, self.visible_files if visible else self.secret_files)

    def add(self, stated: str) -> None:
        """A file or a folder goes in under its own name."""
        path = self._path(stated)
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
            self.files[name] = File(self._read(each, self.visible_files))

    def _path(self, stated: str) -> Path:
        return self._folder / stated.replace("\\", "/")

    def _read(self, path: Path, record: set[str]) -> bytes:
        content = read_bytes(path, max_bytes=MAX_MB << 20)
        self._room -= len(content)
        if self._room < 0:
            problem = f"takes this puzzle's files over {MAX_MB} MB"
            raise InputError(Fault(path, None, problem, "make them smaller"))
        record.add(os.path.realpath(path))
        return content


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
