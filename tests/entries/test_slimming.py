"""What is kept of a project that comes with its history and its build."""

import io
import tracemalloc

import pytest

from judge.entries.errors import BuildError, OverLimitError
from judge.entries.members import archive_files, member_in, member_of, roomy_bounds
from judge.entries.policy import EntryPolicy
from judge.entries.sent import read_sent, slimmed
from judge.errors import InputError
from judge.files.tree import File
from tests.entries.support import tarred, write, zipped

SMALL = EntryPolicy(source_kb=64, source_files=5)
SOURCE = {"Cargo.toml": b"", "src/main.rs": b"fn main() {}"}
PROJECT = SOURCE | {".git/pack": bytes(70_000), "target/a": bytes(70_000), "a.out": b"\x7fELF"}
PACKERS = {"zip": zipped, "tar.gz": lambda files: tarred(files, compression="gz")}
each_format = pytest.mark.parametrize(("suffix", "pack"), PACKERS.items(), ids=PACKERS)


def kept(files, policy=SMALL):
    members = [member_of(path, File(content)) for path, content in files.items()]
    return {each.path: each.file().content for each in slimmed(members, policy)}


def beneath(top, files):
    return {f"{top}/{path}": content for path, content in files.items()}


@each_format
def test_what_is_within_the_limits_is_kept_as_it_came(suffix, pack):
    sent = {f"work.{suffix}": pack(SOURCE | {".git/HEAD": "", "target/a": ""})}
    assert kept(sent) == sent
    assert kept(folder := beneath("work", SOURCE | {"target/a": b""})) == folder


@each_format
def test_of_anything_larger_the_source_is_kept(suffix, pack):
    many = SOURCE | {f".git/{n}": "" for n in range(10)}
    for files in (PROJECT, many):
        assert kept({f"work.{suffix}": pack(files)}) == beneath("work", SOURCE)
    assert kept(beneath("work", PROJECT)) == beneath("work", SOURCE)


def test_an_archive_within_is_opened_only_if_it_is_too_large():
    data = zipped({"words.txt": "a", "a.pdf": ""})
    sent = {"all.zip": zipped({"a.tar": tarred(PROJECT), "data.zip": data})}
    assert kept(sent) == beneath("all/a", SOURCE) | {"all/data.zip": data}


def test_the_name_on_top_excludes_nothing():
    policy = EntryPolicy(source_kb=64, exclude=("test*",))
    assert kept({"test.zip": zipped(PROJECT)}, policy) == beneath("test", SOURCE)


@each_format
def test_source_that_is_too_large_is_refused_by_name(suffix, pack):
    with pytest.raises(OverLimitError, match=r"largest file is words\.txt"):
        kept({f"work.{suffix}": pack(PROJECT | {"words.txt": bytes(70_000)})})
    with pytest.raises(BuildError, match="no source"):
        kept({f"work.{suffix}": pack({"report.pdf": bytes(70_000)})})


def test_archives_within_share_one_allowance():
    most = roomy_bounds(SMALL).archive_bytes
    inner = tarred({"a.c": bytes(40_000), ".git/pack": bytes(most // 2)}, compression="gz")
    with pytest.raises(OverLimitError, match="far over the limit"):
        kept({f"all/{n}.tgz": inner + bytes(70_000) for n in range(2)})


@pytest.mark.parametrize("compression", ["", "gz"])
def test_a_large_archive_is_never_in_memory(compression):
    data = tarred(SOURCE | {".git/pack": bytes(30 << 20)}, compression=compression)
    archive = member_in("all.zip", io.BytesIO(zipped({"a.tar": data})))
    tracemalloc.start()
    try:
        bounds = roomy_bounds(EntryPolicy())
        [inner] = archive_files(archive, bounds)
        assert {each.path: each.file().content for each in archive_files(inner, bounds)} == SOURCE
        assert tracemalloc.get_traced_memory()[1] < 6 << 20
    finally:
        tracemalloc.stop()


def test_a_folder_on_disk_is_slimmed_only_where_it_would_be_refused(tmp_path):
    work = write(tmp_path / "work", SOURCE | {"target/a": bytes(70_000)})
    assert "work/target/a" in read_sent(work, SMALL).files
    write(work / "target/a", bytes(3 << 20))
    assert read_sent(work, SMALL).files.keys() == beneath("work", SOURCE).keys()
    write(work / "words.txt", bytes(70_000))
    with pytest.raises(InputError, match=r"largest file is words\.txt"):
        read_sent(work, SMALL)
