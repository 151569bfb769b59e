"""What a run finds in the folder that it starts in.

Entrants send their projects with the data that they tried them on. Such a copy never takes the
place of the organiser's file, wherever in the project it lies and whatever the case of its name.
"""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial

from judge.building.program import Run
from judge.entries.tidy import BINARY_MAGIC
from judge.files.tree import File, Tree
from judge.games.base import Game, Puzzle
from judge.languages.language import Language, language_of
from judge.sandbox.work_folder import Source, WorkFolder

_COPIED_BYTES = 8 << 20
_BYTECODE = re.compile(r"__pycache__/([^/.]+)\.[^/]+\.pyc\Z")


class WorkFolders:
    """Those of one program. Its files are asked for when needed, so as not to stay in memory."""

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
        self._support = {_parts(path): Source("link", "support", path, 0) for path in support}
        self._named: dict[str, bool] = {}

    def of(self, puzzle: Puzzle, game: Game) -> WorkFolder:
        copies = {
            name: Source("copy", "puzzle", path, puzzle.files[path].size)
            for name, path in puzzle.copies.items()
        }
        links = {path: Source("link", "puzzle", path, 0) for path in puzzle.files if path[0] != "."}
        given = copies or links
        # Python would run the bytecode of a module that the puzzle has replaced.
        code = (
            (path, source)
            for path, source in self._code.items()
            if path in self._started or _BYTECODE.sub(r"\1.py", path) not in given
        )
        data = self._data(given if puzzle.replaces_namesakes else {})
        files: dict[str, Source] = {}
        folders: set[str] = set()
        for path, source in (*code, *given.items(), *data, *links.items()):
            parts = path.split("/")
            above = {"/".join(parts[:depth]) for depth in range(1, len(parts))}
            if path not in files and path not in folders and not any(up in files for up in above):
                files[path] = source
                folders |= above
        return WorkFolder(files, read_only=not game.allows_file_writing)

    def _data(self, given: Mapping[str, Source]) -> Iterator[tuple[str, Source]]:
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


def _sources(program: Tree) -> dict[str, Source]:
    """Copies, since a program may write over a file that came with it. The smallest come first.

    Machine code is linked, so that it runs from the copy that was staged like its rivals'.
    """
    sources, room = {}, _COPIED_BYTES
    for path, file in sorted(program.files.items(), key=lambda each: len(each[1].content)):
        size = len(file.content)
        is_copied = size <= room and not _is_machine_code(file)
        room -= size * is_copied
        sources[path] = Source("copy" if is_copied else "link", "entry", path, size)
    return sources


def _is_machine_code(file: File) -> bool:
    return file.executable and file.content.startswith(BINARY_MAGIC)


def _parts(path: str) -> tuple[str, ...]:
    """As macOS and Windows compare them."""
    return tuple(unicodedata.normalize("NFC", path).casefold().split("/"))


def _shared_tail(parts: tuple[str, ...], path: str) -> int:
    return len(posixpath.commonprefix([parts[::-1], _parts(path)[::-1]]))
