"""An honest site passes its audit however a stranger came by it."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import time
import zipfile
from urllib.parse import unquote, urldefrag

import pytest

from judge.publishing.auditing.pages import Likeness, likeness
from tests.harness import write
from tests.in_process import append, typed
from tests.publishing.forging import repack, swap
from tests.publishing.hosting import hosted


@pytest.fixture
def web(site):
    with hosted(site.parent) as server:
        yield server


def audited(site, place, *flags, status=0):
    announced = (site.parent / "kit/fingerprint.txt").read_text()
    return typed(site.parent, "audit", place, "--fingerprint", announced, *flags, status=status)


def test_what_a_browser_gets_by_following_links_passes(browser, site, web, tmp_path):
    top, got = f"{web.url}/site/", {}
    waiting = [f"{top}index.html"]
    with browser.new_page() as page:
        assert page.request.get(f"{top}puzzles/").status == 404
        while waiting:
            name = unquote((url := waiting.pop()).removeprefix(top))
            if name in got:
                continue
            reply = page.goto(url) if name.endswith(".html") else page.request.get(url)
            assert reply.ok, url
            got[name] = reply.body()
            if name.endswith(".html"):
                links = page.evaluate("[...document.links].map(link => link.href)")
                waiting += (urldefrag(link).url for link in links)
    write(tmp_path / "mirror", got)
    assert "Audit passed" in audited(site, tmp_path / "mirror").stdout
    assert "Audit passed" in audited(site, tmp_path / "mirror/evidence.zip").stdout

    (tmp_path / "mirror/evidence.zip").unlink()
    said = audited(site, tmp_path / "mirror", status=2).stdout
    assert "Audit incomplete" in said
    assert "FAILED" not in said


@pytest.mark.parametrize("path", ["site", "site/", "site/judging.html#audit", "site/evidence.zip"])
def test_it_passes_by_its_url_and_nothing_else_is_asked_for(site, web, path):
    assert "Audit passed" in audited(site, f"{web.url}/{path}").stdout
    assert web.asked
    assert all(each.startswith("/site/") for each in web.asked)


def test_its_front_page_stands_for_its_folder(site):
    assert "Audit passed" in audited(site, "site/index.html").stdout


def test_a_page_that_is_not_the_archives_fails_by_url(site, web):
    swap(site / "index.html", "<b>4</b>", "<b>1</b>")
    assert "index.html is not what" in audited(site, f"{web.url}/site", status=1).stdout


def rewrite(site):
    """As hosts do, between them."""
    masked = bytes([7, *(each ^ 7 for each in b"longer")]).hex()
    for page in site.rglob("*.html"):
        html = re.sub(r"</(td|th|tr|p|li|dd|dt|head|body)>", "", page.read_text())
        html = re.sub(r'="([\w.-]+)"', r"=\1", re.sub(r">\s+<", "><", html.replace(".html", "")))
        html = html.replace(">longer<", f'><span data-cfemail="{masked}">[protected]</span><')
        html = html.replace("<body>", "<body><!-- ours --><header>Hosted for free</header>")
        page.write_text(html + '<script src="/count.js">count("<td>")</script><img hidden>')
    for name in ("site.css", "site.js"):
        (site / name).write_text(re.sub(r"\s*([{};:])\s*", r"\1", (site / name).read_text()))
    for name in ("leaderboard.json", "evidence.json"):
        (site / name).write_text(json.dumps(json.loads((site / name).read_text())))


@pytest.mark.parametrize("has_archive", [True, False])
def test_a_host_may_rewrite_the_pages(site, web, has_archive):
    rewrite(site)
    if not has_archive:
        (site / "evidence.zip").unlink()
    for place in ("site", f"{web.url}/site/"):
        said = audited(site, place).stdout
        assert "Audit passed" in said
        assert "The host has changed the styles or scripts" in said
        assert "The host adds text of its own: Hosted for free" in said
    swap(site / "index.html", "<b>4</b>", "<b>1</b>")
    assert "index.html is not what" in audited(site, "site", status=1).stdout


@pytest.mark.parametrize(
    ("name", "old", "new", "status"),
    [
        ("index.html", "<tr data-find", "<tr hidden data-find", 1),
        ("index.html", "<tbody>", '<tbody style="display: none">', 1),
        ("index.html", "</head>", '<style>b::before { content: "1" }</style>', 1),
        ("index.html", "<title>", "<title>Void: ", 1),
        ("site.css", "{", '{ content: "winner"; ', 1),
        ("leaderboard.csv", ",longer,", ",another,", 1),
        ("index.html", "<body>", "<body><h1>The winner is longer</h1>", 2),
    ],
)
def test_no_such_rewriting_may_change_what_they_say(site, name, old, new, status):
    swap(site / name, old, new)
    audited(site, "site", status=status)


def test_a_minifier_may_leave_the_signs_in_a_title_bare():
    page = b"<title>A &amp; &lt;b&gt;</title><p>Text"
    assert likeness("index.html", b"<title>A & <b></title><p>Text", page) == Likeness()
    assert likeness("index.html", b"<title>A & <i></title><p>Text", page) is None


def test_the_archive_has_the_judges_own_scripts(site):
    append(site / "site.js", "document.body.remove()")
    repack(site)
    assert "site.js is not what" in audited(site, "site", status=1).stdout


def test_another_drawing_library_may_lay_the_same_text_out_otherwise(site):
    swap(site / "leaderboard.txt", "  ", "   ")
    swap(site / "task.html", "</p>\n", "</p>")
    repack(site)
    assert "Files: all" in audited(site, "site").stdout


def test_a_site_without_an_archive_is_fetched_by_its_manifest(site, web):
    (site / "evidence.zip").unlink()
    assert "Audit passed" in audited(site, f"{web.url}/site").stdout


@pytest.mark.parametrize("target", ["/kit/RULES.md", "/site/../kit/RULES.md", "/site/%2e%2e/kit/"])
def test_no_redirect_leads_out_from_beneath_the_url(site, web, target):
    def redirect(handler):
        handler.send_response(302)
        handler.send_header("Location", target)
        handler.end_headers()

    web.replies["/site/evidence.zip"] = redirect
    assert "not beneath it" in audited(site, f"{web.url}/site", status=2).stderr
    assert web.asked == ["/site/evidence.zip"]


@pytest.mark.parametrize(
    ("pause", "flag", "said"),
    [(0, ("--max-mb", 1), "holds over 1 MB"), (0.05, ("--max-seconds", 0.3), "within 0.3 s")],
)
def test_a_reply_that_goes_on_and_on_is_given_up(site, web, pause, flag, said):
    def endless(handler):
        handler.send_response(200)
        handler.end_headers()
        with contextlib.suppress(OSError):
            for _ in range(100):
                handler.wfile.write(bytes(1 << 16))
                time.sleep(pause)

    web.replies["/site/evidence.zip"] = endless
    assert said in audited(site, f"{web.url}/site", *flag, status=2).stderr


@pytest.mark.parametrize(
    ("name", "size", "said"),
    [("../out", 1, "cannot be unpacked"), ("answers/large", 3 << 20, "holds over 2 MB")],
)
def test_an_archive_is_unpacked_within_bounds(site, name, size, said):
    with zipfile.ZipFile(site / "evidence.zip", "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, bytes(size))
    assert said in audited(site, "site/evidence.zip", "--max-mb", 2, status=2).stderr


@pytest.mark.parametrize("lost", ["answers", "puzzles", "entries", "evidence.json", "site.css"])
def test_a_copy_that_lacks_files_is_incomplete_and_no_fraud(site, lost):
    shutil.move(site / lost, site.parent / "lost")
    assert "its archive supplied" in audited(site, "site").stdout
    (site / "evidence.zip").unlink()
    said = audited(site, "site", status=2).stdout
    assert f"This copy lacks {lost}" in said
    assert "Audit incomplete" in said


@pytest.mark.parametrize("lost", ["evidence.zip", ".gitattributes"])
def test_it_passes_after_a_round_trip_through_git_with_autocrlf(site, lost):
    def git(*arguments):
        settings = ["core.autocrlf=true", "user.name=host", "user.email=host@example.org"]
        command = ["git", *(word for each in settings for word in ("-c", each)), *arguments]
        own = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
        subprocess.run(command, cwd=site, env=own, check=True, capture_output=True)

    (site / lost).unlink()  # either is enough
    for step in ("init", "add .", "commit -m Publish", "clone . ../clone"):
        git(*step.split())
    was_changed = b"\r\n" in (site.parent / "clone/evidence.json").read_bytes()
    assert was_changed == (lost == ".gitattributes")
    assert "Audit passed" in audited(site, "clone").stdout


def test_jekyll_is_told_to_keep_off_and_an_organisers_own_file_stays(contest):
    write(contest, {"site/.gitattributes": "*.png binary\n"})
    typed(contest, "publish", "site")
    assert (contest / "site/.nojekyll").exists()
    assert (contest / "site/.gitattributes").read_text() == "*.png binary\n"


def test_another_front_page_at_the_url_is_not_passed(site, web):
    swap((site / "index.html").rename(site / "index.htm"), "<b>4</b>", "<b>1</b>")
    assert "NOT the audited one" in audited(site, f"{web.url}/site/", status=2).stdout


def test_a_folder_where_the_archive_has_a_file_fails(site):
    (site / "puzzles/contest.yaml").unlink()
    write(site, {"puzzles/contest.yaml/inner": ""})
    assert "contest.yaml/inner is not the one in" in audited(site, "site", status=1).stdout
