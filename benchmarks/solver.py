"""The solver beside its peers, as whole processes: `python -m benchmarks.solver [SECTION...]`.

Ours and the peer run in turn, after a warm-up that caches the bytecode of both, and their medians
are compared. JUDGE_TEST_DATA names the folder with words.english.txt and web2.
"""

import compileall
import json
import os
import shutil
import statistics
import string
import sys
import sysconfig
import tempfile
import time
import tracemalloc
import venv
from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from itertools import islice, permutations, product
from pathlib import Path
from typing import NamedTuple

import yaml

from benchmarks.common import ROOT, report
from reference_solver import shortest_ladder

PEERS = ROOT / "benchmarks" / "peers"
JUDGE = Path(sysconfig.get_path("scripts"), "judge")
SOLVE = (JUDGE, "solve")

ENTRY_ROUNDS = 40
ROUNDS = 5
LADDERS = (
    ("cold", "warm"),
    ("chaos", "order"),
    ("arauan", "impure"),
    ("cumenyl", "enactor"),
    ("bouldery", "deadness"),
)

Command = tuple[str | Path, ...]


class Cost(NamedTuple):
    wall_ms: float
    cpu_ms: float
    memory_mb: float
    output: str


class Unavailable(Exception):
    """What a section needs is not on this machine."""


def entry(scratch: Path) -> None:
    """`python -m reference_solver` on the ten puzzles, against `python -c pass`: CPU time"""
    python = _bare_python(scratch / "bare")
    commands: list[Command] = []
    for path in sorted((ROOT / "puzzles").glob("[0-9]*.yaml")):
        puzzle = yaml.load(path.read_text(), yaml.BaseLoader)
        arguments = path.parent / puzzle["dictionary"], puzzle["start"], puzzle["end"]
        commands.append((python, "-m", "reference_solver", *arguments))
        commands.append((python, "-c", "pass"))
        commands.append((python, "-m", "empty"))
    costs = _in_turn(commands, ENTRY_ROUNDS, scratch, cache_here=False)
    ours, start, module = (sum(cost.cpu_ms for cost in costs[i::3]) for i in range(3))
    report("ten puzzles", ours, start, target=2)
    report("an empty module under -m", module, start, target=None)


def ladder(scratch: Path) -> None:
    """`judge solve ladder` on words.english.txt, against networkx: wall time"""
    words = _data("words.english.txt")
    script = _peer("networkx_ladder.py", needs="networkx")
    for rule, (start, end) in product([("--classic",), ()], LADDERS):
        command: Command = (*SOLVE, "ladder", start, end, *rule, "--words", words, "--json")
        ours, peer = _in_turn([command, (*script, words, start, end, *rule)], ROUNDS, scratch)
        _require_same(len(json.loads(ours.output)["words"]) - 1, peer)
        report(" ".join([start, end, *rule]), ours.wall_ms, peer.wall_ms, target=0.25)
    smallest = (*LADDERS[0], "--classic")
    as_entry = (sys.executable, "-m", "reference_solver.ladder", words, *LADDERS[0])
    commands: list[Command] = [(*script, words, *smallest), (JUDGE, "--help"), as_entry]
    peer, start_up, ours = _in_turn(commands, ROUNDS, scratch)
    print("  and against the first of those peers:")
    report("judge --help", start_up.wall_ms, peer.wall_ms, target=None)
    report("reference_solver.ladder", ours.wall_ms, peer.wall_ms, target=None)


def longest(scratch: Path) -> None:
    """`judge solve longest` on words.english.txt, against NetworKit: wall time"""
    words = _data("words.english.txt")
    script = _peer("networkit_longest.py", needs="networkit")
    for length in map(str, range(4, 9)):
        command = (*SOLVE, "longest", "--length", length, "--words", words, "--json")
        ours, peer = _in_turn([command, (*script, words, length)], ROUNDS, scratch)
        _require_same(json.loads(ours.output)["steps"], peer)
        report(f"{length} letters", ours.wall_ms, peer.wall_ms, target=0.5)


def center(scratch: Path) -> None:
    """`judge solve center` on web2, verified, against only grouping its anagrams"""
    words = _data("web2")
    commands = [(*SOLVE, "center", "--words", words), (*_peer("anagram_classes.py"), words)]
    ours, peer = _in_turn(commands, ROUNDS, scratch)
    report("wall time", ours.wall_ms, peer.wall_ms, target=4)
    report("CPU time", ours.cpu_ms, peer.cpu_ms, target=4)
    report("peak memory, against its limit", ours.memory_mb, 300, target=1, unit="MB")


def dense(scratch: Path) -> None:
    """`shortest_ladder` on a dense list, against the same on half of it: peak memory"""
    strings = list(_joined(product(string.ascii_lowercase, repeat=3)))
    anagrams = ["abcdefgz", *_joined(islice(permutations("abcdefgh"), 8000))]
    for name, words in ("17,576 three-letter strings", strings), ("8000 anagrams", anagrams):
        half = words[: len(words) // 2]
        report(name, _peak_kb(words), _peak_kb(half), target=None, unit="kB")
    print("  2 x is growth with the words, and 4 x with the pairs")


SECTIONS: dict[str, Callable[[Path], None]] = {
    section.__name__: section for section in (entry, ladder, longest, center, dense)
}


def main(names: Iterable[str] = SECTIONS) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for name in names:
            print(SECTIONS[name].__doc__, flush=True)
            try:
                SECTIONS[name](Path(scratch))
            except Unavailable as reason:
                print(f"  not measured: {reason}")


def _bare_python(folder: Path) -> Path:
    """A Python with only the solver installed: a .pth file would slow the empty start too."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    shutil.copytree(ROOT / "reference_solver", packages / "reference_solver")
    (packages / "empty.py").touch()
    compileall.compile_dir(packages, quiet=1, force=True)
    return folder / "bin" / "python"


def _in_turn(
    commands: Sequence[Command], rounds: int, scratch: Path, *, cache_here: bool = True
) -> list[Cost]:
    """The median cost of each command."""
    environment = {"LANG": "C.UTF-8", "HOME": str(scratch), "PYTHONSAFEPATH": "1"}
    if cache_here:
        environment["PYTHONPYCACHEPREFIX"] = str(scratch / "bytecode")
    warm_up, *samples = (
        [_run(command, environment) for command in commands] for _ in range(1 + rounds)
    )
    return [
        Cost(
            wall_ms=statistics.median(sample[i].wall_ms for sample in samples),
            cpu_ms=statistics.median(sample[i].cpu_ms for sample in samples),
            memory_mb=statistics.median(sample[i].memory_mb for sample in samples),
            output=first.output,
        )
        for i, first in enumerate(warm_up)
    ]


def _run(command: Command, environment: dict[str, str]) -> Cost:
    with tempfile.TemporaryFile("w+") as output:
        redirect = [(os.POSIX_SPAWN_DUP2, output.fileno(), stream) for stream in (1, 2)]
        started = time.perf_counter()
        process = os.posix_spawn(command[0], command, environment, file_actions=redirect)
        _, status, usage = os.wait4(process, 0)
        wall_seconds = time.perf_counter() - started
        output.seek(0)
        text = output.read()
    if status:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{text}")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Cost(wall_seconds * 1000, cpu_seconds * 1000, usage.ru_maxrss / 1024, text)


def _peak_kb(words: list[str]) -> float:
    tracemalloc.start()
    shortest_ladder(words, words[1], words[-1])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1024


def _data(name: str) -> Path:
    folder = os.environ.get("JUDGE_TEST_DATA")
    if not folder or not Path(folder, name).is_file():
        raise Unavailable(f"set JUDGE_TEST_DATA to a folder that holds {name}")
    return Path(folder, name)


def _peer(script: str, needs: str | None = None) -> Command:
    if needs and not find_spec(needs):
        raise Unavailable(f"{needs} is missing; run pip install '.[bench]'")
    return sys.executable, PEERS / script


def _joined(letters: Iterable[tuple[str, ...]]) -> Iterable[str]:
    return map("".join, letters)


def _require_same(steps: int, peer: Cost) -> None:
    if steps != int(peer.output):
        raise RuntimeError(f"we found {steps} steps, and the peer {peer.output}")


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"there is no section {min(unknown)!r}; choose from {', '.join(SECTIONS)}")
    main(sys.argv[1:] or SECTIONS)
