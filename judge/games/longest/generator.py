"""A contest of `longest` from a seed."""

from functools import partial
from string import ascii_lowercase

from judge.files.tree import Tree
from judge.games.dice import Dice
from judge.games.drawing import (
    Drawn,
    Kind,
    Words,
    among_others,
    contest,
    of_length,
    rambled,
    random_word,
    shuffled,
)
from reference_solver import longest_ladders


def _listed(dice: Dice, listed: Words, *, length: int) -> Drawn | None:
    return _drawn(dice, of_length(dice, listed, length), listed)


def _small_island(dice: Dice, listed: Words) -> Drawn | None:
    """The record lies outside the largest component."""
    letters = shuffled(dice, ascii_lowercase)
    crowd = rambled(dice, 6, 600, corridor=1, alphabet=letters[:3])
    trail = rambled(dice, 6, 60, corridor=1000, alphabet=letters[3:])
    return _drawn(dice, crowd + trail, listed)


def _loops(dice: Dice, listed: Words) -> Drawn | None:
    """Few letters make many cycles, where two sweeps need not find the farthest pair."""
    alphabet = shuffled(dice, ascii_lowercase)[:4]
    return _drawn(dice, sorted({random_word(dice, 6, alphabet) for _ in range(700)}), listed)


def _maze(dice: Dice, listed: Words) -> Drawn | None:
    return _drawn(dice, rambled(dice, 12, 800, corridor=30), listed)


def _unconnected(dice: Dice, listed: Words) -> Drawn | None:
    """No two words of the length are connected, though words of other lengths are."""
    words = [random_word(dice, 9) for _ in range(200)]
    if longest_ladders(words, 9, classic=True).steps is not None:
        return None
    return Drawn(among_others(dice, words, listed), {"length": 9}, None)


def _drawn(dice: Dice, words: Words, listed: Words) -> Drawn | None:
    length = len(words[0])
    pair = next(longest_ladders(words, length, classic=True).pairs(), None)
    if pair is None:
        return None
    return Drawn(among_others(dice, words, listed), {"length": length}, " ".join(pair))


_SECRET = (
    Kind("three", "Three letters", partial(_listed, length=3)),
    Kind("four", "Four letters", partial(_listed, length=4)),
    Kind("five", "Five letters", partial(_listed, length=5)),
    Kind("six", "Six letters", partial(_listed, length=6)),
    Kind("seven", "Seven letters", partial(_listed, length=7)),
    Kind("eight", "Eight letters", partial(_listed, length=8)),
    Kind("small-island", "Not in the largest component", _small_island),
    Kind("loops", "Many loops", _loops),
    Kind("maze", "A maze", _maze),
    Kind("unconnected", "No two connected", _unconnected),
)
_SAMPLES = (
    Kind("three", "Three letters", partial(_listed, length=3)),
    Kind("four", "Four letters", partial(_listed, length=4)),
    Kind("unconnected", "No two connected", _unconnected),
)


def homework(seed: int, words: Words) -> Tree:
    """Programs for the assignment read nothing, so only the dictionaries tell these apart."""
    kinds = [Kind(f"four-{each}", "Four letters", partial(_listed, length=4)) for each in "ab"]
    return contest(seed, words, kinds, kinds[:1])


def generate(seed: int, words: Words) -> Tree:
    return contest(seed, words, _SECRET, _SAMPLES)
