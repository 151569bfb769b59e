"""Sending entries through the API and with `judge submit --server`."""

import hashlib
import json
import socket
from functools import partial

import httpx
import pytest

from judge.errors import HostError, InputError
from judge.server.client import Client
from tests.entries.support import zipped
from tests.harness import SHORTEST, Shell, c_entry, verdicts, write
from tests.in_process import contents, typed
from tests.proxies import forget_proxies, socks_proxy
from tests.server.serving import Person, until

WRONG = "echo cat; echo dog"


def test_an_upload_is_filed_as_by_judge_submit_and_judged_as_by_validate(shared):
    entrant, source = shared.invite("Détour one"), c_entry()
    id_ = entrant.sent({"ladder.c": source})
    home = shared.folder / "entries/.submissions/Détour one/1"
    assert (home / "sent/ladder.c").read_text() == source
    done = entrant.verdict(id_)
    sha256 = json.loads((home / "receipt.json").read_text())["sha256"]
    assert done["submission"]["sha256"] == sha256 == hashlib.sha256(source.encode()).hexdigest()
    [local] = json.loads(typed(shared.folder, "validate", home / "sent/ladder.c", "--json").stdout)[
        "entries"
    ]
    assert done["entry"].keys() == local.keys()
    assert (verdicts(done["entry"]), done["entry"]["steps"]) == (["AC"], 3)
    assert entrant.standings()["Détour one"]["steps"] == 3


def test_a_reply_is_held_for_the_verdict_but_not_for_ever(shared):
    entrant, rival = shared.invite("patient", "nosy")
    id_ = entrant.sent({"a.sh": f"sleep 6\n{SHORTEST}"})

    def held(person, seconds):
        headers = {"Authorization": f"Bearer {person.token}", "Prefer": f"wait={seconds}"}
        return person.get(f"api/submissions/{id_}", headers=headers)

    assert held(rival, 3).status_code == 404
    assert held(entrant, "soon").json()["state"] != "done"
    assert held(entrant, 600).json()["state"] != "done"
    assert any(held(entrant, 3).json()["passed"] for _ in range(20))  # unheld, they take no time
    done = entrant.submission(id_)
    assert done["results"]["finished"] == done["submission"]["received"]  # and not when it is asked


def test_the_standings_have_the_keys_of_the_published_ones_and_share_ties(shared, tmp_path):
    one, other = shared.invite("tied-one", "tied-other")
    one.judged({"a.sh": SHORTEST})
    other.judged({"a.sh": f"sleep 0.05\n{SHORTEST}"})
    live = one.api("GET", "standings").json()
    typed(shared.folder, "run", "entries", "--sample", "--rounds", 0)
    typed(shared.folder, "publish", tmp_path / "site", "--sample")
    published = json.loads((tmp_path / "site/leaderboard.json").read_text())
    assert live.keys() == published.keys()
    assert live["entries"][0].keys() == published["entries"][0].keys()
    assert one.standings()["tied-one"]["rank"] == one.standings()["tied-other"]["rank"] == 1


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("loose", {"main.sh": ". ./part.sh", "part.sh": SHORTEST, "entry.yaml": "main: main.sh"}),
        ("folder", {"work/main.sh": SHORTEST, "work/.git/HEAD": ""}),
        ("packed", {"work.zip": zipped({"work/main.sh": SHORTEST})}),
        ("windows", {"C:\\Users\\work\\ladder.sh": SHORTEST.replace("\n", "\r\n")}),
    ],
)
def test_it_takes_several_files_a_folder_or_an_archive(shared, name, files):
    assert verdicts(shared.invite(name).judged(files)["entry"]) == ["AC"]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"notes.docx": "x"}, "notes.docx: no language uses .docx"),
        ({"../up.sh": SHORTEST}, "leads out"),
        ({".hidden.sh": SHORTEST}, "no file in it"),
        ({"a": "", "a/b.sh": ""}, "both a file and a folder"),
        ({"x" * 300 + ".sh": ""}, "shorten it"),
    ],
)
def test_what_is_no_entry_is_refused_with_the_reason_and_nothing_is_filed(shared, files, said):
    reply = shared.invite("refused").upload(files)
    assert (reply.status_code, said in reply.json()["error"]) == (422, True), reply.text
    assert str(shared.folder) not in reply.text
    assert not list(shared.folder.glob("entries/**/refused*"))


@pytest.mark.parametrize("kind", ["multipart/form-data", "multipart/form-data; boundary=x", "a/b"])
def test_a_body_that_is_no_form_is_refused(shared, kind):
    entrant = shared.invite("garbled")
    headers = {"Authorization": f"Bearer {entrant.token}", "Content-Type": kind}
    assert entrant.post("api/submissions", content=b"\xff--x", headers=headers).status_code in (
        400,
        422,
    )


def test_size_is_limited_while_the_upload_streams(shared):
    entrant = shared.invite("large")
    assert entrant.upload({"a.sh": "#" * (4096 * 1024 + 1)}).status_code == 413
    assert entrant.upload({f"{n}.sh": "" for n in range(1001)}).status_code == 413
    assert (
        entrant.upload({"a.sh": ""} | {f".git/{n}": "" for n in range(11_000)}).status_code == 413
    )
    start = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.sh"\r\n\r\n'
    with socket.create_connection(("127.0.0.1", shared.port), timeout=30) as connection:
        connection.sendall(
            "POST /api/submissions HTTP/1.1\r\nHost: x\r\n"
            f"Authorization: Bearer {entrant.token}\r\n"
            "Content-Type: multipart/form-data; boundary=x\r\nTransfer-Encoding: chunked\r\n\r\n"
            f"{1 << 30:x}\r\n".encode()
            + start
            + bytes(70 << 20)
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 413")  # with most of it yet to come


def test_the_last_one_counts_and_a_trial_does_not(shared):
    entrant = shared.invite("changes")
    good = entrant.judged({"a.sh": SHORTEST})
    before = contents(shared.folder / "entries")
    trial = entrant.judged({"a.c": "#error compiler-said"}, trial="yes")
    assert "compiler-said" in trial["entry"]["build_log"]
    assert (trial["trial"], trial["submission"]["counts"]) == (True, False)
    assert contents(shared.folder / "entries") == before
    assert entrant.standings()["changes"]["valid"]

    broken = entrant.judged({"b/main.sh": WRONG})
    assert "THIS BROKEN SUBMISSION IS THE ONE THAT COUNTS" in broken["reply"]
    assert not entrant.submission(good["id"])["submission"]["counts"]
    assert not entrant.standings()["changes"]["valid"]


def test_what_the_organiser_files_or_places_by_hand_is_found(shared):
    entrant = shared.invite("by-mail").signed_in()
    write(shared.folder, {"mail.sh": SHORTEST, "entries/placed.sh": WRONG})
    typed(shared.folder, "submit", "mail.sh", "--name", "by-mail")
    until(lambda: {"by-mail", "placed"} <= entrant.standings().keys())
    assert "Submission 1" in entrant.get("").text
    (shared.folder / "entries/placed.sh").unlink()
    until(lambda: "placed" not in entrant.standings())


def test_only_a_token_opens_the_api(shared):
    assert Person(shared.url).get("healthz").status_code == 200
    entrant = shared.invite("with-cookie").signed_in()
    session = next(value for name, value in entrant.cookies.items() if "session" in name)
    for entrant.token in (None, "0" * 40, session):
        assert entrant.api("GET", "standings").status_code == 401
        assert entrant.upload({"a.sh": SHORTEST}).status_code == 401


def test_judge_submit_waits_and_prints_the_verdict(shared, tmp_path):
    entrant, shell = shared.invite("terminal"), Shell(tmp_path)
    write(tmp_path, {"wrong.sh": WRONG, "work/go.sh": f"#!/bin/sh\n{SHORTEST}"})
    write(
        tmp_path / "work",
        {"entry.yaml": "run: ./go.sh", "Cargo.toml": "", "target/big": bytes(5 << 20)},
    )

    def submit(*arguments, token=entrant.token):
        return shell.judge("submit", *arguments, "--server", shared.url, env={"JUDGE_TOKEN": token})

    done = submit("wrong.sh")
    assert (done.returncode, "line 2: cat -> dog" in done.stdout) == (1, True)
    done = submit("work", "--json", token=f"{shared.url}enter?token={entrant.token}")
    said = json.loads(done.stdout)
    assert (done.returncode, verdicts(said["entries"][0])) == (0, ["AC"])
    assert (said["submission"]["number"], said["submission"]["counts"]) == (2, True)
    done = submit("wrong.sh", token="0")
    assert (done.returncode, "wrong or revoked" in done.stderr) == (2, True)


def test_judge_submit_goes_through_a_socks_proxy(shared, tmp_path, monkeypatch):
    forget_proxies(monkeypatch)
    write(tmp_path, {"a.sh": SHORTEST})
    monkeypatch.setenv("JUDGE_TOKEN", shared.invite("tunnelled").token)
    with socks_proxy(shared.port) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5h://{proxy.address}")
        typed(tmp_path, "submit", "a.sh", "--server", shared.url)
        assert set(proxy.log) == {shared.port}
        proxy.port_behind = None
        said = typed(tmp_path, "submit", "a.sh", "--server", shared.url, status=3).stderr
    assert ("ALL_PROXY" in said, "whether it arrived" in said) == (True, False)


@pytest.mark.parametrize(
    ("reply", "error", "said"),
    [
        (httpx.Response(502, text="<h1>"), HostError, "whether it arrived"),
        (httpx.Response(413, text="<h1>"), InputError, "proxy that takes no upload"),
        (
            httpx.Response(308, headers={"Location": "https://127.0.0.1:1/a/api/submissions"}),
            InputError,
            "on to https://127.0.0.1:1/a/;",
        ),
    ],
)
def test_the_client_explains_a_proxys_reply(tmp_path, monkeypatch, reply, error, said):
    proxy = httpx.MockTransport(lambda _: reply)
    monkeypatch.setattr(httpx, "Client", partial(httpx.Client, transport=proxy, trust_env=False))
    write(tmp_path, {"a.sh": SHORTEST})
    with pytest.raises(error, match=said):
        Client("http://127.0.0.1:1/a/", "0").send(tmp_path / "a.sh", None, is_trial=False)


def test_the_client_explains_a_mistyped_address_or_path(shared, tmp_path):
    with pytest.raises(InputError, match="is no address"):
        Client("http://127.0.0.1:8OOO/", "0")
    with pytest.raises(InputError, match="give your entry's file"):
        Client(shared.url, "0").send(tmp_path / "missing.sh", None, is_trial=False)
