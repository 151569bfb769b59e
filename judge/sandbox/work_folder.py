"""The folder that a run starts in: its own, and filled before its clock starts."""

import os
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

NAME = ".work"  # in the scratch folder, as in launcher/work.c

_BLOCK_BYTES = 4096


class Source(NamedTuple):
    how: Literal["copy", "link"]  # a link costs nothing, but what it leads to is read-only
    folder: str  # one of a command's: entry, puzzle or support
    path: str
    size: int


@dataclass(frozen=True)
class WorkFolder:
    files: Mapping[str, Source]
    read_only: bool = False  # by the files' modes: a rule of the task, and no part of the isolation

    @cached_property
    def weight(self) -> int:
        """What it takes of the scratch space at most. The limit is raised by as much."""
        copied = sum(each.size for each in self.files.values() if each.how == "copy")
        return copied + _BLOCK_BYTES * (1 + len(self._folders) + len(self.files))

    def steps(self, places: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
        """Each is a verb, a path in the folder, and the source as the program would know it."""
        for name in self._folders:
            yield "folder", name, ""
        for name, source in self.files.items():
            yield source.how, name, f"{places[source.folder]}/{source.path}"
        if self.read_only:
            copies = (name for name, source in self.files.items() if source.how == "copy")
            for name in (*copies, *self._folders, "."):
                yield "lock", name, ""

    def make(self, places: Mapping[str, str]) -> Path:
        """Where there is no launcher to do it."""
        (top := Path(places["scratch"], NAME)).mkdir()
        for verb, name, source in self.steps(places):
            if verb == "folder":
                (top / name).mkdir()
            elif verb == "link":
                os.symlink(source, top / name)
            elif verb == "lock":
                (top / name).chmod(0o555)
            else:
                shutil.copy(source, top / name)
        return top

    @cached_property
    def _folders(self) -> list[str]:
        nested = (PurePosixPath(name) for name in self.files if "/" in name)
        return sorted({str(up) for path in nested for up in path.parents[:-1]})
