"""Arithmetic on scores, in which equal scores come out equal whatever the order of the sum."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import TypeVar

from judge.results import Objective, Score

_N = TypeVar("_N", Score, Score | Fraction)


def total(scores: Iterable[Score]) -> Score:
    """Added as the decimals that a checker wrote, so that 0.1 + 0.2 ties with 0.3."""
    terms = list(scores)
    if all(isinstance(term, int) for term in terms):
        return sum(terms)
    return float(sum(Decimal(repr(term)) for term in terms))


def exact(score: Score) -> Fraction:
    """The decimal that was written, and not the binary fraction nearest to it."""
    return Fraction(score) if isinstance(score, int) else Fraction(repr(score))


def plain(score: Fraction) -> Score:
    return score.numerator if score.denominator == 1 else float(score)


def badness(score: _N, objective: Objective) -> _N:
    """Lower is better, whichever the objective."""
    return score if objective == "min" else -score
