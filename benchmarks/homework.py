"""A class of 200 Java students on three questions: `python -m benchmarks.homework`."""

import os
import subprocess
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.common import ROOT, report
from judge.contest.load import load_contest
from judge.contest.model import Contest
from judge.organising.init import create_contest

STUDENTS = 200
SOLUTION = ROOT / "tests/programs/homework"
# The flags that save a JVM time, so that the peer has them too. It lacks our `cache_flags`.
JAVAC = ("javac", "-J-XX:+UseSerialGC", "-J-XX:TieredStopAtLevel=1", "-J-XX:-UsePerfData")
JAVA = ("java", "-XX:+UseSerialGC", "-XX:ActiveProcessorCount=1", "-XX:-UsePerfData")


def main(students: int = STUDENTS) -> None:
    print(f"{students} Java students on three questions, against compiling and running them bare")
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        contest = _small_contest(home)
        _write_class(home, students)
        half = students // 2
        before = _bare_seconds(home, contest, range(half))  # half each side, against drift
        ours = _graded_seconds(home, students)
        after = _bare_seconds(home, contest, range(half, students))
    report("wall time", ours, before + after, target=0.95, unit="s")


def _small_contest(home: Path) -> Contest:
    """Two puzzles a question on invented lists of 600 words, so the judge's own share is large."""
    puzzles = create_contest(home, "ladder", ["a"], 1, "homework")
    for problem in ("ladder", "longest", "pyramid"):
        for path in sorted(puzzles.glob(f"{problem}/0*.yaml"))[:-2]:
            path.unlink()
    return load_contest(puzzles, part="secret")


def _write_class(home: Path, students: int) -> None:
    rows = ["Student,ID,Section,Homework (1)", "Points Possible,,,100"]
    with zipfile.ZipFile(home / "submissions.zip", "w") as download:
        for number in range(students):
            rows.append(f"student{number},{number},A,")
            (folder := home / "bare" / str(number)).mkdir(parents=True)
            for path in SOLUTION.iterdir():
                text = path.read_text().replace("student.hw4", f"student{number}.hw4")
                (folder / path.name).write_text(text)
                download.writestr(f"student{number}_{number}_1_{path.name}", text)
    (home / "sheet.csv").write_text("\n".join(rows))


def _graded_seconds(home: Path, students: int) -> float:
    started = time.perf_counter()
    for command in (("run", "submissions.zip"), ("feedback", "marks", "--grades", "sheet.csv")):
        judge = [sys.executable, "-m", "judge", *command]
        subprocess.run(judge, cwd=home, check=True, capture_output=True)
    seconds = time.perf_counter() - started
    assert (home / "marks/grades.csv").read_text().count(",A,125.00") == students  # with the bonus
    return seconds


def _bare_seconds(home: Path, contest: Contest, numbers: range) -> float:
    """As a teacher's script would: one javac for a student's files, then each run. One a core."""
    runs = []
    for problem, puzzle in contest.puzzles_by_problem():
        (folder := home / "runs" / problem.within(puzzle.id)).mkdir(parents=True, exist_ok=True)
        puzzle.files["dictionary.txt"].write(folder / "words.english.txt")
        runs.append((problem.settings.entries.main, folder, puzzle.files[".input"].read()))

    def grade(number: int) -> None:
        own = home / "bare" / str(number)
        subprocess.run([*JAVAC, "-proc:none", "-d", own, *own.glob("*.java")], check=True)
        for main, folder, typed in runs:
            java = [*JAVA, "-cp", str(own), f"student{number}.hw4.{main}"]
            subprocess.run(java, cwd=folder, input=typed, check=True, capture_output=True)

    def take_a_core() -> None:
        os.sched_setaffinity(0, {cores.pop()})

    cores, started = list(os.sched_getaffinity(0)), time.perf_counter()
    with ThreadPoolExecutor(len(cores), initializer=take_a_core) as threads:
        list(threads.map(grade, numbers))
    return time.perf_counter() - started


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
