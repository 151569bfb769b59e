"""Erratic entries, on made-up times, through the real schedule and ranking."""

import math
from collections import Counter

import pytest

from tests.judging.simulation import Exact, method, play

pytestmark = pytest.mark.slow

CONTESTS = 200
NOISE = 0.02


def steady(mean=1.0):
    return lambda dice: 1e5 * mean * (1 + dice.gauss(0, NOISE))


def doubling(mean=1.0):
    """It takes twice as long in one round of twenty."""
    usual = steady(mean / 1.05)
    return lambda dice: usual(dice) * (2 if dice.random() < 0.05 else 1)


def drifting():
    """Its noise has an autocorrelation of 0.5."""
    noise = 0

    def cost(dice):
        nonlocal noise
        noise = 0.5 * noise + dice.gauss(0, NOISE * math.sqrt(0.75))
        return 1e5 * (1 + noise)

    return cost


def wasteful():
    """Of its ten runs of 0.4 ms a round, one in 300 wastes half a second."""
    usual = steady(0.04)
    return lambda dice: usual(dice) + sum(5e5 for _ in range(10) if dice.random() < 1 / 300)


def winners(make, margin):
    """The shares of the contests that each won alone, or that both did."""
    played = (play(make(), Exact(seed), method(margin=margin)) for seed in range(CONTESTS))
    counts = Counter("both" if len(ranks) == 1 else ranks[0][0] for ranks, _ in played)
    return Counter({name: count / CONTESTS for name, count in counts.items()})


@pytest.mark.parametrize(
    ("rival", "most"), [(steady, 0.05), (doubling, 0.1)], ids=["normal", "doubling"]
)
def test_equal_means_are_seldom_separated_even_with_no_margin_to_help(rival, most):
    assert 1 - winners(lambda: {"steady": steady(), "rival": rival()}, 0)["both"] <= most


def test_nor_are_they_where_noise_carries_over():
    assert 1 - winners(lambda: {"a": drifting(), "b": drifting()}, 0)["both"] <= 0.1


def test_an_erratic_entry_that_is_slower_seldom_wins():
    assert winners(lambda: {"steady": steady(), "slower": doubling(1.02)}, 0)["slower"] <= 0.05


def test_a_rare_waste_of_time_earns_no_tie():
    won = winners(lambda: {"steady": steady(0.04), "wasteful": wasteful()}, 0.01)
    assert won["steady"] >= 0.95
