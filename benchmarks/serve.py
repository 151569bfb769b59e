"""`judge serve`, on loopback: `python -m benchmarks.serve [SECTION...]`."""

import contextlib
import http.client
import io
import json
import random
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
import zipfile
from collections.abc import Iterator, Mapping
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
BUILD_SECONDS = 12
PROBLEMS = [f"p{n}" for n in range(12)]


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

    def close_in(self, seconds: int) -> datetime:
        deadline = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=seconds)
        settings = f"{SETTINGS}deadline: {deadline.isoformat()}\n"
        (self.folder / "puzzles" / "contest.yaml").write_text(settings)
        return deadline

    def invite(self, count: int, prefix: str = "entrant") -> list[dict[str, str]]:
        said = self.judge("invite", "--json", *(f"{prefix}-{n}" for n in range(count)))
        return [{"Authorization": f"Bearer {e['token']}"} for e in json.loads(said)["invited"]]

    def upload(self, who: dict[str, str], source: str, *, is_trial: bool = False) -> str:
        return self.send(who, {"a.c": source}, is_trial=is_trial)

    def send(
        self, who: dict[str, str], files: Mapping[str, str | bytes], *, is_trial: bool = False
    ) -> str:
        parts, fields = [("file", each) for each in files.items()], {"trial": int(is_trial)}
        reply = self.client.post("api/submissions", headers=who, files=parts, data=fields)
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
def served(entries: dict[str, str], puzzles: dict[str, str] | None = None) -> Iterator[Served]:
    """On the ten puzzles, unless others' files are given."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name) if puzzles else new_contest(Path(name), entries, SETTINGS)
        for path, text in (puzzles or {}).items():
            (folder / "puzzles" / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / "puzzles" / path).write_text(text)
        command = [*JUDGE, "serve", "--port", "0"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, cwd=folder, text=True, **pipes) as process:
            try:
                yield Served(folder, process)
            finally:
                process.terminate()


def variant(number: int) -> str:
    return f"{SOURCE}\nvolatile int variant = {number};\n"


def echoing(ids: list[str]) -> dict[str, str]:
    """A contest in which each problem is to repeat its input."""
    settings = f"{SETTINGS}game: custom\nproblems: {json.dumps(dict.fromkeys(ids, 1))}\n"
    names = ("1.in", "1.ans", "sample/1.in", "sample/1.ans")
    files = {f"{id_}/{name}": f"{len(name.split('/'))}\n" for id_ in ids for name in names}
    return files | {"contest.yaml": settings}


def main() -> None:
    sections = {each.__name__: each for each in (idle, builds, rush, archives, standings)}
    for name in sys.argv[1:] or sections:
        sections[name]()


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


def builds() -> None:
    print(f"A Python upload to its verdict, behind a build of {BUILD_SECONDS} s on each core")
    spin = f"while [ $SECONDS -lt {BUILD_SECONDS} ]; do :; done"
    with served({}, echoing(["echo"])) as server:
        who, *others = server.invite(1 + len(psutil.Process().cpu_affinity()))
        server.wait_for(who, server.send(who, {"echo.py": "print(input())"}), 0.01)
        manifest = {"echo/entry.yaml": f"build: bash -c '{spin}'\nrun: bash main.sh"}
        slow = [
            server.send(each, manifest | {"echo/main.sh": f"cat # {number}"})
            for number, each in enumerate(others)
        ]
        time.sleep(0.3)
        started = time.perf_counter()
        server.wait_for(who, server.send(who, {"echo.py": "print(input().strip())"}), 0.01)
        waited = time.perf_counter() - started
        for each, id_ in zip(others, slow, strict=True):
            server.wait_for(each, id_, 0.1)
    report("it waits", waited, 4, target=1, unit="s")


def archives() -> None:
    print(f"Peak memory, with the worker, as four send one archive to {len(PROBLEMS)} problems")
    answers = {f"{id_}/main.sh": b"cat" for id_ in PROBLEMS}
    noise = random.Random(0).randbytes
    projects = {
        "a .git of 60 MB": answers | {".git/pack": noise(60 << 20)},
        "a build of 300 MB": answers | {"build/CACHEDIR.TAG": b"", "build/a": bytes(300 << 20)},
        "70,000 files": answers | {f"env/lib/{n}": b"" for n in range(70_000)},
        "46 MB of source": answers | {f"{id_}/data.txt": noise(3900 << 10) for id_ in PROBLEMS},
    }
    projects["70,000 files"]["env/pyvenv.cfg"] = b""
    for label, files in projects.items():
        for suffix in ("zip", "tar.gz"):
            upload = {f"all.{suffix}": _packed(files, suffix)}
            with served({}, echoing(PROBLEMS)) as server, ThreadPoolExecutor(4) as threads:
                sent = [(e, threads.submit(server.send, e, upload)) for e in server.invite(4)]
                for who, sending in sent:
                    server.wait_for(who, sending.result(), 0.1)
                server.weigh()
            report(f"{label}, {suffix}", server.peak_mb, 300, target=1, unit="MB")


def _packed(files: dict[str, bytes], suffix: str) -> bytes:
    packed = io.BytesIO()
    if suffix == "zip":
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
            for name, content in files.items():
                zipped.writestr(name, content)
    else:
        with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as tarred:
            for name, content in files.items():
                info = tarfile.TarInfo(name)
                info.size = len(content)
                tarred.addfile(info, io.BytesIO(content))
    return packed.getvalue()


def rush() -> None:
    print(f"{RUSH} entrants upload in the last {RUSH_SECONDS} s")
    with served({}) as server, ThreadPoolExecutor(RUSH) as threads:
        entrants = server.invite(RUSH)
        start = server.close_in(RUSH_SECONDS + 4).timestamp() - RUSH_SECONDS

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
        _, peer = judge_run(server.folder, "--sample", "--rounds", "0", "--fresh")
    report("95% are accepted within", quantiles(waits, n=20)[-1], 1, target=1, unit="s")
    report("first upload to last verdict", drained, peer, target=1.25, unit="s")
    report("peak memory, with the worker", server.peak_mb, 300, target=1, unit="MB")


def standings() -> None:
    print(f"Standings of {FIELD} entries while it judges, against the same bytes from a file")
    with served({f"{n}.c": variant(n % 10) for n in range(FIELD)}) as server:
        [who] = server.invite(1)
        server.close_in(-60)
        server.judge("run", "entries", "--rounds", "0")
        while len(server.client.get("api/standings", headers=who).json()["entries"]) < FIELD:
            time.sleep(2)
            server.weigh()
        entered = server.client.get(f"enter?token={who['Authorization'].split()[1]}")
        cookie = {"Cookie": entered.headers["Set-Cookie"].split(";")[0]}
        pairs = {
            "JSON": ("api/standings", "leaderboard.json", who),
            "the page": ("standings", "index.html", cookie),
        }
        copies = {
            static: server.client.get(live, headers=headers).content
            for live, static, headers in pairs.values()
        }
        server.judge("publish", "site", "--reveal")
        for static, content in copies.items():
            (server.folder / "site" / static).write_bytes(content)
        with _judging(server, are_trials=True):  # a reveal closes the contest to all else
            peers = [_milliseconds(server, path, headers) for _, path, headers in pairs.values()]
        server.close_in(3600)  # and a later deadline opens it again
        with _judging(server, are_trials=False):
            ours = [_milliseconds(server, path, headers) for path, _, headers in pairs.values()]
        for label, own, peer in zip(pairs, ours, peers, strict=True):
            report(f"a request for {label}", own, peer, target=2)
        server.weigh()
    report("peak memory, with the worker", server.peak_mb, 300, target=1, unit="MB")


@contextlib.contextmanager
def _judging(server: Served, *, are_trials: bool) -> Iterator[None]:
    """Both cores have new entries to build. Each that is no trial changes the standings."""
    is_over = threading.Event()

    def keep_sending(first: int, who: dict[str, str]) -> None:
        for number in range(first, first + 10_000):
            if not is_over.is_set():
                server.wait_for(who, server.upload(who, variant(number), is_trial=are_trials), 0.1)

    with ThreadPoolExecutor() as threads:
        senders = enumerate(server.invite(4, "sender"), 1 + 4 * are_trials)
        sending = [threads.submit(keep_sending, 10_000 * n, who) for n, who in senders]
        try:
            yield
        finally:
            is_over.set()
        for each in sending:
            each.result()


def _milliseconds(server: Served, path: str, headers: dict[str, str]) -> float:
    """For one request, as four connections ask for twelve seconds."""

    def count(_: int) -> int:
        address = server.url.split("/")[2]
        with contextlib.closing(http.client.HTTPConnection(address)) as connection:
            done = 0
            while time.perf_counter() < started + 12:
                connection.request("GET", f"/{path}", headers=headers)
                reply = connection.getresponse()
                assert (reply.status, len(reply.read()) > 100 * FIELD) == (200, True), path
                done += 1
        return done

    started = time.perf_counter()
    with ThreadPoolExecutor(4) as threads:
        done = sum(threads.map(count, range(4)))
    return 1000 * (time.perf_counter() - started) / done


if __name__ == "__main__":
    main()
