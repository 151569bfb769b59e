"""Reading zip archives, which anyone may have made. What is too large is refused from the listing.

Nothing is unpacked until it is asked for, and then never to more than the listing claims.
"""

import contextlib
import io
import stat
import struct
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from judge.errors import JudgeError

# The standard library lets all but the first through from archives that are made to be odd.
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, struct.error),
    *(EOFError, OSError, ValueError, IndexError, OverflowError, RuntimeError),
)

_CHUNK_BYTES = 1 << 20
_LISTED_ITEM = b"PK\x01\x02"
_BYTES_AN_ITEM = 512  # in the listing, on average
_LONGEST_END = (1 << 16) + 22  # of a zip, which is searched for where the listing is
_NEEDS_A_PASSWORD, _NAMED_IN_UTF_8 = 0x1, 0x800


class ArchiveError(JudgeError):
    """`detail` is the standard library's own word on the damage."""

    def __init__(self, problem: str, remedy: str, detail: str = "") -> None:
        super().__init__(problem, remedy, detail)
        self.problem, self.remedy, self.detail = problem, remedy, detail

    def __str__(self) -> str:
        return f"{self.problem}; {self.remedy}"


class TooLargeError(ArchiveError):
    pass


class ZipMember:
    """Its archive stays open for as long as any member is in use."""

    __slots__ = ("_archive", "_info", "checksum", "mode", "name", "size")

    def __init__(self, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> None:
        self._archive, self._info = archive, info
        self.name = _name_of(info)  # which may be anything; see `leads_out`
        self.size, self.checksum = info.file_size, info.CRC
        self.mode = info.external_attr >> 16
        if info.filename.endswith(("/", "\\")):
            self.mode = stat.S_IFDIR
        elif not stat.S_IFMT(self.mode):
            self.mode |= stat.S_IFREG

    def chunks(self, max_bytes: int) -> Iterator[bytes]:
        """Up to so many bytes from its start. Raises ArchiveError."""
        if self._info.flag_bits & _NEEDS_A_PASSWORD:
            raise ArchiveError("the archive needs a password", "pack it without one")
        # With other methods zipfile expands all that it has read, however little is asked for.
        if self._info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            problem = "the archive is compressed by an unusual method"
            raise ArchiveError(problem, "pack it with deflate")
        with _refusing_damage(), self._archive.open(self._info) as stream:
            while chunk := stream.read(min(_CHUNK_BYTES, max_bytes)):
                max_bytes -= len(chunk)
                yield chunk


def open_zip(source: Path | bytes | int, *, max_items: int, max_mb: int | None) -> list[ZipMember]:
    """Its files and folders. Raises ArchiveError.

    `max_mb` bounds all of it, unpacked. A caller that reads only a bounded part needs none.
    A `source` that is a file's descriptor is closed with the archive.
    """
    with _refusing_damage():
        raw = io.BytesIO(source) if isinstance(source, bytes) else io.FileIO(source)
        stream = _Stream(raw, max_items)
        try:
            archive = zipfile.ZipFile(stream)
        except BaseException:
            stream.close()
            raise
    weakref.finalize(archive, stream.close)
    stream.max_items, listing = None, archive.infolist()
    if len(listing) > max_items:
        raise _too_many(max_items)
    if max_mb is not None and sum(info.file_size for info in listing) > max_mb << 20:
        raise TooLargeError(f"the archive holds over {max_mb} MB", "make it smaller")
    return [ZipMember(archive, info) for info in listing]


def path_parts(name: str) -> list[str]:
    """Some Windows tools write backslashes."""
    return [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]


def leads_out(name: str) -> bool:
    """Whether a file of this name would lie outside the folder that it is unpacked in."""
    return name.startswith(("/", "\\")) or "\0" in name or "/../" in f"/{name}/".replace("\\", "/")


class _Stream(io.BufferedReader):
    """zipfile reads the listing at one go, and would then parse it all, however long it is."""

    def __init__(self, raw: io.BytesIO | io.FileIO, max_items: int) -> None:
        super().__init__(raw)
        self.max_items: int | None = max_items

    def read(self, size: int | None = -1, /) -> bytes:
        if self.max_items and (size or 0) > _LONGEST_END + _BYTES_AN_ITEM * self.max_items:
            raise _too_many(self.max_items)
        data = super().read(size)
        if (
            self.max_items
            and len(data) > _LONGEST_END
            and data.count(_LISTED_ITEM) > self.max_items
        ):
            raise _too_many(self.max_items)
        return data


def _too_many(max_items: int) -> TooLargeError:
    problem = f"the archive has more than {max_items} files and folders"
    return TooLargeError(problem, "leave some out")


def _name_of(info: zipfile.ZipInfo) -> str:
    """macOS and Info-ZIP write UTF-8 without saying so, which zipfile takes for code page 437."""
    if not (info.flag_bits & _NAMED_IN_UTF_8 or info.filename.isascii()):
        with contextlib.suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return info.filename


@contextlib.contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        problem = "the archive is damaged, or is no zip"
        raise ArchiveError(problem, "pack it again", str(error)[:200]) from None
