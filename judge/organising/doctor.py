"""What works on this machine, found by trying it."""

import contextlib
import ctypes
import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from judge.building.toolchains import Toolchains
from judge.contest.model import Contest, Problem
from judge.errors import HostError
from judge.files.tree import digest_of
from judge.judging.machine import read_or_empty
from judge.languages.installation import MissingToolError
from judge.sandbox.base import Accounting, Level
from judge.sandbox.cgroup import own_folders
from judge.sandbox.host import Host, open_host
from judge.sandbox.rlimits import Resource, hard_limit, remedy_for, shortfalls
from judge.sandbox.workspace import is_in_memory

_CPUS = "/sys/devices/system/cpu"
# Not `systemd-run --user`, whose manager does not mark what it delegates.
_DELEGATE = (
    'sudo systemd-run --pty --same-dir --uid="$USER" -E PATH="$PATH" -p Delegate=yes'
    ' "$(command -v judge)" ...'
)
_ACCOUNTING = {
    Accounting.CGROUP: "CPU time by cgroup",
    Accounting.TRACE: "CPU time by tracing every process",
    Accounting.WAIT: "limits but no isolation, and only if asked for",
}

_CREATE_RULESET, _GET_VERSION = 444, 1


@dataclass(frozen=True)
class Finding:
    subject: str
    state: Literal["works", "absent", "note", "fails"]
    detail: str
    remedy: str = ""


def try_level(level: Level) -> Finding:
    try:
        with open_host(level) as host:
            accounting = host.accounting
    except HostError as error:
        return Finding(level, "fails", error.problem, error.remedy)
    if accounting is Accounting.WALL:
        detail = "runs are charged wall time, for want of a cgroup or ptrace"
        return Finding(level, "note", detail, _DELEGATE)
    version = f"version {_landlock_version()}, " if level is Level.LANDLOCK else ""
    return Finding(level, "works", version + _ACCOUNTING[accounting])


def short_limits(contest: Contest, level: Level) -> Iterator[Finding]:
    """Each leaves an entry unjudged if it fails in a way that the limit may have caused."""
    runs = dict.fromkeys(each.settings.limits.sandbox() for each in contest.problems)
    builds = dict.fromkeys(each.settings.entries.build.for_sandbox() for each in contest.problems)
    of_runs = dict.fromkeys(short for each in runs for short in shortfalls(each, level))
    of_builds = dict.fromkeys(s for each in builds for s in shortfalls(each, level, of_build=True))
    for short in of_runs:
        yield Finding(short.resource, "fails", short.problem, short.remedy)
    for short in of_builds:  # few come near their limits
        if all(short.resource is not each.resource for each in of_runs):
            yield Finding(short.resource, "note", short.problem, short.remedy)
    if (seconds := hard_limit(Resource.CPU)) < math.inf:
        detail = f"the judge itself is killed once it has used {seconds} s"
        yield Finding(Resource.CPU, "note", detail, remedy_for(Resource.CPU))


def try_languages(contest: Contest, host: Host) -> Iterator[Finding]:
    """Build and run a small program in each language, for each problem that has its own ways."""
    distinct = {
        digest_of(
            each.rules.languages, each.settings.limits, each.support and each.support.digest
        ): each
        for each in contest.problems
    }
    findings = (finding for each in distinct.values() for finding in _try_languages(each, host))
    yield from dict.fromkeys(findings)


def _try_languages(problem: Problem, host: Host) -> Iterator[Finding]:
    toolchains, limits = Toolchains(problem.support), problem.settings.limits.sandbox()
    with host.sandbox() as sandbox:
        for language in problem.rules.languages.values():
            try:
                toolchains.self_test(language, sandbox, limits)
                toolchain = toolchains.get(language, sandbox)
            except MissingToolError as error:
                yield Finding(language.title, "absent", language.install or error.problem)
                continue
            except HostError as error:
                yield Finding(language.title, "fails", error.problem, error.remedy)
                continue
            if language.static and not toolchain.static:
                detail = f"{toolchain.version}; linked dynamically, which adds time to every run"
                remedy = (
                    "install static libraries (Fedora: dnf install glibc-static libstdc++-static)"
                )
                yield Finding(language.title, "note", detail, remedy)
            else:
                yield Finding(language.title, "works", toolchain.version)


def sources_of_noise(host: Host) -> Iterator[Finding]:
    """None of these makes a contest unfair. Each makes close calls take more rounds."""
    core = f"{_CPUS}/cpu{host.cores[-1]}"

    def note(subject: str, detail: str, remedy: str) -> Finding:
        return Finding(subject, "note", detail, remedy)

    with contextlib.suppress(OSError):
        if (load := os.getloadavg()[0]) > 0.5:
            yield note("load", f"{load:.1f} over the last minute", "stop other programs; see `top`")
    if len(host.cores) < 2:
        yield note("cores", "the judge shares its one core with the entries", "give it two")
    if (governor := read_or_empty(f"{core}/cpufreq/scaling_governor")) not in ("", "performance"):
        remedy = "sudo cpupower frequency-set --governor performance"
        yield note("clock speed", f"the `{governor}` governor varies it", remedy)
    for switch, off in (f"{_CPUS}/intel_pstate/no_turbo", "1"), (f"{_CPUS}/cpufreq/boost", "0"):
        if read_or_empty(switch) not in ("", off):
            yield note(
                "turbo", "the clock speed follows the heat", f"echo {off} | sudo tee {switch}"
            )
    if read_or_empty(f"{_CPUS}/smt/active") == "1":
        remedy = f"echo off | sudo tee {_CPUS}/smt/control"
        yield note("SMT", "each timing core has a twin that other programs can use", remedy)
    if " hypervisor" in read_or_empty("/proc/cpuinfo"):
        yield note("virtual", "other guests share the processor", "use a machine of your own")
    if _has_cpu_quota():
        yield note(
            "CPU quota", "runs can be paused", "docker run --cpuset-cpus, in place of --cpus"
        )
    if is_in_memory(host.workspace):
        detail = "it is in memory, where copies of one program differ more"
        yield note("TMPDIR", detail, "export TMPDIR=/var/tmp")


def _has_cpu_quota() -> bool:
    quotas = [
        read_or_empty(folder / ("cpu.max" if version == 2 else "cpu.cfs_quota_us"))
        for version, folder in own_folders("cpu")
    ]
    return any(quota[:1].isdigit() for quota in quotas)


def _landlock_version() -> int:
    """0 if there is no Landlock. For Linux only."""
    arguments = map(ctypes.c_long, (_CREATE_RULESET, 0, 0, _GET_VERSION))
    return max(0, int(ctypes.CDLL(None).syscall(*arguments)))
