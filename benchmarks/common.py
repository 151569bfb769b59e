"""What the benchmarks of the judge share."""

import json
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

import psutil

ROOT = Path(__file__).resolve().parent.parent
TUNED = ROOT / "entries" / "tuned.c"


def judge_run(folder: Path, *flags: str) -> tuple[dict[str, Any], float]:
    """The JSON of a real `judge run entries` in `folder`, and the seconds that it took."""
    command = [sys.executable, "-m", "judge", "run", "entries", "--json", *flags]
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout), seconds


def watched_run(folder: Path, *flags: str) -> tuple[dict[str, Any], float, float]:
    """The same, and the judge's peak memory in MB."""
    finished, peaks_kb = threading.Event(), [0]

    def watch() -> None:
        """The kernel keeps the high-water mark, and it is read until the judge has gone."""
        while not finished.wait(0.05):
            for judge in psutil.Process().children():
                try:
                    status = Path(f"/proc/{judge.pid}/status").read_text()
                    peaks_kb.append(int(status.partition("VmHWM:")[2].split()[0]))
                except (OSError, IndexError):
                    continue

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        results, seconds = judge_run(folder, *flags)
    finally:
        finished.set()
        watcher.join()
    return results, seconds, max(peaks_kb) / 1024


def report(label: str, ours: float, peer: float, target: float | None, unit: str = "ms") -> None:
    ratio = ours / peer
    verdict = (
        "" if target is None else f"  at most {target:g}: {'met' if ratio <= target else 'MISSED'}"
    )
    print(f"  {label:34}{ours:9.3f} /{peer:9.3f} {unit} ={ratio:7.3f}{verdict}", flush=True)
