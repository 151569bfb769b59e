"""The cores that are timed on, and whether the machine was quiet meanwhile."""

import contextlib
import re
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import psutil

from judge.judging.machine import read_or_empty
from judge.sandbox.cgroup import own_folders

_NOTICEABLE_SECONDS = 0.2  # the kernel's figures come in ticks


def physical_cores(cores: Iterable[int]) -> dict[int, str]:
    """For each, a name that it shares with the other threads of its physical core."""
    topology = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    return {core: read_or_empty(topology.format(core)) or str(core) for core in cores}


def timing_cores(physical: Mapping[int, str], wanted: int | None) -> list[int]:
    """One thread of each physical core, from the last, since the first takes the most interrupts.

    Unless more are `wanted`, one is left for the judge and the system.
    """
    threads: dict[str, int] = {}
    for core in sorted(physical, reverse=True):
        threads.setdefault(physical[core], core)
    return list(threads.values())[: wanted or max(1, len(threads) - 1)]


def judges_cores(physical: Mapping[int, str], timing: Collection[int], served: int) -> set[int]:
    """Where the thread that serves one timing core does least harm.

    With none to spare that is the core itself, since the thread waits while its entry runs.
    """
    taken = {physical[core] for core in timing if core in physical}
    return {core for core in physical if physical[core] not in taken} or {served}


@dataclass(frozen=True)
class Load:
    """Counters that only rise, so that two readings describe the time between them."""

    clock_seconds: float
    others_seconds: float  # CPU time of all processes but ours
    stolen_seconds: float  # by a hypervisor
    quota_stops: int
    heat_stops: int
    our_seconds: float = 0  # CPU time of this process and its children


def read_load(cores: Iterable[int]) -> Load:
    everyone, ours = psutil.cpu_times(), 0.0
    for process in (psutil.Process(), *psutil.Process().children()):
        with contextlib.suppress(psutil.Error):
            ours += sum(process.cpu_times()[:4])
    stats = "\n".join(read_or_empty(folder / "cpu.stat") for _, folder in own_folders("cpu"))
    heat = "/sys/devices/system/cpu/cpu{}/thermal_throttle/core_throttle_count"
    return Load(
        clock_seconds=time.monotonic(),
        others_seconds=everyone.user + everyone.nice + everyone.system - ours,
        stolen_seconds=getattr(everyone, "steal", 0.0) / (psutil.cpu_count() or 1),
        quota_stops=sum(map(int, re.findall(r"^nr_throttled (\d+)", stats, re.MULTILINE))),
        heat_stops=sum(int(read_or_empty(heat.format(core)) or 0) for core in cores),
        our_seconds=ours,
    )


def joint_load(loads: Sequence[Load]) -> Load:
    """From the readings of several processes of ours on one machine."""
    first, *rest = loads
    others_seconds = first.others_seconds - sum(each.our_seconds for each in rest)
    return replace(first, others_seconds=others_seconds)


def disturbances(before: Load, after: Load) -> list[tuple[str, str]]:
    """Each with its remedy."""
    elapsed = after.clock_seconds - before.clock_seconds
    others = after.others_seconds - before.others_seconds
    stolen = after.stolen_seconds - before.stolen_seconds
    found = []
    if others > max(_NOTICEABLE_SECONDS, 0.4 * elapsed):
        found.append(
            (
                f"the machine was busy: other programs used {others / elapsed:.1f} cores while "
                "entries were timed",
                "stop them for sharper times",
            )
        )
    if stolen > max(_NOTICEABLE_SECONDS, 0.05 * elapsed):
        found.append(
            (
                f"the machine was throttled: its hypervisor took {stolen / elapsed:.0%} "
                "of the time",
                "use a dedicated one for sharper times",
            )
        )
    if after.quota_stops > before.quota_stops:
        found.append(
            ("the machine was throttled by a CPU quota", "raise it to a whole core or more")
        )
    if after.heat_stops > before.heat_stops:
        found.append(("the machine was throttled by heat", "let it cool for sharper times"))
    return found
