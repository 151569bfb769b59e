"""Many cases of a custom game: `python -m benchmarks.cases`. It needs 7 GB in $TMPDIR."""

import random
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.common import judge_run, report, watched_run

COPIES = """#include <unistd.h>
int main(void)
{
    static char block[1 << 16];
    for (ssize_t size; (size = read(0, block, sizeof block)) > 0;)
        if (write(1, block, size) != size)
            return 1;
}
"""
ACCEPTS = "int main(void) { return 42; }\n"


def main() -> None:
    print("2,000 cases, each with an input and an answer of 1 MB, and one entry")
    with tempfile.TemporaryDirectory() as name:
        folder = _contest(Path(name), 2000, 2**20, "limits: {output_kb: 2048}")
        results, seconds, memory_mb, _ = watched_run(folder)
    assert results["entries"][0]["score"] == 2000
    report("the judge's peak memory", memory_mb, 300, target=1, unit="MB")
    print(f"  It took {seconds:.1f} s.")

    print("One more timed run among 500 different outputs, with a checker against without")
    with tempfile.TemporaryDirectory() as name:
        settings = {"with": "checker: accepts.c", "without": ""}
        folders = [_contest(Path(name) / key, 500, 64, text) for key, text in settings.items()]
        turns = [[_one_more_run_ms(folder) for folder in folders] for _ in range(3)]
    ours, peer = (median(each) for each in zip(*turns, strict=True))
    report("wall time", ours, peer, target=1.25)


def _contest(folder: Path, count: int, size: int, settings: str) -> Path:
    for each in ("puzzles", "entries"):
        (folder / each).mkdir(parents=True)
    (folder / "entries/copies.c").write_text(COPIES)
    (folder / "puzzles/accepts.c").write_text(ACCEPTS)
    (folder / "puzzles/contest.yaml").write_text(f"game: custom\nscoring: points\n{settings}")
    dice = random.Random(count)
    for number in range(count):
        text = dice.randbytes(size // 2).hex("\n", 4)[:size]
        for suffix in ("in", "ans"):
            (folder / f"puzzles/{number}.{suffix}").write_text(text)
    return folder


def _one_more_run_ms(folder: Path) -> float:
    judge_run(folder, "--rounds", "0")
    (results, few), (_, many) = (judge_run(folder, "--rounds", rounds) for rounds in ("1", "5"))
    return 1000 * (many - few) / (4 * len(results["puzzles"]))


if __name__ == "__main__":
    main()
