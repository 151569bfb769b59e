"""Decoding text files as people really save them."""

# UTF-32 comes first: its little-endian mark starts with UTF-16's.
_BYTE_ORDER_MARKS = (
    (b"\xff\xfe\x00\x00", "utf-32"),
    (b"\x00\x00\xfe\xff", "utf-32"),
    (b"\xff\xfe", "utf-16"),
    (b"\xfe\xff", "utf-16"),
    (b"\xef\xbb\xbf", "utf-8-sig"),
)
_SAMPLE_BYTES = 4096


def decode(data: bytes) -> str:
    """The text in `data`, without its byte order mark. Line ends are left as they are.

    It never fails: damage in UTF-16 or in a marked file becomes U+FFFD, and any other file that is
    not UTF-8 is read as Windows-1252, or else as Latin-1.
    """
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    if utf16 := _unmarked_utf16(data):
        return data.decode(utf16, "replace")
    for encoding in ("utf-8", "cp1252"):
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    return data.decode("latin-1")


def _unmarked_utf16(data: bytes) -> str | None:
    """Text that is mostly Latin has a zero in every other byte of UTF-16, and nowhere else."""
    sample = data[:_SAMPLE_BYTES]
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    most = len(sample) // 4
    if odd > most and even * 8 < odd:
        return "utf-16-le"
    if even > most and odd * 8 < even:
        return "utf-16-be"
    return None
