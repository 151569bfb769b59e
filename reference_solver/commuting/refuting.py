"""Witnesses that come of counting letters.

They are sought for the residues and the commuting pairs, which say all that the word list says.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import combinations

from reference_solver.commuting.commutation import Commutation, pairs_in
from reference_solver.commuting.evidence import Equation, Projection, Weighting

_PRIMES = (2, 3, 5, 7, 11, 13)

_Row = dict[str, int]  # the coefficients of a linear equation in the weights; none is 0


def projections(residues: Iterable[Equation], pairs: Iterable[str]) -> dict[str, Projection]:
    """Witnesses for those of the pairs whose order no residue changes."""
    steady = set(pairs)
    for left, right in residues:
        for pair in steady.intersection(pairs_in(left)):
            if [c for c in left if c in pair] != [c for c in right if c in pair]:
                steady.remove(pair)
    return {pair: Projection(pair) for pair in sorted(steady)}


def weightings(
    residues: Iterable[Equation], commutation: Commutation, pairs: Collection[str]
) -> dict[str, Weighting]:
    """Witnesses for those of the pairs whose weight the residues do not force to be 0."""
    rows = [_score_difference(residue, commutation) for residue in residues] if pairs else []
    found: dict[str, Weighting] = {}
    for prime in _PRIMES:
        if len(found) == len(pairs):
            break
        solved = _solved(rows, prime)
        for pair in pairs:
            if pair not in found and (weights := _weights_with(pair, solved)):
                found[pair] = Weighting(prime, weights)
    return found


def _score_difference(residue: Equation, commutation: Commutation) -> _Row:
    difference: Counter[str] = Counter()
    for side, sign in zip(residue, (1, -1), strict=True):
        for x, y in combinations(side, 2):
            if x < y and not commutation.commute(x, y):
                difference[x + y] += sign
    return {pair: times for pair, times in difference.items() if times}


def _solved(rows: Iterable[_Row], prime: int) -> dict[str, _Row]:
    """Gauss-Jordan elimination: each weight that is not free, as a sum of those that are."""
    solved: dict[str, _Row] = {}
    for row in rows:
        if row := _substituted(row, solved, prime):
            pair = max(row)
            factor = -pow(row.pop(pair), -1, prime)
            value = {pair: {free: times * factor % prime for free, times in row.items()}}
            for other, terms in solved.items():
                if pair in terms:
                    solved[other] = _substituted(terms, value, prime)
            solved |= value
    return solved


def _substituted(row: _Row, values: dict[str, _Row], prime: int) -> _Row:
    total: _Row = {}
    for pair, times in row.items():
        for free, factor in values.get(pair, {pair: 1}).items():
            total[free] = total.get(free, 0) + times * factor
    return {pair: times % prime for pair, times in total.items() if times % prime}


def _weights_with(pair: str, solved: dict[str, _Row]) -> _Row | None:
    """Of the solutions with one free weight at 1 and `pair` not at 0, that with fewest weights."""
    solutions = (
        {free: 1} | {other: terms[free] for other, terms in solved.items() if free in terms}
        for free in solved.get(pair, [pair])
    )
    return min(solutions, key=len, default=None)
