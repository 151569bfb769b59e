"""CAT-DOG: word ladders whose steps replace one letter and may then rearrange.

Each kind of puzzle is aimed at one way in which solvers differ. Its recipe draws a dictionary and
two words, or returns None if this draw lacks what it needs. The two words are always drawn from
many: the farthest pair of a public list could be guessed.

Collections of words are lists or dicts here, never sets, whose order differs from run to run.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from string import ascii_lowercase
from typing import NamedTuple, TypeAlias

import yaml

from judge.errors import Fault
from judge.files.tree import File, Tree
from judge.games.base import Puzzle
from judge.games.dictionary import WordList, dictionary_bytes, dictionary_faults, is_word
from judge.games.drawing import Dice, Words, draws, random_word, walked, well_connected
from judge.games.ladder import LadderGame
from reference_solver import distances, shortest_ladder

_Ends: TypeAlias = tuple[str, str]
_Picker: TypeAlias = Callable[[Dice, Words], _Ends | None]

_FEWEST_WORDS = 500
_PROBES = 12
_ROMAN_NUMERAL = re.compile(r"c{0,3}(xc|xl|l?x{0,3})(ix|iv|v?i{0,3})")

_ANAGRAM_ONE_IN = 16


class CatDog(LadderGame):
    name = "catdog"
    title = "CAT-DOG"
    keys = LadderGame.keys | {"dictionary"}
    classic = False
    usual_count = 10

    def list_faults(self, listed: WordList) -> list[Fault]:
        return dictionary_faults(listed, self.settings.dictionary)

    def secrets_of(self, puzzle: Puzzle) -> dict[str, Hashable]:
        if self.settings.dictionary.shared_with_samples:
            return super().secrets_of(puzzle)
        return {"dictionary": tuple(puzzle.files.values())}

    def draw(self, seed: int, words: list[str]) -> Tree:
        return generate(seed, words)


class _Draw(NamedTuple):
    words: Words
    ends: Sequence[_Ends]  # a pair for each puzzle on this dictionary


_Recipe: TypeAlias = Callable[[Dice, Words], _Draw | None]


@dataclass(frozen=True)
class _Listed:
    """Puzzles on a random part of the word list, made up with nonsense if that is too small."""

    length: int
    size: int
    pickers: Sequence[_Picker]
    percent: int = 80  # at most this much of the list, so that knowing the list is not enough
    fewest: int = _FEWEST_WORDS

    def __call__(self, dice: Dice, word_list: Words) -> _Draw | None:
        fitting = [word for word in word_list if len(word) == self.length]
        real = dice.sample(fitting, min(self.size, len(fitting) * self.percent // 100))
        roots = real or [random_word(dice, self.length)]
        words = grown(dice, roots, self.fewest if real else self.size)
        if words is None:
            return None
        familiar = {word for word in real if not _ROMAN_NUMERAL.fullmatch(word)}
        return _with_ends(dice, words, [_preferring(familiar, pick) for pick in self.pickers])


def _dense(dice: Dice, _: Words) -> _Draw | None:
    """Each word has over a hundred neighbours, which punishes a search that compares all pairs."""
    return _with_ends(dice, scattered(dice, 4, 8000), [_far])


def _doubled(dice: Dice, _: Words) -> _Draw | None:
    """Nine letters out of eight: a set of letters, or a small counter for each, goes wrong."""
    alphabet = "".join(dice.sample(ascii_lowercase, 8))
    return _with_ends(dice, scattered(dice, 9, 1000, alphabet), [_far])


@dataclass(frozen=True)
class _Maze:
    """Long corridors with dead ends and short cuts, which overrun a fixed depth or buffer."""

    size: int
    steps: range

    def __call__(self, dice: Dice, _: Words) -> _Draw | None:
        words = grown(dice, [random_word(dice, 9)], self.size, corridor=20)
        if words is None:
            return None
        start = dice.choice(words)
        ends = sorted(word for word, n in distances(words, start).items() if n in self.steps)
        return _Draw(words, [(start, dice.choice(ends))]) if ends else None


@dataclass(frozen=True)
class _Islands:
    """No ladder, though the ends look two steps apart and each reaches half of the words."""

    length: int
    size: int

    def __call__(self, dice: Dice, _: Words) -> _Draw | None:
        here = grown(dice, [random_word(dice, self.length)], self.size // 2)
        if here is None:
            return None
        offshore = _apart_from(here)
        for start in dice.sample(here, _PROBES):
            if offshore(end := _changed(dice, start, letters=2)):
                there = grown(dice, [end], self.size - len(here), allowed=offshore)
                return None if there is None else _Draw(here + there, [(start, end)])
        return None


def _far(dice: Dice, words: Words) -> _Ends | None:
    """A word, and one of those in the farthest quarter of its range."""
    start, steps = _well_connected(dice, words)
    least = max(3, (max(steps.values()) * 3 + 3) // 4)
    return _pair(dice, start, [word for word in steps if steps[word] >= least])


def _rearranging(dice: Dice, words: Words) -> _Ends | None:
    """Far words that Carroll's rule cannot join."""
    ends = _far(dice, words)
    return None if ends is None or ends[1] in distances(words, ends[0], classic=True) else ends


def _detour(dice: Dice, words: Words) -> _Ends | None:
    """Words that look much closer than they are, which misleads a greedy search."""
    start, steps = _well_connected(dice, words)
    letters = Counter(start)
    excess = {word: steps[word] - (Counter(word) - letters).total() for word in steps}
    least = max(3, max(excess.values()) * 3 // 4)
    return _pair(dice, start, [word for word in steps if excess[word] >= least])


def _anagrams(dice: Dice, words: Words) -> _Ends | None:
    """Two anagrams with a neighbour, which puts them two steps apart and not one."""
    classes: dict[str, list[str]] = {}
    for word in words:
        classes.setdefault("".join(sorted(word)), []).append(word)
    for twins in dice.sample((c for c in classes.values() if len(c) > 1), _PROBES):
        start, end = dice.sample(twins, 2)
        if end in distances(words, start):
            return start, end
    return None


def _preferring(familiar: set[str], pick: _Picker) -> _Picker:
    """The two words name the puzzle, so it reads better if they are real ones."""

    def pick_again(dice: Dice, words: Words) -> _Ends | None:
        for _ in range(_PROBES):
            ends = pick(dice, words)
            if ends is None or not familiar or familiar.issuperset(ends):
                break
        return ends

    return pick_again


def _with_ends(dice: Dice, words: Words, pickers: Sequence[_Picker]) -> _Draw | None:
    ends = [pair for pick in pickers if (pair := pick(dice, words))]
    return _Draw(words, ends) if len(set(ends)) == len(pickers) else None


def _well_connected(dice: Dice, words: Words) -> tuple[str, dict[str, int]]:
    return well_connected(dice.sample(words, _PROBES), words, one_in=10, classic=False)


def _pair(dice: Dice, start: str, ends: list[str]) -> _Ends | None:
    return (start, dice.choice(sorted(ends))) if ends else None


def scattered(dice: Dice, length: int, size: int, alphabet: str = ascii_lowercase) -> list[str]:
    """Words drawn evenly: the fewer there could be, the denser the graph."""
    words: dict[str, None] = {}
    while len(words) < size:
        words[random_word(dice, length, alphabet)] = None
    return list(words)


def grown(
    dice: Dice,
    roots: Iterable[str],
    size: int,
    *,
    corridor: int = 2,
    allowed: Callable[[str], bool] = lambda _: True,
) -> list[str] | None:
    """Walks by this game's steps. None if `allowed` leaves no room for so many words."""

    def step(last: str) -> str:
        word = _changed(dice, last, letters=min(1, dice.below(_ANAGRAM_ONE_IN)))
        return word if allowed(word) else last

    words = walked(dice, roots, size, corridor, step)
    return words if len(words) >= size else None


def _changed(dice: Dice, word: str, *, letters: int) -> str:
    """The word with so many letters drawn anew, and then shuffled."""
    kept = dice.sample(word, len(word) - letters)
    for letter in random_word(dice, letters):
        kept.insert(dice.below(len(kept) + 1), letter)
    return "".join(kept)


def _apart_from(words: Iterable[str]) -> Callable[[str], bool]:
    """A test of whether a word is more than one replaced letter away from all of `words`."""
    taken = {stem for word in words for stem in _stems(word)}
    return lambda word: taken.isdisjoint(_stems(word))


def _stems(word: str) -> list[str]:
    letters = "".join(sorted(word))
    return [letters[:place] + letters[place + 1 :] for place in range(len(letters))]


class _Plan(NamedTuple):
    dictionary: str
    title: str
    recipe: _Recipe


_SECRET = (
    _Plan("smallest", "The smallest dictionary", _Listed(3, 500, [_far])),
    _Plan("dense", "A dense graph", _dense),
    _Plan("five", "Five letters", _Listed(5, 3000, [_far])),
    _Plan("anagrams", "An anagram pair", _Listed(6, 4000, [_anagrams])),
    _Plan("rearranging", "Only by rearranging", _Listed(7, 5000, [_rearranging])),
    _Plan("detour", "The long way round", _Listed(8, 5000, [_detour])),
    _Plan("nine", "Nine letters", _Listed(9, 4500, [_far])),
    _Plan("doubled", "Doubled letters", _doubled),
    _Plan("maze", "Over a hundred steps", _Maze(8000, range(101, 140))),
    _Plan("islands", "No ladder", _Islands(6, 3000)),
)
_SAMPLES = (
    _Plan("four", "Four letters", _Listed(4, 2000, [_far] * 3, percent=100, fewest=1800)),
    _Plan("anagrams", "An anagram pair", _Listed(5, 1000, [_anagrams])),
    _Plan("islands", "No ladder", _Islands(5, 600)),
    _Plan("nine", "Nine letters", _Maze(2000, range(12, 20))),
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
        draw = next(draws(plan.recipe, Dice(seed, folder + dictionary), word_list))
        yield folder + dictionary, dictionary_bytes(draw.words)
        for start, end in draw.ends:
            par = len(shortest_ladder(draw.words, start, end) or [start]) - 1
            fields = {"title": plan.title, "dictionary": dictionary, "start": start, "end": end}
            text = yaml.safe_dump(fields | {"par": par}, sort_keys=False)
            yield f"{folder}{next(numbers):02}-{start}-{end}.yaml", text.encode()
