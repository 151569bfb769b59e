import math
import random

import pytest

from judge.scoring.statistics import mean_interval, sequential_factor, student_factor


@pytest.mark.parametrize(
    ("freedom", "tabled"),
    [(1, 12.706), (2, 4.303), (3, 3.182), (4, 2.776), (9, 2.262), (200, 1.972)],
)
def test_students_factor_is_the_tabled_one(freedom, tabled):
    assert student_factor(freedom) == pytest.approx(tabled, abs=5e-4)


def test_an_interval_is_the_mean_give_or_take_t_standard_errors():
    radius = 2.7764 * math.sqrt(2.5 / 5)
    assert mean_interval([1, 2, 3, 4, 5]) == pytest.approx((3 - radius, 3 + radius), abs=1e-4)


@pytest.mark.parametrize(("values", "sequential"), [([], False), ([1], False), ([1, 1, 1], True)])
def test_too_few_values_say_nothing(values, sequential):
    assert mean_interval(values, sequential=sequential) == (-math.inf, math.inf)


@pytest.mark.parametrize("count", [5, 20, 200])
def test_the_sequential_factor_is_where_the_bayes_factor_reaches_twenty(count):
    u, k = sequential_factor(count) ** 2 / (count - 1), count + 1
    assert k**-0.5 * ((1 + u) / (1 + u / k)) ** (count / 2) == pytest.approx(20)


def test_looking_after_every_value_misleads_students_interval_but_not_the_sequential_one():
    dice = random.Random(1)
    misled = {False: 0, True: 0}
    for _ in range(300):
        values = [dice.gauss(0, 1) for _ in range(80)]
        for sequential in misled:
            intervals = (mean_interval(values[:n], sequential=sequential) for n in range(5, 81))
            misled[sequential] += any(not low <= 0 <= high for low, high in intervals)
    assert misled[True] <= 0.05 * 300
    assert misled[False] > 0.2 * 300
