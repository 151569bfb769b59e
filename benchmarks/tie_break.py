"""How often whole contests come out right: `python -m benchmarks.tie_break [SCENE...]`.

Every entry is entries/tuned.c behind a loop, and they differ only in the loop's count. Each
contest is a real `judge run` on the ten puzzles, with new random names.
"""

import argparse
import contextlib
import random
import shutil
import string
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median
from typing import Any

from benchmarks.common import ROOT, TUNED, judge_run

BASE_LOOPS = 100_000  # brings a run to a little over half a millisecond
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


@dataclass(frozen=True)
class Scene:
    description: str
    gaps: tuple[float, ...]  # how much more each rival of the first entry costs
    settings: str = ""
    busy: bool = False


SCENES = {
    "twins": Scene("Default settings", gaps=(0, 0.03)),
    "busy": Scene("Default settings, beside a busy process", gaps=(0.03,), busy=True),
    "fine": Scene("A margin of 0.5%", gaps=(0.01,), settings="timing: {margin: 0.005}"),
    "finer": Scene("A margin of 0.2%", gaps=(0.006,), settings="timing: {margin: 0.002}"),
}


def play(scene: Scene, contests: int, folder: Path) -> None:
    print(f"{scene.description}: {contests} contests", flush=True)
    shutil.copytree(ROOT / "puzzles", folder / "puzzles")
    (folder / "puzzles" / "contest.yaml").write_text(scene.settings)
    loops_a_unit = _loops_that_double_the_cost(folder)
    loops = [BASE_LOOPS + round(gap * loops_a_unit) for gap in (0, *scene.gaps)]
    with _busy_process() if scene.busy else contextlib.nullcontext():
        played = [_contest(folder, loops) for _ in range(contests)]

    run_ms = fmean(rows[0]["cpu_seconds"] / len(rows[0]["runs"]) for rows, _ in played) * 1000
    warned = sum(any("busy" in each for each in results["warnings"]) for _, results in played)
    spread = median(results["copy_spread"] for _, results in played)
    print(f"  {run_ms:.2f} ms a run; copies differed by {spread:.2%}; {warned} warned of load")
    for index, gap in enumerate(scene.gaps, 1):
        pairs = [(rows[0], rows[index]) for rows, _ in played]
        ends = Counter(_order(first["rank"], rival["rank"]) for first, rival in pairs)
        seen = fmean(rival["cpu_seconds"] / first["cpu_seconds"] - 1 for first, rival in pairs)
        print(
            f"  {gap:.1%} dearer (seen as {seen:+.2%}): behind {ends['behind']}, "
            f"level {ends['level']}, ahead {ends['ahead']}; "
            f"median rounds {median(rival['rounds'] for _, rival in pairs):g}",
            flush=True,
        )


def _order(first_rank: int, rival_rank: int) -> str:
    return "level" if rival_rank == first_rank else "behind" if rival_rank > first_rank else "ahead"


def _contest(folder: Path, loops: list[int], *flags: str) -> tuple[list[Any], dict[str, Any]]:
    """The rows in the order of `loops`, and the whole results."""
    shutil.rmtree(folder / "entries", ignore_errors=True)
    (folder / "entries").mkdir()
    names = [
        "".join(random.choices(string.ascii_lowercase, k=random.randint(6, 40))) for _ in loops
    ]
    for name, count in zip(names, loops, strict=True):
        (folder / "entries" / f"{name}.c").write_text(TUNED.read_text() + LOOP % count)
    results, _ = judge_run(folder, *flags)
    by_name = {row["name"]: row for row in results["entries"]}
    return [by_name[name] for name in names], results


def _loops_that_double_the_cost(folder: Path) -> float:
    """From a gap that is wide enough to measure well, and narrow enough to be alike."""
    more = BASE_LOOPS
    (base, dearer), _ = _contest(folder, [BASE_LOOPS, BASE_LOOPS + more], "--rounds", "300")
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
    parser.add_argument("--contests", type=int, default=100)
    options = parser.parse_args(arguments)
    for name in options.scenes or SCENES:
        with tempfile.TemporaryDirectory() as folder:
            play(SCENES[name], options.contests, Path(folder))


if __name__ == "__main__":
    main()
