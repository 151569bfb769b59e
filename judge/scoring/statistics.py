"""Intervals for a mean: for one look at the data, and for any number of looks."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

ERROR_RATE = 0.05

_MOST_FREEDOM = 500  # beyond it Student's t hardly changes, and is slow to work out


class Interval(NamedTuple):
    low: float
    high: float


def mean_interval(
    values: Sequence[float], *, sequential: bool = False, error_rate: float = ERROR_RATE
) -> Interval:
    """With `sequential`, the intervals after 1, 2, 3... values all hold the true mean at once."""
    count = len(values)
    if count < 2:
        return Interval(-math.inf, math.inf)
    factor = critical_t(count, error_rate, sequential=sequential)
    if math.isinf(factor):
        return Interval(-math.inf, math.inf)
    mean, radius = fmean(values), factor * math.sqrt(variance(values) / count)
    return Interval(mean - radius, mean + radius)


def variance(values: Sequence[float]) -> float:
    """The standard library's works in exact fractions, which is too slow between timed runs."""
    mean = fmean(values)
    return math.dist(values, [mean] * len(values)) ** 2 / (len(values) - 1)


def batch_means(values: Sequence[float], size: int) -> list[float]:
    """Of each `size` values in a row. Those left over join the last batch."""
    starts = range(0, len(values) - size + 1, size)
    return [
        sum(values[start:end]) / (end - start) for start, end in pairwise([*starts, len(values)])
    ]


def is_above_zero(
    values: Sequence[float], *, sequential: bool, error_rate: float = ERROR_RATE
) -> bool:
    """Is their mean, significantly? If it is, it stays so when any of them is raised.

    That is not true of a t-test, in which one huge value hides all the rest. So the values are
    capped first, which can only lower their mean.
    """
    # Values that are all positive pass once they are capped, so that must be rare enough by chance.
    if 12 * 0.5 ** len(values) <= error_rate:
        cap = _best_cap(values)
        values = [min(value, cap) for value in values]
    return mean_interval(values, sequential=sequential, error_rate=error_rate).low > 0


def _best_cap(values: Sequence[float]) -> float:
    """The one that gives the largest t.

    t rises with sum / sqrt(sum of squares), and that rises with the cap until the cap reaches the
    sum of squares over the sum, both of the values below it.
    """
    total = squares = 0.0
    for value in sorted(values):
        if total > 0 and squares <= value * total:
            return squares / total
        total, squares = total + value, squares + value**2
    return math.inf


def critical_t(count: int, error_rate: float, *, sequential: bool) -> float:
    """For the mean of two or more values."""
    if sequential:
        return sequential_factor(count, error_rate)
    return student_factor(min(count - 1, _MOST_FREEDOM), error_rate)


def sequential_factor(count: int, error_rate: float = ERROR_RATE) -> float:
    """The t that chance exceeds, at any count at all, no more often than the error rate.

    With a unit normal prior on the effect size, the t-test's Bayes factor is

        k ** -0.5 * ((1 + u) / (1 + u / k)) ** (count / 2),  k = count + 1,  u = t² / (count - 1).

    Where there is no effect that is a martingale, so by Ville's inequality it ever reaches
    1 / error_rate with at most that probability. This solves for t.
    """
    k = count + 1
    ratio = (math.sqrt(k) / error_rate) ** (2 / count)
    return math.sqrt((count - 1) * (ratio - 1) / (1 - ratio / k)) if ratio < k else math.inf


@cache
def student_factor(freedom: int, error_rate: float = ERROR_RATE) -> float:
    """The two-sided quantile of Student's t, by bisection on its angle."""
    low, high = 0.0, math.pi / 2
    for _ in range(40):
        angle = (low + high) / 2
        low, high = (
            (angle, high) if _student_within(angle, freedom) < 1 - error_rate else (low, angle)
        )
    return math.sqrt(freedom) * math.tan(high)


def _student_within(angle: float, freedom: int) -> float:
    """P(|T| < sqrt(freedom) * tan(angle)), which for whole degrees of freedom is a finite sum."""
    odd = freedom % 2
    term, total = math.cos(angle) ** odd, 0.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    total *= math.sin(angle)
    return (angle + total) * 2 / math.pi if odd else total
