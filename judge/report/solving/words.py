"""Ladders and pyramids. Piped, each is exactly what an entry of that game would print."""

import json
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NotRequired, TypedDict

import click

_NONE = "none"


class _Found(TypedDict):
    """It is no msgspec struct, since that takes longer to load than a ladder takes to find."""

    words: list[str] | None
    starts: NotRequired[list[str]]  # of the tallest pyramids


def ladder_lines(ladder: list[str] | None, classic: bool) -> list[str]:
    """A word a line, with the letter that each step brings in marked."""
    if ladder is None:
        return [_NONE]
    changed = _replaced_place if classic else _extra_place
    return [ladder[0], *(_marked(new, changed(new, old)) for old, new in pairwise(ladder))]


def pyramid_lines(pyramid: list[str] | None) -> list[str]:
    """A word a line, with the letter that is about to go marked."""
    if pyramid is None:
        return [_NONE]
    return [*(_marked(old, _extra_place(old, new)) for old, new in pairwise(pyramid)), pyramid[-1]]


def tallest_lines(pyramids: list[list[str]]) -> list[str]:
    lines = pyramid_lines(next(iter(pyramids), None))
    if len(pyramids) > 1:
        lines += ["", "As tall:", *(pyramid[0] for pyramid in pyramids[1:])]
    return lines


def longest_lines(
    example: list[str] | None, pairs: Iterable[tuple[str, str]], classic: bool
) -> Iterator[str]:
    if example is None:
        yield _NONE
        return
    steps = "1 step" if len(example) == 2 else f"{len(example) - 1} steps"
    yield f"A longest ladder, of {steps}:"
    yield from ladder_lines(example, classic)
    yield ""
    yield f"Every pair that is {steps} apart:"
    yield from map(" ".join, pairs)


def words_json(words: list[str] | None) -> list[str]:
    """Of a ladder or a pyramid."""
    return [json.dumps(_Found(words=words))]


def tallest_json(pyramids: list[list[str]]) -> list[str]:
    tallest = _Found(words=next(iter(pyramids), None), starts=[each[0] for each in pyramids])
    return [json.dumps(tallest)]


def longest_json(example: list[str] | None, pairs: Iterable[tuple[str, str]]) -> Iterator[str]:
    """The lines of one JSON object. They come one by one, as the pairs may not fit in memory."""
    steps = None if example is None else len(example) - 1
    yield f'{{"steps": {json.dumps(steps)}, "words": {json.dumps(example)}, "pairs": ['
    for number, (start, end) in enumerate(pairs):
        yield f'{"," if number else " "} ["{start}", "{end}"]'
    yield "]}"


def _replaced_place(word: str, other: str) -> int:
    return next(place for place, letter in enumerate(word) if letter != other[place])


def _extra_place(word: str, other: str) -> int:
    """Where `word` has a letter more than `other`. Of its copies, one that has moved is chosen."""
    places = [i for i, letter in enumerate(word) if word.count(letter) > other.count(letter)]
    return next((i for i in places if other[i : i + 1] != word[i]), places[-1])


def _marked(word: str, place: int) -> str:
    return word[:place] + click.style(word[place], bold=True, underline=True) + word[place + 1 :]
