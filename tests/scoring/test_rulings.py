"""What each kind of ruling does to the leaderboard."""

import pytest

from judge.results import EntryReport, Outcome, PuzzleInfo, Ruling, Verdict
from judge.scoring.ranking import ruled_standings
from judge.scoring.times import Times
from tests.judging.simulation import method

# `near` is within the margin of both its neighbours, which are not within it of each other.
MICROSECONDS = {"quick": 1000, "near": 1008, "far": 1016, "far-too": 1017}


def ruled(*decisions):
    right = Outcome(verdict=Verdict.ACCEPTED, score=3)
    entries = [EntryReport(name=name, outcomes=(right,)) for name in MICROSECONDS]
    entries.append(EntryReport(name="wrong", outcomes=(Outcome(verdict=Verdict.WRONG_ANSWER),)))
    rows, inapplicable = ruled_standings(
        entries,
        [PuzzleInfo(id="one", title="One", par=3)],
        Times([{name: (spent,) for name, spent in MICROSECONDS.items()}] * 5),
        method(sequential=False),
        [Ruling(kind=kind, entries=tuple(names), reason="because") for kind, *names in decisions],
    )
    board = " ".join(f"{row.rank or '-'}{'=' * row.too_close}:{row.entry.name}" for row in rows)
    return board, [each.problem for each in inapplicable]


UNRULED = "1=:quick 1=:near 3=:far 3=:far-too -:wrong"


@pytest.mark.parametrize(
    ("decisions", "board"),
    [
        ([], UNRULED),
        ([("disqualify", "quick")], "1=:near 1=:far 1=:far-too -:wrong -:quick"),
        ([("out_of_competition", "near")], "1:quick 2=:far 2=:far-too -:near -:wrong"),
        ([("order", "near")], "1:near 2:quick 3=:far 3=:far-too -:wrong"),
        ([("order", "far-too", "far")], "1=:quick 1=:near 3:far-too 4:far -:wrong"),
        (
            [("order", "far"), ("disqualify", "quick")],
            "1:far 2=:near 2=:far-too -:wrong -:quick",
        ),
    ],
)
def test_the_rest_are_ranked_as_if_an_entry_set_aside_had_not_entered(decisions, board):
    assert ruled(*decisions) == (board, [])


@pytest.mark.parametrize(
    "decision", [("order", "far", "quick"), ("order", "wrong"), ("disqualify", "absent")]
)
def test_a_ruling_that_does_not_fit_changes_nothing_and_is_reported(decision):
    board, [problem] = ruled(decision)
    assert board == UNRULED
    assert decision[1] in problem
