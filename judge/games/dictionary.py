"""Word lists as people save them, and the clean dictionaries that entries get."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Annotated

import msgspec

from judge.errors import Fault, InvalidValueError
from judge.files.printable import printable
from judge.files.text import decode_text, read_bytes

MAX_BYTES = 16 * 1024 * 1024
_LINES_REPORTED = 5

_Count = Annotated[int, msgspec.Meta(ge=2, le=1_000_000)]
_Length = Annotated[int, msgspec.Meta(ge=1, le=64)]
_LETTERS_AND_NEWLINES = re.compile(r"[a-zA-Z\n]*")


class DictionaryRules(msgspec.Struct, frozen=True, kw_only=True):
    """What makes a dictionary legal. The defaults are those of 1993."""

    min_words: _Count = 500
    max_words: _Count = 8000
    min_length: _Length = 3
    max_length: _Length = 9
    shared_with_samples: bool = False

    def __post_init__(self) -> None:
        for kind, low, high in (
            ("words", self.min_words, self.max_words),
            ("length", self.min_length, self.max_length),
        ):
            if low > high:
                raise InvalidValueError(
                    f"min_{kind} is {low} but max_{kind} is {high}", "change one"
                )


@dataclass(frozen=True)
class WordList:
    path: Path
    lines: tuple[str, ...]  # trimmed, and in lower case where they are words
    words: frozenset[str]

    def other_lines(self) -> Iterator[tuple[int, str]]:
        """The numbered lines that are neither blank nor a word."""
        return (
            (n, text) for n, text in enumerate(self.lines, 1) if text and text not in self.words
        )


def is_word(text: str) -> bool:
    return text.isascii() and text.isalpha() and text.islower()


def differences(word: str, other: str) -> int:
    """The number of places at which they have other letters."""
    return sum(map(str.__ne__, word, other))


def fold(text: str) -> str:
    """A word as typed, without capitals or the invisible characters around it."""
    text = text.strip().strip("\ufeff\u200b").strip()
    return text.lower() if text.isascii() and text.isalpha() else text


def read_word_list(path: Path, *, pipes: bool = False) -> WordList:
    return _parsed(path, read_bytes(path, max_bytes=MAX_BYTES, pipes=pipes))


@lru_cache(maxsize=2)  # puzzles often share one large list, and then share its words in memory
def _parsed(path: Path, content: bytes) -> WordList:
    text = decode_text(content, name=path)
    if _LETTERS_AND_NEWLINES.fullmatch(text):
        lines = tuple(text.lower().split("\n"))
        return WordList(path, lines, frozenset(filter(None, lines)))
    lines = tuple(fold(_only_cell(line)) for line in text.split("\n"))
    return WordList(path, lines, frozenset(filter(is_word, lines)))


def _only_cell(line: str) -> str:
    """Undo what a spreadsheet does to one column: quotes, and empty cells beside it."""
    cell = line.strip().strip(",;\t")
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def dictionary_bytes(words: Iterable[str]) -> bytes:
    return _as_bytes(frozenset(words))


@lru_cache(maxsize=2)
def _as_bytes(words: frozenset[str]) -> bytes:
    return "".join(f"{word}\n" for word in sorted(words)).encode("ascii")


def dictionary_faults(listed: WordList, rules: DictionaryRules) -> list[Fault]:
    """All that keeps a list from being a dictionary of words of one length."""
    faults = _first_few(listed.path, (_not_a_word(listed.path, *x) for x in listed.other_lines()))
    if not listed.words:
        return faults or [Fault(listed.path, None, "has no words", "write one word a line")]

    lengths = Counter(map(len, listed.words))
    length = max(sorted(lengths), key=lengths.__getitem__)
    if len(lengths) > 1:
        faults += _first_few(listed.path, _other_lengths(listed, length))
    for what, kind, value, low, high in (
        ("has words of {} letters", "length", length, rules.min_length, rules.max_length),
        ("has {} different words", "words", len(listed.words), rules.min_words, rules.max_words),
    ):
        if not low <= value <= high:
            problem = f"{what.format(value)}, not {low} to {high}"
            key = f"{'min' if value < low else 'max'}_{kind}"
            remedy = f"change the list, or set 'dictionary: {{{key}: {value}}}' in contest.yaml"
            faults.append(Fault(listed.path, None, problem, remedy))
    return faults


def quoted(text: str) -> str:
    return f"'{printable(text[:40])}{'...' * (len(text) > 40)}'"


def _not_a_word(path: Path, line: int, text: str) -> Fault:
    if re.search(r"[\s,;|]", text):
        return Fault(path, line, f"{quoted(text)} is not a single word", "write one word a line")
    return Fault(path, line, f"{quoted(text)} has characters other than a-z", "mend or remove it")


def _other_lengths(listed: WordList, length: int) -> Iterator[Fault]:
    for line, word in enumerate(listed.lines, 1):
        if len(word) != length and word in listed.words:
            problem = f"{quoted(word)} has {len(word)} letters, but most words have {length}"
            yield Fault(listed.path, line, problem, "keep words of one length only")


def _first_few(path: Path, faults: Iterator[Fault]) -> list[Fault]:
    few = list(islice(faults, _LINES_REPORTED + 1))
    if len(few) > _LINES_REPORTED:
        few[-1] = Fault(path, few[-1].line, "more lines like those follow", "mend them all")
    return few
