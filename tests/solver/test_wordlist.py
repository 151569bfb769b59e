import gzip
import re

import pytest

from reference_solver import SolverError, builtin_words, read_words, wordlist
from reference_solver.wordlist import WordList


@pytest.mark.parametrize(
    "content",
    [
        b"a\ncat\ndog\n",
        b"dog\n\ncat\na\ncat",
        b"a\r\nCat\r\nDOG\r\n",
        b"a\rcat\rdog\r",
        b" a\t\ncat \n\ndog\n",
        "\ufeffa\n\ufeffcat\ndog\u00a0\n".encode(),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(word_file, content):
    path = word_file(content)
    assert read_words(path) == ["a", "cat", "dog"]
    assert set(WordList(path).of_length(3)) == {"cat", "dog"}
    assert WordList(path).warning() is None


def test_entries_with_other_characters_are_skipped_and_counted(word_file):
    path = word_file("cat\ncat's\nice cream\nZoë\n\u212aelvin\nr2d2\n".encode())
    words = WordList(path)
    assert list(words) == ["cat"]
    assert words.warning() == (
        f'{path}: skipped 5 entries with characters other than a-z, such as "cat\'s" on line 2'
    )


def test_bytes_that_are_not_utf_8_cost_only_their_own_line(word_file):
    assert read_words(word_file("cat\nZoë\ndog\n".encode("cp1252"))) == ["cat", "dog"]


@pytest.mark.parametrize("extra", ["", "it's"])
def test_entries_with_a_capital_can_be_left_out(word_file, extra):
    assert read_words(word_file(f"Ann cat pH USA {extra}"), lowercase_only=True) == ["cat"]


def test_two_short_lines_are_not_taken_for_one_word(word_file):
    assert WordList(word_file("a b cat at a")).of_length(3) == ["cat"]


@pytest.mark.parametrize("word", ["ca", "cat\ndog", "", "c\udcfft"])
def test_only_a_whole_entry_is_found(word_file, word):
    with pytest.raises(SolverError, match="is not in the word list"):
        WordList(word_file("cat dog")).find(word)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", ": there are no words in it; give a file"),
        (b"\r\n \r\n", ": there are no words in it"),
        (b"\nthe,5000\nof,3000\n", ":2: 'the,5000' is not a word, nor is any other line; give"),
        (gzip.compress(b"cat\ndog\n", mtime=0), ": this is not UTF-8 text; unpack it"),
        ("cat\ndog\n".encode("utf-16"), ": this is not UTF-8 text"),
        (b"cat\n" * 300_000, ": it is larger than 1 MB"),
    ],
    ids=["empty", "blank", "frequencies", "compressed", "UTF-16", "huge"],
)
def test_a_file_that_is_no_word_list_is_refused(word_file, monkeypatch, content, complaint):
    monkeypatch.setattr(wordlist, "MAX_FILE_MB", 1)
    path = word_file(content)
    with pytest.raises(SolverError, match=re.escape(path + complaint)):
        read_words(path)


@pytest.mark.parametrize("name", ["missing.txt", "."])
def test_a_path_that_cannot_be_read_is_refused(tmp_path, name):
    with pytest.raises(SolverError, match="give the path of a word list"):
        read_words(tmp_path / name)


def test_the_built_in_list_is_clean():
    words = builtin_words()
    assert words == read_words(wordlist.BUILTIN_PATH)
    assert [word for word in words if len(word) == 1] == ["a"]
    assert len(words) > 40_000
