import random

import pytest
from msgspec.structs import replace

from judge.results import EntryReport, Outcome, PuzzleInfo, RecordedRank, Verdict
from judge.scoring.ranking import ranks, standings
from judge.scoring.times import Times
from tests.judging.simulation import method, times_of

PUZZLES = [PuzzleInfo(id=str(par), title="", par=par) for par in (3, 4, 0)]
STEADY = [1000, 1001, 999, 1000, 1000] * 20


def entry(name, *scores):
    outcomes = tuple(
        Outcome(verdict=Verdict.WRONG_ANSWER if score is None else Verdict.ACCEPTED, score=score)
        for score in scores
    )
    return EntryReport(name=name, outcomes=outcomes)


def ranked(times, rules=None, **scores):
    return list(ranks(scores, times, rules or method()))


def test_fewer_steps_beat_any_time():
    assert ranked(times_of(a=[9] * 5, b=[9000] * 5), a=11, b=10) == [["b"], ["a"]]


def test_the_highest_score_wins_where_the_game_says_so():
    puzzles = [PuzzleInfo(id="1", title="", par=None)]
    rows = standings([entry("a", 1), entry("b", 2.5)], puzzles, Times(), method(objective="max"))
    assert [(row.entry.name, row.rank) for row in rows] == [("b", 1), ("a", 2)]


def test_equal_steps_are_decided_by_time_and_not_by_name():
    assert ranked(times_of(a=[1050] * 100, z=STEADY), a=7, z=7) == [["z"], ["a"]]


def test_a_sure_gap_within_the_margin_shares_the_rank():
    times = times_of(a=[1008] * 100, z=STEADY)
    assert ranked(times, a=7, z=7) == [["z", "a"]]
    assert ranked(times, method(margin=0.005), a=7, z=7) == [["z"], ["a"]]


def test_a_gap_that_may_be_chance_shares_the_rank():
    times = times_of(a=[900] * 50 + [1140] * 50, z=STEADY)
    assert ranked(times, a=7, z=7) == [["z", "a"]]


def test_without_evidence_only_a_gap_that_noise_cannot_reach_counts():
    assert ranked(times_of(a=[1000], b=[1400]), a=7, b=7) == [["a", "b"]]
    assert ranked(times_of(a=[1000], b=[1600]), a=7, b=7) == [["a"], ["b"]]
    assert ranked(times_of(a=[*STEADY[1:], 500_000], z=STEADY), a=7, z=7) == [["z", "a"]]


def test_a_gap_needs_more_evidence_in_a_larger_table():
    slower = [1030 + 40 * (-1) ** n for n in range(30)]
    others = {f"other-{n}": [5000 + n] for n in range(99)}
    assert ranked(times_of(a=slower, z=STEADY[:30]), a=7, z=7) == [["z"], ["a"]]
    times = times_of(a=slower, z=STEADY[:30], **others)
    assert ranked(times, a=7, z=7, **dict.fromkeys(others, 8))[0] == ["z", "a"]


def test_a_wide_gap_needs_no_round_in_common():
    dice = random.Random(1)

    def runs(cost):
        return tuple(round(cost * dice.gauss(1, 0.05)) for _ in range(10))

    costs = {"a": 1000, "b": 1250, "pace": 9000}
    times = Times({n: runs(costs[n]) for n in (name, "pace")} for _ in range(5) for name in "ab")
    assert (times.differences("a", "b"), ranked(times, a=7, b=7)) == ([], [["a"], ["b"]])


def test_with_a_fixed_number_of_rounds_it_counts_at_once():
    times = times_of(a=[1020] * 5, z=STEADY[:5])
    assert ranked(times, method(sequential=False), a=7, z=7) == [["z"], ["a"]]


def test_taking_longer_in_any_round_never_earns_a_tie():
    dice, behind = random.Random(1), 0
    for _ in range(150):
        leader, ours = ([round(dice.gauss(mean, 40)) for _ in range(100)] for mean in (1000, 1022))
        if ranked(times_of(a=ours, z=leader), a=7, z=7) == [["z"], ["a"]]:
            behind += 1
            ours[dice.randrange(100)] += dice.choice([10, 300, 5000])
            assert ranked(times_of(a=ours, z=leader), a=7, z=7) == [["z"], ["a"]]
    assert 30 < behind < 120


def test_recorded_ranks_settle_the_ties_that_they_met_and_no_other():
    times = times_of(a=[1000], b=[1001], c=[1400], d=[1601], e=[2000])
    then = {"a": (7, 1), "b": (7, 2), "c": (7, 2), "d": (8, 4), "e": (8, 4)}
    recorded = {name: RecordedRank(score=s, rank=rank) for name, (s, rank) in then.items()}
    scores = {name: each.score for name, each in recorded.items()}
    assert list(ranks(scores, times, method(), recorded=recorded)) == [
        ["a"],
        ["b", "c"],
        ["d", "e"],
    ]
    adjusted = dict.fromkeys("ad", 7)
    assert list(ranks(adjusted, times, method(), recorded=recorded)) == [["a"], ["d"]]


def test_each_entry_is_held_against_its_ranks_leader():
    times = times_of(a=STEADY, b=[1007] * 100, c=[1014] * 100, d=[1021] * 100)
    assert ranked(times, a=7, b=7, c=7, d=7) == [["a", "b"], ["c", "d"]]


@pytest.mark.parametrize(("timed_more", "first"), [("", "abcdefgh"), ("abcdef", "abcd")])
def test_a_chain_is_cut_at_its_widest_gap_unless_another_is_surer(timed_more, first):
    chain = [1000, 1050, 1100, 1150, 1210, 1270, 1340, 1400, 1480, 1550]
    costs = dict(zip("abcdefghij", chain, strict=True))
    noisy = {  # neighbours are out of step, so that none can be told from the next
        name: [cost + 99 * (-1) ** (place + n) for n in range(20 if name in timed_more else 4)]
        for place, (name, cost) in enumerate(costs.items())
    }
    times = times_of(**noisy)
    rules = method(margin=0.2, sequential=False)
    assert ranked(times, rules, **dict.fromkeys(costs, 7))[0] == list(first)


def test_an_erratic_leader_does_not_tie_steady_entries_with_each_other():
    times = times_of(erratic=[800] * 50 + [1190] * 50, a=STEADY, b=[1030] * 100)
    assert ranked(times, erratic=7, a=7, b=7) == [["erratic", "a"], ["b"]]


def test_nor_does_an_erratic_follower():
    steady = {name: [1000 + 100 * n] * 100 for n, name in enumerate("abcd")}
    times = times_of(erratic=[1000] * 99 + [41_000], **steady)
    assert ranked(times, erratic=7, **dict.fromkeys(steady, 7))[:2] == [["a"], ["b"]]


@pytest.mark.parametrize(("sleepers", "places"), [("a", 2), ("z", 1), ("az", 1), ("", 1)])
def test_an_entry_that_slept_through_the_budget_buys_no_tie(sleepers, places):
    entries = [replace(entry(name, 3), sleeps=name in sleepers) for name in "az"]
    rows = standings(entries, PUZZLES[:1], times_of(a=[1050] * 2, z=[1000] * 2), method())
    assert len({row.rank for row in rows}) == places


def test_strict_gives_the_win_to_the_lowest_mean_however_close():
    times = times_of(a=[900, 1101], z=[1100, 900])
    assert ranked(times, method("strict"), a=7, z=7) == [["z"], ["a"]]


def test_without_a_tie_break_time_is_ignored():
    assert ranked(times_of(a=[9000] * 5, z=STEADY), method("none"), a=7, z=7) == [["z", "a"]]


def test_a_shared_rank_is_marked_and_the_next_one_skips():
    times = times_of(a=STEADY, b=STEADY, c=[2000] * 100)
    rows = standings([entry(name, 3) for name in "abc"], PUZZLES[:1], times, method())
    assert [(row.rank, row.too_close, row.rounds) for row in rows] == [
        (1, True, 100),
        (1, True, 100),
        (3, False, 100),
    ]


def test_failed_entries_come_last_by_puzzles_passed_then_by_steps_over_par():
    entries = [
        entry("always-none", None, None, 0),
        entry("detours", 9, 9, None),
        entry("nearly", 3, 5, None),
        entry("unbuilt", None, None, None),
        entry("wanders", 300, 400, 0),
    ]
    rows = standings(entries, PUZZLES, Times(), method())
    assert [(row.entry.name, row.rank, row.score, row.over_par) for row in rows] == [
        ("wanders", 1, 700, 693),
        ("nearly", None, None, 1),
        ("detours", None, None, 11),
        ("always-none", None, None, 0),
        ("unbuilt", None, None, 0),
    ]


def board_with_sloppy_entries(**changes):
    """Those called sloppy scored worse when timed."""
    field = {"sloppy": (3, 100), "sloppy-too": (3, 900), "steady": (3, 5000), "longer": (4, 50)}
    field["sloppy-alone"] = (2, 9000)
    entries = [
        EntryReport(
            name=name,
            outcomes=(Outcome(verdict=Verdict.ACCEPTED, score=score),),
            worse_when_timed=name.startswith("sloppy"),
        )
        for name, (score, _) in field.items()
    ]
    times = Times([{name: (spent,) for name, (_, spent) in field.items()}] * 5)
    puzzles = [PuzzleInfo(id="one", title="One", par=None)]
    rows = standings(entries, puzzles, times, replace(method(), **changes))
    return " ".join(f"{row.rank}:{row.entry.name}{'!' * row.lost_tie}" for row in rows)


@pytest.mark.parametrize("tie_break", ["adaptive", "strict"])
def test_timed_answers_that_score_worse_win_no_tie_and_cost_no_score(tie_break):
    board = board_with_sloppy_entries(tie_break=tie_break)
    assert board == "1:sloppy-alone 2:steady 3:sloppy! 3:sloppy-too! 5:longer"


def test_they_make_no_difference_where_time_is_ignored():
    board = board_with_sloppy_entries(tie_break="none")
    assert board == "1:sloppy-alone 2:sloppy 2:sloppy-too 2:steady 5:longer"
