"""Groups, read from a package and graded on made-up outcomes."""

import random
import subprocess
from fractions import Fraction
from importlib.resources import files

import pytest

from judge.contest.load import load_contest
from judge.results import Outcome, Verdict
from judge.scoring.grading import by_grading, grades, skipped
from tests.packages.examples import GROUPED, NEW, make

SCORING = f"{NEW}type: scoring\n"
VALIDATOR = {"output_validator/check.sh": "exit 42"}


def grading(folder, metadata, file_name, more=None, **groups):
    """`groups` has the settings of `top`, `secret`, `a` and `b`."""
    places = {"top": "", "secret": "secret/", "a": "secret/a/", "b": "secret/b/"}
    stated = {f"data/{places[name]}{file_name}": text for name, text in groups.items()}
    package = GROUPED | stated | {"problem.yaml": metadata} | (more or {})
    return load_contest(make(folder, package), part="secret").problems[0].grading


def outcome(word):
    """A verdict, a score such as 2.5, or a share such as x0.5."""
    if word.isupper():
        return Outcome(verdict=Verdict(word), score=0 if word == "AC" else None)
    if word.startswith("x"):
        return Outcome(verdict=Verdict.ACCEPTED, score=0, share=float(word[1:]))
    return Outcome(verdict=Verdict.ACCEPTED, score=float(word), score_is_points=True)


def graded(root, words):
    """On the sample, a's two cases and b's three: the verdict, the score and what is skipped."""
    outcomes = list(map(outcome, words.split()))
    earnings = by_grading(root, outcomes)
    assert sum(earnings.puzzles) == earnings.score
    failures = {n: each.verdict for n, each in enumerate(outcomes) if not each.accepted}
    return grades(root, outcomes)[""].verdict, earnings.score, sorted(skipped(root, failures))


@pytest.mark.parametrize("metadata", ["", NEW])
def test_pass_fail_is_all_or_nothing_and_stops_at_the_first_failure(tmp_path, metadata):
    root = grading(tmp_path, metadata, "testdata.yaml")
    assert graded(root, "AC AC AC AC AC AC") == ("AC", 100, [])
    assert graded(root, "WA AC AC AC AC AC") == ("WA", 0, [1, 2, 3, 4, 5])
    assert graded(root, "AC AC AC TLE RTE AC") == ("TLE", 0, [4, 5])


@pytest.mark.parametrize("version", ["legacy", "2023-07-draft"])
def test_subtasks_by_the_legacy_keys(tmp_path, version):
    root = grading(
        tmp_path,
        f"problem_format_version: {version}\ntype: scoring",
        "testdata.yaml",
        top="on_reject: continue\ngrader_flags: ignore_sample",
        secret="grader_flags: first_error accept_if_any_accepted",
        a="on_reject: break\ngrader_flags: min\naccept_score: 30",
        b="on_reject: break\ngrader_flags: min\naccept_score: 70",
    )
    assert root.max_score == 100
    assert graded(root, "WA AC AC AC AC AC") == ("AC", 100, [])
    assert graded(root, "AC AC AC WA AC AC") == ("AC", 30, [4, 5])
    assert graded(root, "AC TLE AC AC RTE AC") == ("TLE", 0, [2, 5])


def test_a_rejected_legacy_group_has_its_reject_score_unless_nothing_was_built(
    tmp_path,
):
    top = "on_reject: continue\ngrader_flags: always_accept\nreject_score: 0.5"
    root = grading(tmp_path, "type: scoring", "testdata.yaml", top=top, b="grader_flags: sum")
    assert graded(root, "AC WA AC AC AC WA")[:2] == ("AC", 1 + 1.5 + 0.5)
    assert graded(root, "CE CE CE CE CE CE")[1] == 0


@pytest.mark.slow
def test_the_default_grader_agrees_with_problemtools(tmp_path):
    theirs, dice = files("problemtools") / "support/default_grader", random.Random(15)
    modes = [
        "worst_error",
        "first_error",
        "always_accept",
        "sum",
        "avg",
        "min",
        "max",
        "accept_if_any_accepted",
    ]
    for turn in range(25):
        flags, top = dice.sample(modes, 3), "on_reject: continue\ngrader_flags: always_accept"
        b = f"grader_flags: {' '.join(flags)}\nreject_score: 1"
        root = grading(tmp_path / str(turn), "type: scoring", "testdata.yaml", top=top, b=b)
        words = dice.choices(["2", "3.5", "8", "WA", "TLE", "RTE", "MLE"], k=3)
        lines = "".join(f"{each} 1\n" if each.isupper() else f"AC {each}\n" for each in words)
        said = subprocess.check_output(["python3", theirs, *flags], input=lines, text=True).split()
        ours = grades(root, list(map(outcome, ["AC"] * 3 + words)))["secret/b"]
        assert ours.verdict == said[0]
        assert ours.score == pytest.approx(float(said[1]) if said[0] == "AC" else 1, abs=1e-6)


def test_without_groups_the_cases_share_a_hundred_points_exactly(tmp_path):
    root = grading(tmp_path, SCORING, "test_group.yaml", VALIDATOR)
    assert graded(root, "WA AC AC AC AC AC") == ("AC", 100, [])
    assert graded(root, "AC WA x0.5 7 AC AC") == ("WA", 57, [])


@pytest.mark.parametrize(
    ("file_name", "a", "b"),
    [
        ("test_group.yaml", "max_score: 30", "max_score: 70\nscore_aggregation: sum"),
        ("testdata.yaml", "scoring: {score: 30}", "scoring: {score: 70, aggregation: sum}"),
        ("testdata.yaml", "max_score: 30", "max_score: 70\nscoring: {aggregation: sum}"),
    ],
)
def test_groups_by_the_newer_keys(tmp_path, file_name, a, b):
    root = grading(tmp_path, SCORING, file_name, a=a, b=b)
    assert graded(root, "AC AC AC AC AC AC") == ("AC", 100, [])
    assert graded(root, "AC WA AC AC TLE AC") == ("WA", Fraction(140, 3), [2])


def test_a_group_is_not_run_unless_those_that_it_requires_pass(tmp_path):
    b = "max_score: 70\nscore_aggregation: min\nrequire_pass: [sample, secret/a]"
    root = grading(tmp_path, SCORING, "test_group.yaml", VALIDATOR, a="max_score: 30", b=b)
    assert graded(root, "AC AC AC x0.5 60 AC") == ("AC", 65, [])
    assert graded(root, "WA AC AC AC AC AC")[1:] == (30, [3, 4, 5])
    assert graded(root, "AC AC WA AC AC AC") == ("WA", 0, [3, 4, 5])
