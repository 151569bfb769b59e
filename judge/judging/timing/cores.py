"""Which of a machine's cores are timed on, and which the judge keeps to meanwhile."""

import contextlib
import os
from collections.abc import Collection, Iterable, Iterator, Mapping

from judge.judging.machine import read_or_empty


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


@contextlib.contextmanager
def keeping_to(cores: Collection[int]) -> Iterator[None]:
    """Binds the calling thread alone."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    usual = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, usual)
