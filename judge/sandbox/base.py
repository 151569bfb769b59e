"""What every level of sandbox offers."""

from abc import ABC, abstractmethod
from enum import StrEnum
from pathlib import Path
from typing import Self

from judge.files.tree import Digest
from judge.sandbox.command import Command, Facts


class Level(StrEnum):
    NAMESPACES = "namespaces"
    LANDLOCK = "landlock"
    NONE = "none"


class Accounting(StrEnum):
    """How the CPU time of a process tree is found. launcher/cpu.c explains the first three."""

    CGROUP = "cgroup"
    TRACE = "trace"
    WALL = "wall"
    WAIT = "wait"  # at the `none` level: what wait4 reports, and what polling saw


class Cancelled(Exception):
    """The sandbox was cancelled, so the run has no result."""


class Sandbox(ABC):
    """Runs one command at a time, on one core."""

    level: Level
    workspace: Path  # where a command's folders must lie
    fingerprint: Digest  # changes with what programs find in it: the kernel, the system's packages

    @abstractmethod
    def run(self, command: Command) -> Facts:
        """Run it to its end, and leave none of its processes. A HostError is never its fault."""

    @abstractmethod
    def cancel(self) -> None:
        """From any thread: stop the current run, and refuse later ones."""

    @abstractmethod
    def close(self) -> None:
        """End the helper processes, and wait for them."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
