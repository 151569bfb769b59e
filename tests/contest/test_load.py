import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from judge.cli import judge
from judge.cli.shared.options import open_contest
from judge.contest.load import load_contest, verify_contest
from judge.errors import InputError
from tests.harness import write


def verify(folder):
    return CliRunner().invoke(judge, ["verify", "--puzzles", str(folder.path)])


def add_sample(folder):
    folder.write("sample/public.txt", "hen\nten\n")
    folder.puzzle("sample/a.yaml", "hen", "ten", "public.txt")


def test_the_contest_in_use_is_announced(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder.path.parent)
    assert not open_contest(Path("puzzles"), part="secret").builtin
    assert capsys.readouterr() == (
        "",
        "Contest: CAT-DOG (from puzzles)\nwarning: puzzles has 1 puzzle; the usual is ten\n",
    )
    assert open_contest(None, part="sample").builtin
    assert capsys.readouterr() == ("", "Contest: CAT-DOG (built in)\n")


@pytest.mark.parametrize(
    ("name", "words"), [("gone", "no such folder"), ("01.yaml", "not a folder")]
)
def test_a_wrong_path_never_falls_back_to_another_contest(folder, name, words):
    with pytest.raises(InputError, match=words):
        load_contest(folder.path / name, part="secret")


def test_the_sample_part_opens_no_secret_file_and_needs_none(folder):
    add_sample(folder)
    folder.write("01.yaml", "[not yaml")
    assert [puzzle.id for puzzle in folder.load("sample").puzzles] == ["a"]
    (folder.path / "01.yaml").unlink()
    (folder.path / "words.txt").unlink()
    assert folder.load("sample").warnings == ()


def test_the_part_that_is_asked_for_must_have_puzzles(folder):
    assert folder.faults("sample") == ["sample: has no puzzles; add a .yaml file for each"]
    (folder.path / "01.yaml").unlink()
    assert "has no puzzles" in folder.faults()[0]


def test_puzzles_come_in_natural_order_and_other_files_are_passed_over(folder):
    folder.puzzle("10.YAML", start="rat")
    folder.puzzle("2.yml", start="tag")
    for name in ("._2.yml", ".#01.yaml", "01.yaml~", "README.md", "3.yaml.txt"):
        folder.write(name, b"\0")
    contest = folder.load()
    assert [puzzle.id for puzzle in contest.puzzles] == ["01", "2", "10"]
    assert any("3.yaml.txt: is not read" in warning for warning in contest.warnings)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"2.yaml.txt": ""}, "2.yaml.txt: is not read"),
        ({"1.ans": "1 " * 600_000}, "over the output limit"),
    ],
    ids=["unread", "output"],
)
def test_what_would_give_wrong_verdicts_stops_judging_but_not_reading(tmp_path, files, said):
    write(tmp_path, {"contest.yaml": "game: custom", "1.in": "", "1.ans": "1"} | files)
    with pytest.raises(InputError, match=said):
        load_contest(tmp_path, part="secret", to_judge=True)
    with pytest.raises(InputError, match=said):
        verify_contest(tmp_path)
    assert any(said in each for each in load_contest(tmp_path, part="secret").warnings)


def test_two_files_may_not_have_one_id(folder):
    folder.puzzle("01.yml")
    assert folder.faults() == ["01.yml: has the same id as 01.yaml; rename or remove one of them"]


def test_a_puzzle_given_twice_is_a_warning(folder):
    folder.puzzle("02.yaml")
    assert folder.load().warnings[0].endswith("02.yaml is the same puzzle as 01.yaml")


def test_titles_are_safe_to_print(folder):
    folder.settings('title: "a\\e[2J\\nb"')
    folder.puzzle("01.yaml", more='title: "a\\e[2J\\nb"')
    contest = folder.load()
    assert contest.settings.title == contest.puzzles[0].title == r"a\x1b[2J b"


def test_verify_and_a_run_report_the_faults_of_all_files_in_one_pass(folder):
    add_sample(folder)
    folder.settings("titel: x\nentries: {languages: [cobol]}")
    folder.puzzle("01.yaml", more="par: 9\ncolour: red")
    folder.write("02.yaml", "dictionary: words.txt\nstart: fox\n")
    os.mkfifo(folder.path / "03.yaml")
    folder.write("sample/public.txt", "hen\nten\nt3n\n")
    faults = folder.faults()
    assert [fault.split(": ")[0] for fault in faults] == [
        "contest.yaml:1",
        "contest.yaml:2",
        "01.yaml:5",
        "01.yaml:4",
        "02.yaml:1",
        "02.yaml:2",
        "03.yaml",
        "sample/public.txt:3",
    ]
    result = verify(folder)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.replace(f"judge: {folder.path}/", "").splitlines() == faults


def test_verify_lists_both_parts_of_a_sound_contest(folder):
    add_sample(folder)
    result = verify(folder)
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        "Secret puzzles: 1, total par 3",
        "  01  par 3  cat to dog",
        "Samples: 1, total par 1",
        "  a  par 1  hen to ten",
        "No faults.",
    ]


def test_verify_warns_when_there_are_no_samples(folder):
    result = verify(folder)
    assert result.exit_code == 0
    assert "`judge validate` cannot be used" in result.stderr


def test_a_sample_on_a_secret_dictionary_fails_verify_however_it_is_saved(folder):
    folder.write("sample/copy.txt", (folder.path / "words.txt").read_text().upper())
    folder.puzzle("sample/a.yaml", "rat", "tar", "copy.txt")
    leak = "a.yaml: this sample has the same dictionary as the secret 01.yaml"
    result = verify(folder)
    assert result.exit_code == 2
    assert leak in result.stderr
    assert leak in folder.load().warnings[-1]


def test_a_contest_may_share_its_dictionary_with_the_samples_but_not_its_puzzles(folder):
    folder.write("contest.yaml", "dictionary: {min_words: 2, shared_with_samples: true}")
    folder.puzzle("sample/a.yaml", "rat", "tar", "../words.txt")
    assert verify(folder).exit_code == 0
    folder.puzzle("sample/a.yaml", "cat", "dog", "../words.txt")
    assert verify(folder).exit_code == 2
