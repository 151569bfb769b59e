"""Timing rounds on a cluster: on idle machines of one kind, with the programs built here."""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from judge.files.tree import Digest
from judge.judging.cluster import remote
from judge.judging.cluster.connection import ClusterConnection, Reply
from judge.judging.cluster.remote import Platform, TimingOffer, one_of_each_kind
from judge.judging.progress import Progress
from judge.judging.timing.cores import Load, joint_load, read_load, timing_cores
from judge.judging.timing.lanes import Lanes, Ran
from judge.judging.timing.rounds import EntryTimes, RoundJob
from judge.judging.workers.jobs import BuildJob
from judge.judging.workers.state import WorkerState
from judge.results import Place
from judge.sandbox.base import Cancelled

_MOST_STREAMED_MB = 256  # a worker that times holds all the puzzles in memory
_PROGRAMS_A_CALL = 16


@dataclass
class _Stock:
    """What has been sent to one worker, and the entries that have passed a round there."""

    programs: set[Digest] = field(default_factory=set)
    passed: set[str] = field(default_factory=set)
    lock: threading.Lock = field(default_factory=threading.Lock)


class ClusterTiming:
    def __init__(
        self,
        cluster: ClusterConnection,
        token: str,
        state: WorkerState,
        local: Lanes,
        progress: Progress,
    ) -> None:
        self.cluster, self.token, self.state, self.local = cluster, token, state, local
        self.streamed = {key: puzzle for key, puzzle in state.puzzles.items() if puzzle.streamed}
        self.progress, self.is_given_up = progress, False

    def lanes(self, ours: Platform, builds: Sequence[BuildJob], wanted: int | None) -> Lanes | str:
        """Or else the reason why there are none."""
        if sum(puzzle.size for puzzle in self.streamed.values()) > _MOST_STREAMED_MB << 20:
            return f"the puzzles take over {_MOST_STREAMED_MB} MB"
        busy = self.cluster.busy_workers()
        question = partial(remote.timing_offer, self.token, one_of_each_kind(builds))
        replies = self.cluster.ask_each(dict.fromkeys(self.cluster.threads.keys() - busy, question))
        offers = {worker: reply.value for worker, reply in replies.items() if not reply.failure}
        if not (idle := on_idle_machines(offers, busy)):
            return "no machine of the cluster is idle"
        if not (groups := alike_machines(idle, ours)):
            return "no idle worker has its architecture, sandbox and versions of the toolchains"
        lanes = max((self._lanes_on(each, wanted) for each in groups), key=_size)
        return lanes if _size(lanes) >= _size(self.local) else "it has more cores to time on"

    def _lanes_on(self, machines: Sequence[Mapping[str, TimingOffer]], wanted: int | None) -> Lanes:
        each, readers = [], {}
        for number, offers in enumerate(machines, 1):
            cores = deal_cores(offers, self.cluster.threads, wanted)
            stocks: dict[str, _Stock] = defaultdict(_Stock)
            for core, worker in cores.items():
                place = Place(machine=number, core=core)
                each.append(_RemoteLane(self, worker, stocks[worker], place, list(cores)))
                readers[worker] = number, partial(read_load, list(cores))

        def read_loads() -> dict[int, Load]:
            loads = defaultdict(list)
            replies = self.cluster.ask_each({worker: call for worker, (_, call) in readers.items()})
            for worker, reply in replies.items():
                loads[readers[worker][0]].append(reply.value)
            return {number: joint_load(found) for number, found in loads.items() if all(found)}

        firsts = [next(iter(offers.values())) for offers in machines]
        identity = [offer.boot for offer in firsts], [lane.place for lane in each]
        return Lanes(each, identity, read_loads, tuple(offer.machine for offer in firsts))


class _RemoteLane:
    least_seconds = 0.5  # a call costs some hundredths

    def __init__(
        self, timing: ClusterTiming, worker: str, stock: _Stock, place: Place, cores: Sequence[int]
    ) -> None:
        """`cores` are all those that are timed on, on its machine."""
        self.place = place
        self._timing, self._worker, self._stock, self._cores = timing, worker, stock, cores
        self._call: Future[Reply] | None = None
        self._cancelled = False

    def run(self, jobs: Sequence[RoundJob], advance: Callable[[], None]) -> list[Ran] | None:
        if self._timing.is_given_up or not self._send_programs(jobs):
            return None
        if not (rounds := self._ask(remote.time_rounds, jobs, self.place.core, self._cores)):
            return None
        return [self._confirmed(*each, advance) for each in zip(jobs, rounds, strict=True)]

    def _confirmed(
        self, job: RoundJob, entries: Mapping[str, EntryTimes], advance: Callable[[], None]
    ) -> Ran:
        """A failure counts only if the entry has passed on this worker: it may lack a library."""
        timing, passed = self._timing, self._stock.passed
        doubted = {
            name
            for name, times in entries.items()
            if times.failed
            and not (name in passed and all(r.outcome.is_final for r in times.surprises.values()))
        }
        passed.update(name for name, times in entries.items() if not times.failed)
        if not doubted:
            for _ in range(job.size):
                advance()
            return entries, self.place
        here = timing.local.each[0].run([job], advance)
        assert here
        [(entries, place)] = here
        if (fine := sorted(n for n in doubted if not entries[n].failed)) and not timing.is_given_up:
            timing.is_given_up = True
            timing.progress.note(
                f"{fine[0]} fails on worker {self._worker} but not here, so the remaining rounds "
                "run on this machine"
            )
        return entries, place

    def cancel(self) -> None:
        self._cancelled = True
        self._timing.local.each[0].cancel()
        if self._call:
            self._call.cancel()

    def _send_programs(self, jobs: Sequence[RoundJob]) -> bool:
        state, sent = self._timing.state, self._stock.programs
        with self._stock.lock:
            entries = {name: runs for job in jobs for name, runs in job.runs.items()}
            keys = sorted({run.job.build.key for runs in entries.values() for run in runs} - sent)
            for start in range(0, len(keys), _PROGRAMS_A_CALL):
                builds = {
                    key: state.programs[key] for key in keys[start : start + _PROGRAMS_A_CALL]
                }
                trees = [state.tree(build.program) for build in builds.values() if build.program]
                if not self._ask(remote.keep, builds, trees, {} if sent else self._timing.streamed):
                    return False
                sent.update(builds)
        return True

    def _ask(self, do: Callable[..., Any], *arguments: object) -> Any:
        """None if the worker is lost."""
        cluster = self._timing.cluster
        self._call = cluster.call([self._worker], partial(do, self._timing.token, *arguments))
        if self._cancelled:
            self._call.cancel()
        try:
            reply = self._call.result()
        except CancelledError:
            raise Cancelled from None
        if reply.failure:
            cluster.dismiss(self._worker, reply.failure)
        return reply.value


def _size(lanes: Lanes) -> int:
    return len(lanes.each)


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
        if offer.platform == ours:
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
