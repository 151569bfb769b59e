"""What the generators share: dice, laying out a contest, and drawing word lists.

Collections of words are lists or dicts here, never sets, whose order differs from run to run.
"""

import hashlib
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count
from string import ascii_lowercase
from typing import NamedTuple, TypeAlias, TypeVar

import yaml

from judge.files.tree import File, Tree
from judge.games.dictionary import dictionary_bytes
from reference_solver import distances

T = TypeVar("T")

Words: TypeAlias = Sequence[str]

_TRIES_WITH_THE_LIST = 4
_PERCENT = 85  # of a list at most, so that knowing the list is not enough
_FEWEST_WORDS = 200


class Dice:
    """Random choices that are the same on every Python, and that do not betray their seed.

    `random.Random` is neither: only its `random()` is stable across versions, and its output gives
    away its state. These are read from SHA-256 in counter mode. Streams with the same seed and
    different purposes are independent.
    """

    def __init__(self, seed: int, purpose: str) -> None:
        self._numbers = _numbers(hashlib.sha256(f"{seed:x}/{purpose}".encode()).digest())

    def below(self, bound: int) -> int:
        return next(self._numbers) % bound  # the bias is under bound / 2**64

    def choice(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def sample(self, items: Iterable[T], size: int) -> list[T]:
        """Up to `size` of the items, in random order."""
        pool = list(items)
        for place in range(min(size, len(pool) - 1)):
            other = place + self.below(len(pool) - place)
            pool[place], pool[other] = pool[other], pool[place]
        return pool[:size]


def _numbers(key: bytes) -> Iterator[int]:
    for block in count():
        yield from struct.unpack(">4Q", hashlib.sha256(key + block.to_bytes(8, "big")).digest())


class Drawn(NamedTuple):
    words: Words
    fields: Mapping[str, str | int]
    answer: str | None  # what no other puzzle of the contest may have too; None if that is free


class Kind(NamedTuple):
    """A recipe returns None if this draw lacks what it needs. With no list, it invents words."""

    name: str
    title: str
    recipe: Callable[[Dice, Words], Drawn | None]
    twins: str = ""  # kinds that have the same name here get the same dice


def contest(seed: int, words: Words, secret: Sequence[Kind], samples: Sequence[Kind]) -> Tree:
    files = {}
    answers: set[str] = set()
    for folder, kinds in (("", secret), ("sample/", samples)):
        for number, kind in enumerate(kinds, 1):
            stem = f"{number:02}-{kind.name}"
            dice = Dice(seed, folder + (kind.twins or stem))
            drawn = next(
                each for each in draws(kind.recipe, dice, words) if each.answer not in answers
            )
            if drawn.answer is not None:
                answers.add(drawn.answer)
            dictionary = f"dictionaries/{stem}.txt"
            fields = {"title": kind.title, "dictionary": dictionary, **drawn.fields}
            files[f"{folder}{stem}.yaml"] = File(yaml.safe_dump(fields, sort_keys=False).encode())
            files[folder + dictionary] = File(dictionary_bytes(drawn.words))
    return Tree(files)


def draws(recipe: Callable[[Dice, Words], T | None], dice: Dice, words: Words) -> Iterator[T]:
    """A list may lack what a recipe needs. Invented words have it in nearly every draw."""
    for tries in count():
        if drawn := recipe(dice, words if tries < _TRIES_WITH_THE_LIST else ()):
            yield drawn


def part_of(dice: Dice, words: Words, most: int) -> list[str]:
    return dice.sample(words, min(most, len(words) * _PERCENT // 100))


def of_length(dice: Dice, words: Words, length: int, most: int = 4000) -> list[str]:
    """Part of the list's words of one length, or invented ones if it has too few."""
    real = part_of(dice, [word for word in words if len(word) == length], most)
    return real if len(real) >= _FEWEST_WORDS else rambled(dice, length, 600, corridor=4)


def among_others(dice: Dice, chosen: Words, words: Words) -> list[str]:
    """With words of other lengths, which an entry has to pass over."""
    length = len(chosen[0])
    others = [word for word in words if len(word) != length]
    return [*chosen, *(part_of(dice, others, 1000) or rambled(dice, length + 1, 100, corridor=4))]


def random_word(dice: Dice, length: int, alphabet: str = ascii_lowercase) -> str:
    return "".join([dice.choice(alphabet) for _ in range(length)])


def shuffled(dice: Dice, letters: Iterable[str]) -> str:
    pool = list(letters)
    return "".join(dice.sample(pool, len(pool)))


def rambled(dice: Dice, length: int, size: int, *, corridor: int) -> list[str]:
    """Connected words, whose steps change one letter in place."""

    def step(word: str) -> str:
        place = dice.below(length)
        return word[:place] + dice.choice(ascii_lowercase) + word[place + 1 :]

    return walked(dice, [random_word(dice, length)], size, corridor, step)


def walked(
    dice: Dice, roots: Iterable[str], size: int, corridor: int, step: Callable[[str], str]
) -> list[str]:
    """The roots, and random walks from them and from each other, `corridor` steps long on average.

    There are fewer than `size` if `step` leaves no room for so many.
    """
    words = list(roots)
    seen, last = set(words), words[-1]
    for _ in range(50 * size):
        if len(words) >= size:
            break
        if dice.below(corridor) == 0:
            last = dice.choice(words)
        if (word := step(last)) not in seen:
            seen.add(word)
            words.append(last := word)
    return words


def well_connected(
    starts: Words, words: Words, *, one_in: int, classic: bool
) -> tuple[str, dict[str, int]]:
    """A start from a large component, and the steps from it to each word there."""
    best: tuple[str, dict[str, int]] = ("", {})
    for start in (each for each in starts if each not in best[1]):
        if len(steps := distances(words, start, classic=classic)) > len(best[1]):
            best = (start, steps)
        if len(best[1]) * one_in > len(words):
            break
    return best
