"""How often whole contests come out right: `python -m benchmarks.tie_break [SCENE...]`.

Each contest is a real `judge run` on the ten puzzles, with new random names. Its entries are one
program behind a loop, and one of them, the rival, may differ in the loop's count.
"""

import argparse
import contextlib
import random
import string
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean, median
from typing import Any

from benchmarks.common import ROOT, SHORT_TIMING, TUNED, judge_run, new_contest

QUICK = (100_000,)  # loops, which bring a run to about half a millisecond
RANGE = (100_000, 450_000, 800_000, 1_150_000)  # and to about 2 ms
LOOP = """
static volatile unsigned long loops = %d, sink;
__attribute__((constructor)) static void spend(void)
{
    unsigned long state = 1;
    for (unsigned long left = loops; left; left--)
        state = state * 6364136223846793005ul + left;
    sink = state;
}
"""
WASTE = """
#include <time.h>
__attribute__((constructor)) static void waste(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (now.tv_nsec / 100 % 300 == 0)
        while (clock() < CLOCKS_PER_SEC / 2)
            continue;
}
"""


@dataclass(frozen=True)
class Program:
    suffix: str
    text: str  # with a place for the loop's count
    comment: str
    calibration: tuple[int, int]  # loops that make a gap that is easy to measure, and rounds for it


IN_C = Program(".c", TUNED.read_text().replace("%", "%%") + LOOP, "//", (400_000, 150))
_SOLVER = (ROOT / "entries" / "two-ended.py").read_text().replace("%", "%%")
IN_PYTHON = Program(".py", f"{_SOLVER}\nfor _ in range(%d):\n    pass\n", "#", (400_000, 30))


@dataclass(frozen=True)
class Scene:
    description: str
    gap: float  # how much more the rival costs
    settings: str = ""
    program: Program = IN_C
    loops: tuple[int, ...] = QUICK  # the contests take these in turn
    copies: int = 1  # beside the rival; they differ in a comment
    rivals_code: str = ""
    flags: tuple[str, ...] = ()
    then: tuple[str, ...] = ()  # the flags of a second run
    busy: bool = False


_FIELD: dict[str, Any] = {"program": IN_PYTHON, "loops": (0,), "copies": 13}
SCENES = {
    "python": Scene("14 Python entries, one 7.5% dearer", 0.075, **_FIELD),
    "python-long": Scene(
        "One 3% dearer, ten minutes more", 0.03, then=("--budget", "600"), **_FIELD
    ),
    "brief": Scene("3.5% apart, 6 s", 0.035, "timing: {budget_seconds: 6}", loops=(3_500_000,)),
    "twins": Scene("Twins, with the short timing", 0, SHORT_TIMING),
    "busy": Scene("3% apart, beside a busy process", 0.03, SHORT_TIMING, busy=True),
    "wasteful": Scene("One wastes 0.5 s on one run in 300", 0, rivals_code=WASTE),
    "sharp-twins": Scene("Twins", 0, loops=RANGE),
    "sharp": Scene("0.2% apart", 0.002, loops=RANGE),
}


def play(scene: Scene, contests: int) -> None:
    print(f"{scene.description}: {contests} contests", flush=True)
    sizes = list(islice(cycle(scene.loops), contests))
    more = {n: scene.gap and round(scene.gap * _doubling_loops(scene.program, n)) for n in sizes}
    ends, gaps, rounds, parted = Counter[str](), [], [], 0
    with _busy_process() if scene.busy else contextlib.nullcontext():
        for loops in sizes:
            *copies, rival = _contest(scene, loops, more[loops])
            ranks, usual = {each["rank"] for each in copies}, _mean_seconds(copies)
            end = (
                "behind"
                if rival["rank"] > max(ranks)
                else "level"
                if rival["rank"] in ranks
                else "ahead"
            )
            ends[end] += 1
            parted += len(ranks) > 1
            gaps.append(rival["cpu_seconds"] / usual - 1)
            rounds.append(rival["rounds"])
            said = f"seen as {gaps[-1]:+.2%} in {rounds[-1]} rounds, at {100 * usual:.2f} ms a run"
            print(f"    {end}: {said}", flush=True)
    print(
        f"  behind {ends['behind']}, level {ends['level']}, ahead {ends['ahead']}; copies parted "
        f"in {parted}; median rounds {median(rounds):g}; seen as {fmean(gaps):+.2%}",
        flush=True,
    )


def _mean_seconds(rows: list[dict[str, Any]]) -> float:
    return fmean(each["cpu_seconds"] for each in rows)


def _contest(scene: Scene, loops: int, more: int) -> list[dict[str, Any]]:
    """The rows of the copies, and last the rival's."""
    program = scene.program
    sources = [program.text % loops] * scene.copies
    sources.append(program.text % (loops + more) + scene.rivals_code)
    names = [
        "".join(random.choices(string.ascii_lowercase, k=random.randint(9, 40))) for _ in sources
    ]
    entries = {
        name + program.suffix: f"{source}\n{program.comment} {number:02}\n"
        for number, (name, source) in enumerate(zip(names, sources, strict=True))
    }
    with tempfile.TemporaryDirectory() as name:
        folder = new_contest(Path(name), entries, scene.settings)
        for flags in (scene.flags, scene.then) if scene.then else (scene.flags,):
            results, _ = judge_run(folder, "--timing-cores", "1", *flags)
    by_name = {row["name"]: row for row in results["entries"]}
    return [by_name[name] for name in names]


@cache
def _doubling_loops(program: Program, loops: int) -> float:
    more, rounds = program.calibration
    scene = Scene("", 0, program=program, flags=("--rounds", str(rounds)))
    base, dearer = _contest(scene, loops, more)
    return float(more / (dearer["cpu_seconds"] / base["cpu_seconds"] - 1))


@contextlib.contextmanager
def _busy_process() -> Iterator[None]:
    """It takes any core, and sweeps through more memory than the caches hold."""
    program = "data = bytearray(64 << 20)\nwhile True: data.reverse()"
    with subprocess.Popen([sys.executable, "-c", program]) as process:
        try:
            yield
        finally:
            process.kill()


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", metavar="SCENE", help=", ".join(SCENES))
    parser.add_argument("--contests", type=int, default=20)
    options = parser.parse_args(arguments)
    for name in options.scenes or SCENES:
        play(SCENES[name], options.contests)


if __name__ == "__main__":
    main()
