"""A figure that is a PDF, which no browser shows as a picture."""

import resource
import struct
import zlib
from typing import NamedTuple

import pypdfium2

from judge.statements.bounds import bounded, lower

_CPU_SECONDS = 5
_PIXELS = 1500  # along its longer side: twice the width of the text


class Page(NamedTuple):
    png: bytes
    points: float  # its width


def first_page(pdf: bytes) -> Page | None:
    drawn = bounded(lambda: _drawn(pdf), _CPU_SECONDS)
    return Page(drawn[4:], int.from_bytes(drawn[:4])) if drawn else None


def _drawn(pdf: bytes) -> bytes:
    """PDFium is native code, so it is left no way to open a file or a socket."""
    for limit in (resource.RLIMIT_NOFILE, resource.RLIMIT_NPROC, resource.RLIMIT_FSIZE):
        lower(limit, 0)
    page = pypdfium2.PdfDocument(pdf)[0]
    bitmap = page.render(scale=_PIXELS / max(page.get_size()), rev_byteorder=True)
    pixels, length = bytes(bitmap.buffer), bitmap.width * bitmap.n_channels
    rows = (b"\0" + pixels[at : at + length] for at in range(0, len(pixels), bitmap.stride))
    colour_type = 6 if bitmap.n_channels == 4 else 2
    chunks = (
        b"IHDR" + struct.pack(">IIBB3x", bitmap.width, bitmap.height, 8, colour_type),
        b"IDAT" + zlib.compress(b"".join(rows)),
        b"IEND",
    )
    png = b"".join((len(c) - 4).to_bytes(4) + c + zlib.crc32(c).to_bytes(4) for c in chunks)
    return int(page.get_width()).to_bytes(4) + b"\x89PNG\r\n\x1a\n" + png
