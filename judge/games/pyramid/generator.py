"""A contest of pyramids from a seed."""

from collections.abc import Callable
from functools import partial
from string import ascii_lowercase

from judge.files.tree import Tree
from judge.games.dice import Dice
from judge.games.drawing import Drawn, Kind, Words, contest, part_of, random_word, shuffled

_TALLEST = 7


class _Slopes:
    """Where each word of a dictionary can go next, and whether it gets to the bottom."""

    def __init__(self, words: Words) -> None:
        self.below: dict[str, list[str]] = {}
        self.grounded: set[str] = set()
        spellings: dict[str, list[str]] = {}
        for word in sorted(set(words), key=lambda word: (len(word), word)):
            letters = "".join(sorted(word))
            spellings.setdefault(letters, []).append(word)
            fewer = {letters[:place] + letters[place + 1 :] for place in range(len(word))}
            self.below[word] = sorted(other for each in fewer for other in spellings.get(each, ()))
            if len(word) == 1 or not self.grounded.isdisjoint(self.below[word]):
                self.grounded.add(word)

    def has_pyramid(self, word: str) -> bool:
        return word in self.grounded

    def misleads(self, word: str) -> bool:
        """There is a pyramid, but not by the first word in the dictionary that fits."""
        return word in self.grounded and self.below[word][0] not in self.grounded

    def peters_out(self, word: str) -> bool:
        return word not in self.grounded and any(self.below[each] for each in self.below[word])


def _start(
    dice: Dice, listed: Words, *, length: int, fits: Callable[[_Slopes, str], bool]
) -> Drawn | None:
    words = _from_the_list(dice, listed) if listed else _invented(dice)
    slopes = _Slopes(words)
    starts = [word for word in slopes.below if len(word) == length and fits(slopes, word)]
    if not starts:
        return None
    start = dice.choice(starts)
    return Drawn(words, {"start": start}, start)


def _from_the_list(dice: Dice, listed: Words) -> list[str]:
    """The few words of one or two letters all stay, since every pyramid rests on them."""
    longer = [word for word in listed if 2 < len(word) <= _TALLEST]
    return [word for word in listed if len(word) <= 2] + part_of(dice, longer, 8000)


def _invented(dice: Dice) -> list[str]:
    """Each floor grows from the one below, and has some words that rest on nothing."""
    words = floor = dice.sample(ascii_lowercase, 2)
    for length in range(2, _TALLEST + 1):
        grown = (dice.choice(floor) + dice.choice(ascii_lowercase) for _ in range(10 * length**2))
        floor = [shuffled(dice, letters) for letters in grown]
        floor += (random_word(dice, length) for _ in range(2 * length**2))
        words = words + floor
    return words


def _kind(name: str, title: str, length: int, fits: Callable[[_Slopes, str], bool]) -> Kind:
    return Kind(name, title, partial(_start, length=length, fits=fits))


_SECRET = (
    _kind("three", "Three letters", 3, _Slopes.has_pyramid),
    _kind("four", "Four letters", 4, _Slopes.has_pyramid),
    _kind("five", "Five letters", 5, _Slopes.has_pyramid),
    _kind("six", "Six letters", 6, _Slopes.has_pyramid),
    _kind("seven", "Seven letters", 7, _Slopes.has_pyramid),
    _kind("dead-end-five", "A dead end from five letters", 5, _Slopes.misleads),
    _kind("dead-end-six", "A dead end from six letters", 6, _Slopes.misleads),
    _kind("dead-end-seven", "A dead end from seven letters", 7, _Slopes.misleads),
    _kind("none-five", "No pyramid from five letters", 5, _Slopes.peters_out),
    _kind("none-seven", "No pyramid from seven letters", 7, _Slopes.peters_out),
)
_SAMPLES = (
    _kind("five", "Five letters", 5, _Slopes.has_pyramid),
    _kind("dead-end", "A dead end", 7, _Slopes.misleads),
    _kind("none", "No pyramid", 6, _Slopes.peters_out),
)


def homework(seed: int, words: Words) -> Tree:
    names = ("five", "seven", "dead-end-six", "none-five")
    return contest(seed, words, [kind for kind in _SECRET if kind.name in names], _SAMPLES)


def generate(seed: int, words: Words) -> Tree:
    return contest(seed, words, _SECRET, _SAMPLES)
