"""Comparing an output with the answer, without a checker."""

import random
import subprocess
from collections import Counter
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.errors import InvalidValueError
from judge.games.base import Accepted
from judge.games.custom.tokens import compare, comparison_of


def compared(output, answer, flags=""):
    return compare(output.encode(), answer.encode(), comparison_of(flags.split()))


@pytest.mark.parametrize(
    ("output", "answer", "flags", "is_right"),
    [
        (" YES\t1\r\n\n2", "yes 1 2\n", "", True),
        ("", "\n", "", True),
        ("YES", "yes", "case_sensitive", False),
        ("É", "é", "", False),
        ("1.0", "1", "", False),
        ("1 2\n", "1 2\n", "space_change_sensitive", True),
        ("A 2\n", "a 2\n", "space_change_sensitive", True),
        ("1  2\n", "1 2\n", "space_change_sensitive", False),
        ("1 2", "1 2\n", "space_change_sensitive", False),
        ("3.14000000e-2", "0.0314", "float_tolerance 1e-9", True),
        ("2.0e2 WORD", "200 word", "float_tolerance 0", True),
        ("100.5", "100", "float_absolute_tolerance 0.5", True),
        ("100.6", "100", "float_absolute_tolerance 0.5", False),
        ("-101", "-100", "float_relative_tolerance 0.01", True),
        ("0.001", "0", "float_relative_tolerance 0.01", False),
        ("0.001 101", "0 100", "float_tolerance 0.01", True),
        ("0.4 109", "0 100", "float_relative_tolerance 0.1 float_absolute_tolerance 0.5", True),
        ("nan", "1", "float_tolerance 1e9", False),
        ("inf", "1", "float_tolerance 1e9", False),
        ("1_0", "10", "float_tolerance 1", False),
        ("0x10", "16", "float_tolerance 1", False),
        ("NaN", "nan", "float_tolerance 1", True),
    ],
)
def test_the_flags_of_the_default_validator(output, answer, flags, is_right):
    assert isinstance(compared(output, answer, flags), Accepted) == is_right


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        ("1\n2 wrong\n", "line 2: 'wrong' is not the answer"),
        ("1\n2\n", "line 2: the output ends before the answer does"),
        ("1\n2 okapi\n\nmore", "line 4: 'more' comes after the answer"),
        (" \n", "printed nothing"),
    ],
)
def test_an_entrant_is_told_the_line_but_never_the_answer(output, reason):
    rejected = compared(output, "1\n2 okapi\n")
    assert rejected.reason == reason
    assert rejected.note.startswith("the answer ")


def test_a_fault_far_into_a_long_output_is_found_and_shown():
    lines = [f"{n} {n * n}" for n in range(40_000)]
    answer = "\n".join(lines)
    assert isinstance(compared(" ".join(lines), answer), Accepted)
    lines[30_000] = "30000 wrong"
    rejected = compared("\n".join(lines), answer)
    assert rejected.reason.startswith("line 30001:")
    assert [line.text for line in rejected.display if line.faulty] == ["30000 wrong"]
    assert len(rejected.display) < 15


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("case-sensitive", "did you mean 'case_sensitive'"),
        ("float_tolerance", "has no tolerance"),
        ("float_tolerance -1", "has no tolerance"),
        ("float_tolerance 1 float_absolute_tolerance 1", "a second time"),
    ],
)
def test_a_wrong_flag_is_refused(flags, said):
    with pytest.raises(InvalidValueError) as caught:
        comparison_of(flags.split())
    assert said in f"{caught.value.problem} {caught.value.remedy}"


TEXTS = st.lists(st.sampled_from([b"a", b"A", b"1", b" ", b"\n", b"\r", b"\xff", b"\x1b"]))


@settings(derandomize=True, database=None, max_examples=300, deadline=None)
@given(TEXTS.map(b"".join), TEXTS.map(b"".join))
def test_any_bytes_are_judged_as_their_tokens_would_be(output, answer):
    result = compare(output, answer, comparison_of(()))
    assert isinstance(result, Accepted) == (output.lower().split() == answer.lower().split())
    assert all(line.text.isprintable() for line in result.display)


FLAGS = [
    *("", "case_sensitive", "space_change_sensitive", "case_sensitive space_change_sensitive"),
    *("float_tolerance 1e-3", "float_absolute_tolerance 0.5", "float_relative_tolerance 0.25"),
    *("float_tolerance 0 space_change_sensitive", "float_tolerance 9 float_relative_tolerance 0"),
    "float_absolute_tolerance 0.5 float_relative_tolerance 0.25 case_sensitive",
]
# Tokens that some flags take for equal, and others do not.
ALIKE = [
    ["yes", "YES", "Yes", "yes!"],
    ["é", "É", "e"],
    ["0", "-0", "0.0", "+.0", "0e9", "0.0004", "0.5", "1e-400", ".", "-"],
    ["4", "4.", "4.003", "4.005", "4.5", "5", "3", "40E-1", "0x4", "0X1P+2", "4x", "4,0", "4_0"],
    ["1e308", "1.0001e308", "1e309", "inf", "INF", "nan", "-1e308"],
]
SPACES = [" ", " ", "\n", "\n", "  ", "\t", "\r\n", "\f", "\v"]


@pytest.mark.slow
def test_it_agrees_with_problemtools_on_random_outputs(tmp_path):
    theirs, dice = files("problemtools") / "support/default_validator", random.Random(15)
    agreed = Counter()
    for _ in range(1500):
        kinds = dice.choices(ALIKE, k=dice.randrange(4))
        pools = [[""] * 20 + SPACES, *(each for kind in kinds for each in (kind, SPACES))]
        wanted = [dice.choice(each) for each in pools]
        said = [
            dice.choice(p) if dice.random() < 0.3 else w for p, w in zip(pools, wanted, strict=True)
        ]
        said = dice.choices([said, said[:-1], said[:-2], [*said, "4"]], [12, 2, 1, 1])[0]
        output, answer, flags = "".join(said).encode(), "".join(wanted).encode(), dice.choice(FLAGS)
        (path := tmp_path / "answer").write_bytes(answer)
        done = subprocess.run([theirs, path, path, tmp_path, *flags.split()], input=output)
        ours = compare(output, answer, comparison_of(flags.split(), legacy=True))
        assert done.returncode == (42 if isinstance(ours, Accepted) else 43), (
            output,
            answer,
            flags,
        )
        agreed[done.returncode, output == answer] += 1
    assert min(agreed[42, False], agreed[43, False]) > 200
