import io
import zipfile

import pytest

from judge.files.zipped import ArchiveError, TooLargeError, leads_out, open_zip


def packed(files, claimed=None):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
            if claimed is not None:
                archive.filelist[-1].file_size = claimed
    return stream.getvalue()


def test_an_archive_may_be_as_large_as_its_limits_and_no_larger(tmp_path):
    (path := tmp_path / "a.zip").write_bytes(packed({"a": b"a" * 2**19, "b/c": b"c" * 2**19}))
    members = open_zip(path, max_items=2, max_mb=1)
    assert [(each.name, b"".join(each.chunks(2))) for each in members] == [
        ("a", b"aa"),
        ("b/c", b"cc"),
    ]
    with pytest.raises(TooLargeError, match="more than 1 files"):
        open_zip(path, max_items=1, max_mb=1)
    with pytest.raises(TooLargeError, match="holds over 1 MB"):
        open_zip(packed({"a": b""}, claimed=2**20 + 1), max_items=2, max_mb=1)


def test_a_long_listing_is_refused_before_it_is_parsed():
    data = bytearray(packed({str(n): "" for n in range(2000)}))
    assert len(open_zip(bytes(data), max_items=2000, max_mb=1)) == 2000
    data[data.index(b"PK\x01\x02")] = 0  # on which parsing would fail
    with pytest.raises(TooLargeError):
        open_zip(bytes(data), max_items=1998, max_mb=1)


def test_a_file_gives_no_more_than_the_listing_claims():
    [member] = open_zip(packed({"a": bytes(3 << 20)}, claimed=10), max_items=1, max_mb=1)
    with pytest.raises(ArchiveError, match="damaged"):
        next(member.chunks(1 << 30))


def test_an_archive_inside_does_not_count_towards_the_listing():
    inner = packed({str(n): "" for n in range(2000)})
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("inner.zip", inner)
        archive.comment = b"so that the end must be searched for"
    [member] = open_zip(stream.getvalue(), max_items=1, max_mb=1)
    assert b"".join(member.chunks(member.size)) == inner


def test_paths_that_lead_out_are_known():
    assert all(map(leads_out, ["/a", "\\a", "a/../../b", "a\\..\\b"]))
    assert not any(map(leads_out, ["a..b", "./a/b", "a\\b"]))
