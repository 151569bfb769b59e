"""What the workers of one host share."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from judge.building.caches import CompilerCaches
from judge.building.toolchains import Toolchains
from judge.contest.model import Problem
from judge.files.tree import Digest
from judge.judging.workers.checker import OutputChecker
from judge.judging.workers.folders import KeptFolders
from judge.judging.workers.host_faults import HostFaults
from judge.judging.workers.jobs import BuildJob
from judge.sandbox.base import Sandbox
from judge.store.cache import Build, Cache

_TREES_AT_HAND = 8  # close rivals are copied anew for every round


class WorkerState:
    def __init__(self, problems: Sequence[Problem], puzzle_count: int, cache: Cache) -> None:
        self.puzzle_count = puzzle_count  # of the whole contest, even if fewer are at hand
        self.problems = {each.id: each for each in problems}
        self.puzzles = {(each.id, p.digest): p for each in problems for p in each.puzzles}
        self.kept_folders = KeptFolders()
        self.cache = cache
        self.tree = lru_cache(maxsize=_TREES_AT_HAND)(cache.tree)
        self.programs: dict[Digest, Build] = {}  # those that are on this host, by their job's key

        # By the support files, which the probes of a language must see.
        self.toolchains: dict[Digest | None, Toolchains] = {None: Toolchains()}
        for support in filter(None, (each.support for each in problems)):
            self.toolchains[cache.put_tree(support)] = Toolchains(support)
        self.host_faults = {key: HostFaults(each) for key, each in self.toolchains.items()}
        self.output_checkers = {
            each.id: OutputChecker(each, self.toolchains[None]) for each in problems
        }

    @property
    def compiler_caches(self) -> list[CompilerCaches]:
        return [each.caches for each in self.toolchains.values()]

    def expect(self, jobs: Iterable[BuildJob]) -> None:
        """These are about to be built here."""
        for job in jobs:
            if job.recipe.language.cache_flags:
                self.toolchains[job.recipe.support].caches.expect(self.tree(job.source), job.recipe)

    def prepare_checkers(self, sandbox: Sandbox, *, fresh: bool = False) -> None:
        for each in self.output_checkers.values():
            each.prepare(sandbox, fresh=fresh)
