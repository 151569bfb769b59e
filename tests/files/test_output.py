"""Writing a folder that others use too."""

import errno
import json
import os
from pathlib import Path

import pytest

from judge.errors import InputError
from judge.files.output import write_folder
from tests.harness import write
from tests.in_process import contents

OLD = {"index.html": b"old", "deep/er/gone.txt": b"old", "shared/gone.txt": b"old"}
NEW = {"new.txt": b"new", "index.html": b"new"}


def visible(folder):
    return {name: text for name, text in contents(folder).items() if name != ".judge-site.json"}


def test_what_we_wrote_before_is_replaced_and_nothing_else_is_touched(tmp_path):
    theirs = {"CNAME": b"theirs", ".git/HEAD": b"theirs", "shared/notes.txt": b"theirs"}
    write(tmp_path, theirs)
    write_folder(tmp_path, OLD, "site")
    write_folder(tmp_path, NEW, "site")
    assert visible(tmp_path) == theirs | NEW
    assert not (tmp_path / "deep").exists()


def test_a_file_or_a_link_of_anothers_stops_everything(tmp_path):
    write(tmp_path, {"out/index.html": "theirs", "elsewhere/kept": ""})
    (tmp_path / "out/shared").symlink_to("../elsewhere")
    before = contents(tmp_path)
    with pytest.raises(InputError) as raised:
        write_folder(tmp_path / "out", OLD, "site")
    assert [fault.path.name for fault in raised.value.faults] == ["index.html", "shared"]
    assert contents(tmp_path) == before


def test_a_manifest_cannot_have_a_file_outside_removed(tmp_path):
    manifest = json.dumps({"format": 1, "files": ["../kept"]})
    write(tmp_path, {"kept": "", "out/.judge-site.json": manifest})
    with pytest.raises(InputError, match="is damaged"):
        write_folder(tmp_path / "out", NEW, "site")
    assert (tmp_path / "kept").exists()


def failing_at_third_call(real):
    calls = iter(range(2))

    def call(*arguments):
        if next(calls, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*arguments)

    return call


def test_a_full_disk_leaves_the_old_files_whole(tmp_path, monkeypatch):
    write_folder(tmp_path, OLD, "site")
    before = contents(tmp_path)
    monkeypatch.setattr(Path, "write_bytes", failing_at_third_call(Path.write_bytes))
    with pytest.raises(OSError, match="No space"):
        write_folder(tmp_path, NEW, "site")
    assert contents(tmp_path) == before


def test_after_a_death_among_the_renames_the_next_write_owns_both_sets(tmp_path, monkeypatch):
    write_folder(tmp_path, OLD, "site")
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "replace", failing_at_third_call(os.replace))
        write_folder(tmp_path, NEW, "site")
    assert "new.txt" in visible(tmp_path)
    write_folder(tmp_path, {"index.html": b"last"}, "site")
    assert visible(tmp_path) == {"index.html": b"last"}
