"""A contest of word ladders from a seed.

No puzzle is about a word that prompts use, so a prompt is never taken for the start of an answer.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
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
    shuffled,
)
from judge.games.free import TALK
from reference_solver import distances, shortest_ladder

_PROBES = 12

# Given the words, an end and the steps to it, the starts from which some wrong method must fail
_Starts = Callable[[Words, str, dict[str, int]], Iterator[str]]


def _far(dice: Dice, listed: Words, *, length: int, needs: str = "") -> Drawn | None:
    return _far_in(dice, of_length(dice, listed, length), listed, fewest=3, needs=needs)


def _maze(dice: Dice, listed: Words) -> Drawn | None:
    """Long corridors overrun a fixed depth or buffer."""
    return _far_in(dice, rambled(dice, 12, 3000, corridor=30), listed, fewest=50)


def _far_in(
    dice: Dice, words: Words, listed: Words, *, fewest: int, needs: str = ""
) -> Drawn | None:
    """In a short word every place must change, and a letter that it `needs` must be brought in.

    A loop over places or letters that stops one short cannot do that.
    """
    start, steps = _well_connected(dice, words)
    least = fewest if needs else max(fewest, max(steps.values()) * 3 // 4)
    ends = [
        word
        for word in steps
        if steps[word] >= least
        and _differences(start, word) >= min(4, len(word))
        and set(needs) <= set(word) - set(start)
        and word not in TALK
    ]
    if not ends:
        return None
    end = dice.choice(ends)
    return _drawn(among_others(dice, words, listed), start, end, steps[end])


def _trap(dice: Dice, listed: Words, *, starts: _Starts) -> Drawn | None:
    if listed:
        words = of_length(dice, listed, 4)
    else:  # few letters, so that there are many ways round
        alphabet = shuffled(dice, ascii_lowercase)[:9]
        words = sorted({random_word(dice, 4, alphabet) for _ in range(700)})
    for _ in range(_PROBES):
        end, steps = _well_connected(dice, words)
        steps = {word: steps[word] for word in dice.sample(steps, len(steps))}
        for start in starts(words, end, steps):
            if steps[start] >= 3 and start not in TALK:
                return _drawn(among_others(dice, words, listed), start, end, steps[start])
    return None


def _against_greed(words: Words, end: str, steps: dict[str, int]) -> Iterator[str]:
    """From either end, a longer ladder never looks farther off than at first; each shortest does.

    So a search that goes on from the word most like its goal finds the longer, whatever the ties.
    """

    def looking_near(goal: str, most: int) -> dict[str, int]:
        near = (word for word in words if _differences(word, goal) <= most)
        return distances(near, goal, classic=True)

    for apart in (2, 3):
        greedy = looking_near(end, apart)
        starts = (w for w in steps if _differences(w, end) == apart and greedy.get(w, 0) > steps[w])
        for start in islice(starts, _PROBES):
            if looking_near(start, apart).get(end, 0) > steps[start]:
                yield start


def _against_depth_first(words: Words, end: str, steps: dict[str, int]) -> Iterator[str]:
    """The first and the last step from the start, by word or by place, lead there the long way."""
    for start in islice((word for word in steps if steps[word] >= 4), 4 * _PROBES):
        nexts = sorted(word for word in words if _differences(word, start) == 1)
        by_place = sorted(nexts, key=lambda word: list(map(str.__eq__, word, start)))
        tried_first = {nexts[0], nexts[-1], by_place[0], by_place[-1]}
        if all(steps[word] >= steps[start] for word in tried_first):
            beyond = distances(set(words) - {start, *nexts}, end, classic=True)
            if all(any(_differences(word, each) == 1 for each in beyond) for word in tried_first):
                yield start


def _against_rearranging(words: Words, end: str, steps: dict[str, int]) -> Iterator[str]:
    """It is shorter if letters may move: in a step of their own, or as one of them changes."""
    moving = distances(words, end)
    nearest = {
        "".join(sorted(word)): steps[word] for word in sorted(steps, key=lambda w: -steps[w])
    }
    for start, par in steps.items():
        if max(nearest["".join(sorted(start))] + 1, moving.get(start, par)) < par:
            yield start


def _differences(word: str, other: str) -> int:
    return sum(map(str.__ne__, word, other))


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
    for start in dice.sample((word for word in words if word not in TALK), _PROBES):
        if len(steps := distances(words, start, classic=True)) > len(best[1]):
            best = (start, steps)
        if len(best[1]) * 20 > len(words):
            break
    return best


def _drawn(words: Words, start: str, end: str, par: int) -> Drawn:
    return Drawn(words, {"start": start, "end": end, "par": par}, " ".join(sorted((start, end))))


_FOUR = Kind("four", "Four letters", partial(_far, length=4))
_GREED = Kind("detour", "The way leads away first", partial(_trap, starts=_against_greed))
_TRAPS = (
    Kind("wrong-turn", "A wrong first step", partial(_trap, starts=_against_depth_first)),
    _GREED,
    Kind("anagram", "An anagram is no step", partial(_trap, starts=_against_rearranging)),
)
_SECRET = (
    Kind("three", "Three letters", partial(_far, length=3, needs="z")),
    Kind("five", "Five letters", partial(_far, length=5)),
    Kind("six", "Six letters", partial(_far, length=6)),
    Kind("seven", "Seven letters", partial(_far, length=7)),
    *_TRAPS,
    Kind("maze", "Fifty steps or more", _maze),
    Kind("cut-off", "No ladder of five letters", partial(_cut_off, length=5)),
    Kind("cut-off-again", "No ladder of six letters", partial(_cut_off, length=6)),
)
_SAMPLES = (
    _FOUR,
    Kind("five", "Five letters", partial(_far, length=5)),
    Kind("cut-off", "No ladder", partial(_cut_off, length=5)),
)


def homework(seed: int, words: Words) -> Tree:
    """The assignment is about words of four letters, and never asks for "no ladder"."""
    to_z = Kind("z", "The last letter of the alphabet", partial(_far, length=4, needs="z"))
    return contest(seed, words, [_FOUR, to_z, *_TRAPS], [_FOUR, _GREED])


def generate(seed: int, words: Words) -> Tree:
    return contest(seed, words, _SECRET, _SAMPLES)
