"""The files of a folder or an archive, listed but not yet read, at a cost that the limits bound."""

import bz2
import contextlib
import gzip
import io
import lzma
import os
import re
import stat
import tarfile
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from judge.entries.errors import BuildError, OverLimitError
from judge.entries.folder import checked_path
from judge.entries.policy import EntryPolicy
from judge.entries.tidy import is_clutter
from judge.files.tree import File, make_folders
from judge.files.untrusted import OPEN_SAFELY
from judge.files.zipped import (
    DAMAGE,
    ArchiveError,
    TooLargeError,
    ZipMember,
    leads_out,
    open_zip,
    path_parts,
)

UNOPENED_SUFFIXES = (".7z", ".rar")

# A course site or a browser numbers a second copy before its last suffix.
_SUFFIX = re.compile(r"\.(zip|tar|tgz|tbz2|txz|tar(-\d+| ?\(\d+\))?\.(gz|bz2|xz))\Z", re.IGNORECASE)

_XZ_MEMORY_BYTES = 128 * 1024 * 1024
_CHUNK_BYTES = 1 << 18


@dataclass(frozen=True)
class Member:
    path: str
    mode: int
    size: int  # as an archive claims
    chunks: Callable[[int], Iterable[bytes]]  # up to so many bytes; raises BuildError or OSError

    def read(self, max_bytes: int) -> bytes:
        content = io.BytesIO()  # joining would hold it twice
        content.writelines(self.chunks(max_bytes))
        return content.getvalue()

    def file(self) -> File:
        return File(self.read(self.size), bool(self.mode & stat.S_IXUSR))


def member_of(path: str, file: File) -> Member:
    return member_in(path, io.BytesIO(file.content), executable=file.executable)


def member_in(path: str, stream: IO[bytes], *, executable: bool = False) -> Member:
    mode, size = stat.S_IFREG | stat.S_IXUSR * executable, stream.seek(0, os.SEEK_END)
    return Member(path, mode, size, partial(_chunks, stream, size))


def member_on_disk(path: str, mode: int, size: int, location: Path) -> Member:
    def chunks(max_bytes: int) -> Iterator[bytes]:
        with open(os.open(location, OPEN_SAFELY), "rb") as stream:
            yield from _chunks(stream, size, max_bytes)

    return Member(path, mode, size, chunks)


def write_members(members: Sequence[Member], folder: Path) -> None:
    """Creates `folder`. No file is held in memory."""
    make_folders(folder, (each.path for each in members))
    for each in members:
        with open(folder / each.path, "xb") as stream:
            os.fchmod(stream.fileno(), 0o755 if each.mode & stat.S_IXUSR else 0o644)
            stream.writelines(each.chunks(each.size))


def _chunks(stream: IO[bytes], size: int, max_bytes: int) -> Iterator[bytes]:
    for offset in range(0, end := min(size, max_bytes), _CHUNK_BYTES):
        stream.seek(offset)
        yield stream.read(min(_CHUNK_BYTES, end - offset))


class SearchBounds(NamedTuple):
    """On what is looked through to find the source."""

    items: int
    archive_bytes: int  # packed or unpacked


def tight_bounds(policy: EntryPolicy) -> SearchBounds:
    """With room for folders, an archive's headers, and clutter such as a .git."""
    items = 10 * policy.source_files + 100
    return SearchBounds(items, 4 * policy.source_kb * 1024 + 2048 * items)


def roomy_bounds(policy: EntryPolicy) -> SearchBounds:
    """With room for a virtual environment or an IDE's build too, but not one for each problem."""
    tight = tight_bounds(policy)
    return SearchBounds(
        min(5 * tight.items, 50_000 + 2 * policy.source_files),
        min(4 * tight.archive_bytes, (128 << 20) + 4 * policy.source_kb * 1024),
    )


def files_among(members: Iterable[Member], bounds: SearchBounds) -> Iterator[Member]:
    """Of an archive: without folders and clutter, and under paths that stay inside it."""
    for count, member in enumerate(members, 1):
        if count > bounds.items:
            raise OverLimitError(f"the archive has more than {bounds.items} files and folders")
        name = member.path
        parts = path_parts(name)
        if leads_out(name):
            raise BuildError(f"{name[:60]} leads out of the archive", "pack it with relative paths")
        if parts and not stat.S_ISDIR(member.mode) and not any(map(is_clutter, parts)):
            yield replace(member, path=checked_path("/".join(parts)))


def archive_suffix(name: str) -> str | None:
    match = _SUFFIX.search(name)
    return match[0].lower() if match else None


def archive_files(archive: Member, bounds: SearchBounds) -> list[Member]:
    return list(files_among(archive_members(archive, bounds), bounds))


def archive_members(archive: Member, bounds: SearchBounds) -> Iterator[Member]:
    """All that it lists. The content decides the format, since people rename archives."""
    packed = _Spool(archive, archive.chunks(bounds.archive_bytes + 1), bounds)
    if (start := archive.read(10)).startswith((b"PK\x03\x04", b"PK\x05\x06")):
        descriptor = os.dup(packed.file.fileno())
        with _blaming_the_entry():
            # Build output may be of any size, since it is left out unread.
            yield from map(zip_member, open_zip(descriptor, max_items=bounds.items, max_mb=None))
    else:
        yield from _tar_members(_Spool(archive, _decompressed(packed.file, start), bounds))


def zip_member(member: ZipMember) -> Member:
    return Member(member.name, member.mode, member.size, partial(_unzipped, member))


def _unzipped(member: ZipMember, max_bytes: int) -> Iterator[bytes]:
    with _blaming_the_entry():
        yield from member.chunks(max_bytes)


@contextlib.contextmanager
def _blaming_the_entry() -> Iterator[None]:
    try:
        yield
    except ArchiveError as error:
        kind = OverLimitError if isinstance(error, TooLargeError) else BuildError
        raise kind(error.problem, error.remedy, error.detail) from None
    except (tarfile.TarError, lzma.LZMAError, *DAMAGE) as error:
        problem = "the archive is damaged, or is not zip or tar"
        raise BuildError(problem, "pack it again", str(error)[:200]) from None


class _Spool:
    """An archive's bytes, on disk and not in memory, for as long as any member is in use."""

    def __init__(self, archive: Member, chunks: Iterable[bytes], bounds: SearchBounds) -> None:
        self.file, self.size = tempfile.TemporaryFile(), 0  # noqa: SIM115
        weakref.finalize(self, self.file.close)
        for chunk in chunks:
            self.size += self.file.write(chunk)
            if self.size > bounds.archive_bytes:
                name, most_kb = archive.path.rpartition("/")[2][:60], bounds.archive_bytes >> 10
                problem = f"{name} is far over the limit: it holds over {most_kb} KB"
                raise OverLimitError(problem, "pack the source alone")
        self.file.seek(0)

    def chunks(self, start: int, size: int, max_bytes: int) -> Iterator[bytes]:
        for offset in range(start, end := start + min(size, max_bytes), _CHUNK_BYTES):
            yield os.pread(self.file.fileno(), min(_CHUNK_BYTES, end - offset), offset)


def _decompressed(packed: IO[bytes], start: bytes) -> Iterator[bytes]:
    read: Callable[[int], bytes] = packed.read
    if start.startswith(b"\x1f\x8b"):
        read = gzip.GzipFile(fileobj=packed, mode="rb").read
    elif re.match(rb"BZh[1-9]1AY&SY", start):
        read = bz2.BZ2File(packed).read
    elif start.startswith(b"\xfd7zXZ\0"):
        read = partial(_read_xz, packed, lzma.LZMADecompressor(memlimit=_XZ_MEMORY_BYTES))
    with _blaming_the_entry():
        yield from iter(partial(read, _CHUNK_BYTES), b"")


def _read_xz(packed: IO[bytes], xz: lzma.LZMADecompressor, size: int) -> bytes:
    """`lzma.open` takes no limit on memory."""
    data = b""
    while not (data or xz.eof):
        more = packed.read(size) if xz.needs_input else b""
        if xz.needs_input and not more:
            raise EOFError("the compressed data ends early")
        data = xz.decompress(more, size)
    return data


class _TarHeaders(io.FileIO):
    """Before 3.12.6, tarfile takes quadratic time over a run of digits in a header."""

    def read(self, size: int | None = -1, /) -> bytes:
        is_short = size is not None and 0 <= size <= 64 * 1024
        if not is_short or re.search(rb"(?<!\d)\d{256}", data := super().read(size)):
            raise tarfile.TarError("a header is too long")
        return data


def _tar_members(tar: _Spool) -> Iterator[Member]:
    with (
        _blaming_the_entry(),
        _TarHeaders(tar.file.fileno(), closefd=False) as headers,
        tarfile.open(fileobj=headers, mode="r:", encoding="utf-8") as archive,
    ):
        while info := archive.next():
            vars(archive)["members"].clear()  # it would keep every header
            if info.issparse():
                raise BuildError(f"{info.name[:60]} is a sparse file", "send ordinary files only")
            if info.isreg() and not 0 <= info.size <= tar.size - info.offset_data:
                raise EOFError("the archive ends inside a file")
            chunks = partial(tar.chunks, info.offset_data, info.size)
            yield Member(info.name, _tar_mode(info), info.size, chunks)


def _tar_mode(info: tarfile.TarInfo) -> int:
    if info.isreg():
        return stat.S_IFREG | info.mode & 0o777
    if info.isdir():
        return stat.S_IFDIR
    return stat.S_IFLNK if info.issym() or info.islnk() else stat.S_IFIFO
