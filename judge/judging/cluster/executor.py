"""The executor for a cluster: who gets which job, and what comes back to this machine."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from msgspec.structs import replace

from judge.building.recipe import Recipe
from judge.files.tree import Digest, digest_of
from judge.judging.cluster import remote
from judge.judging.cluster.connection import ClusterConnection
from judge.judging.progress import Progress
from judge.judging.workers.jobs import BuildJob, Executor, RunJob, RunResult
from judge.judging.workers.state import WorkerState
from judge.judging.workers.verdicts import TIMEOUTS
from judge.store.cache import Build

_Job = TypeVar("_Job", BuildJob, RunJob)
_Result = TypeVar("_Result", Build, RunResult)

_CALLS_A_THREAD = 2  # so that the next job is there when one ends


class ClusterExecutor:
    """What no worker can do is done here.

    So is what fails on a worker, whose tools may be other than the contest's. Timeouts are the
    exception: they are slow to repeat, and the checking pass confirms them in any case.
    """

    def __init__(
        self, cluster: ClusterConnection, local: Executor, state: WorkerState, progress: Progress
    ) -> None:
        self._cluster = cluster
        self._local = local
        self._state = state
        self._progress = progress
        self._surveys: dict[Digest, dict[str, Digest]] = {}
        self._able: dict[Digest, dict[str, Digest]] = {}  # by build: the workers and their tools
        self._built_by: dict[Digest, str] = {}

    def placed(self, job: BuildJob) -> BuildJob:
        tools = self._survey(job.recipe)
        if tools:
            job = replace(job, key=digest_of(job.key, sorted(set(tools.values()))))
        self._able[job.key] = tools
        return job

    def build(self, jobs: Iterable[BuildJob]) -> Iterator[tuple[BuildJob, Build]]:
        left: list[BuildJob] = []
        for job, build in self._spread(remote.build, jobs, left):
            if build.failure:
                self._able[job.key] = {}
                del self._built_by[job.key]
                left.append(job)
            else:
                yield job, build
        yield from self._local.build(left)

    def run(self, jobs: Iterable[RunJob]) -> Iterator[tuple[RunJob, RunResult]]:
        left: list[RunJob] = []
        for job, result in self._spread(remote.run, jobs, left):
            if result.outcome.accepted or result.outcome.verdict in TIMEOUTS:
                yield job, result
            else:
                left.append(job)
        yield from self._local.run(left)

    def _survey(self, recipe: Recipe) -> dict[str, Digest]:
        kind = digest_of(recipe.languages, recipe.own_build)
        if kind not in self._surveys:
            tools = self._surveys[kind] = {}
            general = replace(recipe, sources=(), main=None, own_run=())
            for worker in self._cluster.threads:
                self._cluster.send(worker, None, remote.tools_for, self._cluster.token, general)
            for reply in self._cluster.replies():
                if reply.failure:
                    title = recipe.language.title
                    self._progress.note(f"worker {reply.worker} gets no {title}: {reply.failure}")
                else:
                    tools[reply.worker] = reply.value
        return self._surveys[kind]

    def _spread(
        self, do: Callable[..., _Result], jobs: Iterable[_Job], left: list[_Job]
    ) -> Iterator[tuple[_Job, _Result]]:
        """Adds to `left` the jobs that no worker did."""
        cluster = self._cluster
        waiting: dict[str | None, deque[_Job]] = defaultdict(deque)  # by who has the program
        for job in jobs:
            waiting[self._built_by.get(_build_of(job).key)].append(job)

        def hand_out() -> None:
            for worker, threads in cluster.threads.items():
                for _ in range(threads * _CALLS_A_THREAD - cluster.calls_to(worker)):
                    if (job := self._take(worker, waiting)) is None:
                        break
                    cluster.send(worker, job, do, cluster.token, job, *self._inputs(job))

        hand_out()
        for reply in cluster.replies():
            if reply.failure:
                cluster.dismiss(reply.worker, reply.failure)
                waiting[None].append(reply.tag)
            else:
                self._built_by[_build_of(reply.tag).key] = reply.worker
                yield reply.tag, reply.value
            hand_out()
        left += (job for queue in waiting.values() for job in queue)

    def _inputs(self, job: BuildJob | RunJob) -> tuple[object, ...]:
        """What a worker may not have yet."""
        source = self._state.tree(_build_of(job).source)
        if isinstance(job, BuildJob):
            return (source,)
        puzzle = self._state.puzzles[job.problem, job.puzzle]
        return source, puzzle if puzzle.streamed else None

    def _take(self, worker: str, waiting: dict[str | None, deque[_Job]]) -> _Job | None:
        """One of its own programs' jobs, or else from the far end of the longest queue."""
        if waiting[worker]:
            return waiting[worker].popleft()
        for queue in sorted(waiting.values(), key=len, reverse=True):
            for distance, job in enumerate(reversed(queue), 1):
                if worker in self._able[_build_of(job).key]:
                    del queue[-distance]
                    return job
        return None


def _build_of(job: BuildJob | RunJob) -> BuildJob:
    return job.build if isinstance(job, RunJob) else job
