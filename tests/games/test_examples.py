"""The example entries against the solver. They are our own code, so they need no sandbox."""

import shutil
import subprocess
import sys
from pathlib import Path
from string import ascii_lowercase

import pytest

from judge.contest.folder import CHECKOUT_FOLDER
from judge.contest.load import load_contest
from judge.games.base import Accepted
from judge.games.catdog import grown, scattered
from judge.games.dictionary import dictionary_bytes
from judge.games.drawing import Dice
from judge.games.ladder import Ladder, check_ladder
from reference_solver import shortest_ladder

pytestmark = pytest.mark.slow

ENTRIES = Path(__file__).parents[2] / "entries"
FLAGS = ["-O2", "-Wall", "-Wextra", "-Werror"]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    built = tmp_path_factory.mktemp("examples")
    commands = {path.name: [sys.executable, "-IS", path] for path in ENTRIES.glob("*.py")}
    for source in ENTRIES.glob("*.c"):
        subprocess.run(["cc", *FLAGS, source, "-o", built / source.stem], check=True)
        commands[source.name] = [built / source.stem]
    project = shutil.copytree(ENTRIES / "a-star", built / "a-star")
    subprocess.run(["make", "-s", "-C", project, f"CFLAGS={' '.join(FLAGS)}"], check=True)
    return commands | {"a-star": [project / "a.out"]}


@pytest.fixture(scope="module")
def ten():
    puzzles = load_contest(CHECKOUT_FOLDER, part="secret").puzzles
    return [(p.question, p.par) for p in puzzles]


def posed(words, start, end):
    ladder = shortest_ladder(words, start, end)
    return Ladder(frozenset(words), start, end, ladder is not None), len(ladder or [start]) - 1


def random_puzzles(count):
    """Legal dictionaries of each length, from dense to sparse; every third asks for anagrams."""
    for seed in range(count):
        dice = Dice(seed, "examples")
        length = 3 + seed % 7
        if seed % 2:
            words = grown(dice, scattered(dice, length, 2), 500, corridor=5)
        else:
            letters = dice.sample(ascii_lowercase, 8 + dice.below(19) * 3 // length)
            words = scattered(dice, length, 500, "".join(letters))
        start, end = dice.sample(words, 2)
        if seed % 3 == 0 and start != start[::-1]:
            end = start[::-1]
        yield posed({*words, end}, start, end)


def extreme_puzzles():
    corners = ["a" * (9 - n) + "z" * n for n in range(10)]
    filler = scattered(Dice(0, "filler"), 9, 7990, "bcdefghijklmn")
    yield posed(corners + filler, corners[0], corners[-1])
    yield posed(["aaaaaaaaz", "zaaaaaaaa", *filler[:498]], "aaaaaaaaz", "zaaaaaaaa")
    yield posed([*corners[:2], *filler[:498]], *corners[:2])


def results(command, puzzles, tmp_path):
    """For each puzzle the steps over par, or the reason for a rejection."""
    for ladder, par in puzzles:
        (tmp_path / "words").write_bytes(dictionary_bytes(ladder.words))
        argv = [*command, tmp_path / "words", ladder.start, ladder.end]
        result = check_ladder(ladder, subprocess.check_output(argv, timeout=60))
        yield result.score - par if isinstance(result, Accepted) else result.reason


@pytest.mark.parametrize(
    ("name", "count"),
    [("tuned.c", 98), ("a-star", 28), ("breadth-first.c", 28), ("two-ended.py", 7)],
)
def test_an_optimal_example_makes_par_on_any_dictionary(programs, ten, tmp_path, name, count):
    puzzles = [*ten, *extreme_puzzles(), *random_puzzles(count)]
    assert list(results(programs[name], puzzles, tmp_path)) == [0] * len(puzzles)


def test_the_greedy_example_is_valid_on_any_dictionary(programs, tmp_path):
    found = results(programs["greedy.py"], [*extreme_puzzles(), *random_puzzles(7)], tmp_path)
    assert all(isinstance(over_par, int) and over_par >= 0 for over_par in found)


def test_the_greedy_example_loses_steps_on_most_of_the_ten(programs, ten, tmp_path):
    assert sum(over_par > 0 for over_par in results(programs["greedy.py"], ten, tmp_path)) > 5


def test_the_ten_catch_a_rearrangement_taken_for_a_step(programs, ten, tmp_path):
    (failure,) = filter(None, results(programs["rearranges.py"], ten, tmp_path))
    assert failure.endswith("only rearranges")
