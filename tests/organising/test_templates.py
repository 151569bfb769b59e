"""`judge init` for a timed contest and for an exercise."""

import json
import re
from datetime import date, timedelta

import pytest

from judge.contest.load import load_contest
from tests.harness import write
from tests.in_process import append, contents, typed
from tests.packages.examples import PLAIN, zipped


def within(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def init(folder, *packages, template="icpc", status=0):
    flags = [word for each in packages for word in ("--package", each)]
    return typed(folder, "init", "new/club", "--template", template, *flags, status=status)


@pytest.mark.parametrize(("template", "worth"), [("icpc", 1), ("olympiad", 100)])
def test_the_example_problems_pass_verification(tmp_path, host, template, worth):
    today, said = date.today(), init(tmp_path, template=template).stdout
    verified = json.loads(typed(tmp_path / "new/club", "verify", "--json").stdout)
    assert verified["warnings"] == []
    assert {s["ok"] for each in verified["problems"] for s in each["submissions"]} == {True}
    settings = load_contest(tmp_path / "new/club", part="secret").settings
    assert list(settings.problems.values()) == [worth, worth]
    start = settings.start.astimezone()
    assert start.date() - timedelta(days=7) in (today, date.today()) and start.hour == 10
    assert settings.deadline - start == timedelta(hours=5)
    assert settings.freeze == (start + timedelta(hours=4) if template == "icpc" else None)
    assert settings.serve.join_code in said


def test_packages_are_copied_in_order_whatever_they_are_called(tmp_path):
    write(tmp_path, {"My problem (2).ZIP": zipped(PLAIN), "sample.kpp": zipped(PLAIN)})
    for name in ("all/10", "all/9", "all/SUM", "sum", "!"):
        write(tmp_path, within(name, PLAIN))
    write(tmp_path, {"all/notes/todo.txt": "", "all/README.md": "", "sum/.git/config": ""})
    (tmp_path / "sum/data/secret/9.in").symlink_to(tmp_path / "sum/data/sample/1.in")
    (tmp_path / "sum/data/secret/9.ans").symlink_to("../../../sum/data/sample/1.ans")
    done = init(tmp_path, "sum/", "My problem (2).ZIP", "all", "sample.kpp", "!")
    assert "all/notes is no problem package" in done.stderr
    (tmp_path / "sum").rename(tmp_path / "gone")
    contest = load_contest(tmp_path / "new/club", part="secret")
    ids = ["sum", "My-problem-2", "9", "10", "SUM-2", "sample-2", "problem"]
    assert [each.id for each in contest.problems] == ids
    assert "secret/9" in [each.id for each in contest.problems[0].puzzles]
    assert not (contest.folder / "sum/.git").exists()


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("absent", "absent: there is no such"),
        ("good/data", "good/data: is no problem package, and holds none"),
        ("good/problem.yaml", "problem.yaml: is no problem package"),
        ("./good/", "good: is given twice"),
        ("cut.zip", "cut.zip: "),
        ("two.zip", "unpack a zip that holds several"),
        ("bad one", "judge: bad one/problem.yaml:1: unknown key"),
        ("scored", "judge: scored/problem.yaml: is a scored problem"),
        ("leaky", "leaky/data/secret/9.in: is a link that leads out"),
    ],
)
def test_a_faulty_package_is_named_and_leaves_nothing_behind(tmp_path, path, said):
    write(tmp_path, within("good", PLAIN) | within("leaky", PLAIN | {"data/secret/9.ans": ""}))
    write(tmp_path, within("bad one", PLAIN | {"problem.yaml": "colour: red"}))
    write(tmp_path, within("scored", PLAIN | {"problem.yaml": "type: scoring"}))
    write(tmp_path, {"two.zip": zipped(within("a", PLAIN) | within("b", PLAIN)), "cut.zip": "PK"})
    (tmp_path / "leaky/data/secret/9.in").symlink_to("../../../cut.zip")
    assert said in init(tmp_path, "good", path, status=2).stderr
    assert not (tmp_path / "new").exists()
    init(tmp_path, "good")


def test_a_package_is_not_copied_into_itself(tmp_path):
    write(tmp_path, PLAIN)
    before = contents(tmp_path)
    assert "into itself" in init(tmp_path, ".", status=2).stderr
    assert contents(tmp_path) == before


def test_an_olympiads_problem_is_worth_its_packages_full_score(tmp_path):
    scored = {"problem.yaml": "type: scoring", "data/testdata.yaml": "range: 0 60"}
    write(tmp_path, within("plain", PLAIN) | within("scored", PLAIN | scored))
    init(tmp_path, "scored", "plain", template="olympiad")
    settings = load_contest(tmp_path / "new/club", part="secret").settings
    assert (settings.problems, settings.counts) == ({"scored": 60, "plain": 100}, "best_per_group")


PROMPTING = """\
days = [int(input(f"Day {n + 1}: ")) for n in range(int(input("How many days (1-100)? ")))]
print(f"The average of {len(days)} days is {sum(days) / len(days):.2f}.")
print("Highest =", max(days))
"""


@pytest.fixture
def exercise(tmp_path, host):
    typed(tmp_path, "init", ".", "--template", "exercise")
    return tmp_path


def test_an_exercise_marks_programs_that_prompt_and_keeps_its_model_answer(exercise):
    from_zero = PROMPTING.replace("max(days)", "max(0, *days)")
    write(exercise, {"entries/right.py": PROMPTING, "entries/from-zero.py": from_zero})
    assert "The model answer passes" in typed(exercise, "verify").stdout
    entries = json.loads(typed(exercise, "run", "entries", "--json").stdout)["entries"]
    assert [(each["name"], each["score"]) for each in entries] == [
        ("right", 100),
        ("from-zero", 60),
    ]
    typed(exercise, "kit", "kit")
    assert "A number may be off by 0.01." in (exercise / "kit/RULES.md").read_text()
    typed(exercise / "kit", "validate", "../entries/right.py")
    typed(exercise, "publish", "site", "--reveal")
    for folder in ("kit", "site"):
        assert not re.search(r"model\.py|max\(temp", repr(contents(exercise / folder)))
    append(exercise / "puzzles/contest.yaml", "support_files: [model.py]\n")
    assert "give the model answer away" in typed(exercise, "kit", "kit", status=2).stderr


def test_the_model_answer_writes_new_answers_and_replaces_old_ones_only_if_asked(exercise):
    cases = exercise / "puzzles/ordinary"
    write(cases, {"new.in": "2\n5\n6\n", "1.in": "1\n40\n", "bad.in": "2\n5\n"})
    assert "run `judge answers`" in typed(exercise, "run", "entries", status=2).stderr
    before = (cases / "1.ans").read_text()
    said = typed(exercise, "answers", status=2).stderr
    assert re.search(r"1\.ans: the model answer prints something else", said)
    assert re.search(r"fails on ordinary-bad .*EOFError", said)
    assert (cases / "new.ans").read_text() == "5.5000\n6\n"
    assert ((cases / "1.ans").read_text(), (cases / "bad.ans").exists()) == (before, False)
    (cases / "bad.in").unlink()
    assert "1.ans: the model answer prints" in typed(exercise, "verify", status=2).stderr
    assert "Wrote 1 answer," in typed(exercise, "answers", "--replace").stdout
    assert (cases / "1.ans").read_text() == "40.0000\n40\n"


def test_an_answer_that_the_model_fails_stops_the_kit_and_casts_doubt_on_a_run(exercise):
    write(exercise, {"entries/right.py": PROMPTING, "puzzles/sample/1.ans": "999\n"})
    assert "sample/1.ans: the model answer" in typed(exercise, "kit", "kit", status=2).stderr
    assert not (exercise / "kit").exists()
    assert "may be wrong" not in typed(exercise, "run").stderr
    write(exercise, {"puzzles/freezing/2.ans": "999\n"})
    assert "scores may be wrong: puzzles/freezing/2.ans" in typed(exercise, "run").stderr
