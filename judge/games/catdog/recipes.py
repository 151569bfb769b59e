"""The kinds of puzzle, each aimed at one way in which solvers differ.

A recipe draws a dictionary and two words, or returns None if this draw lacks what it needs.
The two words are always drawn from many: the farthest pair of a public list could be guessed.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import NamedTuple, TypeAlias

from judge.games.catdog import nonsense
from judge.games.drawing import Dice, Words, random_word
from reference_solver import distances

Ends: TypeAlias = tuple[str, str]
Picker: TypeAlias = Callable[[Dice, Words], Ends | None]

_FEWEST_WORDS = 500
_PROBES = 12
_ROMAN_NUMERAL = re.compile(r"c{0,3}(xc|xl|l?x{0,3})(ix|iv|v?i{0,3})")


class Draw(NamedTuple):
    words: Words
    ends: Sequence[Ends]  # a pair for each puzzle on this dictionary


Recipe: TypeAlias = Callable[[Dice, Words], Draw | None]


@dataclass(frozen=True)
class Listed:
    """Puzzles on a random part of the word list, made up with nonsense if that is too small."""

    length: int
    size: int
    pickers: Sequence[Picker]
    percent: int = 80  # at most this much of the list, so that knowing the list is not enough
    fewest: int = _FEWEST_WORDS

    def __call__(self, dice: Dice, word_list: Words) -> Draw | None:
        fitting = [word for word in word_list if len(word) == self.length]
        real = dice.sample(fitting, min(self.size, len(fitting) * self.percent // 100))
        roots = real or [random_word(dice, self.length)]
        words = nonsense.grown(dice, roots, self.fewest if real else self.size)
        if words is None:
            return None
        familiar = {word for word in real if not _ROMAN_NUMERAL.fullmatch(word)}
        return _draw(dice, words, [_preferring(familiar, pick) for pick in self.pickers])


def dense(dice: Dice, _: Words) -> Draw | None:
    """Each word has over a hundred neighbours, which punishes a search that compares all pairs."""
    return _draw(dice, nonsense.scattered(dice, 4, 8000), [far])


def doubled(dice: Dice, _: Words) -> Draw | None:
    """Nine letters out of eight: a set of letters, or a small counter for each, goes wrong."""
    alphabet = "".join(dice.sample(ascii_lowercase, 8))
    return _draw(dice, nonsense.scattered(dice, 9, 1000, alphabet), [far])


@dataclass(frozen=True)
class Maze:
    """Long corridors with dead ends and short cuts, which overrun a fixed depth or buffer."""

    size: int
    steps: range

    def __call__(self, dice: Dice, _: Words) -> Draw | None:
        words = nonsense.grown(dice, [random_word(dice, 9)], self.size, corridor=20)
        if words is None:
            return None
        start = dice.choice(words)
        ends = sorted(word for word, n in distances(words, start).items() if n in self.steps)
        return Draw(words, [(start, dice.choice(ends))]) if ends else None


@dataclass(frozen=True)
class Islands:
    """No ladder, though the ends look two steps apart and each reaches half of the words."""

    length: int
    size: int

    def __call__(self, dice: Dice, _: Words) -> Draw | None:
        here = nonsense.grown(dice, [random_word(dice, self.length)], self.size // 2)
        if here is None:
            return None
        offshore = nonsense.apart_from(here)
        for start in dice.sample(here, _PROBES):
            if offshore(end := nonsense.changed(dice, start, letters=2)):
                there = nonsense.grown(dice, [end], self.size - len(here), allowed=offshore)
                return None if there is None else Draw(here + there, [(start, end)])
        return None


def far(dice: Dice, words: Words) -> Ends | None:
    """A word, and one of those in the farthest quarter of its range."""
    start, steps = _well_connected(dice, words)
    least = max(3, (max(steps.values()) * 3 + 3) // 4)
    return _pair(dice, start, [word for word in steps if steps[word] >= least])


def rearranging(dice: Dice, words: Words) -> Ends | None:
    """Far words that Carroll's rule cannot join."""
    ends = far(dice, words)
    return None if ends is None or ends[1] in distances(words, ends[0], classic=True) else ends


def detour(dice: Dice, words: Words) -> Ends | None:
    """Words that look much closer than they are, which misleads a greedy search."""
    start, steps = _well_connected(dice, words)
    letters = Counter(start)
    excess = {word: steps[word] - (Counter(word) - letters).total() for word in steps}
    least = max(3, max(excess.values()) * 3 // 4)
    return _pair(dice, start, [word for word in steps if excess[word] >= least])


def anagrams(dice: Dice, words: Words) -> Ends | None:
    """Two anagrams with a neighbour, which puts them two steps apart and not one."""
    classes: dict[str, list[str]] = {}
    for word in words:
        classes.setdefault("".join(sorted(word)), []).append(word)
    for twins in dice.sample((c for c in classes.values() if len(c) > 1), _PROBES):
        start, end = dice.sample(twins, 2)
        if end in distances(words, start):
            return start, end
    return None


def _preferring(familiar: set[str], pick: Picker) -> Picker:
    """The two words name the puzzle, so it reads better if they are real ones."""

    def pick_again(dice: Dice, words: Words) -> Ends | None:
        for _ in range(_PROBES):
            ends = pick(dice, words)
            if ends is None or not familiar or familiar.issuperset(ends):
                break
        return ends

    return pick_again


def _draw(dice: Dice, words: Words, pickers: Sequence[Picker]) -> Draw | None:
    ends = [pair for pick in pickers if (pair := pick(dice, words))]
    return Draw(words, ends) if len(set(ends)) == len(pickers) else None


def _well_connected(dice: Dice, words: Words) -> tuple[str, dict[str, int]]:
    """A random word from a large component, and the steps from it to each word there."""
    best: tuple[str, dict[str, int]] = ("", {})
    for start in dice.sample(words, _PROBES):
        if start not in best[1] and len(steps := distances(words, start)) > len(best[1]):
            best = (start, steps)
        if len(best[1]) * 10 > len(words):
            break
    return best


def _pair(dice: Dice, start: str, ends: list[str]) -> Ends | None:
    return (start, dice.choice(sorted(ends))) if ends else None
