"""What every level of sandbox offers."""

import contextlib
import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Self

from judge.errors import HostError
from judge.files.tree import Digest
from judge.sandbox.command import Command, Facts, Pipes


class Level(StrEnum):
    NAMESPACES = "namespaces"
    LANDLOCK = "landlock"
    NONE = "none"


class Accounting(StrEnum):
    """How the CPU time of a process tree is found. launcher/cpu.c explains the first three."""

    CGROUP = "cgroup"
    TRACE = "trace"
    WALL = "wall"
    WAIT = "wait"  # at the `none` level: what wait4 reports


class SandboxError(HostError):
    """The sandbox itself broke down, whatever it was running."""

    def __init__(self, cause: str, remedy: str = "run `judge doctor`") -> None:
        super().__init__(f"the sandbox failed: {cause}", remedy)
        self.args = (cause, remedy)  # from which it is made again in another process
        self.cause = cause


class Cancelled(Exception):
    """The sandbox was cancelled, so the run has no result."""


class Sandbox(ABC):
    """Runs one command at a time, on one core."""

    level: Level
    workspace: Path  # where a command's folders must lie
    fingerprint: Digest  # changes with what programs find in it: the kernel, the system's packages
    charges_wall = False  # for want of any way to count CPU time
    _cancelled = False
    _partner: "Sandbox | None" = None

    @abstractmethod
    def run(self, command: Command, pipes: Pipes | None = None) -> Facts:
        """Run it to its end, and leave none of its processes. A HostError is never its fault.

        With `pipes`, its output is neither kept nor limited, and it is killed once nobody reads it.
        """

    def partner(self) -> "Sandbox":
        """A second sandbox on the same core, which is cancelled and closed with this one."""
        self._partner = self._partner or self._another()
        if self._cancelled:
            raise Cancelled
        return self._partner

    def cancel(self) -> None:
        """From any thread: stop the current run, and refuse later ones."""
        self._cancelled = True
        if self._partner:
            self._partner.cancel()

    def close(self) -> None:
        """End any helper processes, and wait for them."""
        if self._partner:
            self._partner.close()

    @abstractmethod
    def _another(self) -> "Sandbox": ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@contextlib.contextmanager
def keeping_to(cores: Collection[int]) -> Iterator[None]:
    """For this thread alone, and so for a process that it starts. Only Linux has the means."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    usual = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, usual)
