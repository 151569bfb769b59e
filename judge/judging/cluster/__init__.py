"""Work on the workers of a Dask cluster. Dask is imported only if one is used."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from judge.errors import HostError
from judge.judging.progress import Progress
from judge.judging.workers.state import WorkerState

if TYPE_CHECKING:
    from judge.judging.cluster.cluster import Cluster


@contextlib.contextmanager
def cluster_at(
    address: str | None, state: WorkerState, progress: Progress
) -> Iterator["Cluster | None"]:
    if address is None:
        yield None
        return
    try:
        from judge.judging.cluster.cluster import open_cluster
    except ModuleNotFoundError as error:
        remedy = "install the judge with its extra: pip install '.[cluster]'"
        raise HostError(f"--cluster needs Dask, and {error.name} is missing", remedy) from error
    with open_cluster(address, state, progress) as cluster:
        yield cluster
