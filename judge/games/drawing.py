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
    """Connected words: random walks, about `corridor` long, that change one letter in place."""
    words = [last := random_word(dice, length)]
    seen = {last}
    while len(words) < size:
        if dice.below(corridor) == 0:
            last = dice.choice(words)
        place = dice.below(length)
        word = last[:place] + dice.choice(ascii_lowercase) + last[place + 1 :]
        if word not in seen:
            seen.add(word)
            words.append(last := word)
    return words
