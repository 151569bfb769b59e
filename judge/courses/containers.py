"""A download, read alike whether it is the zip itself or was unpacked."""

import os
import stat
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from judge.entries.archive import zip_member
from judge.entries.collect import files_on_disk
from judge.entries.members import Bounds, Member, files_among
from judge.entries.sent import sent_digest
from judge.entries.tidy import is_clutter
from judge.errors import Fault, InputError
from judge.files.tree import Digest, digest_of
from judge.files.zipped import ArchiveError, TooLargeError, open_zip, path_parts

_MOST_ITEMS = 1_000_000


class Container(ABC):
    path: Path
    name: str  # of the folder that has the `tops`
    tops: list[str]

    @abstractmethod
    def inside(self, top: str) -> "Container | None":
        """If that is a folder."""

    @abstractmethod
    def members(self, top: str, bounds: Bounds) -> list[Member]:
        """Their paths begin with `top`. Raises BuildError or OSError."""

    @abstractmethod
    def digest(self, top: str) -> Digest:
        """Stored runs hold it, so it may never change."""


class Unpacked(Container):
    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.resolve().name
        try:
            self.tops = sorted(name for name in os.listdir(path) if not is_clutter(name))
        except OSError as error:
            problem = f"cannot be listed ({error.strerror})"
            raise InputError(Fault(path, None, problem, "give the folder of entries")) from None

    def inside(self, top: str) -> Container | None:
        return Unpacked(self.path / top) if self._is_folder(top) else None

    def members(self, top: str, bounds: Bounds) -> list[Member]:
        files = files_on_disk(self.path / top, bounds)
        return [replace(m, path=f"{top}/{m.path}" if self._is_folder(top) else top) for m in files]

    def digest(self, top: str) -> Digest:
        return sent_digest(self.path / top)

    def _is_folder(self, top: str) -> bool:
        return stat.S_ISDIR((self.path / top).lstat().st_mode)


class Zipped(Container):
    """A member is read only when its author is judged, so a damaged one costs nobody else."""

    def __init__(self, path: Path, name: str, members: Iterable[tuple[Member, int]]) -> None:
        self.path, self.name = path, name
        self._by_top: dict[str, list[tuple[Member, int]]] = defaultdict(list)
        for member, checksum in members:
            if (parts := path_parts(member.path)) and not is_clutter(parts[0]):
                self._by_top[parts[0]].append((replace(member, path="/".join(parts)), checksum))
        self.tops = sorted(self._by_top)

    def inside(self, top: str) -> Container | None:
        inner = [(replace(m, path=m.path[len(top) :]), sum_) for m, sum_ in self._by_top[top]]
        return Zipped(self.path, top, inner) if any(m.path for m, _ in inner) else None

    def members(self, top: str, bounds: Bounds) -> list[Member]:
        return list(files_among((member for member, _ in self._by_top[top]), bounds))

    def digest(self, top: str) -> Digest:
        files = ((m.path[len(top) :], m.size, checksum) for m, checksum in self._by_top[top])
        return digest_of(sorted(files))


def open_download(path: Path) -> Zipped:
    """It may be of any size, since each student's files are held to their own limits."""
    try:
        members = open_zip(path, max_items=_MOST_ITEMS, max_mb=None)
    except TooLargeError as error:
        raise InputError(Fault(path, None, error.problem, "unpack it first")) from None
    except ArchiveError:
        problem = "is damaged, or is no zip"
        raise InputError(Fault(path, None, problem, "download it again")) from None
    return Zipped(path, path.stem, ((zip_member(each), each.checksum) for each in members))
