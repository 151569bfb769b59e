"""Which language an entry gets where a contest has, or has not, asked for an optional one."""

import pytest

from judge.entries.listing import find_entries
from tests.entries.support import C_OK, RULES, read, refusal, rules_from, write

PYPY = "#!/usr/bin/env pypy3\n"
BOTH, ONLY_PYPY = "[c, python, pypy]", "[c, pypy]"


def test_the_files_of_an_unasked_language_are_data(tmp_path):
    recipe = read(write(tmp_path / "a", {"Makefile": "a:", "a.c": C_OK, "main.rb": ""})).recipe
    assert [each.name for each in recipe.languages] == ["c"]
    assert read(write(tmp_path / "b.py", PYPY)).recipe.language.name == "python"


def test_a_refusal_says_how_to_allow_the_language(tmp_path):
    _, [skipped] = find_entries(write(tmp_path / "all", {"a.kt": ""}), RULES)
    assert "add `kotlin: {}` under `languages`" in skipped.reason
    listed = rules_from("languages: [c]")
    assert "add `ruby` to `entries.languages`" in refusal(
        write(tmp_path / "a", {"a.rb": ""}), listed
    )
    stated = write(tmp_path / "b", {"a.py": "", "entry.yaml": "language: PyPy"})
    assert "add `pypy: {}`" in refusal(stated)


@pytest.mark.parametrize("main", ["", "main: solve"])
@pytest.mark.parametrize(
    ("allowed", "files", "language"),
    [
        (BOTH, {"solve.py": ""}, "python"),
        (BOTH, {"solve.py": PYPY}, "pypy"),
        (BOTH, {"solve.py": PYPY, "test.py": ""}, "pypy"),
        (BOTH, {"solve.py": "", "test.py": PYPY}, "python"),
        (BOTH, {"solve.py3": "#!/usr/bin/pypy3.10 -u\n"}, "pypy"),
        (BOTH, {"solve": PYPY}, "pypy"),
        (BOTH, {"solve.py": "", "entry.yaml": "language: pypy"}, "pypy"),
        (BOTH, {"solve.py": "", "entry.yaml": "run: pypy3 solve.py"}, "pypy"),
        (BOTH, {"solve.py": PYPY, "entry.yaml": "run: python3 solve.py"}, "python"),
        (BOTH, {"solve.c": "", "tables.py": PYPY}, "c"),
        (ONLY_PYPY, {"solve.py": "#!/usr/bin/python3\n", "test.py": ""}, "pypy"),
        (ONLY_PYPY, {"solve.py": "", "entry.yaml": "language: python"}, "pypy"),
        (ONLY_PYPY, {"solve.c": "", "tables.py": "", "entry.yaml": "build: cc solve.c"}, "c"),
        ("[python]", {"solve.py": PYPY}, "python"),
    ],
)
def test_python_or_pypy(tmp_path, main, allowed, files, language):
    changes = "{python: {suffixes: [.py, .py3]}, pypy: {}}"
    rules = rules_from(f"languages: {allowed}\n{main}", changes)
    assert read(write(tmp_path, files), rules).recipe.language is rules.languages[language]


def test_pypy_checks_only_the_files_that_the_main_one_needs(tmp_path):
    rules = rules_from("{languages: [pypy], main: solve}", "python: {suffixes: [.py, .py3]}")
    files = {"solve.py3": "import graph", "graph.py3": "", "old.py": ""}
    assert read(write(tmp_path, files), rules).recipe.sources == ("graph.py3", "solve.py3")


def test_ghc_is_told_where_the_modules_are_and_which_is_the_main_one(tmp_path):
    files = {"app/Solve.hs": "module Solve where\nmain = f", "src/F.hs": "module F where"}
    recipe = read(write(tmp_path, files), rules_from(languages="haskell: {}")).recipe
    assert recipe.main == "app/Solve.hs"
    assert recipe.extras == ("-i./app", "-i./src", "-main-is", "Solve.main")
