"""`full_marks`."""

import json

import pytest

from tests.courses.support import CANVAS, MOODLE, filled, gradebook, marks_in, zipped_text
from tests.harness import write
from tests.in_process import append, typed

RULE = "Full marks are 2, and anything above them is a bonus."


def test_what_lies_above_full_marks_is_a_bonus_wherever_a_mark_is_shown(home):
    append(home / "puzzles/contest.yaml", "full_marks: 2\n")
    write(home, {"puzzles/sample/1.in": "7", "puzzles/sample/1.ans": "7"})
    assert "since it was judged (full_marks)" in typed(home, "feedback", "out", status=2).stderr
    typed(home, "kit", "kit")
    assert RULE in typed(home, "run", "all.zip").stdout

    content, said = filled(home, CANVAS.format("", ""), "--column", "Homework 4")
    assert marks_in(content, "Homework 4 (8)") == ["30.00", "45.00", "15.00"]
    assert "maximum" not in said
    content, said = filled(home, MOODLE.format("", ""))
    assert marks_in(content) == ["100.00", "50.00", ""]
    assert "no mark above the maximum: Full Marks\n" in said
    columns = "score", "full_marks", "of_which_bonus"
    rows = [[gradebook(home)[name][c] for c in columns] for name in ("Full Marks", "One Third")]
    assert rows == [["3", "2", "1"], ["1", "2", "0"]]
    assert "\nMark: 3 of 2, with a bonus of 1.\n" in zipped_text(home, "Full Marks_1")
    assert "\nMark: 1 of 2.\n" in zipped_text(home)

    typed(home, "publish", "site", "--reveal")
    typed(home, "audit", "site")
    for name in ("kit/RULES.md", "site/index.html", "site/judging.html"):
        assert RULE in (home / name).read_text()
    assert "of 2, with a bonus of 1<" in next(home.glob("site/*/full-marks*.html")).read_text()
    assert json.loads((home / "site/leaderboard.json").read_text())["full_marks"] == 2


def test_a_kit_seals_full_marks_and_the_samples_have_their_own(home):
    write(home, {"puzzles/sample/1.in": "1", "puzzles/sample/1.ans": "1"})
    typed(home, "kit", "kit")
    append(home / "puzzles/contest.yaml", "full_marks: 5\n")
    assert "seals have changed (full_marks)" in typed(home, "run", "all.zip").stderr
    assert "earn at most 3 of the full marks of 5" in typed(home, "feedback", "out").stderr
    assert "Full marks" not in typed(home, "run", "all.zip", "--sample").stdout


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("full_marks: 3", "no full marks under 'scoring: total'; set 'scoring: points'"),
        ("scoring: points\nfull_marks: 0", "contest.yaml:3: full_marks"),
    ],
)
def test_full_marks_that_mean_nothing_are_refused(home, settings, said):
    write(home, {"puzzles/contest.yaml": f"game: custom\n{settings}\n"})
    assert said in typed(home, "run", "all.zip", status=2).stderr
