"""The folders that a run is given: its puzzle's files, and the one that it starts in."""

import posixpath
import re
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from judge.building.program import Run
from judge.entries.tidy import BINARY_MAGIC
from judge.files.blob import Blob, write_blobs
from judge.files.tree import File, Tree
from judge.games.base import Game, Puzzle
from judge.languages.language import Language, language_of
from judge.sandbox.command import WorkFile, WorkFolder
from judge.sandbox.workspace import new_path, remove_tree

_KEPT_BYTES = 64 << 20

_COPIED_BYTES = 8 << 20
_BYTECODE = re.compile(r"__pycache__/([^/.]+)\.[^/]+\.pyc\Z")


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
    """Copies of the puzzles' files for runs to read, within a bound on the disk that they take.

    Puzzles come round in turn. So the first ones stay, and serve all workers, and the rest take one
    place of each worker's in turn.
    """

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


class WorkFolders:
    """Those of one program. Its files are asked for when needed, so as not to stay in memory.

    Entrants send their projects with the data that they tried them on. Such a copy never takes the
    place of the organiser's file, wherever in the project it lies and whatever its name's case.
    """

    def __init__(
        self,
        program: Callable[[], Tree],
        run: Run,
        languages: Sequence[Language],
        support: Iterable[str],
    ) -> None:
        self._program, self._own = program, _sources(program())
        self._started = self._own.keys() & map(posixpath.normpath, run.argv)
        self._code = {
            path: self._own[path]
            for path, file in program().files.items()
            if path in self._started
            or path.endswith((".class", ".pyc"))
            or _is_machine_code(file)
            or language_of(path, languages)
        }
        self._support = {_parts(path): WorkFile("link", "support", path, 0) for path in support}
        self._named: dict[str, bool] = {}

    def of(self, puzzle: Puzzle, game: Game) -> WorkFolder:
        copies = {
            name: WorkFile("copy", "puzzle", path, puzzle.files[path].size)
            for name, path in puzzle.copies.items()
        }
        links = {
            path: WorkFile("link", "puzzle", path, 0) for path in puzzle.files if path[0] != "."
        }
        given = copies or links
        # Python would run the bytecode of a module that the puzzle has replaced.
        code = (
            (path, source)
            for path, source in self._code.items()
            if path in self._started or _BYTECODE.sub(r"\1.py", path) not in given
        )
        data = self._data(given if puzzle.replaces_namesakes else {})
        files: dict[str, WorkFile] = {}
        folders: set[str] = set()
        for path, source in (*code, *given.items(), *data, *links.items()):
            parts = path.split("/")
            above = {"/".join(parts[:depth]) for depth in range(1, len(parts))}
            if path not in files and path not in folders and not any(up in files for up in above):
                files[path] = source
                folders |= above
        return WorkFolder(files, read_only=not game.allows_file_writing)

    def _data(self, given: Mapping[str, WorkFile]) -> Iterator[tuple[str, WorkFile]]:
        """The entry's, with links in place of its copies, of which it may have any number.

        A program may list a folder of the puzzle's, and must not find the samples' files there.
        """
        by_name, folders = defaultdict(list), set[str]()
        for path in sorted(given, key=len):
            *above, name = _parts(path)
            by_name[name].append(path)
            folders.update(above[:1])
        for path, source in self._own.items():
            if path in self._code:
                continue
            parts = _parts(path)
            tails = (parts[depth:] for depth in range(len(parts)))
            if namesakes := by_name.get(parts[-1]):
                nearest = max(namesakes, key=partial(_shared_tail, parts))
                yield path, given[nearest]._replace(how="link")
            elif lent := next(filter(None, map(self._support.get, tails)), None):
                yield path, lent
            elif folders.isdisjoint(parts[:-1]) or self._is_named_in_code(path):
                yield path, source

    def _is_named_in_code(self, path: str) -> bool:
        if path not in self._named:
            name, files = posixpath.basename(path).encode(), self._program().files
            self._named[path] = any(name in files[each].content for each in self._code)
        return self._named[path]


def _sources(program: Tree) -> dict[str, WorkFile]:
    """Copies, since a program may write over a file that came with it. The smallest come first.

    Machine code is linked, so that it runs from the copy that was staged like its rivals'.
    """
    sources, room = {}, _COPIED_BYTES
    for path, file in sorted(program.files.items(), key=lambda each: len(each[1].content)):
        size = len(file.content)
        is_copied = size <= room and not _is_machine_code(file)
        room -= size * is_copied
        sources[path] = WorkFile("copy" if is_copied else "link", "entry", path, size)
    return sources


def _is_machine_code(file: File) -> bool:
    return file.executable and file.content.startswith(BINARY_MAGIC)


def _parts(path: str) -> tuple[str, ...]:
    """As macOS and Windows compare them."""
    return tuple(unicodedata.normalize("NFC", path).casefold().split("/"))


def _shared_tail(parts: tuple[str, ...], path: str) -> int:
    return len(posixpath.commonprefix([parts[::-1], _parts(path)[::-1]]))
