"""A whole contest from a seed: ten secret puzzles and the samples."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import yaml

from judge.files.tree import File, Tree
from judge.games.catdog.recipes import (
    Draw,
    Islands,
    Listed,
    Maze,
    Recipe,
    anagrams,
    dense,
    detour,
    doubled,
    far,
    rearranging,
)
from judge.games.dictionary import dictionary_bytes, is_word
from judge.games.drawing import Dice
from reference_solver import shortest_ladder

_TRIES_WITH_THE_LIST = 4


class _Plan(NamedTuple):
    dictionary: str
    title: str
    recipe: Recipe


_SECRET = (
    _Plan("smallest", "The smallest dictionary", Listed(3, 500, [far])),
    _Plan("dense", "A dense graph", dense),
    _Plan("five", "Five letters", Listed(5, 3000, [far])),
    _Plan("anagrams", "An anagram pair", Listed(6, 4000, [anagrams])),
    _Plan("rearranging", "Only by rearranging", Listed(7, 5000, [rearranging])),
    _Plan("detour", "The long way round", Listed(8, 5000, [detour])),
    _Plan("nine", "Nine letters", Listed(9, 4500, [far])),
    _Plan("doubled", "Doubled letters", doubled),
    _Plan("maze", "Over a hundred steps", Maze(8000, range(101, 140))),
    _Plan("islands", "No ladder", Islands(6, 3000)),
)
_SAMPLES = (
    _Plan("four", "Four letters", Listed(4, 2000, [far] * 3, percent=100, fewest=1800)),
    _Plan("anagrams", "An anagram pair", Listed(5, 1000, [anagrams])),
    _Plan("islands", "No ladder", Islands(5, 600)),
    _Plan("nine", "Nine letters", Maze(2000, range(12, 20))),
)


def generate(seed: int, words: Iterable[str]) -> Tree:
    """Items of `words` that are not lower-case a-z are passed over. Its order does not matter."""
    word_list = sorted(set(filter(is_word, words)))
    files = [*_part("", _SECRET, seed, word_list), *_part("sample/", _SAMPLES, seed, word_list)]
    return Tree({name: File(content) for name, content in files})


def _part(
    folder: str, plans: Sequence[_Plan], seed: int, word_list: Sequence[str]
) -> Iterator[tuple[str, bytes]]:
    numbers = count(1)
    for plan in plans:
        dictionary = f"dictionaries/{plan.dictionary}.txt"
        draw = _draw(plan.recipe, Dice(seed, folder + dictionary), word_list)
        yield folder + dictionary, dictionary_bytes(draw.words)
        for start, end in draw.ends:
            par = len(shortest_ladder(draw.words, start, end) or [start]) - 1
            fields = {"title": plan.title, "dictionary": dictionary, "start": start, "end": end}
            text = yaml.safe_dump(fields | {"par": par}, sort_keys=False)
            yield f"{folder}{next(numbers):02}-{start}-{end}.yaml", text.encode()


def _draw(recipe: Recipe, dice: Dice, word_list: Sequence[str]) -> Draw:
    """A list may lack what a recipe needs. Nonsense has it in nearly every draw."""
    tries = 0
    while (draw := recipe(dice, word_list if tries < _TRIES_WITH_THE_LIST else ())) is None:
        tries += 1
    return draw
