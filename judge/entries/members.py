"""The files of a folder or an archive, listed but not yet read, at a cost that the limits bound."""

import bz2
import contextlib
import gzip
import io
import lzma
import re
import stat
import tarfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from judge.entries.errors import BuildError
from judge.entries.folder import checked_path
from judge.entries.policy import EntryPolicy
from judge.entries.tidy import is_clutter
from judge.files.tree import File
from judge.files.zipped import DAMAGE, ArchiveError, ZipMember, leads_out, open_zip, path_parts

UNOPENED_SUFFIXES = (".7z", ".rar")

# A course site or a browser numbers a second copy before its last suffix.
_SUFFIX = re.compile(r"\.(zip|tar|tgz|tbz2|txz|tar(-\d+| ?\(\d+\))?\.(gz|bz2|xz))\Z", re.IGNORECASE)

_XZ_MEMORY_BYTES = 128 * 1024 * 1024


@dataclass(frozen=True)
class Member:
    path: str
    mode: int
    size: int  # as an archive claims
    read: Callable[[int], bytes]  # up to so many bytes; it may raise BuildError or OSError


def member_of(path: str, file: File) -> Member:
    mode = stat.S_IFREG | stat.S_IXUSR * file.executable
    return Member(path, mode, len(file.content), lambda size: file.content[:size])


class SearchBounds(NamedTuple):
    """On what is looked through to find the source."""

    items: int
    archive_bytes: int  # packed or unpacked


def tight_bounds(policy: EntryPolicy) -> SearchBounds:
    """With room for folders, an archive's headers, and clutter such as a .git."""
    items = 10 * policy.source_files + 100
    return SearchBounds(items, 4 * policy.source_kb * 1024 + 2048 * items)


def roomy_bounds(policy: EntryPolicy) -> SearchBounds:
    """With room for a virtual environment or an IDE's build too."""
    tight = tight_bounds(policy)
    return SearchBounds(5 * tight.items, 4 * tight.archive_bytes)


def files_among(members: Iterable[Member], bounds: SearchBounds) -> Iterator[Member]:
    """Of an archive: without folders and clutter, and under paths that stay inside it."""
    for count, member in enumerate(members, 1):
        if count > bounds.items:
            raise BuildError(f"the archive has more than {bounds.items} files and folders")
        name = member.path
        parts = path_parts(name)
        if leads_out(name):
            raise BuildError(f"{name[:60]} leads out of the archive", "pack it with relative paths")
        if parts and not stat.S_ISDIR(member.mode) and not any(map(is_clutter, parts)):
            yield replace(member, path=checked_path("/".join(parts)))


def archive_suffix(name: str) -> str | None:
    match = _SUFFIX.search(name)
    return match[0].lower() if match else None


def archive_files(name: str, read: Callable[[int], bytes], bounds: SearchBounds) -> list[Member]:
    """The content decides the format, since people rename archives."""
    if len(data := read(bounds.archive_bytes + 1)) > bounds.archive_bytes:
        raise _too_large(name, bounds)
    with _blaming_the_entry():
        if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            # Build output may be of any size, since it is left out unread.
            members = open_zip(data, max_items=bounds.items, max_mb=None)
            return list(files_among(map(zip_member, members), bounds))
        return list(files_among(_tar_members(_decompressed(name, data, bounds)), bounds))


def zip_member(member: ZipMember) -> Member:
    def read(max_bytes: int) -> bytes:
        with _blaming_the_entry():
            return b"".join(member.chunks(max_bytes))

    return Member(member.name, member.mode, member.size, read)


@contextlib.contextmanager
def _blaming_the_entry() -> Iterator[None]:
    try:
        yield
    except ArchiveError as error:
        raise BuildError(error.problem, error.remedy, error.detail) from None
    except (tarfile.TarError, lzma.LZMAError, *DAMAGE) as error:
        problem = "the archive is damaged, or is not zip or tar"
        raise BuildError(problem, "pack it again", str(error)[:200]) from None


def _too_large(name: str, bounds: SearchBounds) -> BuildError:
    problem = f"{name[:60]} is far over the limit: it holds over {bounds.archive_bytes >> 10} KB"
    return BuildError(problem, "pack the source alone")


def _decompressed(name: str, data: bytes, bounds: SearchBounds) -> bytes:
    limit = bounds.archive_bytes
    if data.startswith(b"\x1f\x8b"):
        with gzip.open(io.BytesIO(data)) as gzipped:
            data = gzipped.read(limit + 1)
    elif re.match(rb"BZh[1-9]1AY&SY", data):
        with bz2.open(io.BytesIO(data)) as bzipped:
            data = bzipped.read(limit + 1)
    elif data.startswith(b"\xfd7zXZ\0"):
        decompressor = lzma.LZMADecompressor(memlimit=_XZ_MEMORY_BYTES)
        data = decompressor.decompress(data, limit + 1)
        if len(data) <= limit and not decompressor.eof:
            raise EOFError("the compressed data ends early")
    if len(data) > limit:
        raise _too_large(name, bounds)
    return data


class _TarHeaders(io.BytesIO):
    """Before 3.12.6, tarfile takes quadratic time over a run of digits in a header."""

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        if len(data) > 64 * 1024 or re.search(rb"(?<!\d)\d{256}", data):
            raise tarfile.TarError("a header is too long")
        return data


def _tar_members(data: bytes) -> Iterator[Member]:
    with tarfile.open(fileobj=_TarHeaders(data), mode="r:", encoding="utf-8") as archive:
        for info in archive:
            if info.issparse():
                raise BuildError(f"{info.name[:60]} is a sparse file", "send ordinary files only")
            if info.isreg() and not 0 <= info.size <= len(data) - info.offset_data:
                raise EOFError("the archive ends inside a file")
            yield Member(info.name, _tar_mode(info), info.size, partial(_read_tarred, data, info))


def _tar_mode(info: tarfile.TarInfo) -> int:
    if info.isreg():
        return stat.S_IFREG | info.mode & 0o777
    if info.isdir():
        return stat.S_IFDIR
    return stat.S_IFLNK if info.issym() or info.islnk() else stat.S_IFIFO


def _read_tarred(data: bytes, info: tarfile.TarInfo, max_bytes: int) -> bytes:
    return data[info.offset_data : info.offset_data + min(info.size, max_bytes)]
