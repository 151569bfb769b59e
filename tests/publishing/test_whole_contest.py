"""From an empty folder to audited standings, through the command line."""

import csv
import json
import re
import shutil
import subprocess

import pytest

from tests.harness import ROOT, SHORTEST, write
from tests.in_process import append, contents, typed

CORRECT = ROOT / "entries" / "tuned.c"


def ranks(site):
    entries = json.loads((site / "leaderboard.json").read_text())["entries"]
    return {entry["name"]: entry["rank"] for entry in entries}


@pytest.mark.smoke
def test_a_whole_contest_from_an_empty_folder_to_an_audit(tmp_path, host):
    def judge(*arguments, status=0, where="contest"):
        done = typed(tmp_path / where, *arguments, status=status)
        return " ".join((done.stdout + done.stderr).split())

    judge("init", "contest", where=".")
    home = tmp_path / "contest"
    settings, site = home / "puzzles/contest.yaml", home / "site"
    for path in [*home.glob("puzzles/0[2-7]-*"), *home.glob("puzzles/sample/0[3-6]-*")]:
        path.unlink()  # to save time
    ends = {word for path in home.glob("puzzles/0[89]-*") for word in path.stem.split("-")[1:]}
    settings.write_text(settings.read_text().replace("# tie_break: adaptive", "tie_break: none"))
    append(settings, "deadline: 2999-06-13T23:59:59-04:00\nlanguages: {c: {flags: -O0}}\n")

    judge("kit", "../kit")
    fingerprint = (tmp_path / "kit/fingerprint.txt").read_text().strip()
    assert "13 June 2999, 23:59:59 UTC-04:00" in (tmp_path / "kit/RULES.md").read_text()
    assert "Accepted on 2 sample puzzles" in judge("validate", CORRECT, where="kit")

    # Two entrants send a ladder.c. The first is broken, and is replaced.
    write(tmp_path, {"a/ladder.c": "int main() { return 0; }", "b/ladder.c": CORRECT.read_text()})
    sent = ("--received", "2020-05-01T12:00:00Z")
    assert "IS THE ONE THAT COUNTS" in judge("submit", "../a/ladder.c", *sent, status=1)
    assert "already an entry 'ladder'" in judge("submit", "../b/ladder.c", status=2)
    judge("submit", "../b/ladder.c", "--name", "second", *sent)
    judge("run", "entries", "--sample")
    judge("publish", "site", "--sample")
    assert ranks(site) == {"second": 1, "ladder": None}
    assert "This is the submission that counts." in judge(
        "submit", CORRECT, "--name", "ladder", *sent
    )

    settings.write_text(settings.read_text().replace("2999", "2020"))
    assert "submission refused" in judge("submit", CORRECT, "--name", "tardy", status=1)
    judge("submit", CORRECT, "--name", "tardy", "--late")
    judge("run", "entries", "--rounds", 2)
    judge("publish", "site")
    assert ranks(site) == {"ladder": 1, "second": 1, "tardy": 1}
    public = repr([contents(site), contents(tmp_path / "kit")])
    assert len(ends) == 4
    assert not [word for word in ends if word in public]

    append(
        settings,
        "rulings:\n- {out_of_competition: tardy, reason: It came late.}\n"
        "- {order: [second, ladder], reason: x, public_reason: It was right sooner.}\n",
    )
    judge("publish", "site", "--reveal")
    assert ranks(site) == {"second": 1, "ladder": 2, "tardy": None}
    for name in ("index.html", *(f"leaderboard.{end}" for end in ("json", "csv", "md", "txt"))):
        assert "It was right sooner." in (site / name).read_text()
    assert "taken after the deadline" in (site / "leaderboard.txt").read_text()

    shutil.move(site, tmp_path / "copy")
    shutil.rmtree(home)
    assert "Audit passed" in judge("audit", "copy", "--fingerprint", fingerprint, where=".")


@pytest.mark.skipif(not shutil.which("javac"), reason="there is no javac")
def test_a_class_whose_java_needs_the_courses_jar_is_graded(arena):
    home = arena.folder
    library = """package course;
        public class Ladders {
            public static void print(String start, String ladder) {
                System.out.println(start.equals("cat") ? ladder.replace(' ', '\\n') : "none");
            }
        }"""
    write(home, {"library/Ladders.java": library})
    quick = "-J-XX:TieredStopAtLevel=1"
    subprocess.run(["javac", quick, "-d", ".", "Ladders.java"], cwd=home / "library", check=True)
    jar = shutil.make_archive(home / "course", "zip", home / "library", "course")
    shutil.move(jar, home / "puzzles/course.jar")
    arena.configure(
        "require_optimal: true\ntie_break: none\nsupport_files: [course.jar]\n"
        "entries: {name_pattern: '(.+)_\\d+_assignsubmission_file'}"
    )
    homework = """public class Homework {
        public static void main(String[] args) { course.Ladders.print(args[1], "%s"); }
    }"""
    arena.enter(
        {
            "Shortest_11_assignsubmission_file/Homework.java": homework % "cat cot cog dog",
            "Detour_12_assignsubmission_file/Homework.java": homework % "cat rat tag got dog",
            "Unfinished_13_assignsubmission_file_/Homework.java": "class Homework { int owed }",
        }
    )
    arena.run()
    typed(home, "publish", "site", "--anonymous", "--reveal")
    typed(home, "audit", "site")
    typed(home, "feedback", "private")

    with open(home / "private/gradebook.csv", newline="") as file:
        marks = {row["name"]: (row["1-pets"], row["passed"]) for row in csv.DictReader(file)}
    assert marks == {
        "Shortest": ("3", "2"),
        "Detour": ("wrong answer", "1"),
        "Unfinished": ("not built", "0"),
    }
    aliases = json.loads((home / ".judge/aliases.json").read_text())["aliases"]
    assert ranks(home / "site")[aliases["Shortest"]] == 1
    assert not re.search("Shortest|Detour|Unfinished|owed", repr(contents(home / "site")))
    [detour], [unfinished] = (home.glob(f"private/{name}*") for name in ("detour", "unfinished"))
    assert "has 4 steps, but the shortest has 3" in detour.read_text()
    assert aliases["Detour"] in detour.read_text()
    assert "int owed" in unfinished.read_text()


def test_support_files_are_found_read_only_and_travel_with_the_kit(arena):
    arena.configure("support_files: [lent]")
    write(
        arena.folder / "puzzles/lent",
        {"course.h": '#define LADDER "cat\\ncot\\ncog\\ndog"\n', "course.py": "NONE = 'none'\n"},
    )
    arena.enter(
        {
            "includes.c": "#include <course.h>\n#include <stdio.h>\n"
            """int main(int c, char **v) { puts(*v[2] == 'c' ? LADDER : "none"); }""",
            "imports.py": "import course\nprint(course.NONE)\n",
            "writes.sh": 'test -r "$SUPPORT/course.h" || exit\n'
            f'echo >> "$SUPPORT/course.h" || {{ {SHORTEST} }}\n',
        }
    )

    def verdicts():
        entries = arena.run("--rounds", 0)["by_name"]
        return {name: [run["verdict"] for run in each["runs"]] for name, each in entries.items()}

    assert verdicts() == {"includes": ["AC", "AC"], "imports": ["WA", "AC"], "writes": ["AC", "AC"]}
    typed(arena.folder, "kit", "kit")
    write(arena.folder / "puzzles/lent", {"course.h": '#define LADDER "cat"\n'})
    assert "(support_files)" in typed(arena.folder, "publish", "site", status=2).stderr
    assert verdicts()["includes"] == ["WA", "AC"]
    assert arena.judge("validate", "entries/includes.c", "--puzzles", "kit").returncode == 0
