"""A real ICPC contest, played again on loopback: `python -m benchmarks.replay [SPEED]`.

Each of NWERC 2017's submissions is sent at its time, as a small program of its own that earns the
recorded verdict, while all the teams watch the board.
"""

import csv
import http.client
import json
import os
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from statistics import median, quantiles

from benchmarks.common import report
from benchmarks.serve import Served, served

SPEED, HOURS, CASES = 30, 5, 10
BOARD_SECONDS, VERDICT_SECONDS = 5, 0.4  # between one page's requests, as in a browser
# Each adds up the numbers of its input, or else does what is put in.
IN_C = """#include <stdio.h>
volatile long variant = %d;
int main(void) {
    long sum = 0, each;
    while (scanf("%%ld", &each) == 1) sum += each;
    if (sum > 100) { %s }
    printf("%%ld\\n", sum);
}
"""
IN_PYTHON = """import sys
variant = %d
total = sum(map(int, sys.stdin.read().split()))
if total > 100:
    %s
print(total)
"""
FAULTS = {  # by verdict, in C and in Python. The sample passes.
    "AC": ("", "pass"),
    "WA": ("sum++;", "total += 1"),
    "TLE": ("for (;;) variant++;", "while True: pass"),
    "RTE": ("return 3;", "raise ValueError"),
    "CE": ("no C", None),
}


def main(speed: float = SPEED) -> None:
    if not (folder := os.environ.get("JUDGE_TEST_DATA")):
        print("A real ICPC contest: not measured, set JUDGE_TEST_DATA")
        return
    log, recorded = (
        _rows(Path(folder, f"nwerc-2017-{each}.csv")) for each in ("submissions", "standings")
    )
    print(f"{len(log)} submissions at {speed:g} times the speed, while {len(recorded)} teams watch")
    letters = sorted({each["problem"] for each in log})
    now = datetime.now(UTC).replace(microsecond=0)
    with served({}, _contest(letters, now, speed)) as server:
        invited = json.loads(server.judge("invite", "--json", *(e["team"] for e in recorded)))
        tokens = {each["name"]: each["token"] for each in invited["invited"]}
        cookies = [_cookie(server, each) for each in tokens.values()]
        start = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=10)
        (server.folder / "puzzles/contest.yaml").write_text(_settings(letters, start, speed))
        is_over, looks = threading.Event(), list[float]()
        with ThreadPoolExecutor(len(cookies) + 200) as threads:
            watching = [
                threads.submit(
                    _watch,
                    server,
                    each,
                    start.timestamp() + n / len(cookies) * BOARD_SECONDS,
                    is_over,
                    looks,
                )
                for n, each in enumerate(cookies)
            ]
            try:
                sending = []
                for number, each in enumerate(log):
                    due = start.timestamp() + float(each["seconds"]) / speed
                    time.sleep(max(0, due - time.time()))
                    sending.append(
                        threads.submit(_play, server, tokens[each["team"]], number, each, due)
                    )
                    if number % 50 == 0:
                        server.weigh()
                waits = [each.result() for each in sending]
            finally:
                is_over.set()
            for each in watching:
                each.result()
        server.weigh()
        final = json.loads(server.judge("run", "--json"))
    solved = {each["name"]: each["score"] for each in final["entries"]}
    assert all(solved.get(each["team"], 0) == int(each["solved"]) for each in recorded)
    print(f"  all verdicts and solves are as recorded; the final run did {final['work']}")
    print(
        f"  half had their verdict within {median(waits):.2f} s, and all within {max(waits):.2f} s"
    )
    late = Counter(row["verdict"] for row, wait in zip(log, waits, strict=True) if wait > 3)
    print(f"  those that took over 3 s: {dict(late)}")
    print(f"  {len(looks)} looks at the board, 95% within {quantiles(looks, n=20)[-1]:.3f} s")
    report("95% have their verdict within", quantiles(waits, n=20)[-1], 3, target=1, unit="s")
    report("peak memory, with the worker", server.peak_mb, 300, target=1, unit="MB")


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def _settings(letters: list[str], start: datetime, speed: float) -> str:
    """The deadline leaves a moment for the last uploads to arrive."""
    hour = timedelta(hours=1) / speed
    return (
        f"scoring: icpc\nproblems: {json.dumps(dict.fromkeys(letters, 1))}\n"
        f"start: {start.isoformat()}\nfreeze: {(start + (HOURS - 1) * hour).isoformat()}\n"
        f"deadline: {(start + HOURS * hour + timedelta(seconds=5)).isoformat()}\n"
        "serve: {cooldown_seconds: 0}\n"
    )


def _contest(letters: list[str], start: datetime, speed: float) -> dict[str, str]:
    package = {
        "problem.yaml": "problem_format_version: 2025-09\nname: Sum\nlimits: {time_limit: 1}\n",
        "statement/problem.en.md": "Add the numbers.\n",
    }
    files = {"contest.yaml": _settings(letters, start, speed)}
    for place, letter in enumerate(letters):
        cases = {"sample/1": [1, place]} | {
            f"secret/{n}": range(place, 100 * n) for n in range(1, CASES + 1)
        }
        for name, numbers in cases.items():
            package[f"data/{name}.in"] = " ".join(map(str, numbers)) + "\n"
            package[f"data/{name}.ans"] = f"{sum(numbers)}\n"
        files |= {f"{letter}/{name}": text for name, text in package.items()}
    return files


def _cookie(server: Served, token: str) -> str:
    server.client.cookies.clear()
    return server.client.get(f"enter?token={token}").headers["Set-Cookie"].split(";")[0]


def _get(server: Served, path: str, headers: dict[str, str]) -> bytes:
    """With the least work on this side, which shares the cores."""
    connection = http.client.HTTPConnection(server.url.split("/")[2], timeout=120)
    try:
        connection.request("GET", path, headers=headers)
        reply = connection.getresponse()
        assert reply.status == 200, (path, reply.status)
        return reply.read()
    finally:
        connection.close()


def _watch(
    server: Served, cookie: str, first: float, is_over: threading.Event, looks: list[float]
) -> None:
    pause = first - time.time() + 0.1
    while not is_over.wait(pause):
        began = time.perf_counter()
        _get(server, "/standings", {"Cookie": cookie})
        looks.append(time.perf_counter() - began)
        pause = BOARD_SECONDS


def _play(server: Served, token: str, number: int, row: dict[str, str], due: float) -> float:
    """Returns the seconds from when it was due until its team saw the verdict."""
    verdict = row["verdict"] if row["verdict"] in FAULTS else "WA"  # such as "no output"
    in_c, in_python = FAULTS[verdict]
    files = {f"{row['problem']}.c": IN_C % (number, in_c)}
    if in_python and number % 2:
        files = {f"{row['problem']}.py": IN_PYTHON % (number, in_python)}
    who = {"Authorization": f"Bearer {token}"}
    path, said = f"/api/submissions/{server.send(who, files)}", {"state": "queued"}
    pauses = (max(VERDICT_SECONDS, min(n / 5, 5)) for n in count())  # as the page's script has them
    while said["state"] != "done":
        time.sleep(next(pauses))
        said = json.loads(_get(server, path, who | {"Prefer": "wait=3"}))
    assert said["verdict"] == verdict, (row, said["reply"])
    return time.time() - due


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
