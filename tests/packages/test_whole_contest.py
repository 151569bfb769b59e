"""A package through every command."""

import json
import re

import pytest

from judge.organising.verifying.jury_runs import JuryRuns
from tests.in_process import append, contents, typed
from tests.packages.examples import (
    ADDS,
    ADDS_SMALL,
    BISECTS,
    GROUPED,
    GUESS,
    LEGACY,
    NEW,
    PLAIN,
    Link,
    beneath,
    make,
    zipped,
)

pytestmark = pytest.mark.usefixtures("host")

SUBTASKS = GROUPED | {
    "problem.yaml": f"# SECRET\n{NEW}type: scoring\nconstants: {{most: 999, seed: SECRET}}",
    "statement/problem.en.md": "Up to {{most}}. ![](figure.svg)",
    "statement/problem.sv.tex": "% SECRET\n\\constant{most} \\includegraphics{plot}",
    "statement/figure.svg": "<svg/>",
    "statement/plot.png": "png",
    "statement/solution.tex": "SECRET",
    "statement/draft.png": "SECRET",
    "solution/solution.en.md": "SECRET",
    "attachments/tool.py": "print()",
    "submissions/accepted/adds.sh": f"{ADDS}# SECRET",
    "data/sample/1.yaml": "description: SECRET\noutput_validator_args: [float_tolerance, '0.5']",
    "data/sample/1.desc": "SECRET",
    "data/secret/a/test_group.yaml": "max_score: 30",
    "data/secret/b/test_group.yaml": "max_score: 70",
    "data/secret/b/4.in": Link("../a/1.in"),
    "data/secret/b/4.ans": Link("../a/1.ans"),
}


@pytest.mark.parametrize("name", ["sum", "sum.zip"])
@pytest.mark.smoke
def test_a_package_by_itself_from_the_kit_to_the_audit(tmp_path, name):
    files = {name: zipped(SUBTASKS)} if name.endswith("zip") else beneath(name, SUBTASKS)
    make(tmp_path, files | {"adds.sh": ADDS, "small.sh": ADDS_SMALL, "near.sh": "echo 3.4"})
    package = "--puzzles", name
    fingerprint = typed(tmp_path, "kit", "kit", *package).stdout.split()[-1]
    kit = contents(tmp_path / "kit")
    assert sorted(each.removeprefix("puzzles/package/") for each in kit if "package/" in each) == [
        "attachments/tool.py",
        *("data/sample/1.ans", "data/sample/1.in", "data/sample/1.yaml", "problem.yaml"),
        *("statement/figure.svg", "statement/plot.png"),
        *("statement/problem.en.md", "statement/problem.sv.tex"),
    ]
    assert not any(b"SECRET" in each or b"560" in each for n, each in kit.items() if "package" in n)
    assert kit["puzzles/package/statement/problem.en.md"].startswith(b"Up to 999.")
    assert b"| CPU time | 1 s |" in kit["RULES.md"]
    typed(tmp_path / "kit", "validate", "../near.sh")

    for entry in ("adds.sh", "small.sh"):
        typed(tmp_path, "submit", entry, *package)
    said = typed(tmp_path, "run", "entries", *package).stderr
    assert not re.search("warning: (?!the machine was busy)", said)
    typed(tmp_path, "publish", "site", "--reveal")
    typed(tmp_path, "feedback", "marks")
    board = json.loads((tmp_path / "site/leaderboard.json").read_text())
    assert [(each["name"], each["score"]) for each in board["entries"]] == [
        ("adds", 100),
        ("small", 30),
    ]
    assert not any("submissions" in each for each in contents(tmp_path / "site"))
    typed(tmp_path, "audit", "site", "--fingerprint", fingerprint)
    append(tmp_path / "site/puzzles/package/data/secret/a/test_group.yaml", "\n# edited")
    typed(tmp_path, "audit", "site", status=1)
    assert (tmp_path / f"{name}.seal.json").exists()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("data/secret/1.ans", "0"),
        ("data/testdata.yaml", "on_reject: continue"),
        ("include/c/a.h", ""),
    ],
)
def test_a_package_that_changed_after_the_run_is_not_published(tmp_path, name, text):
    make(tmp_path, beneath("puzzles", LEGACY) | {"entries/adds.sh": ADDS})
    typed(tmp_path, "run", "entries", "--rounds", 0)
    make(tmp_path / "puzzles", {"statement/problem.en.md": "Clearer."})
    typed(tmp_path, "publish", "site")
    make(tmp_path / "puzzles", {name: text})
    assert "has changed since it was judged" in typed(tmp_path, "publish", "site", status=2).stderr


def test_packages_among_a_contests_problems(tmp_path):
    files = {
        "puzzles/contest.yaml": "problems: {sum: 40, guess: 50, own: 10}\ntie_break: none",
        "puzzles/sum.zip": zipped(SUBTASKS),
        **beneath("puzzles/guess", GUESS | {"submissions/accepted/bisects.sh": BISECTS}),
        **beneath("puzzles/own", {"contest.yaml": "game: custom", "1.in": "1 1", "1.ans": "2"}),
        **beneath("entries/all", {"sum.sh": ADDS, "guess.sh": BISECTS, "own.sh": ADDS}),
        **beneath("entries/some", {"sum.sh": ADDS_SMALL}),
    }
    make(tmp_path, files)
    verified = json.loads(typed(tmp_path, "verify", "--json").stdout)
    assert [(each["id"], each["time_limit"]) for each in verified["problems"]] == [
        ("sum", 1),
        ("guess", 0.2),
    ]
    fingerprint = typed(tmp_path, "kit", "kit").stdout.split()[-1]
    kit = contents(tmp_path / "kit/puzzles/guess/package")
    assert sorted(kit) == [
        *("NOT-JUDGED-HERE.txt", "data/sample/1.interaction"),
        *("problem.yaml", "statement/problem.en.md"),
    ]
    typed(tmp_path / "kit", "validate", "../entries/all/sum.sh")
    refused = typed(tmp_path / "kit", "validate", "../entries/all/guess.sh", status=2)
    assert "a problem that cannot be judged with this kit" in refused.stderr
    found = json.loads(typed(tmp_path, "run", "entries", "--json").stdout)["entries"]
    assert [each["problems"] for each in found] == [
        {"sum": 40, "guess": 50, "own": 10},
        {"sum": 12, "guess": 0, "own": 0},
    ]
    typed(tmp_path, "publish", "site", "--reveal")
    typed(tmp_path, "audit", "site", "--fingerprint", fingerprint)


@pytest.mark.parametrize(
    "changes",
    [
        {"output_validator/check.sh": "exit 42 # SECRET"},
        {"include/default/table.txt": "SECRET"},
        {"data/sample/1.ans": "SECRET", "data/sample/1.out": "3"},
    ],
)
def test_a_kit_that_lacks_what_judging_needs_gives_no_verdict(tmp_path, changes):
    make(tmp_path, beneath("puzzles", PLAIN | changes) | {"adds.sh": ADDS})
    typed(tmp_path, "kit", "kit")
    kit = contents(tmp_path / "kit")
    assert not any(b"SECRET" in each for each in kit.values())
    assert "puzzles/package/data/sample/1.in" in kit and b"YOUR-ENTRY" not in kit["RULES.md"]
    refused = typed(tmp_path / "kit", "validate", "../adds.sh", status=2)
    assert "cannot be judged with this kit" in refused.stderr


def test_a_package_without_samples_still_takes_submissions(tmp_path):
    files = {name: content for name, content in PLAIN.items() if "sample" not in name}
    make(tmp_path, beneath("puzzles", files) | {"adds.sh": ADDS})
    assert "It was not tried" in typed(tmp_path, "submit", "adds.sh").stdout
    assert re.search(r"1 +adds +100", typed(tmp_path, "run", "entries", "--rounds", 0).stdout)


def test_with_nothing_to_derive_a_limit_from_the_usual_one_holds_and_that_is_said(tmp_path):
    files = PLAIN | {"problem.yaml": NEW, "submissions/accepted/adds.sh": None}
    make(tmp_path, beneath("puzzles", files) | {"adds.sh": ADDS})
    assert "to derive one from, so it is 5 s" in typed(tmp_path, "validate", "adds.sh").stderr


def test_the_kit_says_what_it_leaves_out_and_counts_the_samples_that_it_has(tmp_path):
    unshown = {"data/sample/2.in": "8", "data/sample/2.ans": "", "statement/old.png": ""}
    make(tmp_path / "puzzles", GUESS | unshown)
    done = typed(tmp_path, "kit", "kit")
    assert "the kit leaves out statement/old.png, which no statement uses" in done.stderr
    assert "RULES.md and 1 sample to" in done.stdout


@pytest.mark.parametrize("changes", [{}, {"output_validator/check.sh": "exit 42"}])
def test_a_kit_without_a_statement_or_samples_says_so(tmp_path, changes):
    files = {n: each for n, each in PLAIN.items() if "sample" not in n and "statement" not in n}
    make(tmp_path, beneath("puzzles", files | changes) | {"adds.sh": ADDS})
    said = typed(tmp_path, "kit", "kit").stderr
    assert "puzzles has no statement" in said and "has no samples to judge, so `judge val" in said
    rules = (tmp_path / "kit/RULES.md").read_text()
    assert "There are no samples" in rules and not re.search("YOUR-ENTRY|only to be read", rules)
    refused = typed(tmp_path / "kit", "validate", "../adds.sh", status=2)
    assert "has no samples to judge" in refused.stderr


def test_a_promised_limit_stands_with_a_warning_when_another_would_be_derived(
    tmp_path, monkeypatch
):
    make(tmp_path / "puzzles", PLAIN | {"problem.yaml": f"{NEW}uuid: {tmp_path}"})
    first = typed(tmp_path, "kit", "kit")
    assert "promised" not in typed(tmp_path, "kit", "kit").stderr
    monkeypatch.setattr(JuryRuns, "slowest_run", lambda *_: 1.2)
    verified, second = typed(tmp_path, "verify", "--no-data"), typed(tmp_path, "kit", "kit")
    for done in (verified, second):
        assert "limit of 1 s that the kit promised, though it would now be 3 s" in done.stderr
    assert second.stdout == first.stdout


def test_a_kit_may_not_lie_in_a_package_that_is_kept_elsewhere(tmp_path):
    make(tmp_path, beneath("sum", PLAIN) | {"puzzles/contest.yaml": "package: ../sum"})
    assert "which must stay private" in typed(tmp_path, "kit", "sum/kit", status=2).stderr
