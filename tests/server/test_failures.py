"""Kills and a full disk lose nothing that was acknowledged."""

import contextlib
import itertools
import os
import random
import shutil
import sqlite3
import threading
import time
from collections import Counter
from pathlib import Path

import httpx
import pytest

from judge.results import Outcome, Verdict
from judge.store.cache import Judgement
from judge.store.database import open_store
from tests.harness import SHORTEST
from tests.in_process import typed
from tests.server.serving import Person, Server, arena_at, is_alive, until


class Stream(threading.Thread):
    """One entrant's uploads, each different, as files and as folders by turns."""

    def __init__(self, token, servers):
        super().__init__(daemon=True)
        self.token, self._servers = token, servers
        self.acknowledged, self.statuses, self.is_stopped = {}, set(), False

    def run(self):
        for number in itertools.count():
            source = f"{SHORTEST}# {self.token} {number}\n"
            with contextlib.suppress(httpx.TransportError), self.person() as person:
                reply = person.upload({"a.sh" if number % 3 else "work/a.sh": source})
                self.statuses.add(reply.status_code)
                self.acknowledged[reply.json().get("id")] = source
            if self.is_stopped:
                return
            time.sleep(0.06)

    def person(self):
        return Person(self._servers[-1].url, self.token)


def test_20_kills_in_a_stream_of_uploads_lose_none_file_none_twice_and_leave_nothing(
    tmp_path, host
):
    arena, dice, family = arena_at(tmp_path), random.Random(20), set()
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(Server(arena))]
        streams = {name: Stream(servers[0].invite(name).token, servers) for name in ("one", "two")}
        for stream in streams.values():
            stream.start()
        for victim in dice.sample(["server"] * 8 + ["worker"] * 12, 20):
            worker = servers[-1].worker()
            if dice.random() < 0.7:
                until(worker.children)  # it has begun to judge
            time.sleep(dice.uniform(0, 0.15))
            family.update(servers[-1].family())
            if victim == "worker":
                worker.kill()
                until(lambda worker=worker: not is_alive(worker))
            else:
                servers[-1].process.kill()
                servers[-1].process.wait()
                servers.append(stack.enter_context(Server(arena)))
        for stream in streams.values():
            stream.is_stopped = True
            stream.join()

        for name, stream in streams.items():
            assert (stream.statuses, len(stream.acknowledged) > 20) == ({202}, True)
            home, person = tmp_path / "entries/.submissions" / name, stream.person()
            filed = Counter(path.read_text() for path in home.glob("*/sent/**/a.sh"))
            assert set(filed.values()) == {1}
            for id_, source in stream.acknowledged.items():
                assert (source in filed, person.verdict(id_)["passed"]) == (True, True)
        family.update(servers[-1].family())
    until(lambda: not any(map(is_alive, family)))


def test_a_full_disk_gives_an_error_and_loses_nothing(tmp_path):
    if not shutil.which("unshare"):
        pytest.skip("there is no unshare")
    (tmp_path / "disk").mkdir()
    small = "unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=2m disk disk && exec "$@"', "-"
    flags = "--sandbox", "none", "--entries", "disk/entries", "--results", "disk/results"
    with Server(arena_at(tmp_path), *flags, prefix=small) as server:
        disk, organiser = (
            Path(f"/proc/{server.process.pid}/root{tmp_path}/disk"),
            server.organiser(),
        )
        entrant = Person(server.url, organiser.invite("entrant")["entrant"]).signed_in()
        kept = entrant.judged({"a.sh": SHORTEST})
        with contextlib.suppress(OSError):
            (disk / "filler").write_bytes(bytes(2 << 20))
        reply = entrant.upload({"a.sh": f"{SHORTEST}# more"})
        assert (reply.status_code, "full disk" in reply.json()["error"]) == (507, True)
        assert os.listdir(disk / "entries/.submissions/entrant") == ["1"]
        assert entrant.submission(kept["id"]) == kept
        assert "No space left" in organiser.get("queue").text

        (disk / "filler").unlink()
        assert entrant.judged({"a.sh": f"{SHORTEST}# more"})["submission"]["number"] == 2


def test_a_newer_database_is_left_alone(tmp_path):
    arena_at(tmp_path)
    typed(tmp_path, "invite", "early")
    with contextlib.closing(sqlite3.connect(tmp_path / ".judge/server/server.sqlite")) as sqlite:
        assert sqlite.execute("PRAGMA user_version").fetchone() == (2,)
        sqlite.execute("PRAGMA user_version = 3")
    assert "upgrade the judge" in typed(tmp_path, "invite", "late", status=2).stderr


def test_a_timeout_on_a_busy_machine_is_tried_again_when_the_queue_is_empty(tmp_path, host):
    stalled = Judgement(outcomes=(Outcome(verdict=Verdict.WALL_LIMIT, doubt="stall"),))
    with Server(arena_at(tmp_path)) as server:
        server.invite("entrant").judged({"a.sh": SHORTEST})
        with open_store(tmp_path / ".judge", is_shared=True) as store:
            [key] = store.cache.judged_since(0)[1]
            store.cache.put_judgements({key: stalled})
            until(lambda: store.cache.judgements([key])[key].outcomes[0].accepted)
