import contextlib
import io
import stat
import tarfile
import tracemalloc
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.entries.errors import BuildError
from judge.entries.members import archive_files, member_in, tight_bounds
from judge.entries.policy import EntryPolicy
from judge.entries.source import collected, unwrapped
from tests.entries.support import tarred, zipped

SMALL = EntryPolicy(source_kb=16, source_files=5)
PACKERS = {
    "zip": zipped,
    "tar": tarred,
    **{c: lambda files, c=c: tarred(files, compression=c) for c in ("gz", "bz2", "xz")},
}
each_format = pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)


def unpack(data, policy):
    members = archive_files(member_in("a.zip", io.BytesIO(data)), tight_bounds(policy))
    return unwrapped(collected(members, policy))


def contents(data):
    return {name: file.content for name, file in unpack(data, SMALL).files.items()}


def refusal(data):
    with pytest.raises(BuildError) as caught:
        unpack(data, SMALL)
    return caught.value.reason


@each_format
def test_what_a_mac_adds_is_left_out_and_the_top_folder_is_removed(pack):
    files = {"top/a.c": "a", "top/lib/b.h": "b", "top/.DS_Store": "", "__MACOSX/top/._a.c": ""}
    assert contents(pack(files)) == {"a.c": b"a", "lib/b.h": b"b"}


def test_backslashes_from_windows_separate_folders():
    assert contents(zipped({"a.c": "a", "lib\\b.h": "b"})) == {"a.c": b"a", "lib/b.h": b"b"}


def test_a_zip_name_in_utf8_is_read_as_such_without_its_flag():
    data = zipped({"Zo??.c": "a"}).replace(b"??", "ë".encode())
    assert list(contents(data)) == ["Zoë.c"]


@each_format
@pytest.mark.parametrize("name", ["../a.c", "x/../../a.c", "/tmp/a.c", "..\\a.c"])
def test_a_path_that_leads_out_is_refused(pack, name):
    assert "leads out of the archive" in refusal(pack({name: ""}))


@pytest.mark.parametrize(
    ("kind", "called"),
    [(tarfile.SYMTYPE, "a link"), (tarfile.LNKTYPE, "a link"), (tarfile.FIFOTYPE, "a device")],
)
def test_only_ordinary_files_come_out_of_a_tar(kind, called):
    odd = tarfile.TarInfo("odd.c")
    odd.type, odd.linkname = kind, "a.c"
    assert refusal(tarred({"a.c": ""}, odd)).startswith(f"odd.c is {called}")


def test_a_link_in_a_zip_is_refused():
    link = zipfile.ZipInfo("a.c")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    assert refusal(zipped({link: "elsewhere"})).startswith("a.c is a link")


@pytest.mark.parametrize("pack", [PACKERS[name] for name in ("zip", "gz", "bz2")])
def test_a_huge_expansion_is_refused_before_it_is_held(pack):
    data = pack({"a.c": bytes(16 * 1024 * 1024)})
    tracemalloc.start()
    try:
        assert "over the limit" in refusal(data)
        assert tracemalloc.get_traced_memory()[1] < 2 * 1024 * 1024
    finally:
        tracemalloc.stop()


def test_a_zip_method_whose_expansion_cannot_be_bounded_is_refused():
    assert "pack it with deflate" in refusal(zipped({"a.c": "a"}, zipfile.ZIP_BZIP2))


def test_a_zip_with_a_password_says_so():
    data = bytearray(zipped({"a.c": "a"}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    assert "password" in refusal(bytes(data))


def test_a_tar_header_that_is_slow_to_parse_is_refused():
    info = tarfile.TarInfo("a.c")
    info.pax_headers = {"comment": "1" * 5000}
    assert "damaged" in refusal(tarred({}, info))


def test_a_long_run_of_digits_in_a_file_is_fine():
    assert contents(tarred({"a.c": "1" * 5000})) == {"a.c": b"1" * 5000}


@each_format
def test_too_many_files_are_refused_even_if_they_are_clutter(pack):
    assert "limit of 5 files" in refusal(pack({f"{n}.c": "" for n in range(6)}))
    assert "more than 150 files" in refusal(pack({f".git/{n}": "" for n in range(151)}))


@each_format
def test_names_that_cannot_be_staged_are_refused(pack):
    assert "twice" in refusal(pack({"a.c": "", "./a.c": ""}))
    assert "both a file and a folder" in refusal(pack({"a": "", "a/b/c.c": ""}))
    assert "shorten it" in refusal(pack({"a/" * 200 + "b.c": ""}))


@each_format
def test_an_archive_that_was_cut_short_is_called_damaged(pack):
    data = pack({"a.c": bytes(range(256)) * 40})
    assert "damaged" in refusal(data[: len(data) // 3])


def test_the_run_bit_survives():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        info = tarfile.TarInfo("configure")
        info.mode = 0o4755
        archive.addfile(info)
    assert unpack(buffer.getvalue(), SMALL).files["configure"].executable


WHOLE = [pack({"top/a.c": "int a;", "top/é" * 30: "b"}) for pack in PACKERS.values()]


@settings(max_examples=200, deadline=None)
@given(st.sampled_from(WHOLE), st.dictionaries(st.integers(0, 2047), st.integers(0, 255)))
def test_no_damage_raises_anything_but_a_build_error(whole, damage):
    data = bytearray(whole)
    for place, byte in damage.items():
        data[place % len(data)] = byte
    with contextlib.suppress(BuildError):
        files = unpack(bytes(data), SMALL).files.values()
        assert sum(len(file.content) for file in files) <= 16 * 1024
