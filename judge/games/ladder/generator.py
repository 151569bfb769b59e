"""A contest of word ladders from a seed."""

from functools import partial

from judge.files.tree import Tree
from judge.games.dice import Dice
from judge.games.drawing import Drawn, Kind, Words, among_others, contest, of_length, rambled
from reference_solver import distances, shortest_ladder

_PROBES = 12


def _far(dice: Dice, listed: Words, *, length: int) -> Drawn | None:
    return _far_in(dice, of_length(dice, listed, length), listed, fewest=3)


def _maze(dice: Dice, listed: Words) -> Drawn | None:
    """Long corridors overrun a fixed depth or buffer."""
    return _far_in(dice, rambled(dice, 12, 3000, corridor=30), listed, fewest=50)


def _far_in(dice: Dice, words: Words, listed: Words, *, fewest: int) -> Drawn | None:
    start, steps = _well_connected(dice, words)
    least = max(fewest, max(steps.values()) * 3 // 4)
    if not (ends := [word for word in steps if steps[word] >= least]):
        return None
    end = dice.choice(ends)
    return _drawn(among_others(dice, words, listed), start, end, steps[end])


def _cut_off(dice: Dice, listed: Words, *, length: int) -> Drawn | None:
    """No ladder, though there would be one if the letters could move."""
    words = of_length(dice, listed, length)
    start, steps = _well_connected(dice, words)
    if len(steps) == len(words):
        words.append(dice.choice(words)[::-1])
        steps = distances(words, start, classic=True)
    for end in dice.sample((word for word in words if word not in steps), _PROBES):
        if shortest_ladder(words, start, end):
            return _drawn(among_others(dice, words, listed), start, end, 0)
    return None


def _well_connected(dice: Dice, words: Words) -> tuple[str, dict[str, int]]:
    """A random word from a large component, and the steps from it to each word there."""
    best: tuple[str, dict[str, int]] = ("", {})
    for start in dice.sample(words, _PROBES):
        if len(steps := distances(words, start, classic=True)) > len(best[1]):
            best = (start, steps)
        if len(best[1]) * 20 > len(words):
            break
    return best


def _drawn(words: Words, start: str, end: str, par: int) -> Drawn:
    return Drawn(words, {"start": start, "end": end, "par": par}, " ".join(sorted((start, end))))


_SECRET = (
    Kind("three", "Three letters", partial(_far, length=3)),
    Kind("four", "Four letters", partial(_far, length=4)),
    Kind("four-again", "Four letters again", partial(_far, length=4)),
    Kind("five", "Five letters", partial(_far, length=5)),
    Kind("five-again", "Five letters again", partial(_far, length=5)),
    Kind("six", "Six letters", partial(_far, length=6)),
    Kind("seven", "Seven letters", partial(_far, length=7)),
    Kind("maze", "Fifty steps or more", _maze),
    Kind("cut-off", "No ladder of five letters", partial(_cut_off, length=5)),
    Kind("cut-off-again", "No ladder of six letters", partial(_cut_off, length=6)),
)
_SAMPLES = (
    Kind("four", "Four letters", partial(_far, length=4)),
    Kind("five", "Five letters", partial(_far, length=5)),
    Kind("cut-off", "No ladder", partial(_cut_off, length=5)),
)


_HOMEWORK = (
    *(Kind(f"four-{letter}", "Four letters", partial(_far, length=4)) for letter in "abcd"),
    Kind("cut-off", "No ladder", partial(_cut_off, length=4)),
)


def homework(seed: int, words: Words) -> Tree:
    """The assignment is about words of four letters."""
    return contest(seed, words, _HOMEWORK, _HOMEWORK[-2:])


def generate(seed: int, words: Words) -> Tree:
    return contest(seed, words, _SECRET, _SAMPLES)
