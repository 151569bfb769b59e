import os

import pytest

from judge.entries.listing import find_entries, found_at
from judge.errors import InputError
from tests.entries.support import RULES, write


def names_in(folder, *files):
    found, skipped = find_entries(write(folder, dict.fromkeys(files, "")), RULES)
    assert skipped == []
    return [entry.name for entry in found]


def test_an_entry_is_named_after_its_stem(tmp_path):
    files = ["-x.py", "my entry.c", "fred.v2.rs", "Zoë.cpp", "a.tar.gz", "B.ZIP", "v1.2/main.c"]
    assert names_in(tmp_path, *files) == ["-x", "B", "Zoë", "a", "fred.v2", "my entry", "v1.2"]


def test_entries_whose_stems_collide_keep_their_whole_names(tmp_path):
    files = ["a.c", "a.py", "a.c.zip", "a/main.c", "b.c"]
    assert names_in(tmp_path, *files) == ["a", "a.c", "a.c.zip", "a.py", "b"]


def test_names_that_print_alike_are_still_told_apart(tmp_path):
    assert names_in(tmp_path, "\x1b.c", "\\x1b.c") == ["\\x1b.c", "\\x1b.c (2)"]


def test_a_name_is_safe_to_print(tmp_path):
    assert names_in(tmp_path, "a\nb.c", os.fsdecode(b"caf\xe9.c")) == ["a\\nb", "caf\\xe9"]


def test_readmes_backups_and_dot_files_are_passed_over(tmp_path):
    clutter = ["README", "readme.md", "a.c~", "#a.c#", "a.c.bak", ".a.c.swp", ".git/x", "Thumbs.db"]
    assert names_in(tmp_path, *clutter, "__MACOSX/x", "readme.c") == ["readme"]


def test_a_script_needs_no_suffix(tmp_path):
    write(tmp_path, {"solve": "#!/usr/bin/env -S python3.12 -u\r\n"})
    assert [entry.name for entry in find_entries(tmp_path, RULES)[0]] == ["solve"]


def test_anything_else_is_listed_with_the_reason(tmp_path):
    write(tmp_path, {"essay.docx": "", "a.out": b"\x7fELF", "notes": "hello", "real.c": ""})
    (tmp_path / "link.c").symlink_to("real.c")
    os.mkfifo(tmp_path / "pipe.c")
    _, skipped = find_entries(tmp_path, RULES)
    assert {each.name: each.reason.partition(";")[0] for each in skipped} == {
        "a.out": "no language uses .out",
        "essay.docx": "no language uses .docx",
        "link.c": "is a link",
        "notes": "has no suffix or known #! line",
        "pipe.c": "is a device, pipe or socket",
    }


def test_a_missing_folder_is_an_input_error(tmp_path):
    with pytest.raises(InputError, match="give the folder of entries"):
        find_entries(tmp_path / "absent", RULES)


@pytest.mark.parametrize("name", ["absent.c", "essay.docx"])
def test_one_path_that_is_no_entry_is_an_input_error(tmp_path, name):
    write(tmp_path / "essay.docx", "")
    with pytest.raises(InputError, match=name):
        found_at(tmp_path / name, RULES)


def test_the_current_folder_goes_by_its_own_name(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "quick", {"main.c": ""}))
    assert found_at(type(tmp_path)("."), RULES).name == "quick"
