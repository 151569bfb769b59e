"""Test data that is named by its content, and stays on disk until it is needed."""

import hashlib
import io
import os
import pickle
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from judge.errors import Fault, InputError
from judge.files.text import read_chunks
from judge.files.tree import make_folders


@dataclass(frozen=True)
class Blob:
    sha256: str
    size: int
    _source: bytes | Path | Callable[[int], Iterator[bytes]] = field(compare=False, repr=False)

    @classmethod
    def of(cls, content: bytes) -> Self:
        return cls(hashlib.sha256(content).hexdigest(), len(content), content)

    @classmethod
    def at(cls, path: Path, *, max_bytes: int) -> Self:
        """Raises InputError if the file cannot be read, or is larger."""
        return cls(*_measured(read_chunks(path, max_bytes=max_bytes)), path.absolute())

    @classmethod
    def read_by(cls, chunks: Callable[[int], Iterator[bytes]], size: int) -> Self:
        """`chunks` gives up to so many bytes from the start, the same ones every time."""
        return cls(*_measured(chunks(size)), chunks)

    def read(self) -> bytes:
        return b"".join(self.chunks())

    def start(self, size: int) -> bytes:
        if isinstance(self._source, Path):
            with self._source.open("rb") as stream:
                return stream.read(size)
        if isinstance(self._source, bytes):
            return self._source[:size]
        return b"".join(self._source(size))

    def write(self, path: Path) -> None:
        with path.open("wb") as stream:
            stream.writelines(self.chunks())

    def __reduce__(self) -> tuple[type[Self], tuple[str, int, bytes]]:
        """Another machine gets the content, since it cannot read our disk."""
        return type(self), (self.sha256, self.size, self.read())

    def chunks(self) -> Iterator[bytes]:
        if not isinstance(self._source, Path):
            yield from (
                [self._source] if isinstance(self._source, bytes) else self._source(self.size)
            )
            return
        sha256 = hashlib.sha256()
        if os.path.exists(self._source) and os.path.getsize(self._source) == self.size:
            for chunk in read_chunks(self._source, max_bytes=self.size):
                sha256.update(chunk)
                yield chunk
        if sha256.hexdigest() != self.sha256:
            remedy = "leave the puzzles alone meanwhile, and try again"
            raise InputError(Fault(self._source, None, "changed while it was in use", remedy))


def pickled_for_this_machine(value: object) -> bytes:
    """Its blobs stay where they are, for another process to read."""

    class Pickler(pickle.Pickler):
        def reducer_override(self, each: Any) -> Any:
            if isinstance(each, Blob):
                return Blob, (each.sha256, each.size, each._source)
            return NotImplemented

    Pickler(stream := io.BytesIO()).dump(value)
    return stream.getvalue()


def _measured(chunks: Iterator[bytes]) -> tuple[str, int]:
    sha256, size = hashlib.sha256(), 0
    for chunk in chunks:
        sha256.update(chunk)
        size += len(chunk)
    return sha256.hexdigest(), size


def checksums(blobs: Mapping[str, Blob]) -> dict[str, str]:
    return {name: blob.sha256 for name, blob in blobs.items()}


def write_blobs(blobs: Mapping[str, Blob], folder: Path) -> None:
    """Create `folder` with these files, readable by all whatever the umask."""
    make_folders(folder, blobs)
    for name, blob in blobs.items():
        blob.write(folder / name)
        (folder / name).chmod(0o644)
