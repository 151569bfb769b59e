"""What goes into a sandbox, what comes out, and how that is put into words."""

import os
import re
import shutil
import signal
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

import msgspec

from judge.files.printable import printable

STDERR_KEPT_BYTES = 64 * 1024
LEAST_FILE_BYTES, DEEPEST_FOLDER = 4096, 64  # as in launcher/weigh.c
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
SYSTEM_FOLDERS = tuple(map(Path, ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")))

_WORK_FOLDER = ".work"  # in the scratch folder, as in launcher/work.c


class WorkFile(NamedTuple):
    how: Literal["copy", "link"]  # a link costs nothing, but what it leads to is read-only
    folder: str  # one of a command's: entry, puzzle or support
    path: str
    size: int


@dataclass(frozen=True)
class WorkFolder:
    files: Mapping[str, WorkFile]
    read_only: bool = False  # by the files' modes: a rule of the task, and no part of the isolation

    @cached_property
    def weight(self) -> int:
        """What it takes of the scratch space at most. The limit is raised by as much."""
        copied = sum(each.size for each in self.files.values() if each.how == "copy")
        return copied + LEAST_FILE_BYTES * (1 + len(self._folders) + len(self.files))

    def steps(self, places: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
        """Each is a verb, a path in the folder, and the source as the program would know it."""
        for name in self._folders:
            yield "folder", name, ""
        for name, source in self.files.items():
            yield source.how, name, f"{places[source.folder]}/{source.path}"
        if self.read_only:
            copies = (name for name, source in self.files.items() if source.how == "copy")
            for name in (*copies, *self._folders, "."):
                yield "lock", name, ""

    def make(self, places: Mapping[str, str]) -> Path:
        """Where there is no launcher to do it."""
        (top := Path(places["scratch"], _WORK_FOLDER)).mkdir()
        for verb, name, source in self.steps(places):
            if verb == "folder":
                (top / name).mkdir()
            elif verb == "link":
                os.symlink(source, top / name)
            elif verb == "lock":
                (top / name).chmod(0o555)
            else:
                shutil.copy(source, top / name)
        return top

    @cached_property
    def _folders(self) -> list[str]:
        nested = (PurePosixPath(name) for name in self.files if "/" in name)
        return sorted({str(up) for path in nested for up in path.parents[:-1]})


class Limits(msgspec.Struct, frozen=True, kw_only=True):
    """Bounds on a program together with everything that it starts."""

    cpu_seconds: float
    wall_seconds: float
    memory_mb: int
    output_kb: int
    processes: int  # threads count
    open_files: int  # for each process
    scratch_mb: int  # all that it writes to files
    stack_mb: int = 64  # for each process


class Limit(StrEnum):
    """In the order of launcher/launcher.h."""

    CPU = "cpu"
    WALL = "wall"
    MEMORY = "memory"
    OUTPUT = "output"
    PROCESSES = "processes"
    SCRATCH = "scratch"


class ScratchExcess(StrEnum):
    """The ways to fail `Limit.SCRATCH` other than by writing too many bytes."""

    TOO_MANY = "too many"  # each file counts as at least LEAST_FILE_BYTES
    TOO_DEEP = "too deep"  # beyond DEEPEST_FOLDER
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class View:
    """What a program may read of the host, at the host's own paths.

    The system's programs and libraries (/usr, /bin, /lib) are always in view.
    """

    visible: frozenset[Path] = frozenset()
    hidden: frozenset[Path] = frozenset()  # holes in what would be visible


@dataclass(frozen=True, eq=False)
class Command:
    """A program to run.

    It starts in `work`, or without one in `entry`.

    In `argv`, `stdin` and the values of `env`, `{entry}`, `{puzzle}`, `{support}` and `{scratch}`
    stand for the paths by which it knows those folders. The first three must lie in the sandbox's
    `workspace`. The last is empty for each run, and is also HOME and TMPDIR. `argv[0]` is a path:
    PATH is not searched.
    """

    argv: tuple[str, ...]
    limits: Limits
    entry: Path
    writable: bool = False  # may it change `entry`? Only a build may.
    puzzle: Path | None = None
    support: Path | None = None
    stdin: str | None = None  # None is an empty input
    env: Mapping[str, str] = field(default_factory=dict)
    view: View = View()
    work: WorkFolder | None = None

    def folders(self) -> dict[str, Path]:
        named = {"entry": self.entry, "puzzle": self.puzzle, "support": self.support}
        return {name: path for name, path in named.items() if path is not None}

    def environment(self) -> dict[str, str]:
        return _BASE_ENVIRONMENT | dict(self.env)


class Pipes(NamedTuple):
    """Descriptors that a program gets as its standard input and output. It does not own them."""

    input: int
    output: int


class Facts(msgspec.Struct, frozen=True, kw_only=True):
    """What happened. Whether that is good or bad is for others to say."""

    exit_status: int | None  # None if a signal ended it
    signal: int | None
    exceeded: Limit | None
    cpu_us: int  # user + system, for the whole process tree
    wall_us: int
    memory_kb: int  # the peak
    stdout: bytes
    stderr: bytes  # its first STDERR_KEPT_BYTES
    start_error: str | None = None  # why exec refused the program
    scratch_excess: ScratchExcess | None = None
    held_up_us: int = 0  # the part of wall_us for which the host kept it from running


_BASE_ENVIRONMENT = {
    "PATH": SYSTEM_PATH,
    "HOME": "{scratch}",
    "TMPDIR": "{scratch}",
    "LANG": "C.UTF-8",
}
_PLACEHOLDER = re.compile(r"\{(entry|puzzle|support|scratch)\}")


def expand(text: str, places: Mapping[str, str]) -> str:
    """Put the folders' paths in place of their placeholders."""
    if "{" not in text:
        return text
    return _PLACEHOLDER.sub(lambda match: places.get(match[1], match[0]), text)


def failure_of(facts: Facts, limits: Limits) -> str | None:
    """What completes "it ...", or None after a success."""
    if facts.scratch_excess is not None:
        most_files = (limits.scratch_mb << 20) // LEAST_FILE_BYTES
        return {
            ScratchExcess.TOO_MANY: f"went over its limit of {most_files} files and folders",
            ScratchExcess.TOO_DEEP: f"nested folders more than {DEEPEST_FOLDER} deep",
            ScratchExcess.UNREADABLE: "made an unreadable folder, whose size cannot be checked",
        }[facts.scratch_excess]
    if facts.exceeded is not None:
        limit = {
            Limit.CPU: f"{limits.cpu_seconds:g} s of CPU time",
            Limit.WALL: f"{limits.wall_seconds:g} s of wall time",
            Limit.MEMORY: f"{limits.memory_mb} MB of memory",
            Limit.OUTPUT: f"{limits.output_kb} KB of output",
            Limit.PROCESSES: f"{limits.processes} processes and threads",
            Limit.SCRATCH: f"{limits.scratch_mb} MB of files",
        }[facts.exceeded]
        return f"went over its limit of {limit}"
    if facts.start_error is not None:
        return f"could not start ({facts.start_error})"
    if facts.signal is not None:
        return f"was killed by signal {facts.signal} ({signal.strsignal(facts.signal)})"
    return f"failed with exit status {facts.exit_status}" if facts.exit_status else None


def log_of(facts: Facts) -> str:
    """Both streams, bounded and safe to print."""
    streams = (facts.stdout[:STDERR_KEPT_BYTES], facts.stderr)
    return printable(b"\n".join(text.rstrip() for text in streams if text.strip()), keep="\n\t")


def first_line(log: str) -> str:
    return log.strip().partition("\n")[0][:200]
