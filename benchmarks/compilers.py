"""Upload to verdict for C++ with `bits/stdc++.h`: `python -m benchmarks.compilers [UPLOADS]`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from unittest import mock

from benchmarks.common import ROOT, report
from benchmarks.serve import Served, served

SOURCE = (ROOT / "benchmarks" / "Ladder.cpp").read_text()
BARE = ("c++", "-DONLINE_JUDGE", "-O2", "-std=gnu++20", "-static", "-pipe", "-pthread", "a.cpp")
UPLOADS, PATIENCE_SECONDS = 15, 120


def main(uploads: int = UPLOADS) -> None:
    print("C++ with bits/stdc++.h, from upload to verdict, against compiling it bare")
    with (
        tempfile.TemporaryDirectory() as cache,
        mock.patch.dict(os.environ, XDG_CACHE_HOME=cache),
        served({}) as server,
    ):
        [who] = server.invite(1)
        time.sleep(3)  # for the worker to start
        first, started = _ours(server, who, SOURCE), time.perf_counter()
        while not any(Path(cache).glob("*/compilers/*.zip")):
            assert time.perf_counter() < started + PATIENCE_SECONDS, "no cache was made"
            time.sleep(0.1)
        print(f"  the cache was made in {time.perf_counter() - started:.1f} s")
        sources = (f"{SOURCE}volatile int variant = {n};\n" for n in range(uploads))
        turns = [(_ours(server, who, each), _bare(server.folder, each)) for each in sources]
    ours, bare = map(median, zip(*turns, strict=True))
    report("the first, with no cache", first, bare, target=None, unit="s")
    report(f"the median of {uploads} more", ours, bare, target=0.5, unit="s")


def _ours(server: Served, who: dict[str, str], source: str) -> float:
    started = time.perf_counter()
    reply = server.client.post("api/submissions", headers=who, files={"file": ("a.cpp", source)})
    server.wait_for(who, reply.raise_for_status().json()["id"], 0.01)
    return time.perf_counter() - started


def _bare(folder: Path, source: str) -> float:
    (folder / "a.cpp").write_text(source)
    started = time.perf_counter()
    subprocess.run(BARE, cwd=folder, check=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
