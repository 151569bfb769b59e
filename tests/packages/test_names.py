"""Litter, odd names, and other judges' formats. Nothing is run."""

import pytest

from judge.contest.export import package_files, public_package_files
from judge.contest.findings import Findings
from judge.contest.load import load_contest
from judge.contest.package.public import omissions, statements
from judge.contest.package.submissions import read_submissions
from judge.errors import InputError
from tests.packages.examples import PLAIN, Link, beneath, make, zipped

CHECKED = PLAIN | {"output_validators/check.sh": "exit 42"}
LITTER = [
    *("check.sh.bak", "check.sh~", "#check.sh#", ".check.sh.swp", "check.sh.orig", "check.sh.rej"),
    *("check.sh.old", "check.sh.save.1", "check.tmp", "Thumbs.db", "desktop.ini", ".DS_Store"),
    *("._check.sh", "__pycache__/check.cpython-311.pyc", "__MACOSX/._a", "last.bak/check.sh"),
]


def load(folder, files, part="secret"):
    return load_contest(make(folder, files), part=part)


@pytest.mark.parametrize(
    "folder",
    [
        "",
        "output_validators",
        "data",
        "include",
        "statement",
        "submissions",
        "submissions/accepted",
    ],
)
def test_litter_changes_nothing_and_draws_no_warning(tmp_path, folder):
    litter = {f"{folder}/{name}".lstrip("/"): "exit 43" for name in LITTER}
    contest, findings = load(tmp_path, CHECKED | litter), Findings()
    [problem] = contest.problems
    assert [each.name for each in problem.checkers] == ["check"]
    assert [each.path for each in read_submissions(problem, findings)] == ["accepted/adds.sh"]
    assert (*contest.warnings, *findings.warnings, *omissions(problem.package)) == ()
    assert not problem.rules.includes


def test_litter_beside_test_cases_and_what_was_built_beside_a_source_are_passed_over(tmp_path):
    names = ("1.in.bak", "1.ans~", "1.in.orig", "testdata.yaml.bak", "Thumbs.db", "._1.in")
    litter = beneath("data/secret", dict.fromkeys(names, ""))
    built = dict.fromkeys(("output_validators/check", "output_validators/a.out"), b"\x7fELF")
    contest = load(tmp_path / "littered", CHECKED | litter | built)
    assert contest.warnings == ()
    assert package_files(contest) == package_files(load(tmp_path / "clean", CHECKED))


def test_litter_inside_a_validator_is_fingerprinted_but_not_built(tmp_path):
    files = beneath("output_validator", {"check.c++": "", "last.bak/check.py": ""})
    contest = load(tmp_path, PLAIN | files)
    [checker] = contest.problems[0].checkers
    assert (len(checker.source.files), checker.recipe.language.name) == (1, "cpp")
    assert "package/output_validator/last.bak/check.py" in package_files(contest)


def test_an_attachment_may_have_any_name_and_the_kit_tells_what_it_leaves_out(tmp_path):
    names = ["testing tool.py", "lösung (1).txt", "-a+b.c++", "工具/a&b.py", "at 9\u202fAM.png"]
    odd = ["a\nb", "tool.py.bak", ".gitignore"]
    files = PLAIN | beneath("attachments", dict.fromkeys(names + odd, "x"))
    warnings = list(omissions(load(tmp_path, files, "sample").problems[0].package))
    assert [each.rpartition("/")[2].partition(" is")[0] for each in warnings] == ["a\\nb", odd[1]]
    public = public_package_files(load_contest(tmp_path, part="sample"))
    assert {each for each in public if "attachments" in each} == {
        f"package/attachments/{name}" for name in names
    }


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"problem.txt": "", "problem.html": ""}, ["problem.html", "problem.txt"]),
        ({"problem_statement/problem.html": ""}, ["problem_statement/problem.html"]),
        (
            {"statement/problem.tex": "", "problem.pdf": "", "problem.txt": "notes"},
            ["statement/problem.tex", "problem.pdf"],
        ),
        ({"statement/problem.pdf": "", "problem.pdf": ""}, ["statement/problem.pdf"]),
        ({"problem.txt": Link("data/secret/1.ans"), "problem.pdf": Link("../elsewhere.pdf")}, []),
    ],
)
def test_a_statement_may_lie_at_the_top(tmp_path, files, found):
    contest = load(tmp_path, PLAIN | {"statement/problem.en.md": None} | files)
    assert statements(contest.problems[0].package.files) == found


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"problem.xml": "<problem>", "tests/01": ""}, "is a Polygon package.*pipx install p2d"),
        ({"task.yaml": "name: a\ntime_limit: 1", "input/input0.txt": ""}, "is a CMS task.*no conv"),
        ({"problem.json": '{"time_limit": 1}', "subtasks.json": "{}"}, "is a CMS task.*TPS"),
        ({"init.yml": "archive: a.zip\ntest_cases: []"}, "is a DMOJ problem.*no converter"),
    ],
)
def test_another_judges_problem_is_named(tmp_path, files, said):
    archives = {"flat.zip": zipped(files, top=""), "wrapped.zip": zipped(files)}
    make(tmp_path, beneath("a", files) | archives)
    for name in ("a", *archives):
        with pytest.raises(InputError, match=f"{name}: {said}"):
            load_contest(tmp_path / name, part="secret")
    for settings, count in (("package: a", 1), ("problems: {a: 1, flat: 1, wrapped: 1}", 3)):
        with pytest.raises(InputError, match=said) as error:
            load_contest(make(tmp_path, {"contest.yaml": settings}), part="secret")
        assert len(error.value.faults) == count


def test_a_contest_of_ours_may_have_files_of_those_names(tmp_path):
    files = {
        "contest.yaml": "game: custom",
        "task.yaml": "cases: tests",
        "problem.xml": "<problem>",
    }
    contest = load(tmp_path, files | {"tests/1.in": "", "tests/1.ans": ""})
    assert [each.id for each in contest.puzzles] == ["task-1"]
