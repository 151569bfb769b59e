"""The solver as a contest entry, and as a package."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import reference_solver
from reference_solver.wordlist import BUILTIN_PATH

ROOT = Path(reference_solver.__file__).parent.parent
WORDS = "act cat cog cot dog rat tar zzz"


@pytest.fixture
def entry(monkeypatch, capsys):
    def run(module, *arguments):
        monkeypatch.setattr(sys, "argv", [module, *arguments])
        with pytest.raises(SystemExit) as stop:
            runpy.run_module(f"reference_solver{module}", run_name="__main__")
        return stop.value.code, *capsys.readouterr()

    return run


def python(*arguments, hash_seed="0", **options):
    """Without `site`, there is only the standard library to import."""
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONHASHSEED": hash_seed}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([sys.executable, "-S", *arguments], env=environment, text=True, **options)


@pytest.mark.parametrize(
    ("module", "words", "arguments", "output"),
    [
        ("", WORDS, "act dog", "act\ncot\ncog\ndog\n"),
        ("", WORDS, "rat tar", "rat\nact\ntar\n"),
        ("", WORDS, "cat zzz", "none\n"),
        ("", WORDS, "cat cat", "cat\n"),
        ("", "nine none note", "nine note", "nine\nnone\nnote\n"),
        ("", b"Dog\r\ncot\r\nat\r\ncog", "COT dog", "cot\ncog\ndog\n"),
        (".ladder", WORDS, "cat dog", "cat\ncot\ncog\ndog\n"),
        (".ladder", WORDS, "rat tar", "none\n"),
        (".longest", WORDS, "3", "dog rat 4\n"),
        (".longest", WORDS, "4", "none\n"),
        (".pyramid", "a at cat dog", "cat", "cat\nat\na\n"),
        (".pyramid", "a at cat dog", "dog", "none\n"),
        (".center", "abby baby", "", "none\n"),
        (".center", " ".join(f"a{c} {c}a" for c in "bcdefghijklmnopqrstuvwxyz"), "", "a\n"),
    ],
)
def test_each_game_is_answered_in_its_protocol(entry, word_file, module, words, arguments, output):
    assert entry(module, word_file(words), *arguments.split()) == (0, output, "")


@pytest.mark.parametrize(
    ("module", "arguments", "complaint"),
    [
        ("", "cat", "usage: python -m reference_solver DICTIONARY START END"),
        ("", "cat dig", "words.txt: 'dig' is not in the word list; try dog"),
        ("", "cat at", "'at' is not in the word list"),
        (".longest", "three", "'three' is not a length"),
        (".longest", "0", "'0' is not a length"),
        (".pyramid", "cats", "'cats' is not in the word list"),
        (".center", "cat", "usage: python -m reference_solver.center DICTIONARY"),
    ],
)
def test_bad_arguments_get_a_message_and_status_2(entry, word_file, module, arguments, complaint):
    status, output, errors = entry(module, word_file(WORDS), *arguments.split())
    assert (status, output) == (2, "")
    assert complaint in errors


def test_a_missing_dictionary_gets_a_message_and_status_2(entry, tmp_path):
    status, _, errors = entry("", str(tmp_path / "gone.txt"), "cat", "dog")
    assert status == 2
    assert "gone.txt: No such file or directory; give the path of a word list" in errors


def test_the_dictionary_may_be_a_pipe():
    done = python("-m", "reference_solver", "/dev/stdin", "cat", "cot", input="cat\nCot\n")
    assert done.stdout == "cat\ncot\n"


def test_a_reader_that_has_gone_is_no_cause_for_a_traceback(word_file):
    reading, writing = os.pipe()
    os.close(reading)
    done = python("-m", "reference_solver", word_file(WORDS), "cat", "dog", stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, "")


def test_a_legal_puzzle_imports_only_what_python_needs_to_run_any_module(word_file):
    def imported(*arguments):
        lines = python("-X", "importtime", *arguments).stderr.splitlines()
        return {line.rpartition("|")[2].strip() for line in lines}

    ours = imported("-m", "reference_solver", word_file(WORDS), "cat", "dog")
    assert ours - imported("-c", "import os, runpy") == {
        "reference_solver",
        "reference_solver.protocol",
        "reference_solver.table",
    }


def test_answers_need_no_other_package_and_do_not_depend_on_the_hash_seed():
    script = f"""
from reference_solver import *
import sys
words = {{word for word in read_words({BUILTIN_PATH!r}) if len(word) < 5}}
print(shortest_ladder(words, "bees", "hive"), distances(words, "cat"), tallest_pyramids(words))
print(list(longest_ladders(words, 3).pairs()), commuting_letters(words))
assert "judge" not in sys.modules
"""
    first, second = (python("-c", script, hash_seed=seed, check=True) for seed in "12")
    assert first.stdout == second.stdout


def test_the_manual_names_the_whole_public_interface():
    manual = (Path(__file__).parents[2] / "docs" / "solver.md").read_text()
    for name in reference_solver.__all__:
        assert getattr(reference_solver, name).__name__ == name
        assert f"`{name}" in manual
