"""The answer to `longest` in a free output: a whole ladder, or two words and a number."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from judge.games.free.chains import runs
from judge.games.free.tokens import TALK, tokens_of

_COUNT = r"(?<![\w.])(\d{1,9})(?:\.0)?(?![\w]|\.\d|[ -]?(?:letter|ms\b|s\b|sec|milli))"
_CUED = re.compile(
    rf"{_COUNT} ?(steps?|edges|hops|moves|changes|words)\b"
    rf"|\b(steps|edges|hops|moves|distance|length|size)\b[^\d\n]{{0,12}}{_COUNT}"
)
_STATISTICS = re.compile(r"\b(read|loaded|dictionary|graph|vertices|time|took|elapsed)\b")
_MAY_COUNT_WORDS = ("words", "length", "size")


class Claim(NamedTuple):
    start: str
    end: str
    steps: tuple[int, ...]  # two readings, if its number may count the ladder's words

    def line(self, true_steps: int | None) -> str:
        steps = true_steps if true_steps in self.steps else self.steps[0]
        return f"{self.start} {self.end} {steps}"


def claims_in(text: str, is_word: Callable[[str], bool]) -> list[Claim]:
    """`is_word` tells the dictionary's words of the length that is asked for."""
    tokens = (t for t in tokens_of(text) if is_word(t.text))
    words = (t.text for t in tokens if not (t.is_label and t.text in TALK))
    if ladders := [run for run in runs(words, _is_step) if len(set(run) - TALK) > 2]:
        return [Claim(run[0], run[-1], (len(run) - 1,)) for run in ladders]
    rest = "\n".join(line for line in text.split("\n") if not _STATISTICS.search(line))[-4096:]
    by_line = [claim for line in text.split("\n") for claim in _pair_in(line, rest, is_word)]
    return by_line or list(_pair_in(rest, rest, is_word))


def _pair_in(part: str, rest: str, is_word: Callable[[str], bool]) -> Iterator[Claim]:
    tokens = [token.text for token in tokens_of(part)]
    words = list(filter(is_word, tokens))
    if len(words) != 2 or not (set(words) - TALK):
        words = list(dict.fromkeys(word for word in words if word not in TALK))
    pairs = [(words[0], words[1])] if len(words) == 2 else _joined(tokens, is_word)
    if pairs and (steps := _steps_in(part) or _steps_in(rest)):
        yield from (Claim(start, end, steps) for start, end in pairs)


def _joined(tokens: list[str], is_word: Callable[[str], bool]) -> list[tuple[str, str]]:
    """In a sentence with other words of the length, those that stand most like a pair."""
    triples = zip(tokens, tokens[1:], tokens[2:], strict=False)
    linked = {(a, b) for a, link, b in triples if link in ("to", "and")}
    likeness = {
        pair: (len(set(pair) - TALK), pair in linked)
        for pair in (*pairwise(tokens), *sorted(linked))
        if all(map(is_word, pair)) and set(pair) - TALK
    }
    best = max(likeness.values(), default=None)
    return [pair for pair in likeness if likeness[pair] == best]


def _steps_in(text: str) -> tuple[int, ...]:
    if cued := _CUED.findall(text):
        before, cue_after, cue_before, after = cued[-1]
        number = int(before or after)
        return (number, number - 1) if (cue_after or cue_before) in _MAY_COUNT_WORDS else (number,)
    return tuple(map(int, re.findall(_COUNT, text)[-1:]))


def _is_step(before: str, after: str) -> bool:
    return sum(map(str.__ne__, before, after)) == 1
