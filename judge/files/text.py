"""Reading the text files that people give us, within a stated size."""

import os
import stat
import unicodedata
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from judge.errors import Fault, InputError
from judge.files.printable import printable

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

JOINERS = "\u200c\u200d"  # invisible, but emoji and some scripts need them

_CHUNK_BYTES = 1 << 20
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive or an office document",
    b"\x1f\x8b": "a gzip archive",
    b"\xd0\xcf\x11\xe0": "an office document",
    b"%PDF-": "a PDF document",
    b"{\\rtf": "a rich-text document",
}


def read_bytes(path: Path, *, max_bytes: int, pipes: bool = False) -> bytes:
    """The content of a regular file, or of any stream if `pipes` is set."""
    return b"".join(read_chunks(path, max_bytes=max_bytes, pipes=pipes))


def read_chunks(path: Path, *, max_bytes: int, pipes: bool = False) -> Iterator[bytes]:
    size = 0
    try:
        facts = os.stat(path)
        mode = facts.st_mode
        if stat.S_ISDIR(mode):
            raise InputError(Fault(path, None, "this is a folder", "name a file"))
        if not (pipes or stat.S_ISREG(mode)):
            raise InputError(Fault(path, None, "this is not a regular file", "name a file"))
        check_size(facts.st_size, max_bytes=max_bytes, name=path)
        with open(path, "rb") as stream:
            while chunk := stream.read(min(_CHUNK_BYTES, max_bytes + 1 - size)):
                check_size(size := size + len(chunk), max_bytes=max_bytes, name=path)
                yield chunk
    except FileNotFoundError:
        raise InputError(Fault(path, None, "there is no such file", "check the path")) from None
    except ValueError:
        raise InputError(Fault(path, None, "no file can have this name", "mend it")) from None
    except OSError as error:
        problem = f"cannot be read ({error.strerror})"
        raise InputError(Fault(path, None, problem, "check the path and its rights")) from None


def check_size(size: int, *, max_bytes: int, name: Path | str) -> None:
    if size > max_bytes:
        limit = f"{max_bytes >> 20} MB" if max_bytes % 2**20 == 0 else f"{max_bytes >> 10} KB"
        raise InputError(Fault(name, None, f"is over the limit of {limit}", "make it smaller"))


def one_line(title: str) -> str:
    """A title that is safe to print."""
    return printable(" ".join(title.split()), keep=JOINERS)


@lru_cache(maxsize=1 << 15)
def folded(name: str) -> str:
    """Names that fold alike would be taken for one another."""
    letters = unicodedata.normalize("NFKC", name).casefold()
    return " ".join(letters.translate(dict.fromkeys(map(ord, JOINERS))).split())


def moment(time: datetime) -> str:
    return f"{time.day} {time:%B %Y, %H:%M:%S} {time.tzname()}"


def decoded(data: bytes) -> "CharsetMatch":
    """Its `str` is the text, without a byte-order mark. It tells the `encoding`, and the `bom`.

    The encoding is the one that a mark names, or the first of UTF-8, Windows-1252 and Latin-1 that
    fits, and Latin-1 fits anything. The library gets no sample to weigh, since by its looks it
    takes a short text in UTF-8, such as an arrow in quotes, for Windows-1252.
    """
    from charset_normalizer import from_bytes  # slow to load, and some commands read no text

    encodings = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
    return from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=encodings, preemptive_behaviour=False
    )[0]


def as_utf_8(data: bytes) -> bytes:
    return str(decoded(data)).encode()


def without_mark(data: bytes) -> bytes:
    """Text that has a byte-order mark becomes plain UTF-8. Any other bytes stay as they are."""
    text = decoded(data)
    return str(text).encode() if text.bom else data


def decode_text(data: bytes, *, name: Path | str) -> str:
    """Text in any usual encoding, with no byte-order mark and with every line ending in LF."""
    remedy = "save it as plain UTF-8 text"
    for signature, kind in _NOT_TEXT.items():
        if data.startswith(signature):
            raise InputError(Fault(name, None, f"is {kind}, not plain text", remedy))
    # DOS editors end a file with Ctrl-Z.
    text = str(decoded(data)).replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
    if (position := text.find("\0")) >= 0:
        line = text.count("\n", 0, position) + 1
        problem = "holds a NUL byte, so it is not plain text, or is UTF-16 with no byte-order mark"
        raise InputError(Fault(name, line, problem, remedy))
    return text
