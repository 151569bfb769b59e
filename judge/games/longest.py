"""The longest of all shortest word ladders.

Only the record comes from the solver. The checker measures distances for itself.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from string import ascii_lowercase
from typing import Annotated

import msgspec

import reference_solver  # it loads each part on first use, so no other game waits for this one's
from judge.files.tree import Tree
from judge.files.yaml import Document
from judge.games.answer import NONE, check_one_line, shown
from judge.games.base import Accepted, Rejected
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
from judge.games.free import MOST_ANSWERS, TALK, claims_in, says_none, too_many
from judge.games.wordgame import Posed, WordFile, WordGame
from reference_solver import distances

_FORM = "'WORD WORD STEPS'"

_MOST_WORDS = 2000  # of four letters, so that even Floyd-Warshall ends in time
_TRIES = 200


@dataclass(frozen=True)
class Longest:
    words: frozenset[str]
    length: int
    record: int | None  # None if no two words are connected

    def steps_between(self, start: str, end: str) -> int | None:
        seen, layer, steps = {start}, {start}, 0
        while layer and end not in layer:
            gaps = {gap for word in layer for gap in _gaps(word)}
            layer = {word for gap in gaps for word in self._fillers[gap]} - seen
            seen |= layer
            steps += 1
        return steps if layer else None

    @cached_property
    def _fillers(self) -> dict[str, list[str]]:
        fillers: dict[str, list[str]] = {}
        for word in self.words:
            for gap in _gaps(word) if len(word) == self.length else ():
                fillers.setdefault(gap, []).append(word)
        return fillers


def _fault(question: Longest, line: bytes) -> str | None:
    if line == NONE:
        connected = f"says 'none', but some words of {question.length} letters are connected"
        return None if question.record is None else connected
    if not (parts := re.fullmatch(rb"([a-z]+)[ \t]+([a-z]+)[ \t]+([0-9]{1,9})", line)):
        return f"'{shown(line)}' is not {_FORM}, in lower case"
    start, end, claimed = parts[1].decode(), parts[2].decode(), int(parts[3])
    for word in (start, end):
        if word not in question.words:
            return f"'{shown(word.encode())}' is not in the dictionary"
        if len(word) != question.length:
            return f"'{shown(word.encode())}' is not {question.length} letters long"
    if start == end:
        return f"names {start} twice; print two different words, or 'none'"
    steps = question.steps_between(start, end)
    if steps is None:
        return f"there is no ladder from {start} to {end}"
    apart = f"{start} and {end} are {steps} step{'s' * (steps > 1)} apart"
    if steps != claimed:
        return f"{apart}, not {claimed}"
    return None if steps == question.record else f"{apart}, but two others are {question.record}"


def _gaps(word: str) -> list[str]:
    """Two words are one step apart if they fill the same gap."""
    return [f"{word[:place]}_{word[place + 1 :]}" for place in range(len(word))]


class LongestFile(WordFile, frozen=True, kw_only=True):
    length: Annotated[int, msgspec.Meta(ge=1, le=1000)]


class LongestGame(WordGame[LongestFile, Longest]):
    name = "longest"
    title = "The longest ladder"
    schema = LongestFile
    answer_is_text = True
    answer_labels = ("From", "To", "Steps apart")

    def pose(
        self, fields: LongestFile, words: frozenset[str], document: Document[LongestFile]
    ) -> Posed[Longest]:
        length = fields.length
        record = reference_solver.longest_ladders(words, length, classic=True).steps
        return Posed(f"Length {length}", {"length": length}, Longest(words, length, record))

    def judge(self, question: Longest, output: bytes) -> Accepted | Rejected:
        return check_one_line(output, _FORM, partial(_fault, question))

    def answers_in(self, question: Longest, text: str) -> list[str] | Rejected:
        """A program may print each record as it finds it. All must be true, and the best counts."""
        claims = claims_in(text, lambda w: len(w) == question.length and w in question.words)
        if len(claims := list(dict.fromkeys(claims))) > MOST_ANSWERS:
            return too_many(f"over {MOST_ANSWERS} pairs of words")
        if not claims:
            return [NONE.decode()] * says_none(text)
        measured = [(claim, question.steps_between(claim.start, claim.end)) for claim in claims]
        false = [(claim, steps) for claim, steps in measured if steps not in claim.steps]
        claim, steps = false[0] if false else max(measured, key=lambda each: each[1] or 0)
        return [claim.line(steps)]

    def draw(self, seed: int, words: list[str]) -> Tree:
        return contest(seed, words, _SECRET, _SAMPLES)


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
    steps = (reference_solver.longest_ladders(plot.words, 4, classic=True).steps or 0) + 1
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
    if reference_solver.longest_ladders(words, 9, classic=True).steps is not None:
        return None
    return Drawn(among_others(dice, words, listed), {"length": 9}, None)


def _drawn(dice: Dice, words: Words, listed: Words, ends: Words = ()) -> Drawn | None:
    """If `ends` are given, one of them must be in each pair that holds the record."""
    length = len(words[0])
    longest = reference_solver.longest_ladders(words, length, classic=True)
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
