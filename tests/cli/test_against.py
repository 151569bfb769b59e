"""`judge validate --against`."""

import json
import re

import pytest

from tests.harness import LONGER, SHORTEST, c_entry, write
from tests.in_process import typed
from tests.problems import ADDS, PUZZLES

pytestmark = pytest.mark.usefixtures("host")


def against(folder, entry, other, *flags, status=0):
    arguments = "validate", entry, "--against", other, "--budget", 0, "--json", *flags
    return json.loads(typed(folder, *arguments, status=status).stdout)["against"]


def test_in_a_kit_namesakes_are_called_by_their_paths(arena):
    typed(arena.folder, "kit", "kit")
    write(kit := arena.folder / "kit", {"a.c": c_entry(), "old/a.c": c_entry("burn(0.01);")})
    said = typed(kit, "validate", "a.c", "--against", "old/a.c", "--budget", 1).stdout
    assert "Accepted on 1 sample puzzle" in said and "\na.c is faster than old/a.c: " in said
    ratio, low, high = map(float, re.search(r"is (\S+), .* of (\S+) to (\S+),", said).groups())
    assert 0 < low <= ratio <= high < 1


def test_the_same_source_has_the_same_time(arena):
    write(arena.folder, {"new.sh": SHORTEST, "old.sh": SHORTEST})
    for other, name in (("old.sh", "old"), ("new.sh", "new.sh (again)")):
        found = against(arena.folder, "new.sh", other)
        assert (found["name"], found["ratio"], found["interval"]) == (name, 1, [1, 1])
        assert "are the same source" in found["text"]


def test_a_worse_score_is_told_and_so_is_a_contest_that_ignores_time(arena):
    arena.configure("tie_break: none")
    longer = LONGER.replace("cat rat tag got dog", "cat cot cat cot cog dog")
    write(arena.folder, {"new.sh": longer, "old.sh": SHORTEST})
    found = against(arena.folder, "new.sh", "old.sh")
    assert found["ratio"] > 0 and found["rounds"] >= 6
    assert "new scores worse than old, 5 steps against 3" in found["text"]
    assert "time breaks no tie" in found["text"]


@pytest.mark.parametrize("order", [("right.sh", "wrong.sh"), ("wrong.sh", "right.sh")])
def test_neither_may_fail(arena, order):
    write(arena.folder, {"right.sh": SHORTEST, "wrong.sh": "echo none"})
    found = against(arena.folder, *order, status=1)
    assert (found["ratio"], found["interval"]) == (None, None)
    assert found["text"].startswith("They were not timed, because of wrong: wrong answer on public")


def test_the_reference_follows_the_protocol_but_not_the_rules_for_entrants(arena):
    arena.configure(
        "protocol: {input: stdin, dictionary_name: w.txt}\n"
        "entries: {languages: [shell], main: solve, own_builds: false}"
    )
    write(arena.folder, {"reference/solve.sh": f"set -- - $(cat); {SHORTEST}"})
    done = typed(arena.folder, "validate", "reference", "--against", "reference", "--budget", 0)
    assert "give ./reference" in done.stderr and "with a 95% interval" in done.stdout
    assert "same source" not in done.stdout
    assert "same source" in against(arena.folder, "reference", "./reference")["text"]


def test_of_several_problems_those_that_both_pass_are_timed(tmp_path):
    files = {"new/sum.sh": ADDS, "new/words.sh": SHORTEST, "old/sum.sh": f"{ADDS}#", "x.sh": ADDS}
    write(tmp_path, PUZZLES | files)
    text = against(tmp_path, "new", "old")["text"]
    assert "rounds on sum." in text and "not timed on words, which old does not answer" in text
    assert "rounds on sum." in against(tmp_path, "new/sum.sh", "old")["text"]
    assert "same source" in against(tmp_path, "new/sum.sh", "x.sh")["text"]
    refused = typed(tmp_path, "validate", "new/sum.sh", "--against", "reference", status=2)
    assert "has no reference solver; give --against an entry" in refused.stderr


def test_mistakes_are_named_before_anything_is_built(arena):
    write(arena.folder, {"new.sh": SHORTEST})
    for flags, said in (
        (("--against", "absent.c"), "absent.c: cannot be read"),
        (("--against", ""), "--against needs an entry"),
        (("--against", "new.sh", "--budget", "nan"), "give a number of seconds"),
        (("--budget", 5), "--budget is for --against"),
    ):
        done = typed(arena.folder, "validate", "new.sh", *flags, status=2)
        assert said in done.stderr and not done.stdout
