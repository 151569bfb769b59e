"""How often whole contests come out right: `python -m benchmarks.tie_break [SCENE...]`.

Each contest is a real `judge run` of two entries on the ten puzzles, with new random names. Both
are entries/tuned.c behind a loop, and they differ only in the loop's count.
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
from statistics import fmean, median, pstdev
from typing import Any

from benchmarks.common import SHORT_TIMING, TUNED, judge_run, new_contest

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
class Scene:
    description: str
    gap: float  # how much more the rival costs
    margin: float | None = None  # which also gives it a budget of 60 s, and rounds to fill that
    loops: tuple[int, ...] = QUICK  # the contests take these in turn
    rivals_code: str = ""
    flags: tuple[str, ...] = ("--timing-cores", "1")
    busy: bool = False


SCENES = {
    "twins": Scene("Twins", 0),
    "two-cores": Scene("Twins on two cores", 0, flags=("--timing-cores", "2")),
    "dearer": Scene("3% apart", 0.03),
    "busy": Scene("3% apart, beside a busy process", 0.03, busy=True),
    "wasteful": Scene("One wastes 0.5 s on one run in 300", 0, rivals_code=WASTE),
    "sharp-twins": Scene("Twins, with a margin of 0.1%", 0, 0.001, RANGE),
    "sharp": Scene("0.2% apart, with a margin of 0.1%", 0.002, 0.001, RANGE),
    "sharper": Scene("0.15% apart, with a margin of 0.1%", 0.0015, 0.001, RANGE),
}


def play(scene: Scene, contests: int) -> None:
    print(f"{scene.description}: {contests} contests", flush=True)
    sizes = list(islice(cycle(scene.loops), contests))
    more = {loops: scene.gap and round(scene.gap * _doubling_loops(loops)) for loops in sizes}
    timing = f"timing: {{margin: {scene.margin}, max_rounds: 10000, budget_seconds: 60}}"
    with _busy_process() if scene.busy else contextlib.nullcontext():
        played = [
            _contest(
                LOOP % loops,
                LOOP % (loops + more[loops]) + scene.rivals_code,
                timing if scene.margin else SHORT_TIMING,
                *scene.flags,
            )
            for loops in sizes
        ]

    run_ms = [first["cpu_seconds"] / len(first["runs"]) * 1000 for first, _, _ in played]
    warned = sum(any("busy" in each for each in results["warnings"]) for *_, results in played)
    ends = [_order(first["rank"], rival["rank"]) for first, rival, _ in played]
    seen = [rival["cpu_seconds"] / first["cpu_seconds"] - 1 for first, rival, _ in played]
    counts = Counter(ends)
    print(
        f"  behind {counts['behind']}, level {counts['level']}, ahead {counts['ahead']}; "
        f"median rounds {median(rival['rounds'] for _, rival, _ in played):g}\n"
        f"  seen as {fmean(seen):+.3%}, with a standard deviation of {pstdev(seen):.3%}\n"
        f"  {min(run_ms):.2f} to {max(run_ms):.2f} ms a run; {warned} warned of load",
        flush=True,
    )
    for end, gap, ms in zip(ends, seen, run_ms, strict=True):
        if end != counts.most_common(1)[0][0]:
            print(f"    {end}: seen as {gap:+.3%}, at {ms:.2f} ms a run", flush=True)


def _order(first_rank: int, rival_rank: int) -> str:
    return "level" if rival_rank == first_rank else "behind" if rival_rank > first_rank else "ahead"


def _contest(
    first: str, rival: str, settings: str, *flags: str
) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
    """The rows of the two entries that have this added code, and the whole results."""
    names = ["".join(random.choices(string.ascii_lowercase, k=random.randint(6, 40))) for _ in "12"]
    sources = (TUNED.read_text() + code for code in (first + "/* first */", rival))
    with tempfile.TemporaryDirectory() as folder:
        entries = {f"{name}.c": source for name, source in zip(names, sources, strict=True)}
        results, _ = judge_run(new_contest(Path(folder), entries, settings), *flags)
    by_name = {row["name"]: row for row in results["entries"]}
    return by_name[names[0]], by_name[names[1]], results


@cache
def _doubling_loops(loops: int) -> float:
    """From a gap that is wide enough to measure well, and narrow enough to be alike."""
    more = loops // 2
    base, dearer, _ = _contest(LOOP % loops, LOOP % (loops + more), "", "--rounds", "150")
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
