"""Carroll's word ladders. CAT-DOG is built on this, with a looser step.

The checker states the rule apart from the solver, so that each is a test of the other. No puzzle
is drawn about a word that prompts use, so a prompt is never taken for the start of an answer.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from string import ascii_lowercase
from typing import Annotated

import msgspec

from judge.errors import Fault, InputError
from judge.files.tree import Tree
from judge.files.yaml import Document
from judge.games.answer import Chain, check_chain
from judge.games.base import Accepted, Rejected
from judge.games.dictionary import WordList, differences, fold, quoted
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
    well_connected,
)
from judge.games.free import TALK, chains_in
from judge.games.wordgame import Posed, Word, WordFile, WordGame
from judge.results import Score
from reference_solver import distances, shortest_ladder

_NUMBERS = dict(enumerate(("two", "three", "four", "five", "six", "seven", "eight", "nine"), 2))

_Steps = Annotated[int, msgspec.Meta(ge=0, description="the fewest steps, or 0 for no ladder")]

_PROBES = 12

# Given the words, an end and the steps to it, the starts from which some wrong method must fail
_Starts = Callable[[Words, str, dict[str, int]], Iterator[str]]


@dataclass(frozen=True)
class Ladder(Chain):
    """A ladder that is asked for."""

    noun = "ladder"

    classic: bool = False  # Carroll's rule: the letters stay in place
    most_steps: Score | None = None  # those of the shortest ladder, if only that will do

    def is_step(self, before: str, after: str) -> bool:
        fit = len(before) == len(after) == len(self.start)
        return fit and len(_new_letters(before, after, self.classic)) == 1

    def step_fault(self, before: str, after: str) -> str | None:
        if self.is_step(before, after):
            return None
        if len(before) != len(after):
            return "changes the length"
        if sorted(before) == sorted(after):
            return "changes nothing" if before == after else "only rearranges"
        added = _new_letters(before, after, self.classic)
        old = ", ".join(before[place] for place in _new_letters(after, before, self.classic))
        new = ", ".join(after[place] for place in added)
        cause = f"changes {_NUMBERS.get(len(added), len(added))} letters ({old} -> {new})"
        if len(_new_letters(before, after, False)) == 1:
            return f"{cause}; the other letters must stay in place"
        return cause

    def marks(self, words: Sequence[str], index: int, faulty: int) -> tuple[int, ...]:
        word, previous = words[index], words[index - 1]
        comparable = 0 < index <= faulty and word in self.words and len(word) == len(previous)
        return _new_letters(previous, word, self.classic) if comparable else ()


def check_ladder(ladder: Ladder, output: bytes) -> Accepted | Rejected:
    result, most = check_chain(ladder, output), ladder.most_steps
    if isinstance(result, Accepted) and most is not None and result.score > most:
        reason = f"the ladder has {result.score} steps, but the shortest has {most}"
        return Rejected(reason, result.display)
    return result


@lru_cache(maxsize=4096)  # the rule and the display both ask, and entries agree on most steps
def _new_letters(before: str, after: str, classic: bool) -> tuple[int, ...]:
    """The places in `after` of the letters that `before` does not supply."""
    moved = [place for place, letter in enumerate(after) if letter != before[place]]
    if classic:
        return tuple(moved)
    spare = [before[place] for place in moved]
    new = []
    for place in moved:
        if after[place] in spare:
            spare.remove(after[place])
        else:
            new.append(place)
    return tuple(new)


class LadderFile(WordFile, frozen=True, kw_only=True):
    start: Word
    end: Word
    par: _Steps | None = None


class LadderGame(WordGame[LadderFile, Ladder]):
    name = "ladder"
    title = "Word ladders"
    starter_settings = (
        "# For homework: true makes a ladder that is longer than the shortest a wrong answer.\n"
        "require_optimal: false\n"
    )
    keys = WordGame.keys | {"require_optimal"}
    unit = "steps"
    scored = True
    schema = LadderFile
    classic = True  # the letters stay in place

    def word_faults(self, document: Document[LadderFile], listed: WordList) -> Iterator[Fault]:
        yield from super().word_faults(document, listed)
        start, end = (fold(document.text(key) or "") for key in ("start", "end"))
        if start and start == end:
            problem = f"start and end are both {quoted(end)}"
            yield document.fault("end", problem=problem, remedy="pick two different words")
        elif len(start) != len(end) and {start, end} <= listed.words:
            problem = f"{quoted(start)} and {quoted(end)} differ in length"
            yield document.fault("end", problem=problem, remedy="pick two words of one length")

    def pose(
        self, fields: LadderFile, words: frozenset[str], document: Document[LadderFile]
    ) -> Posed[Ladder]:
        start, end = fold(fields.start), fold(fields.end)
        par = len(shortest_ladder(words, start, end, classic=self.classic) or [start]) - 1
        if fields.par not in (None, par):
            truth = f"the shortest ladder has {par} steps" if par else "there is no ladder"
            problem = f"par is {fields.par}, but {truth}"
            remedy = f"write 'par: {par}', or leave it out"
            raise InputError(document.fault("par", problem=problem, remedy=remedy))
        most = par if self.settings.require_optimal else None
        ladder = Ladder(words, start, end, exists=par > 0, classic=self.classic, most_steps=most)
        return Posed(f"{start} to {end}", {"start": start, "end": end}, ladder, par)

    def judge(self, question: Ladder, output: bytes) -> Accepted | Rejected:
        return check_ladder(question, output)

    def answers_in(self, question: Ladder, text: str) -> list[str] | Rejected:
        return chains_in(text, question)

    def rules(self) -> str:
        length_rule = (
            "A ladder that is longer than the shortest is a wrong answer."
            if self.settings.require_optimal
            else "A ladder need not be the shortest, but every step counts."
        )
        sizes = msgspec.structs.asdict(self.settings.dictionary)
        return super().rules().format(**sizes, length_rule=length_rule)

    def draw(self, seed: int, words: list[str]) -> Tree:
        return contest(seed, words, _SECRET, _SAMPLES)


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
        and differences(start, word) >= min(4, len(word))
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
        near = (word for word in words if differences(word, goal) <= most)
        return distances(near, goal, classic=True)

    for apart in (2, 3):
        greedy = looking_near(end, apart)
        starts = (w for w in steps if differences(w, end) == apart and greedy.get(w, 0) > steps[w])
        for start in islice(starts, _PROBES):
            if looking_near(start, apart).get(end, 0) > steps[start]:
                yield start


def _against_depth_first(words: Words, end: str, steps: dict[str, int]) -> Iterator[str]:
    """The first and the last step from the start, by word or by place, lead there the long way."""
    for start in islice((word for word in steps if steps[word] >= 4), 4 * _PROBES):
        nexts = sorted(word for word in words if differences(word, start) == 1)
        by_place = sorted(nexts, key=lambda word: list(map(str.__eq__, word, start)))
        tried_first = {nexts[0], nexts[-1], by_place[0], by_place[-1]}
        if all(steps[word] >= steps[start] for word in tried_first):
            beyond = distances(set(words) - {start, *nexts}, end, classic=True)
            if all(any(differences(word, each) == 1 for each in beyond) for word in tried_first):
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
    starts = dice.sample((word for word in words if word not in TALK), _PROBES)
    return well_connected(starts, words, one_in=20, classic=True)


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
