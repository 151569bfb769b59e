"""Each game from `judge init` to `judge audit`, with a right entry and a subtly wrong one."""

import csv
import json
import re
import shutil

import pytest

from judge.games.registry import GAMES
from tests.harness import ROOT, verdicts, write
from tests.in_process import contents, typed

PACKS_WHAT_FITS = "awk 'NR == 1 { room = $2; next } $1 <= room { print NR - 1; room -= $1 }'\n"
PACKS_ONE = "echo 1\n"


def enter(folder, game):
    """The right entry is left beside `entries`, to be submitted."""
    [wrong] = (ROOT / "tests/programs/subtly_wrong").glob(f"{game}.*")
    write(folder, {f"entries/wrong/main{wrong.suffix}": wrong.read_text()})
    if game == "custom":
        write(folder, {"right/main.sh": PACKS_WHAT_FITS, "entries/meagre.sh": PACKS_ONE})
        return
    for entry in ("right", "entries/wrong"):
        package = folder / entry / "reference_solver"
        shutil.copytree(ROOT / "reference_solver", package, ignore=shutil.ignore_patterns("data"))
    write(folder, {"right/entry.yaml": f"run: python3 -m reference_solver.{game}\n"})


@pytest.mark.parametrize(
    ("game", "reason", "headings"),
    [
        ("ladder", "the other letters must stay in place", ["Steps", "Over par"]),
        ("longest", "steps apart, but two others are", []),
        ("pyramid", "has a pyramid", []),
        ("center", "commutes with every other letter", []),
        ("custom", "but the knapsack holds", ["Score", "Passed", "Best", "Sole best"]),
    ],
)
def test_a_contest_ranks_the_right_entry_and_explains_the_wrong_one(
    tmp_path, host, game, reason, headings
):
    typed(tmp_path, "init", ".", "--game", game, "--seed", 1)
    for path in sorted(tmp_path.glob("puzzles/0*.yaml"))[:6]:
        path.unlink()  # to save time; the last four are the hardest
    assert "checker" not in typed(tmp_path, "verify").stderr
    typed(tmp_path, "kit", "kit")
    enter(tmp_path, game)
    assert "Accepted on 3 sample puzzles" in typed(tmp_path, "submit", "right").stdout
    results = json.loads(typed(tmp_path, "run", "entries", "--json", "--rounds", 0).stdout)

    first, *_, last = results["entries"]
    assert (first["name"], first["rank"], last["name"]) == ("right", 1, "wrong")
    assert last["rank"] == (3 if game == "custom" else None)  # whose starter gives partial credit
    assert verdicts(first) == ["AC"] * 4
    assert set(verdicts(last)) <= {"AC", "WA"}
    assert any(reason in run["reason"] for run in last["runs"])
    if game == "custom":
        [meagre] = (each for each in results["entries"] if each["name"] == "meagre")
        assert first["steps"] > meagre["steps"] > 0
    else:
        assert first["steps"] == sum(puzzle["par"] for puzzle in results["puzzles"])

    typed(tmp_path, "publish", "site", "--reveal")
    site = {name: text.decode() for name, text in contents(tmp_path / "site").items()}
    assert site["index.html"].index(">right<") < site["index.html"].index(">wrong<")
    assert any(reason in text for name, text in site.items() if name.startswith("entries/wrong"))
    columns = re.findall(r'<th scope="col" class="number[ a-z]*">(.*?)<', site["index.html"])
    assert columns == (headings or ["Passed"])
    assert json.loads(site["leaderboard.json"])["game"] == game
    assert next(csv.DictReader(site["leaderboard.csv"].splitlines()))["name"] == "right"
    if "Over par" not in headings:
        pages = " ".join(text for name, text in site.items() if name.endswith((".html", ".md")))
        assert not re.search(r"\bpar\b|\b0 points", re.sub(r"<[^>]*>", " ", pages), re.IGNORECASE)
    if not headings:
        assert "total" not in re.sub(r"<[^>]*>", " ", pages).lower()
    if game == "longest":
        assert "<dt>Steps apart</dt>" in site["entries/right.html"]

    announced = (tmp_path / "kit/fingerprint.txt").read_text()
    assert "Audit passed" in typed(tmp_path, "audit", "site", "--fingerprint", announced).stdout


def test_no_code_that_runs_ranks_stores_or_reports_names_a_game():
    """`report/solving` draws what `judge solve` finds, and has no part in a contest."""
    names = "|".join(GAMES)
    naming = re.compile(rf"""["']({names})["']|games\.(?!base\b)\w+|game(\.name)? (==|!=|in )""")
    sources = [
        path
        for room in ("sandbox", "judging", "scoring", "store", "report")
        for path in (ROOT / "judge" / room).rglob("*")
        if path.suffix in (".py", ".j2", ".c") and "solving" not in path.parts
    ]
    assert len(sources) > 30
    assert [(path.name, m[0]) for path in sources if (m := naming.search(path.read_text()))] == []
