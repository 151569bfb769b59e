"""A contest of `longest` from a seed."""

from collections.abc import Iterable
from functools import partial
from string import ascii_lowercase

from judge.files.tree import Tree
from judge.games.drawing import (
    Dice,
    Drawn,
    Kind,
    Words,
    among_others,
    contest,
    of_length,
    rambled,
    random_word,
)
from judge.games.free import TALK
from reference_solver import distances, longest_ladders

_MOST_WORDS = 2000  # of four letters, so that even Floyd-Warshall ends in time
_TRIES = 200


class _Plot:
    """Words of four letters, among which invented ones are planted with no step that is unmeant.

    They all sort within one quarter of the largest component, and never first or last in it.
    """

    def __init__(self, dice: Dice, listed: Words, quarter: int) -> None:
        self._dice = dice
        self.words = of_length(dice, listed, 4, _MOST_WORDS)
        self._taken = set(self.words)
        self.largest = _largest_component(self.words)
        last = len(self.largest) - 1
        self.range = self.largest[last * quarter // 4 : last * (quarter + 1) // 4 + 1]

    def plant(self, words: Words, beside: Iterable[str] = ()) -> bool:
        """All or none. They may be a step from each other, and from those `beside`."""
        touched = {step for word in words for step in _steps_from(word)} & self._taken
        inside = all(self.range[0] < word < self.range[-1] for word in words)
        if (
            not inside
            or touched - set(beside)
            or TALK.intersection(words)
            or self._taken.intersection(words)
        ):
            return False
        self.words += words
        self._taken.update(words)
        return True

    def trail(self, root: str, steps: int) -> list[str] | None:
        """A corridor that leads away from `root`."""
        trail = [root]
        while len(trail) <= steps:
            choices = self._dice.sample(_steps_from(trail[-1]), _TRIES)
            if not (word := next((w for w in choices if self.plant([w], trail[-1:])), None)):
                return None
            trail.append(word)
        return trail

    def fork(self, trail: Words) -> list[str]:
        """The end of a trail and a twin of it, so that neither has only one neighbour."""
        before, tip = trail[-2:]
        twins = sorted(set(_steps_from(before)) & set(_steps_from(tip)) - {before, tip})
        twin = next((word for word in twins if self.plant([word], (before, tip))), None)
        return [tip, twin] if twin else []

    def ring(self, root: str) -> list[str] | None:
        """Eight words from `root` round to it again: each place changes, and then changes back."""
        for _ in range(_TRIES):
            far = self._dice.choice(self.range)[0] + random_word(self._dice, 3)
            ring = [far[:n] + root[n:] for n in range(4)] + [root[:n] + far[n:] for n in range(4)]
            if all(map(str.__ne__, root, far)) and self.plant(ring[1:], [root]):
                return ring
        return None


def _steps_from(word: str) -> list[str]:
    return [
        word[:place] + letter + word[place + 1 :]
        for place in range(len(word))
        for letter in ascii_lowercase
        if letter != word[place]
    ]


def _largest_component(words: Words) -> list[str]:
    largest: dict[str, int] = {}
    left = dict.fromkeys(words)
    while len(left) > len(largest):
        component = distances(left, next(iter(left)), classic=True)
        left = {word: None for word in left if word not in component}
        largest = max(largest, component, key=len)
    return sorted(largest)


def _listed(dice: Dice, listed: Words, *, length: int) -> Drawn | None:
    words = of_length(dice, listed, length, _MOST_WORDS if length == 4 else 4000)
    return _drawn(dice, words, listed)


def _crossroads(dice: Dice, listed: Words, *, quarter: int) -> Drawn | None:
    """Sweeps, each from a word farthest from the last one's start, never find the record.

    A ring has four arms. The largest component is the north one, and the south one is as deep.
    East and west are a step deeper, so they hold the record. But from anywhere in the north the
    south is farthest, and from there the north again.
    """
    plot = _Plot(dice, listed, quarter)
    stems = (plot.trail(root, 4) for root in dice.sample(plot.range, 10))
    if not (stem := next(filter(None, stems), None)):
        return None
    depth = max(distances(plot.words, stem[-1], classic=True).values())
    if not (ring := plot.ring(stem[-1])):
        return None
    east, south, west = (plot.trail(ring[n], depth + (n != 4)) for n in (2, 4, 6))
    if not (east and south and west and (ends := plot.fork(east)) and plot.fork(west)):
        return None
    to_east, to_south, to_west = (
        distances(plot.words, arm[-1], classic=True) for arm in (east, south, west)
    )
    is_trap = all(to_south[word] > max(to_east[word], to_west[word]) for word in plot.largest)
    return _drawn(dice, plot.words, listed, ends) if is_trap else None


def _small_island(dice: Dice, listed: Words) -> Drawn | None:
    """The record lies in a small component, which is not the first word's or the last's."""
    plot = _Plot(dice, listed, quarter=1)
    steps = (longest_ladders(plot.words, 4, classic=True).steps or 0) + 1
    roots = (dice.choice(plot.range)[0] + random_word(dice, 3) for _ in range(_TRIES))
    root = next((word for word in roots if plot.plant([word])), None)
    if not (root and steps + 1 < len(plot.largest) and (trail := plot.trail(root, steps))):
        return None
    return _drawn(dice, plot.words, listed, [root, trail[-1]])


def _maze(dice: Dice, listed: Words) -> Drawn | None:
    return _drawn(dice, rambled(dice, 12, 800, corridor=30), listed)


def _unconnected(dice: Dice, listed: Words) -> Drawn | None:
    """No two words of the length are connected, though words of other lengths are."""
    words = [random_word(dice, 9) for _ in range(200)]
    if longest_ladders(words, 9, classic=True).steps is not None:
        return None
    return Drawn(among_others(dice, words, listed), {"length": 9}, None)


def _drawn(dice: Dice, words: Words, listed: Words, ends: Words = ()) -> Drawn | None:
    """If `ends` are given, one of them must be in each pair that holds the record."""
    length = len(words[0])
    longest = longest_ladders(words, length, classic=True)
    pair = next(longest.pairs(), None)
    if pair is None or (ends and any(set(ends).isdisjoint(each) for each in longest.pairs())):
        return None
    return Drawn(among_others(dice, words, listed), {"length": length}, " ".join(pair))


_FOUR = Kind("four", "Four letters", partial(_listed, length=4))
# One record lies early in the list and one late, so no search from a part of it finds both.
_TRAPS = (
    Kind("small-island", "Not in the largest component", _small_island),
    Kind("crossroads", "Two sweeps miss it", partial(_crossroads, quarter=0)),
    Kind("crossroads-again", "Two sweeps miss it again", partial(_crossroads, quarter=3)),
)
_SECRET = (
    Kind("three", "Three letters", partial(_listed, length=3)),
    Kind("five", "Five letters", partial(_listed, length=5)),
    Kind("six", "Six letters", partial(_listed, length=6)),
    Kind("seven", "Seven letters", partial(_listed, length=7)),
    Kind("eight", "Eight letters", partial(_listed, length=8)),
    Kind("maze", "A maze", _maze),
    *_TRAPS,
    Kind("unconnected", "No two connected", _unconnected),
)
_SAMPLES = (
    Kind("three", "Three letters", partial(_listed, length=3)),
    _FOUR,
    Kind("unconnected", "No two connected", _unconnected),
)


def homework(seed: int, words: Words) -> Tree:
    """Programs for the assignment read nothing, so only the dictionaries tell these apart."""
    return contest(seed, words, _TRAPS, [_FOUR])


def generate(seed: int, words: Words) -> Tree:
    return contest(seed, words, _SECRET, _SAMPLES)
