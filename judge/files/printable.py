"""Making untrusted text safe to show."""


def printable(text: str | bytes, *, keep: str = "") -> str:
    """Spell out control characters, invisible ones and bytes that are not UTF-8, as in `\\x1b`.

    The characters in `keep` are left alone: a log keeps its newlines.
    """
    if isinstance(text, bytes):
        text = text.decode("utf-8", "surrogateescape")
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in keep else _escaped(c) for c in text)


def _escaped(character: str) -> str:
    if "\udc80" <= character <= "\udcff":
        return f"\\x{ord(character) - 0xDC00:02x}"
    return character.encode("unicode_escape").decode("ascii")
