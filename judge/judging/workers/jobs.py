"""Work as values. They name their inputs by content, so any machine can be sent them."""

from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

import msgspec

from judge.building.program import Recipe
from judge.files.tree import Digest
from judge.judging.workers.verdicts import TIMEOUTS
from judge.results import Outcome, Verdict
from judge.sandbox.command import Limits
from judge.store.cache import Build


class BuildJob(msgspec.Struct, frozen=True, kw_only=True):
    key: Digest  # of all that decides the result
    source: Digest
    recipe: Recipe


class RunJob(msgspec.Struct, frozen=True, kw_only=True):
    """A worker that lacks the program builds it first."""

    key: Digest  # of all that decides the result
    build: BuildJob
    problem: str
    puzzle: Digest
    limits: Limits
    require_exit_zero: bool


class RunResult(msgspec.Struct, frozen=True):
    outcome: Outcome
    output: bytes = b""
    killed: bool = False  # by SIGKILL, and not for a limit: the host may have run out of memory

    @property
    def needs_retry(self) -> bool:
        """Could the host be the cause? Then it is tried again with nothing else running."""
        return self.killed or self.outcome.verdict in (*TIMEOUTS, Verdict.JUDGE_ERROR)


class Executor(Protocol):
    """Does many jobs at once, and gives each result as it comes."""

    def placed(self, job: BuildJob) -> BuildJob:
        """The job with a key that covers the tools of whichever machine may do it."""

    def build(self, jobs: Iterable[BuildJob]) -> Iterator[tuple[BuildJob, Build]]: ...

    def run(
        self, jobs: Iterable[RunJob], is_wanted: Callable[[RunJob], bool]
    ) -> Iterator[tuple[RunJob, RunResult]]:
        """It may leave out a job that is no longer wanted when its turn comes."""
