"""Word pyramids: a letter fewer on each line, down to one.

The solver tells the checker only whether there is one.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from string import ascii_lowercase

from judge.files.tree import Tree
from judge.files.yaml import Document
from judge.games.answer import Chain, check_chain
from judge.games.base import Accepted, Rejected
from judge.games.dictionary import fold
from judge.games.drawing import Dice, Drawn, Kind, Words, contest, part_of, random_word, shuffled
from judge.games.free import TALK, chains_in
from judge.games.wordgame import Posed, Word, WordFile, WordGame
from reference_solver import find_pyramid

_TALLEST = 7


class Pyramid(Chain):
    noun = "pyramid"

    def step_fault(self, before: str, after: str) -> str | None:
        if len(after) != len(before) - 1:
            return "does not remove exactly one letter"
        added = Counter(after) - Counter(before)
        return f"brings in {', '.join(added.elements())}" if added else None

    def marks(self, words: Sequence[str], index: int, faulty: int) -> tuple[int, ...]:
        """The letter that the next line does without."""
        if index + 1 >= faulty:
            return ()
        [letter] = Counter(words[index]) - Counter(words[index + 1])
        return (words[index].index(letter),)


def check_pyramid(pyramid: Pyramid, output: bytes) -> Accepted | Rejected:
    result = check_chain(pyramid, output)
    return Accepted(0, result.display) if isinstance(result, Accepted) else result


class PyramidFile(WordFile, frozen=True, kw_only=True):
    start: Word


class PyramidGame(WordGame[PyramidFile, Pyramid]):
    name = "pyramid"
    title = "Word pyramids"
    schema = PyramidFile

    def pose(
        self, fields: PyramidFile, words: frozenset[str], document: Document[PyramidFile]
    ) -> Posed[Pyramid]:
        start = fold(fields.start)
        exists = find_pyramid(words, start) is not None
        return Posed(f"Down from {start}", {"start": start}, Pyramid(words, start, None, exists))

    def judge(self, question: Pyramid, output: bytes) -> Accepted | Rejected:
        return check_pyramid(question, output)

    def answers_in(self, question: Pyramid, text: str) -> list[str] | Rejected:
        return chains_in(text, question)

    def draw(self, seed: int, words: list[str]) -> Tree:
        return contest(seed, words, _SECRET, _SAMPLES)


class _Slopes:
    """Where each word of a dictionary can go next, and whether it gets to the bottom."""

    def __init__(self, words: Words) -> None:
        self.below: dict[str, list[str]] = {}
        self.grounded: set[str] = set()
        spellings: dict[str, list[str]] = {}
        for word in sorted(set(words), key=lambda word: (len(word), word)):
            letters = "".join(sorted(word))
            spellings.setdefault(letters, []).append(word)
            fewer = {letters[:place] + letters[place + 1 :] for place in range(len(word))}
            self.below[word] = sorted(other for each in fewer for other in spellings.get(each, ()))
            if len(word) == 1 or not self.grounded.isdisjoint(self.below[word]):
                self.grounded.add(word)

    def has_pyramid(self, word: str) -> bool:
        return word in self.grounded

    def has_a_double(self, word: str) -> bool:
        """Some step must then remove one copy of a letter, and leave the other."""
        return word in self.grounded and len(set(word)) < len(word)

    def misleads(self, word: str) -> bool:
        """There is a pyramid, but not by the first word in the dictionary that fits."""
        return word in self.grounded and self.below[word][0] not in self.grounded

    def peters_out(self, word: str) -> bool:
        return word not in self.grounded and any(self.below[each] for each in self.below[word])


def _start(
    dice: Dice, listed: Words, *, length: int, fits: Callable[[_Slopes, str], bool]
) -> Drawn | None:
    words = _from_the_list(dice, listed) if listed else _invented(dice)
    slopes = _Slopes(words)
    starts = [word for word in slopes.below if len(word) == length and fits(slopes, word)]
    if not (starts := [word for word in starts if word not in TALK]):
        return None
    start = dice.choice(starts)
    return Drawn(words, {"start": start}, start)


def _one_way_down(dice: Dice, listed: Words, *, twin: int) -> Drawn | None:
    """Nearly every choice of the start's letters spells a word, but there is only one pyramid.

    Each wrong turn goes on down to two letters. The twins have the same start and the same words
    below it, of which a different one is right, so no rule for choosing among them passes both.
    """
    words = _from_the_list(dice, listed) if listed else _invented(dice)
    grounds = {word for word in words if len(word) == 1}
    starts = [w for w in words if len(set(w)) == len(w) == _TALLEST and grounds.intersection(w)]
    if not (starts := [word for word in starts if word not in TALK]):
        return None
    start = dice.choice(starts)
    ground = dice.choice(sorted(grounds.intersection(start)))
    one, other, second, *rest = dice.sample(start.replace(ground, ""), _TALLEST)
    spellings = _spellings(dice, start, words)
    letters = frozenset(start)
    if any(spellings[letters - {each}] == start.replace(each, "") for each in (one, other)):
        return None  # the letters must have to move

    removed = [one, second, other, *rest] if twin else [other, second, one, *rest]
    way = [letters.difference(removed[:floor]) for floor in range(_TALLEST)]
    words = [word for word in words if len(set(word)) < len(word) or not letters.issuperset(word)]
    words += (
        word
        for each, word in spellings.items()
        if each in way or (len(each) > 1 and not way[_TALLEST + 1 - len(each)] < each)
    )
    slopes = _Slopes([word for word in words if letters.issuperset(word)])
    if sum(map(slopes.has_pyramid, slopes.below[start])) != 1:
        return None
    return Drawn(words, {"start": start}, None)


def _spellings(dice: Dice, start: str, words: Words) -> dict[frozenset[str], str]:
    """One word for each choice of the start's letters: a listed one, or else an invented one."""
    known = {frozenset(word): word for word in (*words, start) if len(set(word)) == len(word)}
    choices = (each for size in range(len(start)) for each in combinations(start, size + 1))
    return {frozenset(each): known.get(frozenset(each)) or shuffled(dice, each) for each in choices}


def _from_the_list(dice: Dice, listed: Words) -> list[str]:
    """The few words of one or two letters all stay, since every pyramid rests on them."""
    longer = [word for word in listed if 2 < len(word) <= _TALLEST]
    return [word for word in listed if len(word) <= 2] + part_of(dice, longer, 8000)


def _invented(dice: Dice) -> list[str]:
    """Each floor grows from the one below, and has some words that rest on nothing."""
    words = floor = dice.sample(ascii_lowercase, 2)
    for length in range(2, _TALLEST + 1):
        grown = (dice.choice(floor) + dice.choice(ascii_lowercase) for _ in range(10 * length**2))
        floor = [shuffled(dice, letters) for letters in grown]
        floor += (random_word(dice, length) for _ in range(2 * length**2))
        words = words + floor
    return words


def _kind(name: str, title: str, length: int, fits: Callable[[_Slopes, str], bool]) -> Kind:
    return Kind(name, title, partial(_start, length=length, fits=fits))


_FIVE = _kind("five", "Five letters", 5, _Slopes.has_pyramid)
_TRAPS = (
    _kind("double", "A doubled letter", 6, _Slopes.has_a_double),
    _kind("dead-end", "A dead end", 7, _Slopes.misleads),
    Kind("one-way", "One way down", partial(_one_way_down, twin=0), "one-way"),
    Kind("other-way", "Another way down", partial(_one_way_down, twin=1), "one-way"),
)
_SECRET = (
    _kind("three", "Three letters", 3, _Slopes.has_pyramid),
    _kind("four", "Four letters", 4, _Slopes.has_pyramid),
    _FIVE,
    _kind("seven", "Seven letters", 7, _Slopes.has_pyramid),
    *_TRAPS,
    _kind("none-five", "No pyramid from five letters", 5, _Slopes.peters_out),
    _kind("none-seven", "No pyramid from seven letters", 7, _Slopes.peters_out),
)
_SAMPLES = (
    _FIVE,
    _kind("dead-end", "A dead end", 7, _Slopes.misleads),
    _kind("none", "No pyramid", 6, _Slopes.peters_out),
)


def homework(seed: int, words: Words) -> Tree:
    """The assignment never asks for "no pyramid"."""
    return contest(seed, words, [_FIVE, *_TRAPS], _SAMPLES[:2])
