"""Work as values. They name their inputs by content, so any machine can be sent them."""

from collections.abc import Iterable, Iterator
from typing import Protocol

import msgspec

from judge.entries.program import Program, Run
from judge.entries.recipe import Recipe
from judge.files.tree import Digest
from judge.results import Outcome
from judge.sandbox.command import Limits


class BuildJob(msgspec.Struct, frozen=True, kw_only=True):
    key: Digest  # of all that decides the result
    source: Digest
    recipe: Recipe


class BuildFailure(msgspec.Struct, frozen=True):
    outcome: Outcome  # for every puzzle
    log: str = ""
    timed_out: bool = False


class RunJob(msgspec.Struct, frozen=True, kw_only=True):
    key: Digest  # of all that decides the result
    program: Digest
    run: Run
    recipe: Recipe
    puzzle: Digest
    limits: Limits
    require_exit_zero: bool


class Attempt(msgspec.Struct, frozen=True):
    outcome: Outcome
    output: bytes = b""


class Executor(Protocol):
    """Does many jobs at once, and gives each result as it comes."""

    def build(
        self, jobs: Iterable[BuildJob]
    ) -> Iterator[tuple[BuildJob, Program | BuildFailure]]: ...

    def run(self, jobs: Iterable[RunJob]) -> Iterator[tuple[RunJob, Attempt]]: ...
