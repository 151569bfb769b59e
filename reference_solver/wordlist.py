"""Reading word lists: UTF-8, in any order, one entry a line."""

import os
import re
from collections.abc import Iterator

from reference_solver.errors import SolverError
from reference_solver.words import not_listed, sorted_words

BUILTIN_PATH = os.path.join(os.path.dirname(__file__), "data", "words.txt")
MAX_FILE_MB = 64

_SMALL_LETTERS = b"abcdefghijklmnopqrstuvwxyz"
_SHOWN_CHARACTERS = 40


class WordList:
    """The usable words of a file, in its order, and what was left out.

    They stay one string, because most puzzles need the words of one length only, and making an
    object of every word would take longer than solving the puzzle.
    """

    def __init__(
        self, path: str | os.PathLike[str], *, lowercase_only: bool = False, text: str | None = None
    ) -> None:
        """Given the file's `text`, it takes only a name from the path."""
        path = os.fspath(path)
        self.name = "the built-in list" if path == BUILTIN_PATH else path
        self.skipped: list[tuple[int, str]] = []  # entries with other characters, by line
        data = _read(path) if text is None else text.encode()
        if data.translate(None, _SMALL_LETTERS + b"\n"):
            data = self._tidied(data.decode("utf-8-sig", "replace"), lowercase_only).encode()
        self._lines = b"".join([b"\n", data, b"\n"])
        if self._lines.isspace():
            raise SolverError(self._why_empty(lowercase_only))

    def __iter__(self) -> Iterator[str]:
        return iter(self._lines.decode().split())

    def of_length(self, length: int) -> list[str]:
        if not 0 < length < len(self._lines):
            return []
        # The look-ahead only saves time: it turns most lines down by a single byte.
        pattern = rb"(?s)\n(?=.{%d}\n)([a-z]{%d})" % (length, length)
        return list(map(bytes.decode, re.findall(pattern, self._lines)))

    def find(self, word: str) -> str:
        """A word that someone typed, as the list has it."""
        folded = word.strip().lower()
        if not folded.isalpha() or f"\n{folded}\n".encode() not in self._lines:
            raise SolverError(f"{self.name}: {not_listed(folded, self)}")
        return folded

    def warning(self) -> str | None:
        if not self.skipped:
            return None
        line, entry = self.skipped[0]
        entries = "1 entry" if len(self.skipped) == 1 else f"{len(self.skipped):,} entries"
        return (
            f"{self.name}: skipped {entries} with characters other than a-z, "
            f"such as {entry[:_SHOWN_CHARACTERS]!r} on line {line}"
        )

    def _tidied(self, text: str, lowercase_only: bool) -> str:
        if "\0" in text:
            raise SolverError(
                f"{self.name}: this is not UTF-8 text; unpack it, or save it as plain UTF-8 text"
            )
        if text.isascii() and text.encode().translate(None, b"\r\n").isalpha():
            entries = text.split()
        else:
            entries = list(self._plain_entries(text))
        return "\n".join(filter(str.islower, entries) if lowercase_only else entries).lower()

    def _plain_entries(self, text: str) -> Iterator[str]:
        for number, line in enumerate(text.splitlines(), 1):
            # Files that were joined together have byte order marks in the middle.
            entry = line.lstrip("\ufeff").strip()
            if entry.isalpha() and entry.isascii():
                yield entry
            elif entry:
                self.skipped.append((number, entry))

    def _why_empty(self, lowercase_only: bool) -> str:
        remedy = "give a file with one word of the letters a-z on each line"
        if self.skipped and not lowercase_only:
            line, entry = self.skipped[0]
            shown = entry[:_SHOWN_CHARACTERS]
            return f"{self.name}:{line}: {shown!r} is not a word, nor is any other line; {remedy}"
        kind = "lower-case words" if lowercase_only else "words"
        return f"{self.name}: there are no {kind} in it; {remedy}"


def read_words(path: str | os.PathLike[str], *, lowercase_only: bool = False) -> list[str]:
    """The words of a file, in lower case, sorted and without repeats.

    Entries with characters other than letters a-z are left out, and with `lowercase_only` so are
    those with a capital.
    """
    return sorted_words(WordList(path, lowercase_only=lowercase_only))


def builtin_words() -> list[str]:
    """The English words that come with the package, sorted."""
    return list(WordList(BUILTIN_PATH))


def _read(path: str) -> bytes:
    limit = MAX_FILE_MB << 20
    try:
        with open(path, "rb") as stream:
            data = stream.read(limit + 1)
    except OSError as error:
        raise SolverError(f"{path}: {error.strerror}; give the path of a word list") from error
    if len(data) > limit:
        raise SolverError(f"{path}: it is larger than {MAX_FILE_MB} MB; give a shorter list")
    return data
