"""Builds and checks on the workers of a Dask cluster. Dask is imported only if one is used."""

import contextlib
from collections.abc import Iterator

from judge.contest.model import Contest
from judge.errors import HostError
from judge.judging.progress import Progress
from judge.judging.workers.jobs import Executor
from judge.judging.workers.state import WorkerState


@contextlib.contextmanager
def cluster_executor(
    address: str, contest: Contest, local: Executor, state: WorkerState, progress: Progress
) -> Iterator[Executor]:
    try:
        from judge.judging.cluster.connection import open_cluster
        from judge.judging.cluster.executor import ClusterExecutor
    except ModuleNotFoundError as error:
        remedy = "install the judge with its extra: pip install '.[cluster]'"
        raise HostError(f"--cluster needs Dask, and {error.name} is missing", remedy) from error
    with open_cluster(address, contest, progress) as cluster:
        yield ClusterExecutor(cluster, local, state, progress)
