"""Scores: arithmetic in which the order of a sum does not matter, and how they are written."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import TypeVar

from judge.results import Objective, Score

_N = TypeVar("_N", Score, Score | Fraction)
_USUAL_DECIMALS, _MOST_DECIMALS = 2, 12


def total(scores: Iterable[Score]) -> Score:
    """Added as the decimals that a checker wrote, so that 0.1 + 0.2 ties with 0.3."""
    terms = list(scores)
    if all(isinstance(term, int) for term in terms):
        return sum(terms)
    return float(sum(Decimal(repr(term)) for term in terms))


@lru_cache(maxsize=1024, typed=True)  # a field has few different scores, and many of each
def exact(score: Score) -> Fraction:
    """The decimal that was written, and not the binary fraction nearest to it."""
    return Fraction(score) if isinstance(score, int) else Fraction(repr(score))


def plain(score: Fraction) -> Score:
    return score.numerator if score.denominator == 1 else float(score)


def badness(score: _N, objective: Objective) -> _N:
    """Lower is better, whichever the objective."""
    return score if objective == "min" else -score


def number(score: Score | None) -> str:
    """With just the digits that tell it from every other. All views show scores by this."""
    if score is None:
        return "-"
    if isinstance(score, int) or not (score == 0 or 1e-9 <= abs(score) < 1e21):
        return repr(score)
    return f"{Decimal(repr(score + 0.0)):f}".removesuffix(".0")


def signed(difference: Score) -> str:
    return "+" * (difference > 0) + number(difference)


def over_par(gap: Score | None, objective: Objective) -> str:
    """`gap` is how much worse than par. What is shown is the score less par, so that a plus
    always means a higher score."""
    return "-" if gap is None else signed(badness(gap, objective))


def percent(fraction: float) -> str:
    return f"{fraction * 100:g}%"


def heading(unit: str) -> str:
    """With a capital, unless case is a part of it, as in kWh."""
    return (
        unit.capitalize() if re.fullmatch(r"[^\W\d_]{4,}( .*)?", unit) and unit.islower() else unit
    )


def points(score: Score | None) -> str:
    """A part of a score. Two decimals are enough, unless it would pass for whole marks."""
    if score is None:
        return "-"
    rounded = (round(score, n) for n in range(_USUAL_DECIMALS, _MOST_DECIMALS))
    shown = next((each for each in rounded if each % 1), round(score))
    return _too_small(score, _USUAL_DECIMALS) or number(shown)


def in_columns(
    scores: Iterable[Score | None], *, may_be_whole: bool = True
) -> Callable[[Score | None], str]:
    """Writes any score with just enough decimals for these to look different."""
    distinct = {score for score in scores if score is not None}
    is_whole = may_be_whole and all(isinstance(score, int) for score in distinct)
    tried = range(_USUAL_DECIMALS, _MOST_DECIMALS)
    enough = (n for n in tried if len({f"{score:.{n}f}" for score in distinct}) == len(distinct))
    decimals = 0 if is_whole else next(enough, None)

    def text(score: Score | None) -> str:
        if score is None or decimals is None:
            return number(score)
        return _too_small(score, decimals) or f"{score:.{decimals}f}"

    return text


def _too_small(score: Score, decimals: int) -> str:
    """Its first two digits if so many decimals would show it as 0, which it is not."""
    return number(float(f"{score:.2g}")) if score and not round(score, decimals) else ""
