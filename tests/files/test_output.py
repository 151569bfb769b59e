"""Writing a folder that others use too."""

import errno
import json
import os
from pathlib import Path

import pytest

from judge.errors import InputError
from judge.files import output
from judge.files.output import with_edits
from tests.harness import write
from tests.in_process import contents

OLD = {"index.html": b"old", "deep/er/gone.txt": b"old", "shared/gone.txt": b"old"}
NEW = {"new.txt": b"new", "index.html": b"new"}


def write_folder(folder, files, purpose):
    return output.write_folder(folder, files, purpose, shelf=shelf_of(folder))


def shelf_of(folder):
    return folder.with_name(f"{folder.name}-shelf")


def shelved(folder):
    return {name.partition("/")[2]: text for name, text in contents(shelf_of(folder)).items()}


def visible(folder):
    return {name: text for name, text in contents(folder).items() if name != ".judge-site.json"}


def test_what_we_wrote_before_is_replaced_and_nothing_else_is_touched(tmp_path):
    theirs = {"CNAME": b"theirs", ".git/HEAD": b"theirs", "shared/notes.txt": b"theirs"}
    write(tmp_path, theirs)
    write_folder(tmp_path, OLD, "site")
    write_folder(tmp_path, NEW, "site")
    assert visible(tmp_path) == theirs | NEW
    assert not (tmp_path / "deep").exists()
    assert not shelf_of(tmp_path).exists()


def test_a_changed_file_is_shelved_before_it_is_replaced_or_removed(tmp_path):
    write_folder(tmp_path, OLD, "site")
    write(tmp_path, theirs := {"index.html": b"mine", "shared/gone.txt": b"mine too"})
    [warning] = write_folder(tmp_path, NEW, "site")
    assert warning.startswith("your changes to index.html, shared/gone.txt are not in the new")
    assert (visible(tmp_path), shelved(tmp_path)) == (NEW, theirs)
    assert write_folder(tmp_path, OLD, "site") == []


def test_without_digests_whatever_would_be_lost_is_shelved(tmp_path):
    files = {"index.html": b"perhaps mine", "gone.txt": b"perhaps mine", "new.txt": b"new"}
    write(tmp_path, files | {".judge-site.json": json.dumps({"format": 1, "files": list(files)})})
    [warning] = write_folder(tmp_path, NEW, "site")
    assert warning.startswith("any changes of yours to index.html, gone.txt")
    assert shelved(tmp_path) == {"index.html": b"perhaps mine", "gone.txt": b"perhaps mine"}


@pytest.mark.parametrize(
    ("theirs", "ours", "merged", "warns"),
    [
        ("a b c note", "a b C", "a b C note", False),
        ("note a c", "a b c d", "note a c d", False),
        ("a B c", "a b C", "a B C", False),
        ("a mine c", "a B c", "a B mine c", True),
    ],
)
def test_edits_are_carried_into_every_later_version(tmp_path, theirs, ours, merged, warns):
    def rewrite(words):
        edit = output.edits_in(tmp_path, "kit", ["text"]).get("text")
        return write_folder(tmp_path, {"text": with_edits(words.replace(" ", "\n"), edit)}, "kit")

    rewrite("a b c")
    write(tmp_path, {"text": theirs.replace(" ", "\r\n").encode("utf-16")})
    assert bool(rewrite(ours)) == warns
    assert (tmp_path / "text").read_text().split() == merged.split()
    assert rewrite(ours) == []
    rewrite(f"{ours} last".replace("a", "A", 1))
    assert sorted((tmp_path / "text").read_text().lower().split()) == sorted(
        f"{merged} last".lower().split()
    )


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
