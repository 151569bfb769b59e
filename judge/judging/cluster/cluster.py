"""A cluster with the contest open on each usable worker, and which of them may do a job."""

import contextlib
import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from queue import SimpleQueue
from typing import Any, TypeVar

from msgspec.structs import replace

from judge.building.program import Recipe
from judge.files.code import code_digest
from judge.files.tree import Digest, digest_of
from judge.judging.cluster import remote
from judge.judging.cluster.connection import ClusterConnection, Reply, connected_client
from judge.judging.cluster.lanes import ClusterTiming
from judge.judging.cluster.remote import Platform
from judge.judging.progress import Progress
from judge.judging.timing.lanes import Lanes
from judge.judging.workers.jobs import BuildJob, Executor, RunJob, RunResult
from judge.judging.workers.state import WorkerState
from judge.judging.workers.verdicts import TIMEOUTS
from judge.judging.workers.worker import Worker
from judge.sandbox.host import Host
from judge.store.cache import Build

_Task = TypeVar("_Task")

_CALLS_A_THREAD = 4  # so that Dask has a choice, and few sources and puzzles wait in memory
_RUNS_A_CALL = 10  # a call costs as much as several quick runs


class ClusterExecutor:
    """What no worker can do is done here.

    So is what fails on a worker, whose tools may be other than the contest's. Timeouts are the
    exception: they are slow to repeat, and the checking pass confirms them in any case.
    """

    def __init__(self, cluster: "Cluster", local: Executor) -> None:
        self._cluster, self._token, self._local = cluster.connection, cluster.token, local
        self._state, self._progress, self._surveys = cluster.state, cluster.progress, cluster.tools
        self._able: dict[Digest, dict[str, Digest]] = {}  # by build: the workers and their tools
        self._built: dict[Digest, Reply] = {}  # runs are best done near their program

    def placed(self, job: BuildJob) -> BuildJob:
        tools = self._survey(job.recipe)
        if tools:
            job = replace(job, key=digest_of(job.key, sorted(set(tools.values()))))
        self._able[job.key] = tools
        return job

    def build(self, jobs: Iterable[BuildJob]) -> Iterator[tuple[BuildJob, Build]]:
        def call(job: BuildJob) -> Future[Reply]:
            return self._call(job, remote.build, job)

        left: list[BuildJob] = []
        for job, reply in self._spread(jobs, call):
            if reply.failure or reply.value.failure:
                self._able[job.key] = {}
                left.append(job)
            else:
                self._built[job.key] = reply
                yield job, reply.value
        yield from self._local.build(left)

    def run(
        self, jobs: Iterable[RunJob], is_wanted: Callable[[RunJob], bool]
    ) -> Iterator[tuple[RunJob, RunResult]]:
        def call(chunk: Sequence[RunJob]) -> Future[Reply]:
            puzzle = self._state.puzzles[chunk[0].problem, chunk[0].puzzle]
            return self._call(
                chunk[0].build, remote.run, chunk, puzzle if puzzle.streamed else None
            )

        left: list[RunJob] = []
        chunks = (chunk for chunk in self._chunks(jobs) if any(map(is_wanted, chunk)))
        for chunk, reply in self._spread(chunks, call):
            for job, result in zip(chunk, reply.value or [None] * len(chunk), strict=True):
                if result and (result.outcome.accepted or result.outcome.verdict in TIMEOUTS):
                    yield job, result
                else:
                    left.append(job)
        yield from self._local.run(left, is_wanted)

    def _survey(self, recipe: Recipe) -> dict[str, Digest]:
        kind = digest_of(recipe.languages, recipe.own_build)
        if kind not in self._surveys:
            tools = {}
            general = replace(recipe, sources=(), main=None, own_run=())
            question = partial(remote.tools_for, self._token, general)
            replies = self._cluster.ask_each(dict.fromkeys(self._cluster.threads, question))
            for worker, reply in replies.items():
                if not reply.failure:
                    tools[worker] = reply.value
                elif worker in self._cluster.threads:
                    title = recipe.language.title
                    self._progress.note(f"worker {worker} gets no {title}: {reply.failure}")
            self._surveys[kind] = tools  # only now, since the server's threads share it
        return self._surveys[kind]

    def _chunks(self, jobs: Iterable[RunJob]) -> Iterator[list[RunJob]]:
        """Of one program each. A streamed puzzle travels alone."""
        by_program = defaultdict(list)
        for job in jobs:
            by_program[job.build.key, job.problem].append(job)
        for each in by_program.values():
            is_streamed = self._state.puzzles[each[0].problem, each[0].puzzle].streamed
            size = 1 if is_streamed else _RUNS_A_CALL
            yield from (each[start : start + size] for start in range(0, len(each), size))

    def _call(self, build: BuildJob, do: Callable[..., Any], *arguments: object) -> Future[Reply]:
        work = partial(do, self._token, self._state.tree(build.source), *arguments)
        return self._cluster.call(self._able[build.key], work, self._built.get(build.key))

    def _spread(
        self, tasks: Iterable[_Task], call: Callable[[_Task], Future[Reply]]
    ) -> Iterator[tuple[_Task, Reply]]:
        """A worker that fails at a task is dismissed, and the task goes to the others."""
        waiting, under_way = iter(tasks), dict[Future[Reply], _Task]()
        finished = SimpleQueue[Future[Reply]]()
        while True:
            most = max(1, _CALLS_A_THREAD * sum(self._cluster.threads.values()))
            for task in islice(waiting, max(0, most - len(under_way))):
                under_way[started := call(task)] = task
                started.add_done_callback(finished.put)
            if not under_way:
                return
            task, reply = under_way.pop(done := finished.get()), done.result()
            if reply.failure and reply.worker:
                self._cluster.dismiss(reply.worker, reply.failure)
                waiting = chain([task], waiting)
            else:
                yield task, reply


@dataclass(frozen=True)
class Cluster:
    connection: ClusterConnection
    token: str  # by which the workers know this run
    state: WorkerState
    progress: Progress
    tools: dict[Digest, dict[str, Digest]] = field(default_factory=dict)  # by language and worker

    def executor(self, local: Executor) -> Executor:
        return ClusterExecutor(self, local)

    def lanes(
        self, builds: Sequence[BuildJob], local: Lanes, host: Host, ours: Worker, wanted: int | None
    ) -> list[Lanes]:
        """Those on which these programs can be timed, if any. `wanted` is for each machine."""
        if not (builds and self.connection.threads):
            return []
        timing = ClusterTiming(self.connection, self.token, self.state, local, self.progress)
        lanes = timing.lanes(Platform.of(host, ours, builds), builds, wanted)
        if isinstance(lanes, str):
            self.progress.note(f"entries are timed on this machine, since {lanes}")
            return []
        return [lanes]


@contextlib.contextmanager
def open_cluster(address: str, state: WorkerState, progress: Progress) -> Iterator[Cluster]:
    with connected_client(address) as client:
        connection, token = ClusterConnection(client, progress), secrets.token_hex(8)
        try:
            _open_pools(connection, token, state)
            if not connection.threads:
                progress.note(f"{address} has no usable worker, so all is done on this machine")
            yield Cluster(connection, token, state, progress)
        finally:
            connection.close(partial(remote.close_pool, token))  # or it closes by itself, in time


def _open_pools(connection: ClusterConnection, token: str, state: WorkerState) -> None:
    question, ours = partial(code_digest), code_digest()  # a worker must decide as we do
    for worker, reply in connection.ask_each(dict.fromkeys(connection.threads, question)).items():
        if reply.value != ours:
            connection.dismiss(worker, reply.failure or "it has another version of the judge")

    contest_data, calls = remote.ContestData.of(state), {}
    taken: Counter[str] = Counter()  # cores, on each machine that may have several workers
    for worker, threads in sorted(connection.threads.items()):
        machine = worker.rpartition(":")[0]
        calls[worker] = partial(remote.open_pool, token, contest_data, taken[machine], threads)
        taken[machine] += threads
    for worker, reply in connection.ask_each(calls).items():
        if reply.failure:
            connection.dismiss(worker, reply.failure)
