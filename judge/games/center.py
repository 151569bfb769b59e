"""The letters that commute with all others, when anagrams are equal.

A short list of real words has an empty center, and every long one has much the same. So each
dictionary that is drawn gets invented anagrams that put a few random letters into its center, and
that leave a few others one pair short of it. The solver then has the last word.
"""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from string import ascii_lowercase
from typing import TypeAlias

import reference_solver  # it loads each part on first use, so no other game waits for this one's
from judge.errors import InputError
from judge.files.tree import Tree
from judge.files.yaml import Document
from judge.games.answer import NONE, check_one_line, shown
from judge.games.base import Accepted, Puzzle, Rejected
from judge.games.drawing import Dice, Drawn, Kind, Words, contest, part_of, random_word, shuffled
from judge.games.free import says_none
from judge.games.wordgame import Posed, WordFile, WordGame

# Words that make `letter` commute with `other`, given the letters that it commutes with already.
Device: TypeAlias = Callable[[Dice, str, str, str], list[str]]

_NEAR_MISSES = 3


@dataclass(frozen=True)
class Center:
    blockers: Mapping[str, str]  # for each letter outside it, one that it does not commute with


def _fault(center: Center, line: bytes) -> str | None:
    if not re.fullmatch(rb"[a-z \t]+", line):
        return f"'{shown(line)}' has characters other than a-z; print only the letters"
    letters = "" if line == NONE else "".join(line.decode().split())
    if list(letters) != sorted(set(letters)):
        return f"'{shown(line)}' does not give each letter once, in alphabetical order"
    for letter in ascii_lowercase:
        blocker = center.blockers.get(letter)
        if blocker and letter in letters:
            return f"{letter} is not in the center: it does not commute with {blocker}"
        if not blocker and letter not in letters:
            said = f"{letter} is missing: it" if letters else f"says 'none', but {letter}"
            return f"{said} commutes with every other letter"
    return None


class CenterGame(WordGame[WordFile, Center]):
    name = "center"
    title = "Commuting letters"
    schema = WordFile
    answer_is_text = True
    answer_labels = ("Letters in the center",)

    def pose(
        self, fields: WordFile, words: frozenset[str], document: Document[WordFile]
    ) -> Posed[Center]:
        chart = reference_solver.commuting_letters(words)
        problem = ""
        if chart.in_doubt:
            problem = f"the solver cannot settle whether the center has {', '.join(chart.in_doubt)}"
        # The checker cannot find a center afresh, so it takes one only with evidence that holds.
        elif flaws := reference_solver.verify_chart(words, chart):
            problem = f"the solver's evidence for this center is flawed ({flaws[0]})"
        if problem:
            remedy = "use another word list; `judge solve center` shows the open pairs"
            raise InputError(document.fault("dictionary", problem=problem, remedy=remedy))
        pairs = reversed(chart.not_commuting)
        blockers = {letter: other for pair in pairs for letter, other in permutations(pair)}
        return Posed(f"The center of {len(words)} words", {}, Center(blockers))

    def judge(self, question: Center, output: bytes) -> Accepted | Rejected:
        return check_one_line(output, "the center's letters", partial(_fault, question))

    def answers_in(self, question: Center, text: str) -> list[str] | Rejected:
        """The letters on the last line, after any colon."""
        line = re.split(r"[\n:=]", text.rstrip())[-1]
        letters = NONE.decode() if says_none(line) else " ".join(re.findall(r"[^\W\d_]+", line))
        return [letters] if letters else []

    def secrets_of(self, puzzle: Puzzle) -> dict[str, Hashable]:
        return {"dictionary": puzzle.digest}

    def draw(self, seed: int, words: list[str]) -> Tree:
        return contest(seed, words, _SECRET, _SAMPLES)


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
    chart = reference_solver.commuting_letters(words)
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
