"""Points, penalties and provisional puzzles, through the commands."""

import csv
import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from judge.judging.workers import checker as checker_module
from tests.harness import write
from tests.in_process import append, contents, typed

DOUBLES = "read -r n; echo $((2 * n))"
SMALL_ONLY = "read -r n; echo $((2 * n % 100))"
FORMATS = ("index.html", "leaderboard.txt", "leaderboard.md", "leaderboard.csv", "leaderboard.json")


def doubling(**inputs):
    return {
        f"puzzles/{name.replace('_', '/')}.{suffix}": f"{number * factor}\n"
        for name, number in inputs.items()
        for suffix, factor in (("in", 1), ("ans", 2))
    }


@pytest.fixture
def course(tmp_path, host):
    settings = "game: custom\nscoring: points\ngroups: {large: 8}\ntie_break: none\n"
    files = doubling(a=1, b=2, large_a=30, large_b=7777, sample_a=5, provisional_okapi=4321)
    write(tmp_path, files | {"puzzles/contest.yaml": settings})
    write(tmp_path, {"entries/doubles.sh": DOUBLES, "entries/small-only.sh": SMALL_ONLY})
    return tmp_path


def run(folder, *flags):
    results = json.loads(typed(folder, "run", "entries", "--json", *flags).stdout)
    return results | {"by_name": {entry["name"]: entry for entry in results["entries"]}}


def scores(results):
    return [(entry["name"], entry["rank"], entry["score"]) for entry in results["entries"]]


def test_points_without_a_checker_from_the_kit_to_the_audit(course):
    typed(course, "kit", "kit")
    assert "only if all its puzzles are passed: large 8" in (course / "kit/RULES.md").read_text()
    assert "Accepted" in typed(course / "kit", "validate", course / "entries/doubles.sh").stdout
    write(course, {"entries/broken.c": "int main( {"})
    results = run(course)
    assert scores(results) == [("doubles", 1, 10), ("small-only", 2, 2), ("broken", 3, 0)]
    failed = results["by_name"]["small-only"]["runs"][3]
    assert (failed["reason"], failed["judge_message"]) == (
        "line 1: '54' is not the answer",
        "the answer has '15554' there",
    )

    typed(course, "feedback", "private")
    assert "15554" not in (course / "private/small-only.txt").read_text()
    grades = csv.DictReader((course / "private/gradebook.csv").read_text().splitlines())
    assert [(row["score"], row["large-a"]) for row in grades][:2] == [("10", "4"), ("2", "0")]
    typed(course, "publish", "site", "--reveal")
    announced = "--fingerprint", (course / "kit/fingerprint.txt").read_text()
    assert "Audit passed" in typed(course, "audit", "site", *announced).stdout

    for path in (course / "puzzles/contest.yaml", course / "site/puzzles/contest.yaml"):
        path.write_text(path.read_text().replace("large: 8", "large: 1"))
    assert "(groups)" in typed(course, "publish", "other", status=2).stderr
    assert "groups in puzzles/" in typed(course, "audit", "site", *announced, status=1).stdout


def test_a_share_counts_under_points_and_is_otherwise_ignored_with_a_warning(course):
    half = 'cmp -s - "$2" || echo 0.5 > "$3score_multiplier.txt"; exit 42'
    write(course, {"puzzles/check.sh": half})
    append(course / "puzzles/contest.yaml", "checker: check.sh\n")
    assert scores(run(course)) == [("doubles", 1, 10), ("small-only", 2, 6)]
    typed(course, "publish", "site", "--reveal")
    evidence = course / "site/evidence.json"
    assert "Audit passed" in typed(course, "audit", "site").stdout
    evidence.write_text(evidence.read_text().replace('"share": 0.5', '"share": 1'))
    assert "small-only on large-b" in typed(course, "audit", "site", status=1).stdout

    write(course, {"puzzles/contest.yaml": "game: custom\nchecker: check.sh"})
    [warning] = run(course, "--rounds", 0)["by_name"]["small-only"]["warnings"]
    assert "score_multiplier.txt is ignored" in warning


def test_provisional_standings_are_apart_and_give_no_puzzle_away(course):
    append(course / "puzzles/contest.yaml", "deadline: 2999-01-01T00:00:00Z\n")
    typed(course, "kit", "kit")
    assert scores(run(course, "--provisional")) == [("doubles", 1, 1), ("small-only", 2, 0)]
    assert "judge run" in typed(course, "publish", "site", status=2).stderr
    run(course)
    typed(course, "publish", "live", "--provisional")
    live = (course / "live/leaderboard.txt").read_text()
    assert "Standings on the provisional puzzles" in live
    assert "2 entries, 1 provisional puzzle" in live
    typed(course, "publish", "other", "--provisional", "--reveal", status=2)
    typed(course, "publish", "site", "--reveal", "--force")
    for folder in ("kit", "live", "site"):
        for name, content in contents(course / folder).items():
            assert "okapi" not in name
            assert b"okapi" not in content, name
            assert content not in (b"4321\n", b"8642\n")
    write(course, doubling(provisional_okapi=1234))
    assert "has changed" in typed(course, "publish", "live", "--provisional", status=2).stderr
    assert "fingerprint" not in typed(course, "publish", "site", "--force").stderr


def test_a_penalty_and_an_adjustment_are_shown_everywhere_with_their_reasons(course):
    late = "deadline: 2020-06-13T23:59:59Z\nlate: {per_day: 0.1, max_days: 3}\n"
    append(course / "puzzles/contest.yaml", late)
    typed(course, "kit", "kit")
    assert "costs 10% of the score" in (course / "kit/RULES.md").read_text()
    write(course, {"tardy.sh": DOUBLES, "hopeless.sh": DOUBLES})
    said = typed(course, "submit", "tardy.sh", "--received", "2020-06-15T00:00:00Z").stdout
    assert "2 days late, WHICH COSTS 20%" in said
    too_late = "submit", "hopeless.sh", "--received", "2020-06-17T00:00:00Z", "--json"
    refusal = json.loads(typed(course, *too_late, status=1).stdout)
    assert (refusal["submission"], "last moment" in refusal["refused"]) == (None, True)
    assert json.loads(typed(course, *too_late, "--late").stdout)["submission"]["late"]
    assert scores(run(course)) == [
        ("doubles", 1, 10),
        ("tardy", 2, 8),
        ("small-only", 3, 2),
        ("hopeless", 4, 0),
    ]

    ruling = "{adjust: tardy, by: 2.5, reason: Was ill, public_reason: Excused}"
    append(course / "puzzles/contest.yaml", f"rulings: [{ruling}]")
    for anonymous in ([], ["--anonymous"]):
        typed(course, "publish", "site", "--reveal", *anonymous)
        assert "Audit passed" in typed(course, "audit", "site").stdout
        for name in FORMATS:
            text = " ".join((course / "site" / name).read_text().split())
            assert all(each in text for each in ("10.5", "2 days late", "Excused")), name
            assert "Was ill" not in text, name
    typed(course, "feedback", "private")
    assert "Was ill" in (course / "private/tardy.txt").read_text()
    assert run(course, "--provisional")["by_name"]["tardy"]["score"] == 0.8
    assert "only verdicts" not in typed(course, "feedback", "private", "--provisional").stderr
    typed(course, "submit", "tardy.sh", "--name", "tardy", "--received", "2020-06-16T00:00:00Z")
    assert "changed: tardy" in typed(course, "publish", "site", status=2).stderr


def test_final_standings_wait_while_late_entries_are_taken(course):
    yesterday = (datetime.now(UTC) - timedelta(days=1)).isoformat(timespec="seconds")
    append(course / "puzzles/contest.yaml", f"deadline: {yesterday}\nlate: {{per_day: 0.1}}")
    run(course)
    assert "late entries" in typed(course, "publish", "site", status=2).stderr


def test_a_checker_is_built_once_for_all_commands(course, host, monkeypatch, tmp_path_factory):
    builds, build = [], checker_module.build
    monkeypatch.setattr(checker_module, "build", lambda *a: builds.append(a) or build(*a))
    cache = tmp_path_factory.mktemp("cache")
    (cache / "catdog-judge").mkdir(0o700)
    shutil.copy(host.isolation.launcher, cache / "catdog-judge")  # to save compiling it
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    write(course, {"puzzles/check.c": "int main(void) { return 42; }", "new.sh": DOUBLES})
    append(course / "puzzles/contest.yaml", "checker: check.c\n")
    for command in (("validate", "new.sh"), ("submit", "new.sh"), ("run", "entries")):
        typed(course, *command)
    assert len(builds) == 1
    run(course, "--fresh")
    write(course, {"puzzles/check.c": "int main(void) { return 43; }"})
    typed(course, "validate", "new.sh", status=1)
    assert len(builds) == 3


def test_a_timed_run_that_repeats_its_answer_starts_no_checker(course, monkeypatch):
    checks, check = [], checker_module.OutputChecker.check
    monkeypatch.setattr(
        checker_module.OutputChecker, "check", lambda *a: checks.append(a) or check(*a)
    )
    run(course, "--rounds", 0)
    checks.clear()
    assert run(course, "--rounds", 2)["entries"][0]["rounds"] == 2
    assert checks == []


def test_slow_entries_are_timed_only_where_that_can_change_a_rank(tmp_path, host):
    files = {
        "puzzles/contest.yaml": "game: custom\nchecker: check.sh\nscoring: relative\n"
        "tie_break: adaptive\ntiming: {rounds: 2, max_rounds: 2}",
        "puzzles/check.sh": 'cat > "$3score.txt"; exit 42',
        "puzzles/1.yaml": "args: x",
    }
    write(tmp_path, files | {f"entries/finds-{n}.sh": f"sleep 1.1; echo {n}" for n in (5, 6)})
    results = run(tmp_path)
    assert (results["work"]["rounds"], [e["rank"] for e in results["entries"]]) == (0, [1, 2])
    typed(tmp_path, "publish", "site")
    assert "No times were taken" not in (tmp_path / "site/leaderboard.txt").read_text()
    write(tmp_path, {"entries/quick.sh": "echo 6"})
    entries = run(tmp_path)["entries"]
    assert [(e["name"], e["rounds"] > 0) for e in entries] == [
        ("finds-5", False),
        ("quick", True),
        ("finds-6", True),
    ]
