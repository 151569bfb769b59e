"""Verifying problem packages: `python -m benchmarks.packages [PACKAGE...]`.

The peer is problemtools' `verifyproblem`, which has no sandbox. PACKAGEs are those of a contest.
"""

import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.common import report

ADDS = """#include <stdio.h>
int main(void)
{
    long long a, b;
    if (scanf("%%lld %%lld", &a, &b) == 2)
        printf("%%lld\\n", %s);
}
"""
SUMS = ("a + b", "b + a", "a - -b", "(a ^ b) + 2 * (a & b)", "(a | b) + (a & b)")
VALIDATOR = """#include <stdio.h>
int main(void) { long long a, b; return scanf("%lld %lld", &a, &b) == 2 ? 42 : 43; }
"""
CASES, TURNS = 200, 7


class _Turn(NamedTuple):
    seconds: float
    time_limit: str


def main(real: Sequence[str] = ()) -> None:
    print(f"Five C submissions on {CASES} small cases, against `verifyproblem -p submissions -j 2`")
    with tempfile.TemporaryDirectory() as name:
        package = _package(Path(name, "adding"))
        turns = [
            (_ours(package, "--no-data"), _ours(package), _peer(package)) for _ in range(TURNS)
        ]
    ours, with_data, peer = (median(t.seconds for t in each) for each in zip(*turns, strict=True))
    report("judge verify --no-data", ours, peer, target=0.25, unit="s")
    report("with its input validator too", with_data, peer, target=None, unit="s")
    if real:
        _contest([Path(each) for each in real])


def _contest(packages: Sequence[Path]) -> None:
    """Timeouts cost a multiple of the limit, so where the limits differ the work does too."""
    print("A real contest, once, with the time limits that were derived")
    all_ours = all_peer = 0.0
    for package in packages:
        ours, peer = _ours(package, "--no-data"), _peer(package)
        label = f"{package.name}, {ours.time_limit} / {peer.time_limit} s"
        report(label, ours.seconds, peer.seconds, target=None, unit="s")
        all_ours, all_peer = all_ours + ours.seconds, all_peer + peer.seconds
    report("all", all_ours, all_peer, target=0.7, unit="s")


def _package(folder: Path) -> Path:
    files = {
        "problem.yaml": "name: Adding\n",
        "problem_statement/problem.en.tex": "\\problemname{Adding}\nAdd the two numbers.\n",
        "input_validators/pair.c": VALIDATOR,
    }
    files |= {f"submissions/accepted/sum{n}.c": ADDS % each for n, each in enumerate(SUMS)}
    dice = random.Random(CASES)
    for number in range(CASES):
        a, b = dice.randrange(10**9), dice.randrange(10**9)
        name = f"data/{'secret' if number else 'sample'}/{number:03}"
        files |= {f"{name}.in": f"{a} {b}\n", f"{name}.ans": f"{a + b}\n"}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def _ours(package: Path, *flags: str) -> _Turn:
    done = r"time limit ([\d.]+) s.*Verdict"
    return _turn("judge", "verify", "--puzzles", package, *flags, done=done)


def _peer(package: Path) -> _Turn:
    done = r"Slowest AC.*?setting timelim to ([\d.]+)"
    return _turn("verifyproblem", package, "-p", "submissions", "-j", "2", done=done)


def _turn(program: str, *arguments: str | Path, done: str) -> _Turn:
    """A real package may have faults. It has been judged if the output matches `done`."""
    started = time.perf_counter()
    command = [Path(sys.executable).with_name(program), *arguments]
    ended = subprocess.run(command, capture_output=True, text=True)
    if not (match := re.search(done, ended.stdout, re.DOTALL)):
        sys.exit(ended.stdout + ended.stderr)
    return _Turn(time.perf_counter() - started, match[1])


if __name__ == "__main__":
    main(sys.argv[1:])
