from itertools import islice, product
from string import ascii_lowercase

import pytest

from judge.games.dictionary import MAX_BYTES

CLEAN = "cat\ndog\ngot\nrat\ntag\ntar\nzzz\n"


def test_a_puzzle_gives_an_entry_its_arguments_and_a_clean_dictionary(folder):
    contest = folder.load()
    (puzzle,) = contest.puzzles
    assert (puzzle.id, puzzle.title, puzzle.par) == ("01", "cat to dog", 3)
    assert puzzle.args == ("{puzzle}/dictionary.txt", "cat", "dog")
    assert list(puzzle.files) == ["dictionary.txt"]
    assert puzzle.files["dictionary.txt"].read() == CLEAN.encode()
    assert contest.problems[0].game.check(puzzle, b"cat\nrat\ntag\ngot\ndog\n").score == 4
    assert (
        contest.problems[0].game.name,
        contest.problems[0].game.objective,
        contest.problems[0].game.unit,
    ) == (
        "catdog",
        "min",
        "steps",
    )


def test_a_puzzle_with_no_ladder_has_par_zero_and_accepts_none(folder):
    folder.puzzle("01.yaml", end="zzz", more="par: 0")
    contest = folder.load()
    assert (
        contest.problems[0].game.check(contest.puzzles[0], b"none\n").score
        == contest.puzzles[0].par
        == 0
    )


@pytest.mark.parametrize(("start", "end"), [("off", "yes"), ("true", "null")])
def test_words_that_yaml_has_a_meaning_for_stay_words(folder, start, end):
    folder.write("words.txt", f"{start}\n{end}\n")
    folder.puzzle("01.yaml", start, end)
    assert folder.load().puzzles[0].args[1:] == (start, end)


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(CLEAN.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(CLEAN.replace("\n", "\r"), id="CR"),
        pytest.param(CLEAN.encode("utf-8-sig"), id="BOM"),
        pytest.param(CLEAN.encode("utf-16"), id="UTF-16"),
        pytest.param(CLEAN.upper(), id="capitals"),
        pytest.param("\n" + CLEAN.replace("\n", "\n\n"), id="blank lines"),
        pytest.param(CLEAN + CLEAN.title(), id="duplicates"),
        pytest.param("\n".join(CLEAN.split()[::-1]), id="unsorted, no last newline"),
        pytest.param(CLEAN.replace("\n", "\xa0 \n\t"), id="spaces"),
        pytest.param(CLEAN.encode("utf-8-sig") * 2, id="two files joined"),
        pytest.param("".join(f'"{word}";;\r\n' for word in CLEAN.split()), id="spreadsheet"),
    ],
)
def test_a_word_list_as_people_save_it_gives_the_same_puzzle(folder, saved):
    clean = folder.load().puzzles
    folder.write("words.txt", saved)
    assert folder.load().puzzles == clean


@pytest.mark.parametrize(
    "saved",
    [
        "dictionary: words.txt\r\nstart: CAT  \r\nend: 'Dog'".encode("utf-16"),
        b"---\nformat: 1\nend: dog # goal\nstart: cat\ndictionary: .\\words.txt\npar: '3'\n...\n",
        "dictionary:\xa0words.txt\nstart:\xa0cat\nend: dog\xa0\n",
        b'{"dictionary": "words.txt", "start": "cat", "end": "dog", "par": null}',
    ],
)
def test_a_puzzle_file_as_people_save_it_gives_the_same_puzzle(folder, saved):
    clean = folder.load().puzzles
    folder.write("01.yaml", saved)
    assert folder.load().puzzles == clean


def test_a_puzzles_digest_follows_what_decides_a_verdict_and_nothing_else(folder):
    folder.write("more.txt", CLEAN + "cot\n")
    folder.puzzle("02.yaml", more="title: Again")
    folder.puzzle("03.yaml", start="rat")
    folder.puzzle("04.yaml", end="got")
    folder.puzzle("05.yaml", dictionary="more.txt")
    first, retitled, *others = (puzzle.digest for puzzle in folder.load().puzzles)
    assert first == retitled
    assert len({first, *others}) == 4


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"end": "Cat"}, "01.yaml:3: start and end are both 'cat'; pick two different words"),
        ({"start": "fox"}, "01.yaml:2: start 'fox' is not in words.txt; add it there"),
        ({"more": "par: 4"}, "01.yaml:4: par is 4, but the shortest ladder has 3 steps; write"),
        ({"end": "zzz", "more": "par: 2"}, "01.yaml:4: par is 2, but there is no ladder"),
        ({"more": "start: rat"}, "01.yaml:4: 'start' was already given on line 2"),
        ({"more": "titel: x"}, "01.yaml:4: unknown key 'titel'; did you mean 'title'?"),
        ({"dictionary": "gone.txt"}, "01.yaml:1: dictionary: gone.txt: there is no such file"),
        ({"dictionary": "''"}, "01.yaml:1: dictionary cannot be ''; give the path of a word list"),
    ],
)
def test_a_faulty_puzzle_is_told_the_line_and_the_remedy(folder, fields, fault):
    folder.puzzle("01.yaml", **fields)
    (found,) = folder.faults()
    assert found.startswith(fault)


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("zoë", "words.txt:8: 'zoë' has characters other than a-z"),
        ("cot,12", "words.txt:8: 'cot,12' is not a single word; write one word a line"),
        ("\x1b[2J", r"words.txt:8: '\x1b[2J' has characters"),
        ("word", "words.txt:8: 'word' has 4 letters, but most words have 3"),
    ],
)
def test_a_bad_line_of_a_dictionary_is_reported_once_however_many_puzzles_use_it(
    folder, line, fault
):
    folder.puzzle("02.yaml", start="rat")
    folder.write("words.txt", CLEAN + line)
    (found,) = folder.faults()
    assert found.startswith(fault)


def test_a_flood_of_bad_lines_is_cut_short(folder):
    folder.write("words.txt", CLEAN + "123\n" * 1000)
    faults = folder.faults()
    assert len(faults) == 6
    assert faults[-1] == "words.txt:13: more lines like those follow; mend them all"


@pytest.mark.parametrize(
    ("count", "length", "relaxation"),
    [
        (499, 3, "min_words: 499"),
        (8001, 3, "max_words: 8001"),
        (500, 2, "min_length: 2"),
        (500, 10, "max_length: 10"),
    ],
)
def test_a_dictionary_outside_the_rules_is_refused_with_the_setting_that_allows_it(
    folder, count, length, relaxation
):
    words = ["".join(word) for word in islice(product(ascii_lowercase, repeat=length), count)]
    folder.write("words.txt", "\n".join(words))
    folder.puzzle("01.yaml", *words[:2])
    (folder.path / "contest.yaml").unlink()
    (fault,) = folder.faults()
    assert f"set 'dictionary: {{{relaxation}}}' in contest.yaml" in fault
    folder.write("contest.yaml", f"dictionary: {{{relaxation}}}")
    assert folder.load().puzzles[0].par == 1


@pytest.mark.parametrize(("size", "words"), [(0, "has no words"), (MAX_BYTES + 1, "of 16 MB")])
def test_an_empty_or_oversized_dictionary_is_one_fault(folder, size, words):
    folder.write("words.txt", b"a" * size)
    (fault,) = folder.faults()
    assert words in fault
