import pytest

from judge.judging.timing.warnings import copy_spread
from judge.scoring.times import Times
from tests.judging.simulation import Machine, times_of


def test_the_official_time_is_the_mean_over_rounds_of_the_sum_over_puzzles():
    times = Times([{"a": (100, 200), "b": (10, 20)}, {"a": (300, 600), "b": (50, 20)}])
    assert times.seconds("a") == pytest.approx(600e-6)
    assert times.seconds("b") == pytest.approx(50e-6)
    assert times.puzzle_seconds("a") == pytest.approx([200e-6, 400e-6])


def test_one_who_stopped_before_the_machine_slowed_does_not_overtake():
    times = times_of(fast=[100, 100, 200, 200], slow=[110, 110, None, None])
    assert times.seconds("fast") == pytest.approx(150e-6)
    assert times.seconds("slow") == pytest.approx(165e-6)
    assert sum(times.puzzle_seconds("slow")) == pytest.approx(times.seconds("slow"))


def test_groups_that_went_on_apart_keep_the_ratio_of_the_rounds_they_shared():
    times = times_of(a=[100, 50, None], b=[100, 50, None], c=[300, None, 900], d=[300, None, 900])
    assert times.seconds("c") / times.seconds("a") == pytest.approx(3)


def test_drift_that_everyone_shared_does_not_widen_an_interval():
    times = times_of(a=[100, 200, 300], b=[200, 400, 600])
    assert times.interval("a") == pytest.approx((200e-6, 200e-6))


def test_a_lone_entry_has_the_plain_interval_and_a_single_round_has_none():
    assert times_of(a=[90, 100, 110]).interval("a") == pytest.approx(
        (75.16e-6, 124.84e-6), rel=1e-3
    )
    assert times_of(a=[90]).interval("a") is None


def test_intervals_hold_the_true_time_about_95_times_in_100():
    held = 0
    for seed in range(400):
        machine, times, truth = Machine(seed, outliers=0, puzzles=1), Times(), 0
        for _ in range(10):
            times.add(machine.round({"a": 1e6, "b": 2e6, "c": 3e6}))
            truth += 2.718281828**machine.drift / 10
        low, high = times.interval("a")
        held += low <= truth <= high
    assert 0.92 * 400 <= held <= 0.98 * 400


@pytest.mark.parametrize("luck", [0.0, 0.03])
def test_the_luck_of_copies_is_told_from_noise(luck):
    machine = Machine(5, noise=0.02, outliers=0, copy_luck=luck, puzzles=10)
    times = Times(machine.round({"a": 5000, "b": 5100}) for _ in range(200))
    spread = copy_spread(["a", "b"], times)
    assert spread.estimate == pytest.approx(luck, abs=0.004)
    assert (spread.at_least > 0.01) == bool(luck)


def test_the_luck_of_copies_is_unknown_without_a_rival_of_like_speed():
    machine = Machine(5)
    times = Times(machine.round({"a": 500, "b": 5000}) for _ in range(20))
    assert copy_spread(["a", "b"], times) is None


def test_an_erratic_entry_does_not_blur_the_times_of_steady_ones():
    machine = Machine(9, noise=0.01, outliers=0)
    costs = {"a": 5000, "b": 5500, "erratic": lambda dice: 5000 * dice.lognormvariate(0, 0.3)}
    times = Times(machine.round(costs) for _ in range(20))
    assert times.interval("a").high / times.seconds("a") < 1.01
    assert times.interval("erratic").high / times.seconds("erratic") > 1.08
