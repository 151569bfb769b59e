"""Which of a cluster's machines may time entries, and on which cores."""

import platform
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Self

import msgspec

from judge.files.tree import digest_of
from judge.judging.timing.cores import timing_cores
from judge.judging.workers.jobs import BuildJob
from judge.judging.workers.worker import Worker
from judge.results import Machine
from judge.sandbox.base import Accounting, Level
from judge.sandbox.host import Host


class Platform(msgspec.Struct, frozen=True):
    """What a worker must share with the organiser's machine to time the programs built there."""

    architecture: str
    level: Level
    accounting: Accounting
    versions: frozenset[tuple[str, str]]

    @classmethod
    def of(cls, host: Host, worker: Worker, builds: Iterable[BuildJob]) -> Self:
        versions = frozenset(
            (toolchain.language.name, toolchain.version)
            for recipe in (job.recipe for job in one_of_each_kind(builds))
            for toolchain in worker.state.toolchains[recipe.support].for_languages(
                recipe.languages, worker.sandbox
            )[0]
        )
        return cls(platform.machine(), host.level, host.accounting, versions)


def one_of_each_kind(builds: Iterable[BuildJob]) -> list[BuildJob]:
    return list(
        {digest_of(job.recipe.languages, job.recipe.support): job for job in builds}.values()
    )


class TimingOffer(msgspec.Struct, frozen=True):
    boot: str  # the same for all the workers of one machine
    machine: Machine
    kind: Platform
    physical: Mapping[int, str]  # the cores that it may use


def on_idle_machines(
    offers: Mapping[str, TimingOffer], busy: Collection[str]
) -> dict[str, TimingOffer]:
    """A busy worker may never answer, so its machine is known by its address alone."""
    hosts = {worker.rpartition(":")[0] for worker in busy}
    boots = {offer.boot for w, offer in offers.items() if w.rpartition(":")[0] in hosts}
    return {worker: offer for worker, offer in offers.items() if offer.boot not in boots}


def alike_machines(
    offers: Mapping[str, TimingOffer], ours: Platform
) -> list[list[dict[str, TimingOffer]]]:
    """Groups of machines with one processor and kernel. A machine is its workers' offers."""
    groups: dict[tuple[str, str], dict[str, dict[str, TimingOffer]]] = defaultdict(dict)
    for worker, offer in sorted(offers.items()):
        if offer.kind == ours:
            machines = groups[offer.machine.processor, offer.machine.system]
            machines.setdefault(offer.boot, {})[worker] = offer
    return [list(machines.values()) for machines in groups.values()]


def deal_cores(
    offers: Mapping[str, TimingOffer], threads: Mapping[str, int], wanted: int | None
) -> dict[int, str]:
    """One machine's timing cores, each to the worker that may use it and has most threads left."""
    physical = {core: name for offer in offers.values() for core, name in offer.physical.items()}
    left, dealt = {worker: threads.get(worker, 0) for worker in offers}, {}
    for core in timing_cores(physical, wanted):
        worker = max((w for w in offers if core in offers[w].physical), key=left.__getitem__)
        if left[worker]:
            left[worker] -= 1
            dealt[core] = worker
    return dealt
