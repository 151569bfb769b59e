"""What a run costs, and what it is charged, beside the peers: `python -m benchmarks.overhead`."""

import contextlib
import json
import os
import random
import shutil
import subprocess
import sysconfig
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.common import ROOT, TUNED, judge_run, report
from judge.contest.load import load_contest
from judge.contest.model import Contest
from judge.files.blob import write_blobs
from judge.files.tree import File, Tree
from judge.sandbox.base import Accounting, keeping_to
from judge.sandbox.command import Command, expand
from judge.sandbox.host import open_host
from judge.sandbox.workspace import new_path

TURNS = 9
ROUNDS = 200
WAYS = (
    ("namespaces", Accounting.CGROUP),
    ("namespaces", Accounting.TRACE),
    ("landlock", Accounting.TRACE),
)

Bare = Callable[[Sequence[str | Path]], tuple[float, float]]


def prepare(scratch: Path) -> Contest:
    """Puts the bare runner, the tuned example and the puzzles' files into `scratch`."""
    contest = load_contest(ROOT / "puzzles", part="secret")
    _compile(ROOT / "benchmarks" / "peers" / "bare.c", scratch / "bare")
    _compile(TUNED, scratch / "tuned")
    for puzzle in contest.puzzles:
        write_blobs(puzzle.files, scratch / puzzle.id)
    return contest


def bubblewrap_ms(scratch: Path, contest: Contest) -> float:
    """The mean wall time of the tuned example under bubblewrap."""
    bwrap = shutil.which("bwrap") or "bwrap"
    isolation = "--unshare-all", "--ro-bind", scratch, "/w", "--proc", "/proc", "--dev", "/dev"
    with _bare(scratch) as bare:
        return fmean(
            bare((bwrap, *isolation, "--tmpfs", "/tmp", "/w/tuned", *arguments))[1]
            for arguments in arguments_of(contest, Path("/w")) * 20
        )


def wall_of_a_run(scratch: Path, contest: Contest) -> None:
    print("One more timed run of entries/tuned.c, against the same under bubblewrap: wall time")
    if not shutil.which("bwrap"):
        print("  not measured: install bubblewrap")
        return
    (scratch / "entries").mkdir()
    shutil.copy(TUNED, scratch / "entries")
    for level in ("namespaces", "landlock"):
        flags = "--sandbox", level, "--puzzles", str(contest.folder)
        flags += "--timing-cores", "1", "--rounds"
        judge_run(scratch, *flags, "1")
        turns, peer = [], bubblewrap_ms(scratch, contest)
        for _ in range(TURNS):
            few, many = (judge_run(scratch, *flags, str(n))[1] for n in (1, 1 + ROUNDS))
            before, peer = peer, bubblewrap_ms(scratch, contest)
            turns.append(((many - few) * 1000 / ROUNDS / len(contest.puzzles), (before + peer) / 2))
        report(level, *sorted(turns, key=lambda turn: turn[0] / turn[1])[TURNS // 2], target=0.18)


def cpu_charged(scratch: Path, contest: Contest) -> None:
    print("The CPU time charged for it, against a bare vfork, exec and wait4 on the same core")
    limits = contest.settings.limits.sandbox()
    for level, accounting in WAYS:
        ours, floor = [], []
        with (
            open_host(level, accounting=accounting) as host,
            host.sandbox(host.cores[-1]) as sandbox,
            _bare(scratch, host.cores[-1]) as bare,
            keeping_to(host.cores[:-1] or host.cores),
        ):
            entry = _copy(scratch / "tuned", new_path(host.workspace)).parent
            for puzzle in contest.puzzles:
                write_blobs(puzzle.files, folder := new_path(host.workspace))
                command = Command(("./a.out", *puzzle.args), limits, entry, puzzle=folder)
                outside = [expand(word, {"puzzle": str(folder)}) for word in puzzle.args]
                for _ in range(ROUNDS):
                    facts = sandbox.run(command)
                    assert facts.stdout and facts.exit_status == 0
                    ours.append(facts.cpu_us / 1000)
                    time.sleep(0.001)  # for the launcher to make its next init
                    floor.append(bare([entry / "a.out", *outside])[0])
                    time.sleep(0.001)
        report(f"{level}, {accounting}", fmean(ours), fmean(floor), target=1.1)


def tuned_example(scratch: Path, contest: Contest) -> None:
    print("entries/tuned.c on the ten puzzles, against an empty static program: CPU time")
    (scratch / "empty.c").write_text("int main(void) { return 0; }")
    _compile(scratch / "empty.c", scratch / "empty")
    spent: dict[str, float] = defaultdict(float)
    with _bare(scratch, max(os.sched_getaffinity(0))) as bare:
        for turn in range(20):
            copies = {n: _copy(scratch / n, scratch / f"{n}-{turn}") for n in ("tuned", "empty")}
            for arguments in arguments_of(contest, scratch) * 10:
                for name in random.sample(list(copies), 2):
                    spent[name] += bare([copies[name], *arguments])[0] / 200
    report("ten puzzles", spent["tuned"], spent["empty"], target=1.5)


def other_timers(scratch: Path, contest: Contest) -> None:
    print("Other timers on the first puzzle, against a bare vfork, exec and wait4")
    command = [str(scratch / "tuned"), *arguments_of(contest, scratch)[0]]
    with _bare(scratch) as bare:
        cpu_ms, wall_ms = map(fmean, zip(*(bare(command) for _ in range(1000)), strict=True))
    for name, measure in ("hyperfine", _hyperfine), ("BenchExec", _benchexec):
        try:
            their_cpu_ms, their_wall_ms = measure(command, scratch)
        except (OSError, ValueError, KeyError, subprocess.CalledProcessError) as error:
            print(f"  {name} not measured: {error!r}")
            continue
        report(f"{name}, wall time", their_wall_ms, wall_ms, target=None)
        report(f"{name}, CPU charged", their_cpu_ms, cpu_ms, target=None)


def _hyperfine(command: list[str], scratch: Path) -> tuple[float, float]:
    export = scratch / "hyperfine.json"
    flags = "--shell=none", "--warmup=20", "--runs=1000", f"--export-json={export}"
    subprocess.run(["hyperfine", *flags, " ".join(command)], check=True, capture_output=True)
    [result] = json.loads(export.read_text())["results"]
    return (result["user"] + result["system"]) * 1000, result["mean"] * 1000


def _benchexec(command: list[str], scratch: Path) -> tuple[float, float]:
    """Through its API, with its container, in a process of its own."""
    python = Path(sysconfig.get_path("scripts"), "python")
    script = ROOT / "benchmarks" / "peers" / "benchexec_runs.py"
    done = subprocess.run([python, script, *command], cwd=scratch, check=True, capture_output=True)
    cpu_ms, wall_ms = map(float, done.stdout.split())
    return cpu_ms, wall_ms


@contextlib.contextmanager
def _bare(scratch: Path, core: int | None = None) -> Iterator[Bare]:
    """Gives a function from a command to its CPU time and wall time, in milliseconds."""
    pipe = subprocess.PIPE
    with subprocess.Popen([scratch / "bare"], stdin=pipe, stdout=pipe, text=True) as process:
        if core is not None:
            os.sched_setaffinity(process.pid, {core})

        def run(command: Sequence[str | Path]) -> tuple[float, float]:
            assert process.stdin and process.stdout
            print(*command, sep="\t", file=process.stdin, flush=True)
            cpu_us, wall_us = map(int, process.stdout.readline().split())
            return cpu_us / 1000, wall_us / 1000

        yield run


def arguments_of(contest: Contest, folder: Path) -> list[list[str]]:
    return [
        [expand(word, {"puzzle": str(folder / puzzle.id)}) for word in puzzle.args]
        for puzzle in contest.puzzles
    ]


def _compile(source: Path, product: Path) -> None:
    subprocess.run(["cc", "-O2", "-static", "-o", product, source], check=True)


def _copy(program: Path, folder: Path) -> Path:
    Tree({"a.out": File(program.read_bytes(), executable=True)}).write(folder)
    return folder / "a.out"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        contest = prepare(Path(name))
        for section in wall_of_a_run, cpu_charged, tuned_example, other_timers:
            section(Path(name), contest)


if __name__ == "__main__":
    main()
