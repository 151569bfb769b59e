"""A cluster with the contest open on each usable worker."""

import contextlib
import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from judge.contest.model import Contest
from judge.judging.cluster import remote
from judge.judging.cluster.connection import ClusterConnection, connected_client
from judge.judging.cluster.executor import ClusterExecutor
from judge.judging.cluster.lanes import ClusterTiming
from judge.judging.cluster.machines import Kind
from judge.judging.progress import Progress
from judge.judging.timing.lanes import Lanes
from judge.judging.workers.jobs import BuildJob, Executor
from judge.judging.workers.state import WorkerState
from judge.judging.workers.worker import Worker
from judge.sandbox.host import Host


@dataclass(frozen=True)
class Cluster:
    connection: ClusterConnection
    token: str  # by which the workers know this run
    state: WorkerState
    progress: Progress

    def executor(self, local: Executor) -> Executor:
        return ClusterExecutor(self.connection, self.token, local, self.state, self.progress)

    def lanes(
        self, builds: Sequence[BuildJob], local: Lanes, host: Host, ours: Worker, wanted: int | None
    ) -> list[Lanes]:
        """Those on which these programs can be timed, if any. `wanted` is for each machine."""
        if not (builds and self.connection.threads):
            return []
        timing = ClusterTiming(self.connection, self.token, self.state, local, self.progress)
        lanes = timing.lanes(Kind.of(host, ours, builds), builds, wanted)
        if isinstance(lanes, str):
            self.progress.note(f"entries are timed on this machine, since {lanes}")
            return []
        return [lanes]


@contextlib.contextmanager
def open_cluster(
    address: str, contest: Contest, state: WorkerState, progress: Progress
) -> Iterator[Cluster]:
    with connected_client(address) as client:
        connection, token = ClusterConnection(client, progress), secrets.token_hex(8)
        try:
            _open_pools(connection, token, contest)
            if not connection.threads:
                progress.note(f"{address} has no usable worker, so all is done on this machine")
            yield Cluster(connection, token, state, progress)
        finally:
            connection.close(partial(remote.close_pool, token))  # or it closes by itself, in time


def _open_pools(connection: ClusterConnection, token: str, contest: Contest) -> None:
    question, ours = partial(remote.installed_code), remote.installed_code()
    for worker, reply in connection.ask_each(dict.fromkeys(connection.threads, question)).items():
        if reply.value != ours:
            connection.dismiss(worker, reply.failure or "it has another version of the judge")

    contest_data, calls = remote.ContestData.of(contest), {}
    taken: Counter[str] = Counter()  # cores, on each machine that may have several workers
    for worker, threads in sorted(connection.threads.items()):
        machine = worker.rpartition(":")[0]
        calls[worker] = partial(remote.open_pool, token, contest_data, taken[machine], threads)
        taken[machine] += threads
    for worker, reply in connection.ask_each(calls).items():
        if reply.failure:
            connection.dismiss(worker, reply.failure)
