"""A hundred real solvers in C, Python and Java: `python -m benchmarks.field`."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

from benchmarks.common import ROOT, new_contest, report, watched_run
from benchmarks.overhead import arguments_of, prepare
from judge.sandbox.base import keeping_to

_JVM = "-XX:+UseSerialGC", "-XX:-UsePerfData"  # as the judge has them


@dataclass(frozen=True)
class Solver:
    source: Path
    copies: int  # which differ in a comment, so each is built, checked and timed
    build: Sequence[str]
    run: Sequence[str]


def _in_c(name: str, copies: int) -> Solver:
    build = "cc", "-O2", "-static", f"{name}.c", "-lm"
    return Solver(ROOT / "entries" / f"{name}.c", copies, build, ["./a.out"])


SOLVERS = {
    "tuned": _in_c("tuned", 10),
    "breadth-first": _in_c("breadth-first", 40),
    "two-ended": Solver(
        ROOT / "entries" / "two-ended.py", 30, ["true"], [sys.executable, "-IS", "two-ended.py"]
    ),
    "stems": Solver(
        ROOT / "benchmarks" / "Ladder.java",
        20,
        ["javac", *(f"-J{flag}" for flag in _JVM), "-J-XX:TieredStopAtLevel=1", "Ladder.java"],
        ["java", *_JVM, "Ladder"],
    ),
}


def main() -> None:
    if not shutil.which("javac"):
        print("A hundred solvers: not measured, install a JDK")
        return
    print("100 real solvers, against building and running them bare")
    cores = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        puzzles = arguments_of(prepare(scratch), scratch)
        folder = new_contest(scratch / "contest", dict(_entries()), settings="")
        before = _bare_seconds(scratch, puzzles)
        checking = watched_run(folder, "--rounds", "0")
        timing = watched_run(folder, "--timing-cores", "1")
        after = _bare_seconds(scratch, puzzles)

    rows = timing.results["entries"]
    assert all(row["valid"] and row["over_par"] == 0 for row in rows)
    build, round_ = (
        {kind: fmean((before[kind][part], after[kind][part])) for kind in SOLVERS}
        for part in (0, 1)
    )
    bare = sum(solver.copies * (build[kind] + round_[kind]) for kind, solver in SOLVERS.items())
    report(f"building and checking, {cores} cores", checking.seconds, bare / cores, None, "s")
    bare = sum(row["rounds"] * round_[row["name"].rpartition("-")[0]] for row in rows)
    report("timing, one core", timing.seconds, bare, target=None, unit="s")
    for kind in SOLVERS:
        alike = [row for row in rows if row["name"].startswith(kind)]
        print(
            f"  {kind}: {median(row['cpu_seconds'] for row in alike) * 1000:.0f} ms a round, "
            f"rounds {sorted({row['rounds'] for row in alike})}, "
            f"ranks {sorted({row['rank'] for row in alike})}"
        )
    print(
        f"  the judge's own process worked for {checking.own_seconds:.1f} s and "
        f"{timing.own_seconds:.1f} s, and peaked at {timing.memory_mb:.0f} MB"
    )


def _entries() -> Iterator[tuple[str, str]]:
    for kind, solver in SOLVERS.items():
        text, comment = solver.source.read_text(), "#" if solver.source.suffix == ".py" else "//"
        for number in range(solver.copies):
            yield f"{kind}-{number}/{solver.source.name}", f"{text}{comment} {number}\n"


def _bare_seconds(folder: Path, puzzles: list[list[str]]) -> dict[str, tuple[float, float]]:
    """For each solver, one build and one round, on one core as the judge has them."""

    def seconds(*commands: Sequence[str]) -> float:
        started = time.perf_counter()
        for command in commands:
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - started

    found = {}
    with keeping_to([max(os.sched_getaffinity(0))]):
        for kind, solver in SOLVERS.items():
            shutil.copy(solver.source, folder)
            runs = [[*solver.run, *arguments] for arguments in puzzles]
            found[kind] = seconds(*[solver.build] * 3) / 3, seconds(*runs * 3) / 3
    return found


if __name__ == "__main__":
    main()
