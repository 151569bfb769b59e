"""A thousand entries: `python -m benchmarks.scale`."""

import os
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from benchmarks.common import judge_run, new_contest, report, watched_run
from benchmarks.overhead import bubblewrap_ms, prepare
from judge.games.base import Puzzle
from reference_solver import shortest_ladder

# The entries look their answers up. They are as cheap to compile and to run as an entry can be, and
# all are close rivals, so the judge's own share is as large as it gets.
PROGRAM = """#include <stdio.h>
#include <string.h>
static const char *const answers[][2] = {%s};
volatile int variant = %d;
int main(int argc, char **argv)
{
    size_t i = 0;
    while (strcmp(answers[i][0], argv[2]))
        i++;
    return puts(answers[i][1]) < 0;
}
"""


class Cost(NamedTuple):
    seconds: float
    runs: int
    memory_mb: float


def main() -> None:
    if not shutil.which("bwrap"):
        print("A thousand entries: not measured, install bubblewrap")
        return
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        contest = prepare(scratch)
        answers = ", ".join(map(_answer, contest.puzzles))
        hundred, thousand = (_field(scratch / str(count), count, answers) for count in (100, 1000))

        print("1,000 distinct small C entries, against compiling them bare on the same cores")
        small = _judged(hundred)
        peer_ms = [bubblewrap_ms(scratch, contest)]
        bare_seconds = _compiled_bare(thousand)
        large = _judged(thousand)
        peer_ms.append(bubblewrap_ms(scratch, contest))
        allowance = large.runs * 0.25 * fmean(peer_ms) / 1000
        print(f"  {bare_seconds:.1f} s bare; {large.runs} runs are allowed {allowance:.1f} s")
        report("wall time", large.seconds, 1.25 * bare_seconds + allowance, target=1, unit="s")
        report("the judge's peak memory", large.memory_mb, 300, target=1, unit="MB")
        print("The same against 100 of them")
        report("wall time", large.seconds, small.seconds, target=11, unit="s")
        report("the judge's peak memory", large.memory_mb, small.memory_mb, target=11, unit="MB")

        (thousand / "entries" / "0.c").write_text(PROGRAM % (answers, -1))
        results, seconds = judge_run(thousand, "--rounds", "0")
        work = results["work"]
        print(
            f"After one changed: {work['builds']} build, {work['checks']} checks, {seconds:.1f} s"
        )


def _answer(puzzle: Puzzle) -> str:
    _, start, end = puzzle.args
    words = puzzle.files["dictionary.txt"].read().decode().split()
    ladder = "\\n".join(shortest_ladder(words, start, end) or ["none"])
    return f'{{"{start}", "{ladder}"}}'


def _field(folder: Path, count: int, answers: str) -> Path:
    return new_contest(folder, {f"{n}.c": PROGRAM % (answers, n) for n in range(count)})


def _compiled_bare(folder: Path) -> float:
    def compile_one(source: Path) -> None:
        product = folder / f"{source.stem}.out"
        subprocess.run(["cc", "-O2", "-static", "-o", product, source, "-lm"], check=True)

    started = time.perf_counter()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
        list(threads.map(compile_one, (folder / "entries").iterdir()))
    return time.perf_counter() - started


def _judged(folder: Path) -> Cost:
    results, seconds, memory_mb, _ = watched_run(folder)
    entries = results["entries"]
    assert all(entry["valid"] for entry in entries)
    runs = sum(
        1 + (1 + entry["rounds"]) * len(entry["runs"]) for entry in entries
    )  # warm-up, check
    return Cost(seconds, runs, memory_mb)


if __name__ == "__main__":
    main()
