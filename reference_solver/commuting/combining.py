"""Proving pairs from several residues at once.

The question is undecidable for presentations in general, so this is a bounded search. It takes the
shortest equation that is waiting, combines it with each that it has taken before, cancels, and lets
the results wait in turn. Two equations combine in two ways:

- Substituting. A side of one stands in a side of the other, perhaps as all of it, or overlaps one
  of its ends.
- Adding. pxq = qxp and rxs = sxr give prxqs = qsxpr, if p, q, r and s all commute.
"""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

from reference_solver.commuting.commutation import Commutation
from reference_solver.commuting.evidence import Equation
from reference_solver.commuting.ledger import Ledger, Rewrite

_MAX_LETTERS = 24  # in a side of an equation that is worth combining
_ALWAYS_KEPT_LETTERS = 6  # a longer result must be no longer than what it came from
_MIN_SHARED_LETTERS = 2  # an overlap of one letter hardly ever cancels
_MAX_OVERHANG = 2  # letters by which a side may stick out of the one that it overlaps
_COMPARISONS_PER_REWRITE = 100  # what a try at rewriting costs, in the budget's unit


class _Known(NamedTuple):
    """An equation, with what it takes to see quickly whether it combines with another."""

    sides: tuple[Equation, Equation]  # both ways round
    letters: frozenset[tuple[str, int]]  # each copy of each letter
    pivots: dict[str, tuple[str, str]]  # p and q, for each x that makes it pxq = qxp
    proof_size: int


class Combiner:
    """One budget of work, over all the searches of a word list."""

    def __init__(self, ledger: Ledger, budget: int) -> None:
        self._ledger = ledger
        self._commutation = ledger.commutation
        self._budget = budget

    def prove_a_pair(self, facts: Iterable[Equation]) -> bool:
        """Record one more commuting pair, if the budget reaches to one."""
        order = count()
        waiting: list[tuple[int, int, int, tuple[Rewrite, ...]]] = []
        seen: set[frozenset[str]] = set()

        def offer(rewrites: tuple[Rewrite, ...], cost: int, limit: int) -> None:
            self._budget -= _COMPARISONS_PER_REWRITE
            _, residue, _ = self._commutation.cancel(rewrites[0].source, rewrites[-1].result)
            if 0 < len(residue[0]) <= limit:
                name = frozenset(map(self._commutation.normal, residue))
                if name not in seen:
                    seen.add(name)
                    heapq.heappush(waiting, (len(residue[0]), cost, next(order), rewrites))

        for fact in facts:
            offer((Rewrite.of_anagrams(fact),), len(fact[0]), _MAX_LETTERS)
        taken: list[_Known] = []
        while waiting and (self._budget > 0 or waiting[0][0] == 2):
            equation = self._ledger.record(self._ledger.derive(heapq.heappop(waiting)[-1]))
            if len(equation[0]) == 2:
                return True
            new = self._known(equation)
            taken.append(new)
            self._budget -= len(taken)
            for old in taken:
                for rewrites in self._combinations(new, old):
                    limit = max(len(new.letters), len(old.letters), _ALWAYS_KEPT_LETTERS)
                    offer(rewrites, new.proof_size + old.proof_size, limit)
        return False

    def _known(self, equation: Equation) -> _Known:
        left, right = equation
        copies = Counter(left)
        return _Known(
            sides=((left, right), (right, left)),
            letters=frozenset((letter, i) for letter in copies for i in range(copies[letter])),
            pivots=_pivots(left, self._commutation),
            proof_size=self._ledger.proof_size([equation]),
        )

    def _combinations(self, one: _Known, other: _Known) -> Iterator[tuple[Rewrite, Rewrite]]:
        shared = len(one.letters & other.letters)
        if shared < _MIN_SHARED_LETTERS:
            return
        for rule, host in (other, one), (one, other):
            if len(rule.letters) - shared <= _MAX_OVERHANG:
                yield from self._substitutions(rule, host)
        for pivot in one.pivots:
            if pivot in other.pivots:
                yield from self._sums(pivot, one, other)

    def _substitutions(self, rule: _Known, host: _Known) -> Iterator[tuple[Rewrite, Rewrite]]:
        self._budget -= _COMPARISONS_PER_REWRITE
        missing = sorted(letter for letter, _ in rule.letters - host.letters)
        for old, new in rule.sides:
            for front, back in _overhangs(old, missing):
                for side in host.sides:
                    first = Rewrite(front, *side, back)
                    for before, after in self._commutation.around(old, first.result):
                        yield first, Rewrite(before, old, new, after)

    def _sums(self, pivot: str, one: _Known, other: _Known) -> Iterator[tuple[Rewrite, Rewrite]]:
        p, q = one.pivots[pivot]
        r, s = other.pivots[pivot]
        if not self._commutation.all_commute(p + q + r + s):
            return
        for (front, back), sides in zip([(r, s), (s, r)], other.sides, strict=True):
            # Only a sum in which something cancels can be shorter than its parts.
            if not (set(p).isdisjoint(back) and set(q).isdisjoint(front)):
                yield Rewrite(front, *one.sides[0], back), Rewrite(q, *sides, p)


def _overhangs(side: str, letters: list[str]) -> list[tuple[str, str]]:
    """Those ends of `side` that consist of the letters, as a front and a back to add."""
    if not letters:
        return [("", "")]
    ends = (side[: len(letters)], ""), ("", side[-len(letters) :])
    return [(front, back) for front, back in ends if sorted(front + back) == letters]


def _pivots(side: str, commutation: Commutation) -> dict[str, tuple[str, str]]:
    """The ways to read a residue as pxq = qxp, where all the letters of p and q commute.

    One side is enough to tell. A letter of p that stood before x on the other side too would have
    been cancelled, and likewise one of q.
    """
    pivots = {}
    for letter in side:
        p, _, q = side.partition(letter)
        if letter not in q and commutation.all_commute(p + q):
            pivots[letter] = (p, q)
    return pivots
