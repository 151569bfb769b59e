"""Every command on a contest of several problems."""

import csv
import json
import re
import shutil
import subprocess

import pytest

from tests.entries.support import zipped
from tests.harness import ROOT, SHORTEST, verdicts, write
from tests.in_process import append, contents, typed
from tests.problems import ADDS, ENTRANTS, PUZZLES, STANDINGS, standings


@pytest.fixture
def home(tmp_path, host):
    write(tmp_path, PUZZLES)
    return tmp_path


def as_json(folder, *arguments, status=0):
    return json.loads(typed(folder, *arguments, "--json", status=status).stdout)


def test_a_problem_that_is_missing_or_broken_costs_only_itself_up_to_the_audit(home):
    write(home, ENTRANTS)
    assert "warning" not in typed(home, "verify").stderr
    typed(home, "kit", "kit")
    results = as_json(home, "run", "entries")
    assert standings(results) == STANDINGS
    assert [puzzle["id"] for puzzle in results["puzzles"]] == [
        "words/1",
        "sum/1",
        "sum/2",
        "tour/1",
    ]
    assert verdicts(results["entries"][2]) == ["CE", "WA", "AC", "NA"]
    assert re.search(r"Score +words +sum +tour", typed(home, "run", "entries").stdout)

    typed(home, "feedback", "private")
    assert "int main( {" in (home / "private/unfinished.txt").read_text()
    grades = csv.DictReader((home / "private/gradebook.csv").read_text().splitlines())
    assert [row["sum"] for row in grades] == ["30", "0", "15", "0"]

    append(home / "puzzles/contest.yaml", "rulings: [{disqualify: zipped, reason: Copied}]")
    typed(home, "publish", "site", "--reveal")
    assert json.loads((home / "site/leaderboard.json").read_text())["entries"][0]["score"] == 100
    fingerprint = (home / "kit/fingerprint.txt").read_text()
    assert "Audit passed" in typed(home, "audit", "site", "--fingerprint", fingerprint).stdout
    recipe = (ROOT / "docs/audit.md").read_text().rpartition("\n\n")[2]
    said = subprocess.check_output(recipe, shell=True, cwd=home / "site/puzzles", text=True)
    assert said.split()[0] == fingerprint.strip()

    for path in (home / "puzzles/tour/contest.yaml", home / "site/puzzles/tour/contest.yaml"):
        path.write_text(path.read_text().replace("scoring: relative", "scoring: points"))
    assert "tour/scoring" in typed(home, "publish", "site", status=2).stderr
    assert "tour/scoring" in typed(home, "audit", "site", status=1).stdout


def test_the_kit_states_each_problem_and_validates_one_or_all(home):
    write(home, ENTRANTS | {"attempt.sh": ADDS, "sum.sh": ADDS})
    typed(home, "kit", "kit")
    kit = home / "kit"
    assert "what the problem is worth: 30." in (kit / "RULES.md").read_text()
    assert b"secret" not in b"".join(contents(kit / "puzzles").values())
    for entry in (["../sum.sh"], ["../attempt.sh", "--problem", "SUM"]):
        assert [
            run["puzzle"] for run in as_json(kit, "validate", *entry)["entries"][0]["runs"]
        ] == ["sum/1"]
    assert verdicts(as_json(kit, "validate", "../entries/zipped.zip")["entries"][0]) == [
        "AC",
        "NA",
        "AC",
    ]
    typed(kit, "validate", "../entries/unfinished", status=1)
    assert "give --problem" in typed(kit, "validate", "../attempt.sh", status=2).stderr
    said = typed(kit, "validate", "../attempt.sh", "--problem", "sun", status=2).stderr
    assert "did you mean 'sum'?" in said


def test_a_submission_for_one_problem_replaces_only_that_and_has_its_own_time(home):
    append(home / "puzzles/contest.yaml", "deadline: 2020-06-13T23:59:59Z\nlate: {per_day: 0.5}")
    whole = zipped({"words.sh": SHORTEST, "sum.py": "print(0)"})
    write(home, {"all.zip": whole, "attempt.sh": ADDS, "sum.sh": "echo 11"})

    def submit(path, day, *flags, status=0):
        received = "--received", f"2020-06-{day}T12:00:00Z", "--name", "student"
        return as_json(home, "submit", path, *received, *flags, status=status)["submission"]

    assert "with --name" in typed(home, "submit", "sum.sh", "--late", status=2).stderr
    submit("all.zip", 10, status=1)
    receipt = submit("attempt.sh", 14, "--problem", "sum")
    assert (receipt["problem"], receipt["number"], receipt["counts"]) == ("sum", 2, True)
    assert not submit("sum.sh", 12)["counts"]
    submit("all.zip", 11, status=1)  # filed last, but received before the one for sum
    [entry] = as_json(home, "run", "entries")["entries"]
    assert (entry["score"], entry["problems"]) == (65, {"words": 50, "sum": 15, "tour": 0})
    assert entry["adjustments"][0]["reason"] == "sum was 1 day late, which costs 50%"


def test_a_file_that_is_named_after_a_problems_main_is_the_entry_for_it(home):
    append(home / "puzzles/sum/contest.yaml", "\nentries: {main: AddUp}")
    write(home, {"add_up.sh": ADDS})
    assert "with --name" in typed(home, "submit", "add_up.sh", status=2).stderr
    assert as_json(home, "submit", "add_up.sh", "--name", "a")["submission"]["problem"] == "sum"
    assert as_json(home, "run", "entries")["entries"][0]["problems"]["sum"] == 30
    append(home / "puzzles/tour/contest.yaml", "\nentries: {main: add_up.sh}")
    assert "one of sum, tour" in typed(home, "validate", "add_up.sh", status=2).stderr


def test_two_entries_for_one_problem_fail_that_problem_alone(home):
    write(home, {"entries/a/sum.sh": ADDS, "entries/a/sum.py": "", "entries/a/tour.sh": "echo 1"})
    [entry] = as_json(home, "run", "entries")["entries"]
    assert verdicts(entry) == ["NA", "CE", "CE", "AC"]
    assert "both sum.py and sum.sh" in entry["runs"][1]["reason"]


def test_identical_source_is_reported_with_the_problems_that_have_it(home):
    write(home / "entries/a", {"sum.sh": ADDS, "tour.sh": "echo 1", "words.sh": SHORTEST})
    write(home / "entries/b", {"sum.sh": ADDS, "tour.sh": "echo 2", "words.sh": SHORTEST})
    write(home / "entries/c", {"sum.sh": "echo 3", "tour.sh": "echo 2"})
    said = typed(home, "run", "entries").stdout.splitlines()
    assert [line for line in said if line.startswith("Identical")] == [
        "Identical source for words, sum: a, b",
        "Identical source for tour: b, c",
    ]
    assert as_json(home, "run", "entries")["identical"] == [["a", "b"], ["b", "c"]]


def test_equal_sums_are_told_apart_by_the_time_of_all_problems(home):
    write(home, {"puzzles/contest.yaml": "tie_break: strict\nproblems: {sum: 1, tour: 1}"})
    for name, before in (("quick", ""), ("dawdles", "for ((i = 0; i < 9999; i++)); do :; done;")):
        write(home / "entries" / name, {"sum.sh": ADDS, "tour.sh": f"{before} echo 1"})
    entries = as_json(home, "run", "entries")["entries"]
    assert [(e["name"], e["rank"], e["rounds"]) for e in entries] == [
        ("quick", 1, 5),
        ("dawdles", 2, 5),
    ]


def test_raw_scores_that_outweigh_the_other_problems_draw_a_warning(home):
    write(home, {"puzzles/tour/contest.yaml": "game: custom\nchecker: check.sh"})
    write(home, {"entries/a/tour.sh": "echo 5000"})
    assert "earned more on tour than it is worth" in typed(home, "run", "entries").stderr


@pytest.mark.skipif(not shutil.which("javac"), reason="there is no javac")
def test_java_is_compiled_once_for_all_problems_unless_one_is_broken(home):
    def says(name, text):
        main = f"public static void main(String[] a) {{ System.out.print({text}); }}"
        return {f"{name}.java": f"class {name} {{ {main} }}"}

    write(home, {"puzzles/contest.yaml": "tie_break: none\nproblems: {sum: 2, tour: 1}"})
    for problem in ("sum", "tour"):
        append(home / f"puzzles/{problem}/contest.yaml", f"entries: {{main: My{problem}}}")
    write(home / "entries/a", says("Mysum", 3) | says("Mytour", 7))
    results = as_json(home, "run", "entries")
    assert (results["work"]["builds"], results["entries"][0]["problems"]) == (
        1,
        {"sum": 1, "tour": 1},
    )
    assert as_json(home, "run", "entries")["work"]["checks"] == 0
    write(home / "entries/a", says("Mysum", "unfinished"))
    assert verdicts(as_json(home, "run", "entries")["entries"][0]) == ["CE", "CE", "AC"]
