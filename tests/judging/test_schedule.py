import itertools
import re

import pytest

from tests.judging.simulation import Exact, Machine, Played, contests, copies, method, pairs, play


@pytest.mark.parametrize("copy_luck", [0, 0.02])
def test_equal_entries_are_seldom_separated_even_with_no_margin_to_help(copy_luck):
    outcomes = [
        play(
            {"a": 600, "b": 600},
            Machine(seed, copy_luck=copy_luck),
            method(margin=0),
        )
        for seed in range(60)
    ]
    assert sum(len(ranks) == 2 for ranks, _ in outcomes) <= 0.05 * 60


def test_three_percent_is_told_apart_and_never_the_wrong_way():
    outcomes = [play({"a": 618, "z": 600}, Machine(seed))[0] for seed in range(100)]
    assert outcomes.count([["z"], ["a"]]) >= 95
    assert [["a"], ["z"]] not in outcomes


def test_a_long_chain_of_close_entries_does_not_collapse():
    costs = {f"entry-{index}": 600 * 5 ** (index / 300) for index in range(300)}
    ranks, _ = play(costs, Machine(1, puzzles=10), budget=0)
    assert len(ranks) > 6
    assert all(max(map(costs.get, rank)) < 1.5 * min(map(costs.get, rank)) for rank in ranks)


def test_where_a_chain_is_cut_the_budget_goes_to_those_beside_the_cut():
    costs = pairs(20, 1.03) | copies("leader", 6, 27_000)
    machine = Machine(0, noise=0.115, puzzles=10)
    contest = Played(costs, machine, method(margin=0.001), dict.fromkeys(costs, 0))
    first, second = contest.time(0)
    [(_, remedy)] = contest.warnings
    assert f"if {second[0]} is" in remedy
    assert f"slower than {first[-1]}, as it seems, `judge run --budget" in remedy

    first, second, *_ = contest.time(30)
    count = contest.timer.times.count
    assert min(count(first[-1]), count(second[0])) > 10
    assert count(first[0]) == 5


@pytest.mark.slow
def test_a_winner_that_is_clear_of_such_a_chain_is_found_first():
    costs = {"winner": 25_000} | {f"entry-{n}": 27_000 * 1.02**n for n in range(30)}
    assert sum(ranks[0] == ["winner"] for ranks in contests(costs, 60, count=10)) >= 9


def test_the_advice_names_the_highest_open_gap_and_one_that_is_quicker_to_show():
    def noisy(mean):
        changes = itertools.cycle((0, 0.05, -0.05, 0, 0.05, -0.05))
        return lambda _: 1e5 * (mean + next(changes))

    costs = {"a": lambda _: 1e5, "b": noisy(1.005), "y": lambda _: 1e5, "z": noisy(1.03)}
    machine, scores = Exact(0), {"a": 1, "b": 1, "y": 2, "z": 2}
    contest = Played(costs, machine, method(margin=0.001), scores)
    contest.time(0)
    [(_, remedy)] = contest.warnings
    assert re.findall(r"if (\w) is", remedy) == ["b", "z"]


def test_only_close_rivals_with_equal_steps_go_on():
    costs = {"a": 600, "b": 600, "far": 2000, "longer": 600}
    _, times = play(costs, Machine(2), scores={"a": 1, "b": 1, "far": 1, "longer": 2})
    assert times.count("a") == times.count("b") > 5
    assert times.count("far") == times.count("longer") == 5


def test_rivals_stop_once_known_to_lie_within_the_margin():
    ranks, times = play({"a": 6000, "b": 6000}, Machine(3, noise=0.01, outliers=0))
    assert len(ranks) == 1
    assert times.count("a") == 100


@pytest.mark.parametrize(("cost", "needed"), [(1020, 100), (1040, 100), (1082, 50)])
def test_while_there_is_time_a_small_gap_waits_for_rare_slow_rounds(cost, needed):
    ranks, times = play({"a": cost, "z": 1000}, Machine(1, noise=0.001, outliers=0))
    assert (ranks, times.count("a")) == ([["z"], ["a"]], needed)


def test_rivals_stop_at_max_rounds():
    _, times = play({"a": 600, "b": 600}, Machine(4, noise=0.3), max_rounds=17)
    assert times.count("a") == times.count("b") == 17


def test_the_budget_goes_to_the_top_of_the_table_first():
    costs = {"a": 600, "b": 600, "y": 6000, "z": 6000}
    _, times = play(costs, Machine(5, noise=0), budget=0.05)
    assert [times.count(name) > 5 for name in costs] == [True, True, False, False]


def test_a_slow_entry_is_repeated_only_if_it_has_a_close_rival():
    costs = {"fast": 600, "slow": 1e6, "slower": 1.3e6, "slowest": 1e7}
    ranks, times = play(costs, Machine(6, noise=0.01))
    assert ranks == [[name] for name in costs]
    assert [times.count(name) for name in costs] == [5, 15, 15, 1]


@pytest.mark.parametrize("tie_break", ["strict", "adaptive"])
def test_a_fixed_number_of_rounds_is_run_by_all(tie_break):
    costs = {"a": 600, "b": 600, "slow": 1e7}
    _, times = play(costs, Machine(7), method(tie_break, sequential=False))
    assert [times.count(name) for name in costs] == [5, 5, 5]


def test_an_erratic_entry_is_judged_by_its_mean():
    costs = {"steady": 4000, "erratic": lambda dice: dice.choice([1200, 10_000])}
    outcomes = [play(costs, Machine(seed), max_rounds=10_000)[0] for seed in range(40)]
    assert outcomes.count([["steady"], ["erratic"]]) >= 38


def test_a_twin_that_one_hitch_puts_far_behind_is_timed_again():
    rounds = itertools.count()
    costs = {"a": 600, "b": lambda _: 6000 if next(rounds) == 3 else 600, "c": 700, "d": 1100}
    ranks, _ = play(costs, Machine(1))
    assert [sorted(rank) for rank in ranks] == [["a", "b"], ["c"], ["d"]]


def test_an_entry_that_is_now_quick_and_now_very_slow_ties_nobody_else():
    rounds = itertools.count()
    costs = {"a": 600, "b": 700, "c": 800, "wild": lambda _: 4e6 if next(rounds) % 2 else 600}
    assert play(costs, Machine(1), budget=10)[0] == [[name] for name in costs]


def test_a_sleeper_gets_its_extra_rounds_after_the_others():
    costs = {"a": 600, "b": 618, "sleeper": 600}
    ranks, times = play(costs, Machine(8), sleepers={"sleeper"})
    assert ranks[-1] == ["b"]
    assert times.rounds[5].keys() == {"a", "b"}
    assert times.count("sleeper") > 5


def test_twins_at_the_top_leave_the_others_their_share_of_the_budget():
    costs = {"a": 600, "b": 600, "y": 6000, "z": 6300}
    ranks, times = play(costs, Machine(5), method(margin=0), max_rounds=5000, budget=10)
    assert list(map(sorted, ranks)) == [["a", "b"], ["y"], ["z"]]
    assert times.count("a") > 200


def test_an_entry_that_has_had_its_rounds_still_meets_a_late_rival():
    costs = {"a": 600, "b": 600, "sleeper": 624}
    ranks, times = play(costs, Machine(9), method(margin=0), sleepers={"sleeper"})
    assert ranks[-1] == ["sleeper"]
    assert min(times.count("sleeper"), times.count("a") - 200) > 50
