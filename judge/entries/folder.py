"""Reading a folder that someone else filled: no link is followed, and no pipe is waited for."""

import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from judge.entries.errors import BuildError
from judge.files.untrusted import OPEN_SAFELY, hash_start, read_start

MAX_PATH_BYTES = 255


@dataclass(frozen=True)
class Item:
    """Anything but a folder. It can be read only until the walk moves on."""

    path: str
    mode: int
    size: int
    location: Path
    _name: str
    _folder: int

    def read(self, max_bytes: int) -> bytes:
        return read_start(self._name, max_bytes, folder=self._folder)

    def hash(self, max_bytes: int) -> tuple[str, int]:
        return hash_start(self._name, max_bytes, folder=self._folder)


def walk_folder(root: Path, *, skip: Callable[[str], bool], max_items: int) -> Iterator[Item]:
    """Everything beneath `root`, in the order of its names, but for the names to `skip`."""
    seen = 0

    def beneath(location: Path, parent: int | None, prefix: str) -> Iterator[Item]:
        nonlocal seen
        name = location if parent is None else location.name
        folder = os.open(name, OPEN_SAFELY | os.O_DIRECTORY, dir_fd=parent)
        try:
            children = []
            with os.scandir(folder) as listing:
                for child in listing:
                    seen += 1
                    if seen > max_items:
                        raise BuildError(f"there are more than {max_items} files and folders")
                    if not skip(child.name):
                        children.append((child.name, child.stat(follow_symlinks=False)))
            for child_name, facts in sorted(children):
                path = checked_path(prefix + child_name)
                inner = location / child_name
                if stat.S_ISDIR(facts.st_mode):
                    yield from beneath(inner, folder, f"{path}/")
                else:
                    yield Item(path, facts.st_mode, facts.st_size, inner, child_name, folder)
        finally:
            os.close(folder)

    return beneath(root, None, "")


def is_hidden(name: str) -> bool:
    return name.startswith(".")


def checked_path(path: str) -> str:
    """A path that can be stored and staged anywhere: valid Unicode, of a bounded length."""
    path = path.encode("utf-8", "replace").decode()
    if len(path.encode()) > MAX_PATH_BYTES:
        raise BuildError(f"the path {path[:40]}... is over {MAX_PATH_BYTES} bytes", "shorten it")
    return path


def kind_of(mode: int) -> str:
    """What to call something that is neither a file nor a folder."""
    return "a link" if stat.S_ISLNK(mode) else "a device, pipe or socket"
