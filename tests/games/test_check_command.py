import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from judge.cli import judge


@pytest.fixture
def words(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("Cat\nrat\ntar\ntag\ngot\ndog\ncot\ncog\nzzz\ncat's\nelephant\n")
    return path


def check(*arguments, ladder=""):
    result = CliRunner().invoke(judge, ["check", *map(str, arguments)], input=ladder)
    return result.exit_code, result.stdout, result.stderr


def test_a_ladder_on_standard_input_is_accepted_with_its_steps_and_par(words):
    result = check(words, "CAT", "dog", ladder="cat\nrat\ntag\ngot\ndog\n")
    assert result == (0, "Accepted: 4 steps (par 3)\n", "")


def test_a_wrong_ladder_in_a_file_exits_with_one(words, tmp_path):
    (tmp_path / "ladder").write_text("rat\ntar\n")
    result = check(words, "rat", "tar", tmp_path / "ladder")
    assert result == (1, "Wrong answer: line 2: rat -> tar only rearranges\n", "")


def test_none_is_proved(words):
    assert check(words, "cat", "zzz", ladder="none")[0] == 0
    assert check(words, "cat", "dog", ladder="none")[0] == 1


def test_classic_changes_both_the_rule_and_the_proof_of_none(words):
    assert check(words, "cat", "dog", "--classic", ladder="cat\ncot\ncog\ndog")[0] == 0
    assert check(words, "cat", "dog", "--classic", ladder="cat\ntag\ngot\ndog")[0] == 1
    assert check(words, "cat", "tag", "--classic", ladder="none")[0] == 0


def test_a_word_is_no_steps_from_itself(words):
    assert check(words, "cat", "cat", ladder="cat") == (0, "Accepted: 0 steps (par 0)\n", "")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["cat", "fox"], "'fox' is not in it"),
        (["cat", "elephant"], "differ in length"),
        (["cat", "dog", "no-such-ladder"], "no-such-ladder: there is no such file"),
    ],
)
def test_a_question_that_makes_no_sense_exits_with_two(words, arguments, cause):
    status, stdout, stderr = check(words, *arguments, ladder="none")
    assert (status, stdout) == (2, "")
    assert cause in stderr


def test_none_is_proved_on_knuths_list_as_networkx_documents_it():
    if not (data := os.environ.get("JUDGE_TEST_DATA")):
        pytest.skip("JUDGE_TEST_DATA does not name the folder of outside word lists")
    question = (Path(data) / "sgb-words.txt", "pound", "marks")
    assert check(*question, "--classic", ladder="none")[0] == 0
    assert check(*question, ladder="none")[0] == 1
