"""Accounts, links and forms: who can do what."""

import re
from urllib.parse import quote

import httpx
import pytest

from judge.server.web.app import ROUTES
from tests.harness import SHORTEST, write
from tests.in_process import contents, typed
from tests.server.serving import Person, Server, arena_at

PROXIED = "https://proxy.test/winter/"


@pytest.fixture(scope="module")
def server(tmp_path_factory, host):
    with Server(arena_at(tmp_path_factory.mktemp("guarded"))) as started:
        yield started


@pytest.fixture(scope="module")
def owner(server):
    person = server.invite("owner").signed_in()
    person.id = person.judged({"a.sh": "echo own-source"})["id"]
    return person


def test_the_organiser_reads_any_submission_and_has_it_judged_again(server, owner):
    organiser = server.organiser()
    assert f"submissions/{owner.id}" in organiser.get("queue").text
    assert "own-source" in organiser.get(f"submissions/{owner.id}/source").text
    random = owner.judged({"a.sh": "cat /dev/urandom | od -N8 >&2"})
    assert organiser.fill(f"submissions/{random['id']}/rejudge").status_code == 303
    logs = [each["entry"]["runs"][0]["stderr"] for each in (random, owner.verdict(random["id"]))]
    assert "" != logs[0] != logs[1]
    assert "has no entry" in organiser.upload({"a.sh": SHORTEST}).json()["error"]


def test_an_answer_from_a_stale_page_reaches_no_other_question(server):
    organiser, asker = server.organiser(), server.invite("asker").signed_in()
    asker.fill("questions", text="withdrawn")
    path = re.search(r"questions/\d+", organiser.get("questions").text)[0]
    organiser.fill(path, remove="yes")
    asker.fill("questions", text="in private\u202f?")
    reply = organiser.fill(path, text="meant for all", public="on")
    assert (reply.status_code, "meant for all</textarea>" in reply.text) == (404, True)
    page = asker.get("questions").text
    assert ("in private\u202f?" in page, "meant for all" in page) == (True, False)


def test_no_form_is_taken_without_its_own_sessions_token_or_from_another_site(server, owner):
    organiser = server.organiser()
    forms = [
        d.path[1:].replace("{id}", "1")
        for d in ROUTES
        if d.method == "POST" and "api" not in d.path
    ]
    assert len(forms) > 10
    for path in forms:
        for csrf, site in (
            ("", "same-origin"),
            (owner.csrf(), "none"),
            (organiser.csrf(), "same-site"),
        ):
            reply = organiser.post(path, data={"csrf": csrf}, headers={"Sec-Fetch-Site": site})
            assert (reply.status_code, "not from this site" in reply.text) == (403, True), path


def test_tokens_are_stored_hashed_kept_out_of_the_log_and_end_when_revoked(server):
    person = server.invite("revoked")
    cookie = person.get("enter", params={"token": person.token}).headers["Set-Cookie"]
    assert all(each in cookie.lower() for each in ("httponly", "samesite=lax"))
    personal = re.search(r"token=(\w+)", person.fill("account").text)[1]
    assert Person(server.url, personal).api("GET", "standings").status_code == 200
    kept = b"".join(contents(server.folder).values())
    for token in (person.token, personal, re.search(r"=(\w+)", cookie)[1]):
        assert token.encode() not in kept

    server.organiser().fill("revocations", name="revoked")
    assert person.get("standings").headers["Location"] == "./enter"
    server.invite("revoked").signed_in()
    for token in (person.token, personal):
        assert Person(server.url, token).api("GET", "standings").status_code == 401


def test_a_rivals_link_does_not_change_ones_account_unasked(server, owner):
    lure = server.invite("lure").token
    assert "Change accounts?" in owner.fill("enter", token=lure).text
    assert "Change accounts?" in owner.get("enter", params={"token": lure, "switch": "yes"}).text
    assert "Signed in as <b>owner</b>" in owner.get("").text


def test_nobody_joins_under_a_name_that_is_anothers(server, owner):
    write(server.folder, {"entries/placed.sh": SHORTEST})
    stranger = Person(server.url)
    assert 'value="open sesame"' in stranger.fill("join", name="owner", code="open sesame").text
    for name in ("OWNER", "\uff4fwner ", "Placed", "organiser", "ow\u200dner", "a\x1b", ""):
        assert stranger.fill("join", name=name, code="open sesame").status_code == 422, name
    assert "Signed in as <b>new</b>" in stranger.fill("join", name="new", code="Open Sesame ").text
    assert "Send an entry" in stranger.get("join", follow_redirects=True).text


def test_a_link_works_with_what_a_mail_puts_around_it(server, owner):
    links = [f"{server.url}enter{mark}token={owner.token}" for mark in "?#"]
    assert Person(server.url).get(f"{links[0]}).").status_code == 303
    for link in links:
        for pasted in (f"<{link}&utm_source=mail>", f"https://mail.test/?url={quote(link)}&n=1"):
            assert Person(server.url).fill("enter", token=pasted).status_code == 303


def test_a_roster_is_invited_whole_or_not_at_all(server):
    organiser = server.organiser()
    reply = organiser.fill("people", text="first\r\norganiser")
    assert (reply.status_code, "first\norganiser</textarea>" in reply.text) == (422, True)
    assert "is there twice" in organiser.fill("people", text="first\t1\r\nFIRST\t2").text
    assert "name=first" not in organiser.get("people").text
    page = organiser.fill("people", text="\ufefffirst\t1234\r\n\r\n\u200e second  row").text
    links = dict(re.findall(r"^(.*)\t.*token=(\w+)$", page, re.MULTILINE))
    assert list(links) == ["first", "second row"]
    assert "<b>second row</b>" in Person(server.url, links["second row"]).signed_in().get("").text


def test_wrong_codes_and_sign_ups_are_limited_for_each_address(server):
    def joined(address, name, code):
        stranger.cookies.clear()
        stranger.headers["X-Forwarded-For"] = address
        return stranger.fill("join", name=name, code=code)

    stranger = Person(server.url)
    assert [joined("192.0.2.1", "x", n).status_code for n in range(11)] == [403] * 10 + [429]
    reply = joined("192.0.2.1", "x", "open sesame")
    assert (reply.status_code, "too many wrong codes" in reply.text) == (429, True)
    assert int(reply.headers["Retry-After"]) > 0
    statuses = [joined(f"2001:db8::{n}", f"x{n}", "open sesame").status_code for n in range(41)]
    assert statuses == [200] * 40 + [429]


class UnderAPrefix(httpx.HTTPTransport):
    """As the guide's proxy: it passes on what is under the prefix, and nothing else."""

    def __init__(self, server):
        super().__init__()
        self._url = httpx.URL(server.url)

    def handle_request(self, request):
        assert str(request.url).startswith(PROXIED), request.url
        url = self._url.copy_with(raw_path=request.url.raw_path.removeprefix(b"/winter"))
        return super().handle_request(
            httpx.Request(request.method, url, headers=request.headers, stream=request.stream)
        )


def test_behind_a_proxy_every_link_and_cookie_stays_under_its_prefix(tmp_path, host):
    with Server(arena_at(tmp_path), "--url", PROXIED) as server:
        person = Person(PROXIED, transport=UnderAPrefix(server))
        person.fill("enter", token=server.link)
        assert [(each.path, each.secure) for each in person.cookies.jar] == [("/winter", True)] * 2
        person.fill("submissions", {"file": ("a.sh", SHORTEST)}, trial="yes")
        assert f"{PROXIED}enter#token=" in person.fill("people", text="invited").text

        waiting, seen = {PROXIED}, set()
        while waiting:
            seen.add(url := waiting.pop())
            reply = person.get(url, follow_redirects=True)
            assert reply.status_code == 200, url
            for key, link in re.findall(r'(href|src|action)="(?!data:)([^"#]+)', reply.text):
                target = str(reply.url.join(link))
                assert target.startswith(PROXIED), (url, link)
                waiting |= {target} - seen if key != "action" else set()
        assert any(url.endswith("/source") for url in seen)


@pytest.mark.parametrize(
    "url", ["http://a:80a", "http://[::1", "http://[:]", "http://a:99999", "a"]
)
def test_a_mistyped_address_is_refused(tmp_path, url):
    assert (
        "the server's address alone"
        in typed(tmp_path, "invite", "a", "--url", url, status=2).stderr
    )
