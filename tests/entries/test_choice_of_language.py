"""Which language an entry gets, where its files leave a choice."""

import pytest

from tests.entries.support import read, refusal, rules_from, script, write

PYPY = "#!/usr/bin/env pypy3\n"
BOTH, ONLY_PYPY = "[c, python, pypy]", "[c, pypy]"


@pytest.mark.parametrize(
    ("entries", "files", "languages"),
    [
        ("{}", "a.kt", "kotlin"),
        ("{}", "a.rb test.sh", "ruby"),
        ("{}", "main.rb tables.py", "ruby"),
        ("{}", "solve.py tables.rb", "python"),
        ("{}", "solve.py Old.kt", "python"),
        ("{}", "solve.c Old.cs old.hs", "c"),
        ("{}", "main.py Main.hs", "python"),
        ("{}", "Makefile solve.py Old.cs", "python csharp"),
        ("languages: [kotlin, python]", "Solve.kt tables.py", "kotlin"),
        ("languages: [c]", "solve.c main.rb", "c"),
        ("languages: [c]", "Makefile solve.c tables.rb", "c"),
        ("main: solve", "solve.py solve.rb", "python"),
        ("main: solve", "other.py tables.rb", "python"),
    ],
)
def test_a_stray_file_does_not_decide_the_language(tmp_path, entries, files, languages):
    folder = write(tmp_path, {name: f"# {name}" for name in files.split()})
    recipe = read(folder, rules_from(entries)).recipe
    assert [each.name for each in recipe.languages] == languages.split()


@pytest.mark.parametrize("stated", ["language: Ruby", "main: a.rb", "run: ruby a.rb"])
def test_entry_yaml_can_choose_what_would_be_a_stray(tmp_path, stated):
    folder = write(tmp_path, {"a.rb": "", "b.py": "", "entry.yaml": stated})
    assert read(folder).recipe.language.name == "ruby"
    assert "Ruby is not allowed" in refusal(folder, rules_from("languages: [python]"))


def test_a_first_line_gets_pypy_where_it_is_installed_or_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    wishing, plain = write(tmp_path / "a.py", PYPY), write(tmp_path / "b.py", "")
    assert read(wishing).recipe.language.name == "python"
    assert read(wishing, rules_from(languages="pypy: {}")).recipe.language.name == "pypy"
    script(tmp_path / "bin/pypy3", "")
    assert [read(each).recipe.language.name for each in (wishing, plain)] == ["pypy", "python"]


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
    recipe = read(
        write(tmp_path, files),
    ).recipe
    assert recipe.main == "app/Solve.hs"
    assert recipe.extras == ("-i./app", "-i./src", "-main-is", "Solve.main")
