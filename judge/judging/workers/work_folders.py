"""What a run finds in the folder that it starts in."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from judge.entries.tidy import BINARY_MAGIC
from judge.files.tree import Tree
from judge.games.base import Game, Puzzle
from judge.sandbox.work_folder import Source, WorkFolder

_COPIED_BYTES = 8 << 20


def program_files(program: Tree) -> dict[str, Source]:
    """Copies, since a program may write over a file that came with it. The smallest come first.

    Machine code is linked, so that it runs from the copy that was staged like its rivals'.
    """
    sources, room = {}, _COPIED_BYTES
    for path, file in sorted(program.files.items(), key=lambda each: len(each[1].content)):
        size = len(file.content)
        is_copied = size <= room and not (file.executable and file.content.startswith(BINARY_MAGIC))
        room -= size * is_copied
        sources[path] = Source("copy" if is_copied else "link", "entry", path, size)
    return sources


def work_folder(own: Mapping[str, Source], puzzle: Puzzle, game: Game) -> WorkFolder:
    """Where names clash, a puzzle's `copies` win, then the entry's files, then the puzzle's."""
    copies = {
        name: Source("copy", "puzzle", path, puzzle.files[path].size)
        for name, path in puzzle.copies.items()
    }
    by_name = {PurePosixPath(name).name: source for name, source in copies.items()}
    provided = {name: by_name[name] for name in game.provided if name in by_name}
    shown = {path: Source("link", "puzzle", path, 0) for path in puzzle.files if path[0] != "."}
    files: dict[str, Source] = {}
    folders: set[str] = set()
    for path, source in (*copies.items(), *own.items(), *shown.items()):
        *_, name = parts = path.split("/")
        above = {"/".join(parts[:depth]) for depth in range(1, len(parts))}
        if path not in files and path not in folders and not any(up in files for up in above):
            files[path] = provided.get(name, source)
            folders |= above
    return WorkFolder(files, read_only=not game.allows_file_writing)
