"""Fetching a site's files from a host that misbehaves."""

import gzip

import pytest

from judge.errors import InputError
from judge.publishing.auditing.web import Bounds, WebSite
from tests.harness import write
from tests.publishing.hosting import hosted


@pytest.fixture
def web(tmp_path):
    write(tmp_path / "hosted", {"site/a b%.txt": "inside", "outside.txt": "outside"})
    with hosted(tmp_path / "hosted") as server:
        yield server


def replying(status, headers, body=b""):
    def reply(handler):
        handler.send_response(status)
        for name, value in headers.items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(body)

    return reply


def fetched(web, name, tmp_path):
    assert WebSite(f"{web.url}/site", Bounds(1, 60)).fetch({name: tmp_path / "got"}) == {name}
    return (tmp_path / "got").read_bytes()


def test_a_redirect_beneath_the_url_is_followed(web, tmp_path):
    web.replies["/site/moved"] = replying(301, {"Location": "a%20b%25.txt"})
    assert fetched(web, "moved", tmp_path) == b"inside"


def test_a_listed_name_leads_no_further_than_a_redirect(web, tmp_path):
    with pytest.raises(InputError, match="not beneath it"):
        fetched(web, "../outside.txt", tmp_path)
    assert web.asked == []


def test_nothing_is_decompressed_on_the_way(web, tmp_path):
    packed = gzip.compress(bytes(2 << 20))
    web.replies["/site/bomb"] = replying(200, {"Content-Encoding": "gzip"}, packed)
    assert fetched(web, "bomb", tmp_path) == packed


@pytest.mark.parametrize(
    ("status", "headers", "said"),
    [
        (302, {"Location": "odd"}, "is redirected 10 times"),
        (302, {"Location": "http://127.0.0.1:port/"}, "Invalid URL"),
        (302, {"Location": "file:///site/odd"}, "not beneath it"),
        (302, {}, "status 302"),
        (500, {}, "status 500"),
        (200, {"Content-Length": "9"}, "without sending complete"),
    ],
)
def test_a_reply_that_is_no_file_is_an_error(web, tmp_path, status, headers, said):
    web.replies["/site/odd"] = replying(status, headers)
    with pytest.raises(InputError, match=f"/site/odd: .*{said}"):
        fetched(web, "odd", tmp_path)
