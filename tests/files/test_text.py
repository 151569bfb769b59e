import os

import pytest

from judge.errors import InputError
from judge.files.text import decode_text, read_bytes, without_mark


def test_a_file_may_be_as_large_as_the_limit_and_no_larger(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"x" * 1024)
    assert read_bytes(path, max_bytes=1024) == b"x" * 1024
    path.write_bytes(b"x" * 1025)
    with pytest.raises(InputError, match="over the limit of 1 KB"):
        read_bytes(path, max_bytes=1024)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda path: None, "no such file"),
        (os.mkdir, "this is a folder"),
        (os.mkfifo, "not a regular file"),
        (lambda path: path.symlink_to(path), "cannot be read"),
    ],
)
def test_what_is_not_a_readable_file_is_refused_without_waiting(tmp_path, make, words):
    make(tmp_path / "file")
    with pytest.raises(InputError, match=words):
        read_bytes(tmp_path / "file", max_bytes=1024)


@pytest.mark.parametrize("text", ["", "€", "Solução", 'print("Größe")', "# coding: cp1252\n±"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_text_reads_as_it_was_written_however_short(text, encoding):
    assert decode_text(text.encode(encoding), name="f") == text


def test_any_character_in_utf_8_or_after_a_mark_reads_as_itself():
    for character in map(chr, range(0xA0, 0xD800, 97)):
        for encoding in ("utf-8", "utf-16-be", "utf-32-be"):
            mark = "" if encoding == "utf-8" else "\ufeff"
            assert decode_text(f"{mark}{character}".encode(encoding), name="f") == character


def test_bytes_that_windows_1252_lacks_are_read_too():
    assert decode_text(b"\x81\xe9", name="f") == "\x81é"


def test_only_what_has_a_mark_is_rewritten():
    assert without_mark("é\r\n".encode("utf-16")) == "é\r\n".encode()
    for data in (b"\xe9\r\n", bytes(range(256)), b"\xff\xfe\x00"):
        assert without_mark(data) == data


def test_every_kind_of_line_end_becomes_a_newline():
    assert decode_text(b"a\r\nb\rc\n\x1a", name="f") == "a\nb\nc\n"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"PK\x03\x04...", "f: is a zip archive or an office document, not plain text"),
        (b"{\\rtf1\\ansi cat}", "f: is a rich-text document"),
        (b"cat\ndog\nrat\0\n", "f:3: holds a NUL byte"),
        ("cat\n".encode("utf-16-le"), "f:1: .* or is UTF-16 with no byte-order mark"),
    ],
)
def test_a_file_that_is_not_text_is_told_what_it_is(data, words):
    with pytest.raises(InputError, match=words):
        decode_text(data, name="f")
