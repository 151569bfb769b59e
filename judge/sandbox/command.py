"""What goes into a sandbox, and what comes out."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import msgspec

from judge.sandbox.work_folder import WorkFolder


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


STDERR_KEPT_BYTES = 64 * 1024
LEAST_FILE_BYTES, DEEPEST_FOLDER = 4096, 64  # as in launcher/weigh.c

_BASE_ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/bin:/bin",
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
