"""The start, extensions, the reveal, and what is restored from a backup."""

import contextlib
import json
import shutil
import sqlite3
from datetime import UTC, datetime, timedelta

from tests.harness import LONGER, SHORTEST, write
from tests.in_process import contents, typed
from tests.server.serving import OPEN, Person, Server, arena_at, until

ENTRY = {"a.sh": SHORTEST}


def from_now(seconds):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).replace(microsecond=0).isoformat()


def reveal(folder, status=0):
    typed(folder, "run", "--rounds", 0)
    return typed(folder, "publish", "site", "--reveal", status=status).stderr


def test_only_an_entrant_with_an_extension_sends_after_the_deadline(tmp_path, host):
    with Server(arena_at(tmp_path, f"{OPEN}\nstart: {from_now(900)}")) as server:
        usual, excused = server.invite("usual", "Excused")
        for fields in ({}, {"trial": "yes"}):
            reply = usual.upload(ENTRY, **fields)
            assert (reply.status_code, "does not start until" in reply.text) == (403, True)

        later = f"extensions: {{excused: {from_now(900)}, nobody: {from_now(9)}}}"
        server.edit(f"{OPEN}\ndeadline: {from_now(-5)}\n{later}")
        assert usual.upload(ENTRY).status_code == 403
        receipt = excused.judged(ENTRY)["submission"]
        assert (receipt["late"], receipt["counts"]) == (False, True)
        queue = server.organiser().get("queue").text
        assert "has an extension, but is no entrant" in queue
        assert "An extension lets entries be sent until" in queue
        assert "an extension lets entries be sent" in reveal(tmp_path, status=2)


def test_the_pages_claim_no_more_than_is_settled(tmp_path, host):
    with Server(arena_at(tmp_path, "serve: {standings: own}\ncounts: best")) as server:
        first, second = map(Person.signed_in, server.invite("first", "second"))
        first.judged(ENTRY)
        assert ">may count<" in first.get("").text  # it is the best only on the samples
        assert "No entry of yours has been judged" in second.get("standings").text
        assert "official times" not in first.get("standings").text
        server.edit("tie_break: none")
        assert ">counts<" in first.get("").text
        assert "official times" not in first.get("standings").text
        server.edit("")
        assert "official times" in first.get("standings").text


def test_a_deadline_outlasts_a_contest_yaml_that_is_away(tmp_path, host):
    with Server(arena_at(tmp_path)) as server:
        entrant, path = server.invite("tardy"), tmp_path / "puzzles/contest.yaml"
        id_ = entrant.judged(ENTRY)["id"]
        server.edit(f"{OPEN}\ndeadline: {from_now(-900)}")
        assert not entrant.submission(id_)["submission"]["counts"]
        assert entrant.standings() == {}
        assert "while the contest was open" in typed(tmp_path, "run", status=2).stderr
        for take_away in (lambda: path.write_text(""), path.unlink):
            take_away()
            assert entrant.upload(ENTRY).status_code == 403
        assert "contest.yaml: is missing or empty" in server.organiser().get("queue").text


def test_a_reveal_closes_the_contest_and_the_next_one_begins_open(tmp_path, host):
    arena = arena_at(tmp_path)
    with Server(arena) as server:
        token = server.invite("early").token
        Person(server.url, token).judged(ENTRY)
        assert "a server is still taking entries" in reveal(tmp_path, status=2)
        assert "a rehearsal" in typed(tmp_path, "publish", "site", "--reveal", "--force").stdout
        assert Person(server.url).get("evidence.json").status_code == 404
    reveal(tmp_path)
    write(tmp_path, {"copied.sh": SHORTEST})
    assert "have been revealed" in " ".join(
        typed(tmp_path, "submit", "copied.sh", status=1).stdout.split()
    )
    with Server(arena) as server:
        entrant, stranger = Person(server.url, token), Person(server.url)

        def statuses():
            return entrant.upload(ENTRY).status_code, stranger.get("evidence.json").status_code

        assert (statuses(), "The contest is closed" in server.log) == ((403, 200), True)
        server.edit(f"{OPEN}\ndeadline: {from_now(900)}")
        assert statuses() == (202, 404)
        server.edit(OPEN)
        assert statuses() == (403, 200)
        shutil.rmtree(tmp_path / "entries/.submissions/early")
        until(lambda: statuses() == (202, 404))


def test_a_reveal_before_any_server_is_not_served_and_new_puzzles_undo_it(arena):
    arena.configure(OPEN)
    arena.enter({"model.sh": SHORTEST})
    reveal(arena.folder)
    with Server(arena) as server:
        entrant = server.invite("entrant")
        assert entrant.upload(ENTRY).status_code == 403
        assert Person(server.url).get("puzzles/1-pets.yaml").status_code == 404
        write(arena.folder, {"puzzles/words.txt": "cat\ncog\ncot\ndog\nrat\nzzz\n"})
        until(lambda: entrant.upload(ENTRY).status_code == 202)
        assert Person(server.url).get("index.html").status_code == 404


def test_the_parts_of_a_backup_may_be_of_different_ages(tmp_path, host):
    arena, kept = arena_at(tmp_path), tmp_path / "backup"
    database = tmp_path / ".judge/server/server.sqlite"
    with Server(arena) as server:
        entrant = server.invite("entrant")
        first = entrant.judged(ENTRY)["id"]
        shutil.copytree(tmp_path / "entries", kept / "entries")
        with (
            contextlib.closing(sqlite3.connect(database)) as source,
            contextlib.closing(sqlite3.connect(kept / "server.sqlite")) as copy,
        ):
            source.backup(copy)
        lost = entrant.judged({"a.sh": LONGER})["id"]
        server.process.kill()
    assert [name for name in contents(database.parent) if "sqlite" in name] == ["server.sqlite"]

    shutil.rmtree(tmp_path / "entries")
    shutil.copytree(kept / "entries", tmp_path / "entries")
    with Server(arena) as server:
        entrant = Person(server.url, entrant.token)
        assert entrant.api("GET", f"submissions/{lost}").status_code == 404
        assert entrant.submission(first)["submission"]["counts"]
        assert entrant.standings()["entrant"]["valid"]
        third = entrant.judged({"a.sh": "echo"})
        assert third["submission"]["number"] == 3

    shutil.rmtree(tmp_path / ".judge")
    database.parent.mkdir(parents=True)
    shutil.copy(kept / "server.sqlite", database)
    with Server(arena) as server:
        entrant = Person(server.url, entrant.token)
        assert entrant.verdict(third["id"])["submission"] == third["submission"]
        assert not entrant.standings()["entrant"]["valid"]
    assert not json.loads(typed(tmp_path, "run", "--json").stdout)["entries"][0]["valid"]
