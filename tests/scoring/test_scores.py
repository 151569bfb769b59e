"""Scores and ranks from made-up outcomes."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from judge.results import (
    METHOD_VERSION,
    EntryReport,
    LatePenalty,
    Method,
    Outcome,
    ProblemMethod,
    PuzzleInfo,
    Ruling,
    Verdict,
)
from judge.scoring.formats.relative import relative
from judge.scoring.ranking import ruled_standings
from judge.scoring.scores import score_entries
from judge.scoring.times import Times

CRASH = Outcome(verdict=Verdict.CRASH)


def outcome(score):
    """A number is an accepted answer with that score, and None a crash."""
    if isinstance(score, Outcome):
        return score
    return CRASH if score is None else Outcome(verdict=Verdict.ACCEPTED, score=score)


def field(**scores):
    return [EntryReport(name=n, outcomes=tuple(map(outcome, each))) for n, each in scores.items()]


def puzzles(*weights, problem=""):
    """A name is a group's."""
    keys = ({"group": each} if isinstance(each, str) else {"points": each} for each in weights)
    return [
        PuzzleInfo(id=f"{problem}{n}", title="", par=None, problem=problem, **each)
        for n, each in enumerate(keys)
    ]


def problem(scoring, objective="min", **more):
    return ProblemMethod(scoring=scoring, objective=objective, **more)


def method(*problems, late=None):
    return Method(
        version=METHOD_VERSION,
        objective=problems[0].objective if problems[0].scoring == "total" else "max",
        problems=problems,
        late=late,
        tie_break="strict",
        margin=0,
        sequential=False,
    )


def exactly(entries, infos, how, *rulings):
    return {name: s.exact for name, s in score_entries(entries, infos, how, rulings).items()}


def table(entries, infos, how, *rulings, rounds=()):
    rows, inapplicable = ruled_standings(entries, infos, Times(rounds), how, rulings)
    assert not inapplicable
    return {row.entry.name: row for row in rows}


def ruling(kind, name, **more):
    return Ruling(kind=kind, entries=(name,), reason="so decided", **more)


def test_under_a_total_only_an_entry_that_passed_every_puzzle_has_a_score():
    entries = field(right=[0.1, 0.2], wrong=[0, None])
    scores = exactly(entries, puzzles(1, 1), method(problem("total")))
    assert scores == {"right": Fraction(3, 10), "wrong": None}


def test_points_are_earned_by_passing_and_a_group_is_all_or_nothing():
    how = method(problem("points", groups={"large": 60}))
    entries = field(all=[9, 9, 9, 9], most=[1, 1, 1, None], few=[None, 1, 1, 1], none=[None] * 4)
    rows = table(entries, puzzles(10, 0.5, "large", "large"), how)
    assert [(name, row.rank, row.score, row.points) for name, row in rows.items()] == [
        ("all", 1, 70.5, (10, 0.5, 30, 30)),
        ("few", 2, 60.5, (0, 0.5, 30, 30)),
        ("most", 3, 10.5, (10, 0.5, 0, 0)),
        ("none", 4, 0, (0, 0, 0, 0)),
    ]


def test_a_group_is_shared_out_equally_and_points_that_cancel_out_are_still_shown():
    tenth, half = (replace(outcome(0), share=share) for share in (0.1, 0.5))
    loss = replace(outcome(-2), score_is_points=True)
    how = method(problem("points", groups={"both": 20}))
    [row] = table(field(one=[loss, tenth, half]), puzzles(1, "both", "both"), how).values()
    assert (row.score, row.points) == (0, (-2, 1, 1))


def test_a_perfect_entry_earns_exactly_what_a_problem_is_worth():
    how, thirds = method(problem("points", id="a", worth=10)), puzzles(*[100 / 3] * 3, problem="a")
    assert exactly(field(perfect=[0, 0, 0]), thirds, how) == {"perfect": 10}


def test_a_checker_gives_a_share_or_the_points_and_a_group_earns_its_worst():
    tenth, half = (replace(outcome(0), share=share) for share in (0.1, 0.5))
    seven = replace(outcome(7), score_is_points=True)
    entries = field(shares=[tenth, half, tenth], points=[seven, seven, 0])
    how = method(problem("points", groups={"both": 20}))
    assert exactly(entries, puzzles(3, "both", "both"), how) == {
        "shares": Fraction(23, 10),
        "points": 14,
    }


@pytest.mark.parametrize(
    ("own", "best", "objective", "earns"),
    [
        (30, 10, "min", Fraction(100, 3)),
        (10, 30, "max", Fraction(100, 3)),
        (0.3, 0.1, "min", Fraction(100, 3)),
        (0, 0, "min", 100),
        (0, 0, "max", 100),
        (5, 0, "min", 0),
        (0, 5, "max", 0),
        (-8, -10, "min", 80),
        (-10, -8, "max", 80),
        (3, -10, "min", 0),
        (-3, 10, "max", 0),
        (None, 10, "min", 0),
        (5, 10, "min", 200),
        (0, 10, "min", 100),
        (5, None, "min", 100),
    ],
)
def test_a_relative_score_is_defined_for_any_two_numbers(own, best, objective, earns):
    assert relative(own, best, objective) == earns


def test_one_large_case_no_longer_outweighs_the_rest_and_one_failure_costs_only_itself():
    entries = field(large=[20, 20, 800], small=[10, 10, 1000], fails=[10, 10, None])
    rows = table(entries, puzzles(1, 1, 1), method(problem("relative")))
    assert [(name, r.rank, round(r.score, 2), r.best, r.sole_best) for name, r in rows.items()] == [
        ("small", 1, 93.33, 2, 0),
        ("large", 2, 66.67, 1, 1),
        ("fails", 2, 66.67, 2, 0),
    ]


def test_relative_scores_are_weighted_by_points():
    scores = exactly(field(a=[1, 4], b=[2, 1]), puzzles(3, 1), method(problem("relative")))
    assert scores == {"a": Fraction(325, 4), "b": Fraction(250, 4)}


@pytest.mark.parametrize("kind", ["disqualify", "out_of_competition"])
def test_an_entry_that_is_set_aside_sets_no_best(kind):
    entries, how = field(aside=[1], first=[2], second=[4]), method(problem("relative"))
    rows = table(entries, puzzles(1), how, ruling(kind, "aside"))
    assert [(name, r.rank, r.score, r.sole_best) for name, r in rows.items()] == [
        ("first", 1, 100, 1),
        ("second", 2, 50, 0),
        ("aside", None, 200, 0),
    ]


def test_equal_scores_tie_where_floats_would_differ():
    ratios = [3, 6, 7, 9]
    assert 100 / 3 + 100 / 6 + 100 / 7 + 100 / 9 != 100 / 9 + 100 / 7 + 100 / 6 + 100 / 3
    entries = field(best=[1] * 4, forwards=ratios, backwards=ratios[::-1])
    rows = table(entries, puzzles(1, 1, 1, 1), method(problem("relative")))
    assert [row.rank for row in rows.values()] == [1, 2, 2]


def test_time_breaks_a_tie_only_among_entries_that_passed_everything():
    entries = field(slow=[0, 0], fast=[0, 0], failing=[0, None], failing_too=[0, None])
    rounds = [{"slow": (9, 9), "fast": (1, 1), "failing": (0, 0)}]
    rows = table(entries, puzzles(1, 0), method(problem("points")), rounds=rounds)
    assert {name: row.rank for name, row in rows.items()} == {
        "fast": 1,
        "slow": 2,
        "failing": 2,
        "failing_too": 2,
    }


SEVERAL = problem("points", id="a", worth=60), problem("relative", "max", id="b", worth=40)
THEIR_PUZZLES = [*puzzles(1, 2, problem="a"), *puzzles(1, problem="b")]


def test_each_problem_is_scaled_to_its_worth_and_costs_only_itself():
    skipped = Outcome(verdict=Verdict.NOT_ATTEMPTED)
    entries = field(both=[0, None, 5], one=[skipped, skipped, 10])
    rows = table(entries, THEIR_PUZZLES, method(*SEVERAL))
    assert [(row.rank, row.score, row.problems) for row in rows.values()] == [
        (1, 40, {"a": 20, "b": 20}),
        (1, 40, {"a": 0, "b": 40}),
    ]


@pytest.mark.parametrize(("days", "score"), [(0, 100), (1, 94), (3, 82), (4, 40)])
def test_lateness_costs_a_share_of_its_own_problem(days, score):
    [entry] = field(tardy=[0, 0, 1])
    how = method(*SEVERAL, late=LatePenalty(per_day=0.1, max_days=3))
    row = table([replace(entry, days_late={"a": days})], THEIR_PUZZLES, how)["tardy"]
    assert (row.score, row.problems["b"]) == (score, 40)
    assert [each.by for each in row.adjustments] == [score - 100] * (days > 0)


def test_adjustments_add_up_change_ranks_and_give_no_score_to_an_entry_without_one():
    entries = field(first=[3], second=[5], failed=[None])
    rulings = [ruling("adjust", name, by=by) for name, by in [("second", -1), ("second", -1.5)]]
    rulings.append(ruling("adjust", "failed", by=-9))
    rows = table(entries, puzzles(1), method(problem("total")), *rulings)
    assert [(name, row.rank, row.score, row.total) for name, row in rows.items()] == [
        ("second", 1, 2.5, 5),
        ("first", 2, 3, 3),
        ("failed", None, None, None),
    ]


NUMBERS = st.integers(-9, 9) | st.integers(-9999, 9999).map(lambda n: n / 1000)
SEEDED = settings(derandomize=True, database=None, max_examples=150, deadline=None)


@st.composite
def contests(draw):
    scoring = draw(st.sampled_from(["total", "points", "relative"]))
    weight = st.sampled_from([0, 0.1, 1, 7, *["x", "y"] * (scoring == "points")])
    weights = draw(st.lists(weight, min_size=1, max_size=5))
    row = st.lists(NUMBERS | st.none(), min_size=len(weights), max_size=len(weights))
    rows = draw(st.lists(row, min_size=1, max_size=4))
    how = problem(scoring, draw(st.sampled_from(["min", "max"])), groups={"x": 0.3, "y": 5})
    return {f"e{n}": each for n, each in enumerate(rows)}, weights, method(how)


@SEEDED
@given(contests(), st.randoms())
def test_no_order_of_entries_or_puzzles_changes_a_score_or_a_rank(contest, dice):
    scores, weights, how = contest
    order = dice.sample(range(len(weights)), len(weights))
    names = dice.sample(list(scores), len(scores))
    shuffled = field(**{name: [scores[name][n] for n in order] for name in names})
    tables = (
        table(field(**scores), puzzles(*weights), how),
        table(shuffled, puzzles(*(weights[n] for n in order)), how),
    )
    one, other = ({n: (r.score, r.rank, r.best, r.sole_best) for n, r in t.items()} for t in tables)
    assert one == other


@SEEDED
@given(contests(), NUMBERS, st.data())
def test_a_better_answer_never_lowers_ones_own_score_or_rank(contest, other, data):
    scores, weights, how = contest
    position = data.draw(st.integers(0, len(weights) - 1))
    before = table(field(**scores), puzzles(*weights), how)["e0"]
    own, pick = scores["e0"][position], min if how.problems[0].objective == "min" else max
    scores["e0"][position] = other if own is None else pick(own, other)
    after = table(field(**scores), puzzles(*weights), how)["e0"]
    if before.score is not None:
        assert (
            after.score <= before.score if how.objective == "min" else after.score >= before.score
        )
        assert after.rank <= before.rank
    if how.problems[0].scoring == "relative":
        assert 0 <= after.score <= 100
