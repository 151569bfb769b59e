"""The resource limits that programs inherit from the judge, and where they fall short."""

import contextlib
import functools
import math
import os
import resource
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import psutil

from judge.errors import HostError
from judge.sandbox import identity
from judge.sandbox.base import Level
from judge.sandbox.command import Limits

_MB = 1 << 20
_RESERVED_BYTES = 16 << 30  # the address space that Java, Go or Node may reserve and never use
_ENOUGH_OPEN_FILES = 10240  # macOS may refuse more, whatever its hard limit says


class Resource(StrEnum):
    STACK = "stack"
    OPEN_FILES = "open files"
    FILE_SIZE = "file size"
    PROCESSES = "processes"
    ADDRESS_SPACE = "address space"
    DATA = "data size"
    CPU = "CPU time"


@dataclass(frozen=True)
class _Kind:
    number: int
    option: str  # of ulimit
    unit: str
    setting: str | None  # in contest.yaml


_KINDS = {
    Resource.STACK: _Kind(resource.RLIMIT_STACK, "s", " KB", "stack_mb"),
    Resource.OPEN_FILES: _Kind(resource.RLIMIT_NOFILE, "n", "", "open_files"),
    Resource.FILE_SIZE: _Kind(resource.RLIMIT_FSIZE, "f", " KB", "scratch_mb"),
    Resource.PROCESSES: _Kind(resource.RLIMIT_NPROC, "u", "", "processes"),
    Resource.ADDRESS_SPACE: _Kind(resource.RLIMIT_AS, "v", " KB", None),
    Resource.DATA: _Kind(resource.RLIMIT_DATA, "d", " KB", None),
    Resource.CPU: _Kind(resource.RLIMIT_CPU, "t", " s", "cpu_seconds"),
}


@dataclass(frozen=True)
class Shortfall:
    """A hard limit of the host that is below what a program is promised."""

    resource: Resource
    problem: str
    remedy: str


def hard_limit(what: Resource) -> float:
    hard = resource.getrlimit(_KINDS[what].number)[1]
    return math.inf if hard == resource.RLIM_INFINITY else hard


def raise_soft_limits() -> None:
    """In the judge, so that every helper starts with them raised. Later would be too late: a user
    namespace keeps the limit on processes that its maker had. The stack is set for each run."""
    for what, kind in _KINDS.items():
        soft, hard = resource.getrlimit(kind.number)
        wanted = hard
        if what is Resource.OPEN_FILES:
            wanted = max(soft, int(min(hard_limit(what), _ENOUGH_OPEN_FILES)))
        if what is not Resource.STACK and soft != resource.RLIM_INFINITY:
            with contextlib.suppress(ValueError, OSError):
                resource.setrlimit(kind.number, (wanted, hard))


def stack_bytes(limits: Limits) -> int:
    """glibc maps this much for each thread, and Linux refuses a mapping larger than its memory."""
    return min(limits.stack_mb * _MB, _memory_mb() * 3 // 4 * _MB)


def shortfalls(limits: Limits, level: Level, *, of_build: bool = False) -> Iterator[Shortfall]:
    for what, needed in _needs(limits, level).items():
        hard, kind = hard_limit(what), _KINDS[what]
        if hard >= (0.99 * needed if what is Resource.STACK else needed):  # macOS: 64 MB less 16 KB
            continue
        scale = 1024 if kind.unit == " KB" else 1
        problem = (
            f"this host's hard limit on {what} is {hard // scale}{kind.unit}, and a "
            f"{'build' if of_build else 'run'} may need {needed // scale}{kind.unit}"
        )
        remedy = remedy_for(what)
        if kind.setting and not (of_build and what is Resource.STACK):
            section = "entries.build" if of_build else "limits"
            remedy += f", or lower {section}.{kind.setting} in contest.yaml"
        yield Shortfall(what, problem, remedy)


def remedy_for(what: Resource) -> str:
    return (
        f"raise `ulimit -H{_KINDS[what].option}` where the judge is started (a shell's profile, "
        "limits.conf, a systemd unit, docker --ulimit)"
    )


def with_shortfalls(error: HostError, limits: Limits, level: Level) -> HostError:
    """For a probe that failed with no known cause: the short limits are among the suspects."""
    short = list(shortfalls(limits, level))
    return HostError(
        ", and ".join([error.problem, *(each.problem for each in short)]),
        ", or ".join([*(remedy_for(each.resource) for each in short), error.remedy]),
    )


def threads_on_this_host() -> int:
    """For Linux only."""
    return int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])


def _needs(limits: Limits, level: Level) -> dict[Resource, int]:
    mapped_bytes = limits.memory_mb * _MB + limits.processes * stack_bytes(limits) + _RESERVED_BYTES
    return {
        Resource.STACK: stack_bytes(limits),
        Resource.OPEN_FILES: limits.open_files,
        Resource.FILE_SIZE: limits.scratch_mb * _MB,
        Resource.PROCESSES: _processes_needed(limits, level),
        Resource.ADDRESS_SPACE: mapped_bytes,
        Resource.DATA: mapped_bytes,
        Resource.CPU: math.ceil(limits.cpu_seconds + 0.5),  # our own check must come first
    }


def _processes_needed(limits: Limits, level: Level) -> int:
    """The limit is on all that a user runs: its threads on Linux, and elsewhere its processes."""
    user = (None if level is Level.NONE else identity.stand_in()) or os.getuid()
    if user == 0:
        return 0  # root is exempt
    is_linux = sys.platform == "linux"
    own = limits.processes + 2  # with the launcher and init
    on_this_host = threads_on_this_host() if is_linux else len(psutil.pids())
    if own + on_this_host <= hard_limit(Resource.PROCESSES):
        return own  # there is room whoever owns the rest, and finding that out is slow
    others = 0
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error):
            if (process := psutil.Process(pid)).uids().real == user:
                others += process.num_threads() if is_linux else 1
    return own + others


@functools.cache
def _memory_mb() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // _MB
