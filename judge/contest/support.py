"""`support_files`: the organiser's files that every build and run may read."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from judge.errors import Fault, InputError
from judge.files.text import read_bytes
from judge.files.tree import File, Tree

_MAX_MB = 256


def read_support(folder: Path, names: Sequence[str]) -> Tree | None:
    """A file goes in under its own name. Of a folder, what is in it does."""
    files: dict[str, File] = {}
    folders: set[str] = set()
    room = _MAX_MB << 20
    for name in names:
        if os.path.isdir(folder / name) and folder.resolve().is_relative_to(
            (folder / name).resolve()
        ):
            remedy = "give the support files a folder of their own"
            raise InputError(Fault(folder / name, None, "holds the secret puzzles", remedy))
        for inner, path in _files_at(folder / name):
            parents = set(map(str, PurePosixPath(inner).parents))
            folders |= parents
            if inner in files or inner in folders or parents & files.keys():
                raise InputError(Fault(path, None, "has a namesake among them", "rename one"))
            content = read_bytes(path, max_bytes=_MAX_MB << 20)
            if (room := room - len(content)) < 0:
                problem = f"takes them over {_MAX_MB} MB in all"
                raise InputError(Fault(path, None, problem, "leave some out"))
            files[inner] = File(content)
    return Tree(files) if files else None


def _files_at(path: Path) -> Iterator[tuple[str, Path]]:
    if not os.path.isdir(path):
        yield path.name, path
        return
    inside = [(each.relative_to(path), each) for each in sorted(path.rglob("*"))]
    shown = [
        (inner.as_posix(), each)
        for inner, each in inside
        if not each.is_dir() and not any(part.startswith(".") for part in inner.parts)
    ]
    if not shown:
        raise InputError(Fault(path, None, "is an empty folder", "fill it, or leave it out"))
    if not all(inner.isprintable() for inner, _ in shown):
        raise InputError(Fault(path, None, "holds a name that cannot be shown", "rename that"))
    yield from shown
