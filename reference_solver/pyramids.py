"""Pyramids: take out a letter and rearrange, all the way down to a word of one letter."""

from collections.abc import Iterable, Iterator

from reference_solver.words import letters_of, only_words, require_listed


def find_pyramid(words: Iterable[str], start: str) -> list[str] | None:
    """A pyramid from `start` down to one letter, or None if there is none."""
    listed = only_words(words)
    require_listed(start, listed)
    letters = set(start)
    usable = (word for word in listed if len(word) <= len(start) and letters.issuperset(word))
    floors = _floors(usable)
    if len(floors) < len(start) or start not in floors[-1].get(letters_of(start), ()):
        return None
    return _pyramid(start, floors)


def tallest_pyramids(words: Iterable[str]) -> list[list[str]]:
    """One pyramid for each of the longest words that have one, in alphabetical order."""
    floors = _floors(only_words(words))
    starts = sorted({word for group in floors[-1].values() for word in group}) if floors else []
    return [_pyramid(start, floors) for start in starts]


def _floors(words: Iterable[str]) -> list[dict[str, list[str]]]:
    """For 1, 2, 3, ... letters, the words that have a pyramid, under their `letters_of`."""
    by_length: dict[int, list[str]] = {}
    for word in words:
        by_length.setdefault(len(word), []).append(word)
    floors: list[dict[str, list[str]]] = []
    below: dict[str, list[str]] = {"": []}
    while True:
        floor: dict[str, list[str]] = {}
        for word in by_length.get(len(floors) + 1, ()):
            letters = letters_of(word)
            if letters in floor or not below.keys().isdisjoint(_shorter(letters)):
                floor.setdefault(letters, []).append(word)
        if not floor:
            return floors
        floors.append(floor)
        below = floor


def _pyramid(start: str, floors: list[dict[str, list[str]]]) -> list[str]:
    pyramid = [start]
    for floor in reversed(floors[: len(start) - 1]):
        options = _shorter(letters_of(pyramid[-1]))
        pyramid.append(min(word for letters in options for word in floor.get(letters, ())))
    return pyramid


def _shorter(letters: str) -> Iterator[str]:
    return (letters[:i] + letters[i + 1 :] for i in range(len(letters)))
