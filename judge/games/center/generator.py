"""A contest of `center` from a seed.

A short list of real words has an empty center, and every long one has much the same. So each
dictionary gets invented anagrams that put a few random letters into its center, and that leave a
few others one pair short of it. The solver then has the last word.
"""

from collections.abc import Callable, Iterator
from functools import partial
from string import ascii_lowercase
from typing import TypeAlias

from judge.files.tree import Tree
from judge.games.drawing import Dice, Drawn, Kind, Words, contest, part_of, random_word, shuffled
from reference_solver import commuting_letters

# Words that make `letter` commute with `other`, given the letters that it commutes with already.
Device: TypeAlias = Callable[[Dice, str, str, str], list[str]]

_NEAR_MISSES = 3


def _swap(dice: Dice, letter: str, other: str, _: str) -> list[str]:
    return _framed(dice, letter + other, other + letter)


def _leap(dice: Dice, letter: str, other: str, known: str) -> list[str]:
    """The letter has to be moved past others before anything cancels."""
    passed = "".join(dice.sample(known, 2))
    return _framed(dice, letter + passed + other, passed + other + letter)


def _detour(dice: Dice, letter: str, other: str, _: str) -> list[str]:
    """One pair of anagrams has to be put into another."""
    left = "".join(dice.sample(sorted(set(ascii_lowercase) - {letter, other}), 3))
    right = left[1:] + left[0]
    return [left, right, left + letter + other, right + other + letter]


def _framed(dice: Dice, left: str, right: str) -> list[str]:
    front, back = random_word(dice, 1 + dice.below(3)), random_word(dice, 1 + dice.below(3))
    return [front + left + back, front + right + back]


def _planted(dice: Dice, letter: str, others: str, usual: Device, last: Device) -> Iterator[str]:
    for place, other in enumerate(others):
        device = last if place == len(others) - 1 else usual
        yield from device(dice, letter, other, others[:place])


def _center(dice: Dice, listed: Words, *, size: int, usual: Device, last: Device) -> Drawn | None:
    letters = shuffled(dice, ascii_lowercase)
    inside, outside = letters[:size], letters[size:]
    words = part_of(dice, listed, 1000) or [random_word(dice, 8) for _ in range(500)]
    for letter in inside:
        others = inside.replace(letter, "") + shuffled(dice, outside)
        words += _planted(dice, letter, others, usual, last)
    for letter in outside[:_NEAR_MISSES]:
        others = letters[:-1].replace(letter, "")
        words += _planted(dice, letter, shuffled(dice, others), usual, usual)
    chart = commuting_letters(words)
    if chart.in_doubt or chart.center != "".join(sorted(inside)):
        return None
    return Drawn(words, {}, chart.center or None)


def _kind(name: str, title: str, size: int, usual: Device, last: Device) -> Kind:
    return Kind(name, title, partial(_center, size=size, usual=usual, last=last))


_SECRET = (
    _kind("one", "A single letter", 1, _swap, _swap),
    _kind("few", "A few letters", 3, _swap, _swap),
    _kind("many", "Many letters", 12, _swap, _swap),
    _kind("second-pass", "A second pass", 2, _swap, _leap),
    _kind("chain", "A long chain", 2, _leap, _leap),
    _kind("chains", "Several chains", 5, _leap, _leap),
    _kind("most", "Most letters", 19, _leap, _leap),
    _kind("substitution", "A substitution", 2, _swap, _detour),
    _kind("everything", "Chains and substitutions", 4, _leap, _detour),
    _kind("empty", "Only near misses", 0, _leap, _leap),
)
_SAMPLES = (
    _kind("few", "A few letters", 2, _swap, _swap),
    _kind("everything", "Chains and substitutions", 3, _leap, _detour),
    _kind("empty", "Only near misses", 0, _swap, _swap),
)


def generate(seed: int, words: Words) -> Tree:
    return contest(seed, words, _SECRET, _SAMPLES)
