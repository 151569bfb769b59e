"""Accounts, links and forms: who can do what."""

import re
import time
from urllib.parse import quote

import httpx
import pytest

from judge.server.accounts import Accounts
from judge.server.database import open_database
from judge.server.invitations import invite
from judge.server.web import new_links
from judge.server.web.app import ROUTES
from judge.store.locks import right_of_way
from tests.harness import SHORTEST, write
from tests.in_process import contents, typed
from tests.server.serving import Person, Server, arena_at, until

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


@pytest.mark.parametrize("by_a_run", [False, True])
def test_a_rejudging_outlasts_the_server(tmp_path, host, by_a_run):
    arena = arena_at(tmp_path)
    arena.configure("serve: {live: secret}")
    with Server(arena) as first:
        sender = first.invite("random")
        said = sender.judged({"a.sh": "od -N8 /dev/urandom >&2"})
        before = arena.run("--rounds", 0)["entries"][0]["runs"]
        with right_of_way(tmp_path / ".judge", pytest.fail):  # which pauses the judging
            first.organiser().fill(f"submissions/{said['id']}/rejudge")
            first.process.terminate()
            first.process.wait()
    if not by_a_run:
        with Server(arena) as second:
            sender.base_url = second.url
            until(lambda: sender.verdict(said["id"])["entry"]["runs"] != said["entry"]["runs"])
    after = arena.run("--rounds", 0)
    assert after["work"]["checks"] == 2 * by_a_run
    assert after["entries"][0]["runs"][0]["stderr"] != before[0]["stderr"]
    assert arena.run("--rounds", 0)["work"]["checks"] == 0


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
    person.fill("account")
    personal = re.search(r"token=(\w+)", person.get("account").text)[1]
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
    assert stranger.fill("join", name="new", code="Open Sesame ").status_code == 303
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
    links = organiser.invite("\ufefffirst\t1234\r\n\r\n\u200e second  row")
    assert list(links) == ["first", "second row"]
    assert "<b>second row</b>" in Person(server.url, links["second row"]).signed_in().get("").text


def test_a_new_link_is_shown_to_its_own_session_until_it_is_ended_or_old(tmp_path, monkeypatch):
    with open_database(tmp_path) as database:
        accounts = Accounts(database)
        links, made = new_links.NewLinks(accounts), invite(database, "abc", ())
        maker, elsewhere = (
            accounts.holder(accounts.new_token("a", "session"), is_session=True) for _ in range(2)
        )
        links.add(maker, made)
        links.add(maker, again := invite(database, "c", ()))
        accounts.revoke("b")
        assert (links.of(maker), links.of(elsewhere)) == ([*again, made[0]], [])
        later = time.time() + 60 * new_links.SHOWN_MINUTES
        monkeypatch.setattr(time, "time", lambda: later)
        assert links.of(maker) == []


def test_one_who_was_signed_out_meanwhile_gets_their_source_back(server):
    person = server.invite("leaves").signed_in()
    person.fill("leave")
    reply = person.fill("submissions", {"file": ("", b"")}, source="echo <mine>")
    assert (reply.status_code, "echo &lt;mine&gt;</textarea>" in reply.text) == (403, True)


def test_a_forged_form_is_not_filled_in_for_the_organiser_to_send(server):
    page = server.organiser().post("people", data={"text": "intruder", "organiser": "on"}).text
    assert ("not from this site" in page, "<form" in page) == (True, False)


def joining(person, address):
    """Returns a function that tries to join, from a browser that has not been here."""
    person.cookies.clear()
    person.headers["X-Forwarded-For"] = address
    csrf = person.csrf()
    return lambda name, code: person.post("join", data={"csrf": csrf, "name": name, "code": code})


def test_a_room_behind_one_address_joins_despite_its_typos_and_a_prankster(server):
    person = Person(server.url)
    prank = joining(person, "192.0.2.1")
    assert [prank("x", n).status_code for n in range(60)] == [403] * 10 + [429] * 50
    for number in range(150):
        join = joining(person, "192.0.2.1")
        assert join(f"seat {number}", f"open sesam{number}").status_code == 403
        if number % 3 == 0:
            assert person.fill("enter", token="open sesame").status_code == 403
            assert join("organiser", "open sesame").status_code == 422
        assert join(f"seat {number}", "open sesame").status_code == 303


def test_a_guesser_who_passes_for_many_browsers_meets_the_limit_of_the_address(server):
    person, statuses = Person(server.url), []
    for number in range(21):
        guess = joining(person, f"2001:db8::{number}")
        statuses += (guess("x", n).status_code for n in range(10))
    assert statuses == [403] * 200 + [429] * 10
    reply = joining(person, "2001:db8::")("kept name", "open sesame")
    assert (reply.status_code, int(reply.headers["Retry-After"]) > 0) == (429, True)
    assert ("too many wrong codes" in reply.text, 'value="kept name"' in reply.text) == (True, True)
    assert joining(person, "192.0.2.2")("elsewhere", "open sesame").status_code == 303


def test_sign_ups_from_one_address_are_bounded(server):
    person, statuses = Person(server.url), []
    for _ in range(41):
        join = joining(person, "192.0.2.3")
        statuses += (join("organiser", "open sesame").status_code for _ in range(10))
    assert statuses == [422] * 400 + [429] * 10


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
        token = person.invite("invited")["invited"]
        assert f"{PROXIED}enter#token={token}" in person.get("people").text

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
