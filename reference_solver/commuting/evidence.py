"""The answer and its evidence, as plain values."""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple, TypeAlias

ALPHABET = "abcdefghijklmnopqrstuvwxyz"
PAIRS = tuple(a + b for a, b in combinations(ALPHABET, 2))

Equation: TypeAlias = tuple[str, str]


class Step(NamedTuple):
    """Replacing one `old` with `new` gives `result`."""

    old: str
    new: str
    result: str
    anagrams: bool  # are `old` and `new` words of the list? If not, a lemma makes them equal.


class Lemma(NamedTuple):
    """The steps show that `start` equals their last result. Cancelling leaves `left` = `right`."""

    start: str
    steps: tuple[Step, ...]
    left: str
    right: str


# Each lemma rests on the word list and on those before it. The last is ab = ba, or ba = ab.
Proof: TypeAlias = tuple[Lemma, ...]


class Projection(NamedTuple):
    """With all other letters deleted, the anagrams of any word read the same."""

    letters: str


class Weighting(NamedTuple):
    """Anagrams score the same, where each x anywhere before a y scores the weight of "xy"."""

    modulus: int
    weights: Mapping[str, int]  # 0 for the rest


class Permutations(NamedTuple):
    """Anagrams do the same, where each letter in turn moves the thing at place i to `moves[i]`."""

    places: int
    moves: Mapping[str, tuple[int, ...]]  # the other letters move nothing


# A reading of strings that the rules cannot break, and that tells ab from ba.
Witness: TypeAlias = Projection | Weighting | Permutations


class Chart(NamedTuple):
    """What is known of each of the 325 pairs."""

    proofs: Mapping[str, Proof]
    witnesses: Mapping[str, Witness]

    @property
    def commuting(self) -> list[str]:
        return sorted(self.proofs)

    @property
    def not_commuting(self) -> list[str]:
        return sorted(self.witnesses)

    @property
    def undecided(self) -> list[str]:
        return [pair for pair in PAIRS if pair not in self.proofs and pair not in self.witnesses]

    @property
    def center(self) -> str:
        """The letters that are proved to commute with all others."""
        outside = "".join(self.not_commuting + self.undecided)
        return "".join(letter for letter in ALPHABET if letter not in outside)

    @property
    def in_doubt(self) -> str:
        """The letters that are proved neither to be in the center nor to be outside it."""
        return "".join(sorted(set("".join(self.undecided)) - set("".join(self.witnesses))))
