"""How long timing takes: `python -m benchmarks.rounds [SECTION...]`."""

import contextlib
import json
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.common import TUNED, judge_run, new_contest, report, watched_run
from benchmarks.tie_break import LOOP, QUICK

TURNS = 5
ROUNDS = 200
TWINS = {f"{name}.c": f"{TUNED.read_text()}{LOOP % QUICK}/* {name} */" for name in ("one", "two")}
FIRST = """
#include <time.h>
#include <unistd.h>
__attribute__((constructor)) static void first(void) { %s; }
"""


def cores(folder: Path) -> None:
    """More rounds of twins on two cores, against one"""
    new_contest(folder, TWINS)
    judge_run(folder, "--rounds", "0")
    turns = [[_more_rounds(folder, "--timing-cores", n) for n in "21"] for _ in range(TURNS)]
    two, one = sorted(turns, key=lambda turn: turn[0][0] / turn[1][0])[TURNS // 2]
    report("a round", two[0], one[0], target=0.6)
    own_ms = median(turn[1][1] for turn in turns) / 20
    print(f"  the judge's own process works for {own_ms:.3f} ms a run")


def cluster(folder: Path) -> None:
    """More rounds of twins on a worker on this machine, against none"""
    new_contest(folder, TWINS)
    with _cluster(folder) as (address, worker):
        here, there = ("--timing-cores", "1"), ("--timing-cores", "1", "--cluster", address)
        for flags in here, there:
            judge_run(folder, "--rounds", "1", *flags)
        turns = [(_more_rounds(folder, *there), _more_rounds(folder, *here)) for _ in range(3)]
        remote, local = sorted(turns, key=lambda turn: turn[0][0] / turn[1][0])[1]
        report("a round", remote[0], local[0], target=None)
        print(f"  the judge's own process works for {remote[1]:.1f} ms a round")

        usual = judge_run(folder, "--rounds", str(ROUNDS), *there)[1]
        threading.Timer(usual / 2, worker.send_signal, [signal.SIGSTOP]).start()
        results, seconds = judge_run(folder, "--rounds", str(ROUNDS), *there)
        assert {each["machine"] for each in results["timed_on"]} == {0, 1}
        report("lost to a worker that is stopped", seconds - usual, 30, target=1, unit="s")


def sleeper(folder: Path) -> None:
    """Twins and a copy that first sleeps 3 s, against checking them and one round"""
    new_contest(folder, TWINS | {"sleeper.c": TUNED.read_text() + FIRST % "sleep(3)"})
    _against_promised(folder, promised_seconds=10 * 3)


def slow(folder: Path) -> None:
    """Ten entries of 1 s a puzzle, against checking them and five rounds"""
    source = TUNED.read_text() + FIRST % "while (clock() < CLOCKS_PER_SEC) continue"
    new_contest(folder, {f"{n}.c": f"{source}/* {n} */" for n in range(10)})
    _against_promised(folder, promised_seconds=5 * 10 * 10)


def _against_promised(folder: Path, promised_seconds: float) -> None:
    _, checking = judge_run(folder, "--rounds", "0")
    results, timing = judge_run(folder, "--timing-cores", "1")
    rounds = sorted({entry["rounds"] for entry in results["entries"]})
    report(f"rounds {rounds}", checking + timing, checking + promised_seconds, None, unit="s")
    report("beyond that, against the budget", timing - promised_seconds, 30, target=1, unit="s")


def _more_rounds(folder: Path, *flags: str) -> tuple[float, float]:
    """The wall time of each, and the CPU time of the judge's own process, in milliseconds."""
    few, many = (watched_run(folder, *flags, "--rounds", str(n)) for n in (2, 2 + ROUNDS))
    return (
        (many.seconds - few.seconds) * 1000 / ROUNDS,
        (many.own_seconds - few.own_seconds) * 1000 / ROUNDS,
    )


@contextlib.contextmanager
def _cluster(folder: Path) -> Iterator[tuple[str, subprocess.Popen[bytes]]]:
    """A scheduler's address, and its one worker. Both listen on loopback."""
    from distributed import Client

    file = folder / "scheduler.json"
    flags = "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file
    with contextlib.ExitStack() as stack:
        for role in ("scheduler", "--port", "0"), ("worker", "--nthreads", "1", "--no-nanny"):
            command = [sys.executable, "-m", "dask", *role, "--no-dashboard", *flags]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
        with Client(scheduler_file=file) as client:
            client.wait_for_workers(1, timeout=60)
        yield json.loads(file.read_text())["address"], process


SECTIONS = {each.__name__: each for each in (cores, cluster, sleeper, slow)}


def main(names: list[str]) -> None:
    for name in names or SECTIONS:
        print(SECTIONS[name].__doc__, flush=True)
        with tempfile.TemporaryDirectory() as folder:
            SECTIONS[name](Path(folder))


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"there is no section {min(unknown)!r}; choose from {', '.join(SECTIONS)}")
    main(sys.argv[1:])
