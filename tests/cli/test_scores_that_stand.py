"""Entries whose answers are random, and appeals."""

import json

import pytest

from tests.harness import LONGER, SHORTEST, c_entry, verdicts, write
from tests.in_process import typed

RANDOM = "od -An -N4 -tu4 /dev/urandom"


def run(folder, *flags):
    results = json.loads(typed(folder, "run", "entries", "--json", *flags).stdout)
    return results | {"by_name": {entry["name"]: entry for entry in results["entries"]}}


@pytest.fixture
def dice(tmp_path, host):
    """An entry that scores a random number of 32 bits."""
    files = {
        "puzzles/contest.yaml": "game: custom\nchecker: check.sh\n",
        "puzzles/check.sh": 'read -r said; echo "$said" > "$3score.txt"; exit 42',
        "puzzles/1.yaml": "args: x",
        "entries/dice.sh": RANDOM,
    }
    write(tmp_path, files)
    return tmp_path


def test_a_random_score_stands_however_often_it_is_run_or_timed(dice):
    scores = {run(dice, "--rounds", rounds)["entries"][0]["steps"] for rounds in (0, 20, 5, 0)}
    assert len(scores) == 1


def test_every_entry_gets_the_same_attempts_and_the_worst_counts(dice):
    write(dice, {"entries/steady.sh": "echo 7"})
    [_, first] = run(dice, "--rounds", 0)["entries"]
    write(dice, {"puzzles/contest.yaml": "game: custom\nchecker: check.sh\nattempts: 12\n"})
    results = run(dice, "--rounds", 0)
    assert (results["work"]["checks"], results["work"]["checks_reused"]) == (22, 2)
    steady, worst = results["entries"]
    assert (steady["steps"], steady["warnings"]) == (7, [])
    assert worst["steps"] >= first["steps"]
    assert "differed between attempts" in worst["warnings"][0]
    typed(dice, "publish", "site", "--reveal")
    assert "run 12 times, and the worst attempt counts" in (dice / "site/index.html").read_text()
    assert "Audit passed" in typed(dice, "audit", "site").stdout


def test_an_appeal_judges_one_entry_again(dice):
    write(dice, {"entries/other.sh": f"{RANDOM} # another"})
    before = run(dice, "--rounds", 0)["by_name"]
    after = run(dice, "--rounds", 0, "--rejudge", "dice")
    assert (after["work"]["builds"], after["work"]["checks"]) == (1, 1)
    assert after["by_name"]["dice"]["steps"] != before["dice"]["steps"]
    assert after["by_name"]["other"]["steps"] == before["other"]["steps"]
    assert run(dice, "--rounds", 0)["entries"] == after["entries"]
    said = typed(dice, "run", "entries", "--rejudge", "dicey", status=2).stderr
    assert "has no entry 'dicey'; did you mean 'dice'?" in said


def checked_while_lucky(arena, entry):
    """The entry is right while the file that it looks for is there, which is not when timed."""
    luck = arena.folder / "luck"
    luck.touch()
    arena.enter({"lucky.sh": f"if [ -e {luck} ]; then {SHORTEST}else {entry}\nfi"})
    run(arena.folder, "--rounds", 0, "--sandbox", "none")
    luck.unlink()
    return run(arena.folder, "--rounds", 2, "--sandbox", "none")["by_name"]


def test_sloppy_timed_answers_win_no_tie_and_the_site_says_why(arena):
    arena.enter({"steady.c": c_entry("burn(0.05);")})
    entries = checked_while_lucky(arena, LONGER)
    assert [(e["name"], e["rank"], e["steps"]) for e in entries.values()] == [
        ("steady", 1, 3),
        ("lucky", 2, 3),
    ]
    typed(arena.folder, "publish", "site", "--reveal")
    assert "lost the tie" in (arena.folder / "site/index.html").read_text()
    assert "Audit passed" in typed(arena.folder, "audit", "site").stdout


def test_a_timed_run_that_fails_loses_the_tie_and_changes_no_score(arena):
    arena.enter({"steady.c": c_entry("burn(0.05);")})
    lucky = checked_while_lucky(arena, "echo none")["lucky"]
    assert (verdicts(lucky), lucky["rank"], lucky["steps"]) == (["AC", "AC"], 2, 3)
    assert "a timed run failed" in lucky["warnings"][0]
    assert "times would break" not in typed(arena.folder, "publish", "site", "--reveal").stderr
    assert "Audit passed" in typed(arena.folder, "audit", "site").stdout
