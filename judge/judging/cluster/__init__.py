"""Builds and checks on the workers of a Dask cluster. Dask is imported only if one is used."""

import contextlib
from collections.abc import Iterator

from judge.contest.model import Contest
from judge.errors import HostError
from judge.judging.jobs import Executor
from judge.judging.progress import Progress
from judge.judging.worker import Supplies


@contextlib.contextmanager
def cluster_executor(
    address: str, contest: Contest, local: Executor, supplies: Supplies, progress: Progress
) -> Iterator[Executor]:
    try:
        from judge.judging.cluster.executor import ClusterExecutor
        from judge.judging.cluster.fleet import open_fleet
    except ModuleNotFoundError as error:
        remedy = "install the judge with its extra: pip install '.[cluster]'"
        raise HostError(f"--cluster needs Dask, and {error.name} is missing", remedy) from error
    with open_fleet(address, contest, progress) as fleet:
        yield ClusterExecutor(fleet, local, supplies, progress)
