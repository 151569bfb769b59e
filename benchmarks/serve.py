"""`judge serve`, on loopback: `python -m benchmarks.serve`."""

import contextlib
import http.client
import json
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median, quantiles

import httpx
import psutil

from benchmarks.common import ROOT, judge_run, new_contest, report

SOURCE = (ROOT / "entries" / "breadth-first.c").read_text()
SETTINGS = "serve: {cooldown_seconds: 0}\n"
JUDGE = (sys.executable, "-m", "judge")
RUSH, RUSH_SECONDS, FIELD = 200, 10, 1000


class Served:
    def __init__(self, folder: Path, process: subprocess.Popen[str]) -> None:
        assert process.stdout is not None
        self.folder, self._process = folder, psutil.Process(process.pid)
        self.url = process.stdout.readline().split()[-1]
        self.client = httpx.Client(base_url=self.url, timeout=120, limits=httpx.Limits())
        self.peak_mb = 0.0

    def judge(self, *arguments: str) -> str:
        done = subprocess.run([*JUDGE, *arguments], cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def invite(self, count: int, prefix: str = "entrant") -> list[dict[str, str]]:
        said = self.judge("invite", "--json", *(f"{prefix}-{n}" for n in range(count)))
        return [{"Authorization": f"Bearer {e['token']}"} for e in json.loads(said)["invited"]]

    def upload(self, who: dict[str, str], source: str) -> str:
        reply = self.client.post("api/submissions", headers=who, files={"file": ("a.c", source)})
        assert reply.status_code == 202, reply.text
        return str(reply.json()["id"])

    def wait_for(self, who: dict[str, str], id_: str, pause: float) -> None:
        path = f"api/submissions/{id_}"
        while (said := self.client.get(path, headers=who).json())["state"] != "done":
            time.sleep(pause)
        assert said["passed"], said

    def weigh(self) -> None:
        """The peaks of the server and of its worker, added up."""
        with contextlib.suppress(psutil.Error, OSError, IndexError):
            both = (self._process, *self._process.children())
            texts = [Path(f"/proc/{each.pid}/status").read_text() for each in both]
            peak_kb = sum(int(text.partition("VmHWM:")[2].split()[0]) for text in texts)
            self.peak_mb = max(self.peak_mb, peak_kb / 1024)


@contextlib.contextmanager
def served(entries: dict[str, str]) -> Iterator[Served]:
    with tempfile.TemporaryDirectory() as name:
        folder = new_contest(Path(name), entries, SETTINGS)
        command = [*JUDGE, "serve", "--port", "0"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, cwd=folder, text=True, **pipes) as process:
            try:
                yield Served(folder, process)
            finally:
                process.terminate()


def variant(number: int) -> str:
    return f"{SOURCE}\nvolatile int variant = {number};\n"


def main() -> None:
    idle()
    rush()
    standings()


def idle() -> None:
    print("Upload to verdict on an idle server, against 1.5 x compiling bare, plus 0.2 s")
    with served({}) as server:
        [who], ours, bare = server.invite(1), [], []
        for number in range(15):
            time.sleep(0.5)
            (server.folder / "a.c").write_text(variant(number))
            started = time.perf_counter()
            command = ["cc", "-O2", "-static", "a.c", "-lm"]
            subprocess.run(command, cwd=server.folder, check=True)
            bare.append(time.perf_counter() - started)
            started = time.perf_counter()
            server.wait_for(who, server.upload(who, variant(number)), 0.01)
            ours.append(time.perf_counter() - started)
    print(f"  {median(bare):.3f} s bare")
    report("the median of 15", median(ours), 1.5 * median(bare) + 0.2, target=1, unit="s")
    report("the slowest", max(ours), 1.5 * median(bare) + 0.2, target=None, unit="s")


def rush() -> None:
    print(f"{RUSH} entrants upload in the last {RUSH_SECONDS} s")
    with served({}) as server, ThreadPoolExecutor(RUSH) as threads:
        entrants = server.invite(RUSH)
        deadline = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=RUSH_SECONDS + 4)
        settings = f"{SETTINGS}deadline: {deadline.isoformat()}\n"
        (server.folder / "puzzles" / "contest.yaml").write_text(settings)
        start = deadline.timestamp() - RUSH_SECONDS

        def upload(number: int) -> tuple[str, float]:
            """Timed from when it was due, so that a slow reply cannot thin the load."""
            due = start + RUSH_SECONDS * number / RUSH
            time.sleep(max(0, due - time.time()))
            return server.upload(entrants[number], variant(number)), time.time() - due

        ids, waits = zip(*threads.map(upload, range(RUSH)), strict=True)
        server.wait_for(entrants[-1], ids[-1], 0.1)
        for who, id_ in list(zip(entrants, ids, strict=True))[-10:]:
            server.wait_for(who, id_, 0.02)
        drained = time.time() - start
        for who, id_ in zip(entrants, ids, strict=True):
            server.wait_for(who, id_, 0.02)
        server.weigh()
        _, peer = judge_run(server.folder, "--sample", "--rounds", "0")
    report("95% are accepted within", quantiles(waits, n=20)[-1], 1, target=1, unit="s")
    report("first upload to last verdict", drained, peer, target=1.25, unit="s")
    report("peak memory, with the worker", server.peak_mb, 300, target=1, unit="MB")


def standings() -> None:
    print(f"Standings of {FIELD} entries while it judges, against the same bytes from a file")
    with served({f"{n}.c": variant(n % 10) for n in range(FIELD)}) as server:
        [who] = server.invite(1)
        server.judge("run", "entries", "--rounds", "0")
        server.judge("publish", "site", "--reveal")
        while (
            len((reply := server.client.get("api/standings", headers=who)).json()["entries"])
            < FIELD
        ):
            time.sleep(2)
            server.weigh()
        (server.folder / "site" / "leaderboard.json").write_bytes(reply.content)
        token = who["Authorization"].split()[1]
        cookie = {
            "Cookie": server.client.get(f"enter?token={token}").headers["Set-Cookie"].split(";")[0]
        }
        (server.folder / "site" / "index.html").write_bytes(server.client.get("standings").content)
        pairs = {
            "JSON": ("api/standings", "leaderboard.json", who),
            "the page": ("standings", "index.html", cookie),
        }
        with _judging(server):
            for label, (live, static, headers) in pairs.items():
                turns = [[_seconds(server, p, headers) for p in (live, static)] for _ in range(4)]
                ours, peer = (1000 * sum(each) / len(each) for each in zip(*turns, strict=True))
                report(f"a request for {label}", ours, peer, target=2)
        server.weigh()
    report("peak memory, with the worker", server.peak_mb, 300, target=1, unit="MB")


@contextlib.contextmanager
def _judging(server: Served) -> Iterator[None]:
    """Both cores have new entries to build, and each verdict changes the standings."""
    is_over = threading.Event()

    def keep_sending(first: int, who: dict[str, str]) -> None:
        for number in range(first, first + 10_000):
            if not is_over.is_set():
                server.wait_for(who, server.upload(who, variant(number)), 0.1)

    with ThreadPoolExecutor() as threads:
        senders = enumerate(server.invite(4, "sender"), 1)
        sending = [threads.submit(keep_sending, 10_000 * n, who) for n, who in senders]
        try:
            yield
        finally:
            is_over.set()
        for each in sending:
            each.result()


def _seconds(server: Served, path: str, headers: dict[str, str]) -> float:
    """For one request, as four connections ask for three seconds."""

    def count(_: int) -> int:
        address = server.url.split("/")[2]
        with contextlib.closing(http.client.HTTPConnection(address)) as connection:
            done = 0
            while time.perf_counter() < started + 3:
                connection.request("GET", f"/{path}", headers=headers)
                reply = connection.getresponse()
                assert (reply.status, len(reply.read()) > 100_000) == (200, True)
                done += 1
        return done

    started = time.perf_counter()
    with ThreadPoolExecutor(4) as threads:
        done = sum(threads.map(count, range(4)))
    return (time.perf_counter() - started) / done


if __name__ == "__main__":
    main()
