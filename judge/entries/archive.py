"""Unpacking zip and tar archives in memory, at a cost that the limits bound."""

import bz2
import gzip
import io
import lzma
import re
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from judge.entries.errors import BuildError
from judge.entries.folder import checked_path, kind_of
from judge.entries.policy import EntryPolicy
from judge.entries.tidy import Collector, is_clutter
from judge.files.tree import Tree

SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz")

_XZ_MEMORY_BYTES = 128 * 1024 * 1024
_DAMAGE = (
    *(tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error),
    # The standard library lets these through from archives that are made to be odd.
    *(EOFError, OSError, ValueError, IndexError, OverflowError, RuntimeError),
)


@dataclass(frozen=True)
class _Member:
    name: str
    mode: int
    read: Callable[[int], bytes]


def archive_suffix(name: str) -> str | None:
    return next((suffix for suffix in SUFFIXES if name.lower().endswith(suffix)), None)


def max_items(policy: EntryPolicy) -> int:
    """Leaves room for folders, and for clutter such as a .git."""
    return 10 * policy.source_files + 100


def max_archive_bytes(policy: EntryPolicy) -> int:
    """Bounds an archive, packed or unpacked, with its headers and its clutter."""
    return 4 * policy.source_kb * 1024 + 2048 * max_items(policy)


def unpack(data: bytes, policy: EntryPolicy, *, unwrap: bool = True) -> Tree:
    """The content decides the format, since people rename archives."""
    if len(data) > max_archive_bytes(policy):
        raise _too_large(policy)
    collector = Collector(policy)
    try:
        is_zip = data.startswith((b"PK\x03\x04", b"PK\x05\x06"))
        members = _zip_members(data) if is_zip else _tar_members(_decompressed(data, policy))
        for count, member in enumerate(members, 1):
            if count > max_items(policy):
                raise BuildError(f"the archive has more than {max_items(policy)} files and folders")
            parts = _parts(member.name)
            if stat.S_ISDIR(member.mode) or not parts or any(map(is_clutter, parts)):
                continue
            path = checked_path("/".join(parts))
            if not stat.S_ISREG(member.mode):
                raise BuildError(f"{path} is {kind_of(member.mode)}", "send ordinary files only")
            collector.add(path, member.read, executable=bool(member.mode & stat.S_IXUSR))
    except _DAMAGE as error:
        problem = "the archive is damaged, or is not zip or tar"
        raise BuildError(problem, "pack it again", str(error)[:200]) from None
    return collector.tree(unwrap=unwrap)


def _too_large(policy: EntryPolicy) -> BuildError:
    return BuildError(f"the archive is far over the limit of {policy.source_kb} KB of source")


def _parts(name: str) -> list[str]:
    parts = re.split(r"[/\\]", name)  # some Windows tools write backslashes
    if ".." in parts or name.startswith(("/", "\\")) or "\0" in name:
        raise BuildError(f"{name[:60]} leads out of the archive", "pack it with relative paths")
    return [part for part in parts if part not in ("", ".")]


def _zip_members(data: bytes) -> Iterator[_Member]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for info in archive.infolist():
            mode = info.external_attr >> 16
            if info.filename.endswith(("/", "\\")):
                mode = stat.S_IFDIR
            elif not stat.S_IFMT(mode):
                mode |= stat.S_IFREG
            yield _Member(_zip_name(info), mode, partial(_read_zipped, archive, info))


def _zip_name(info: zipfile.ZipInfo) -> str:
    """macOS and Info-ZIP write UTF-8 without saying so, which zipfile takes for code page 437."""
    try:
        return info.filename if info.flag_bits & 0x800 else info.filename.encode("cp437").decode()
    except UnicodeError:
        return info.filename


def _read_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo, max_bytes: int) -> bytes:
    if info.flag_bits & 1:
        raise BuildError("the archive needs a password", "pack it without one")
    # With other methods zipfile expands all that it has read, however little is asked for.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BuildError("the archive is compressed by an unusual method", "pack it with deflate")
    with archive.open(info) as stream:
        return stream.read(max_bytes)


def _decompressed(data: bytes, policy: EntryPolicy) -> bytes:
    limit = max_archive_bytes(policy)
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
        raise _too_large(policy)
    return data


class _TarHeaders(io.BytesIO):
    """Before 3.12.6, tarfile takes quadratic time over a run of digits in a header."""

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        if len(data) > 64 * 1024 or re.search(rb"(?<!\d)\d{256}", data):
            raise tarfile.TarError("a header is too long")
        return data


def _tar_members(data: bytes) -> Iterator[_Member]:
    with tarfile.open(fileobj=_TarHeaders(data), mode="r:", encoding="utf-8") as archive:
        for info in archive:
            if info.issparse():
                raise BuildError(f"{info.name[:60]} is a sparse file", "send ordinary files only")
            yield _Member(info.name, _tar_mode(info), partial(_read_tarred, data, info))


def _tar_mode(info: tarfile.TarInfo) -> int:
    if info.isreg():
        return stat.S_IFREG | info.mode & 0o777
    if info.isdir():
        return stat.S_IFDIR
    return stat.S_IFLNK if info.issym() or info.islnk() else stat.S_IFIFO


def _read_tarred(data: bytes, info: tarfile.TarInfo, max_bytes: int) -> bytes:
    if not 0 <= info.size <= len(data) - info.offset_data:
        raise EOFError("the archive ends inside a file")
    return data[info.offset_data : info.offset_data + min(info.size, max_bytes)]
