"""Sets of files that are named by their content, so that any machine can be sent them."""

import fcntl
import hashlib
import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import NewType

import msgspec

Digest = NewType("Digest", str)


def digest_of(*values: object) -> Digest:
    """Name plain data, structs and dataclasses by the SHA-256 of their content.

    A struct's digest changes when it gains a field. So a name that must outlast an upgrade is made
    of plain data only: strings, numbers, lists and mappings.
    """
    encoded = msgspec.msgpack.encode(values, order="deterministic")
    return Digest(hashlib.sha256(encoded).hexdigest())


class File(msgspec.Struct, frozen=True, array_like=True):
    content: bytes
    executable: bool = False


class Tree(msgspec.Struct, frozen=True, array_like=True, dict=True):
    """Regular files by relative POSIX path. There are no links, owners or times."""

    files: Mapping[str, File]

    def __post_init__(self) -> None:
        for name in self.files:
            if {"", ".", ".."} & set(name.split("/")):
                raise ValueError(f"{name!r} is not a path inside a tree")

    @cached_property
    def digest(self) -> Digest:
        return digest_of(dict(self.files))

    def checksums(self) -> dict[str, str]:
        """The SHA-256 of each file, as plain data."""
        return {name: hashlib.sha256(file.content).hexdigest() for name, file in self.files.items()}

    def write(self, folder: Path) -> None:
        """Create `folder` with these files, readable by all whatever the umask."""
        make_folders(folder, self.files)
        for name, file in self.files.items():
            _create(folder / name, file)

    def write_anew(self, folder: Path) -> None:
        """Over what `write` made. Each old file is kept open, so the new one gets other pages."""
        for name, file in self.files.items():
            with open(path := folder / name, "rb", buffering=0):
                path.unlink()
                _create(path, file)


def _create(path: Path, file: File) -> None:
    with open(path, "xb") as stream:
        os.fchmod(stream.fileno(), 0o755 if file.executable else 0o644)
        if file.executable:
            fcntl.flock(stream, fcntl.LOCK_EX)
        stream.write(file.content)
    if file.executable:
        # A child that another thread started meanwhile has the file open for writing until it
        # calls exec, and for so long nobody can run it. It has the lock for just as long.
        with open(path, "rb", buffering=0) as again:
            fcntl.flock(again, fcntl.LOCK_SH)


def make_folders(top: Path, names: Iterable[str]) -> None:
    """`top`, and those that files of these names need."""
    nested = (Path(name) for name in names if "/" in name)
    for parent in [top, *sorted({top / up for path in nested for up in path.parents[:-1]})]:
        parent.mkdir()
        parent.chmod(0o755)
