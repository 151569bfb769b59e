"""Erratic entries and whole fields, on made-up times, through the real schedule and ranking."""

import math
from collections import Counter

import pytest

from tests.judging.simulation import (
    HUNDRED,
    Exact,
    contests,
    copies,
    method,
    pairs,
    parts_copies,
    play,
    puts_a_leader_behind,
)

pytestmark = pytest.mark.slow

CONTESTS = 100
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


def winners(make, margin, **options):
    """The shares of the contests that each won alone, or that both did."""
    played = (
        play(make(), Exact(seed), method(margin=margin), **options) for seed in range(CONTESTS)
    )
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
    won = winners(
        lambda: {"steady": steady(0.04), "wasteful": wasteful()},
        0.001,
        max_rounds=10_000,
        budget=60,
    )
    assert won["steady"] >= 0.95


@pytest.mark.parametrize(
    ("gap", "budgets", "count", "least"), [(0.07, [60], 40, 0.95), (0.03, [60, 600], 5, 0.8)]
)
def test_of_14_python_entries_the_slower_is_behind_and_no_copy_is(gap, budgets, count, least):
    costs = copies("usual", 13, 27_000) | {"slower": 27_000 * (1 + gap)}
    played = list(contests(costs, *budgets, count=count))
    assert sum(ranks[-1] == ["slower"] for ranks in played) >= least * count
    assert sum(map(parts_copies, played)) <= 0.05 * count


def test_copies_are_not_parted_when_there_is_evidence_against_only_some():
    costs = copies("quicker", 7, 27_000) | copies("slower", 7, 27_000 * 1.07)
    played = list(contests(costs, 60))
    assert {len(ranks) for ranks in played} == {1, 2}
    assert sum(map(parts_copies, played)) <= 2


def test_nor_are_they_in_a_dense_field_where_any_gap_might_be_picked():
    played = list(contests(pairs(7, 1.03), 60, count=200))
    assert sum(map(parts_copies, played)) <= 0.05 * 200
    assert any(len(ranks) > 1 for ranks in played)


def test_a_hundred_copies_of_four_programs_make_four_ranks():
    for ranks in contests(HUNDRED, 5, count=3):
        assert list(map(len, ranks)) == [10, 40, 30, 20]


def test_when_the_budget_ends_the_evidence_that_there_is_decides():
    played = contests({"a": 8000, "b": 8280}, 6, noise=0.05)
    assert sum(ranks == [["a"], ["b"]] for ranks in played) >= 38


def test_with_no_time_to_find_a_gap_those_beyond_a_cut_are_still_slower_than_its_leader():
    costs = pairs(20, 1.03)
    played = list(contests(costs, 0))
    assert all(len(ranks) > 1 for ranks in played)
    assert not any(puts_a_leader_behind(ranks, costs) for ranks in played)
