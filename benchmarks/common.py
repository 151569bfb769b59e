"""What the benchmarks of the judge share."""

import contextlib
import json
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import psutil

ROOT = Path(__file__).resolve().parent.parent
TUNED = ROOT / "entries" / "tuned.c"
SHORT_TIMING = "timing: {margin: 0.01, max_rounds: 200, budget_seconds: 30}"


def judge_run(folder: Path, *flags: str) -> tuple[dict[str, Any], float]:
    """The JSON of a real `judge run entries` in `folder`, and the seconds that it took."""
    command = [sys.executable, "-m", "judge", "run", "entries", "--json", *flags]
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout), seconds


class Watched(NamedTuple):
    results: dict[str, Any]
    seconds: float
    memory_mb: float  # the judge's peak
    own_seconds: float  # the CPU time of the judge's process alone


def watched_run(folder: Path, *flags: str) -> Watched:
    finished, readings = threading.Event(), [(0, 0.0)]

    def watch() -> None:
        """Both figures only rise, and they are read until the judge has gone."""
        while not finished.wait(0.05):
            for child in psutil.Process().children():
                with contextlib.suppress(OSError, IndexError, psutil.Error):
                    if "judge" in child.cmdline():
                        status = Path(f"/proc/{child.pid}/status").read_text()
                        peak_kb = int(status.partition("VmHWM:")[2].split()[0])
                        readings.append((peak_kb, sum(child.cpu_times()[:2])))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        results, seconds = judge_run(folder, *flags)
    finally:
        finished.set()
        watcher.join()
    peak_kb, own_seconds = map(max, zip(*readings, strict=True))
    return Watched(results, seconds, peak_kb / 1024, own_seconds)


def new_contest(folder: Path, entries: Mapping[str, str], settings: str = SHORT_TIMING) -> Path:
    """On the ten puzzles. `entries` has the text of each file."""
    shutil.copytree(ROOT / "puzzles", folder / "puzzles")
    (folder / "puzzles" / "contest.yaml").write_text(settings)
    for name, text in entries.items():
        (folder / "entries" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "entries" / name).write_text(text)
    return folder


def report(label: str, ours: float, peer: float, target: float | None, unit: str = "ms") -> None:
    ratio = ours / peer
    verdict = (
        "" if target is None else f"  at most {target:g}: {'met' if ratio <= target else 'MISSED'}"
    )
    print(f"  {label:34}{ours:9.3f} /{peer:9.3f} {unit} ={ratio:7.3f}{verdict}", flush=True)
