"""Does one job at a time in one sandbox, and keeps the host's faults apart from an entrant's."""

import errno
import os
import shutil
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from pathlib import Path

from judge.entries.build import build
from judge.entries.errors import BuildError
from judge.entries.language import Language
from judge.entries.launch import Launch, launch
from judge.entries.program import Program
from judge.entries.recipe import Recipe
from judge.entries.toolchain import Toolchains
from judge.errors import HostError
from judge.files.printable import printable
from judge.files.tree import Digest, Tree, digest_of
from judge.games.base import Game, Puzzle
from judge.judging.jobs import Attempt, BuildFailure, BuildJob, RunJob
from judge.judging.verdicts import outcome_of
from judge.results import Outcome, Verdict
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Command, Facts, Limit, Limits
from judge.sandbox.workspace import new_path, remove_tree

_HOST_ERRORS = {os.strerror(n) for n in (errno.ETXTBSY, errno.EAGAIN, errno.ENFILE, errno.EIO)}
_DISK_FULL_BYTES = 16 << 20
_TREES_AT_HAND = 8  # close rivals are copied anew for every round


class Supplies:
    """What the workers of one host share."""

    def __init__(
        self, game: Game, puzzles: Iterable[Puzzle], tree: Callable[[Digest], Tree]
    ) -> None:
        self.game = game
        self.puzzles = {puzzle.key: puzzle for puzzle in puzzles}
        self.tree = lru_cache(maxsize=_TREES_AT_HAND)(tree)
        self.toolchains = Toolchains()
        self.sound: set[Digest] = set()  # the languages, with limits, whose self-test has passed


class Worker:
    def __init__(self, sandbox: Sandbox, supplies: Supplies) -> None:
        self.sandbox = sandbox
        self._supplies = supplies
        self._puzzle_folders: dict[Digest, Path] = {}
        self._support_folders: dict[Digest, Path] = {}
        self._last_program: tuple[Digest, Path] | None = None
        self._launches: dict[Digest, Launch] = {}
        # A check is pure, so an output that is repeated byte for byte need not be read again.
        self._check = lru_cache(maxsize=64)(
            lambda key, output: supplies.game.check(supplies.puzzles[key], output)
        )

    def build(self, job: BuildJob) -> Program | BuildFailure:
        source, support = self._supplies.tree(job.source), self._support(job.recipe)
        try:
            try:
                return build(source, job.recipe, self._supplies.toolchains, self.sandbox, support)
            except BuildError as error:
                self._rule_out_host(job.recipe.language, job.recipe.limits)
                return refusal(error)
        except HostError as error:
            return BuildFailure(judge_error(error))

    def stage(self, tree: Digest) -> Path:
        """A new copy. All are made in this one way, since the way changes a program's speed."""
        folder = new_path(self.sandbox.workspace)
        self._supplies.tree(tree).write(folder)
        return folder

    def run(self, job: RunJob, copy: Path | None = None) -> Attempt:
        folder = copy or self._staged_program(job.program)
        try:
            facts = self._facts(self._command(job, folder))
            check = partial(self._check, job.puzzle)
            outcome = outcome_of(facts, job.limits, check, require_exit_zero=job.require_exit_zero)
            if not outcome.accepted and not outcome.display:
                self._rule_out_host(job.recipe.language, job.limits)
        except HostError as error:
            return Attempt(judge_error(error))
        return Attempt(outcome, b"" if facts.exceeded else facts.stdout)

    def _facts(self, command: Command) -> Facts:
        facts = self.sandbox.run(command)
        if facts.start_error in _HOST_ERRORS:
            raise HostError(f"the program could not start ({facts.start_error})", "run again")
        return facts

    def _command(self, job: RunJob, folder: Path) -> Command:
        puzzle = self._supplies.puzzles[job.puzzle]
        if job.puzzle not in self._puzzle_folders:
            self._puzzle_folders[job.puzzle] = new_path(self.sandbox.workspace)
            puzzle.files.write(self._puzzle_folders[job.puzzle])
        if job.key not in self._launches:
            toolchains = self._supplies.toolchains
            self._launches[job.key] = launch(
                job.run, job.recipe, toolchains, self.sandbox, job.limits
            )
        start = self._launches[job.key]
        return Command(
            argv=(*start.argv, *puzzle.args),
            limits=job.limits,
            entry=folder,
            puzzle=self._puzzle_folders[job.puzzle],
            stdin=puzzle.stdin and f"{{puzzle}}/{puzzle.stdin}",
            support=self._support(job.recipe),
            env={**start.env, **job.recipe.support_env()},
            view=start.view,
        )

    def _support(self, recipe: Recipe) -> Path | None:
        if recipe.support is None:
            return None
        if recipe.support not in self._support_folders:
            self._support_folders[recipe.support] = self.stage(recipe.support)
        return self._support_folders[recipe.support]

    def _staged_program(self, program: Digest) -> Path:
        if self._last_program is None or self._last_program[0] != program:
            if self._last_program:
                remove_tree(self._last_program[1])
            self._last_program = program, self.stage(program)
        return self._last_program[1]

    def _rule_out_host(self, language: Language, limits: Limits) -> None:
        """Raises HostError if any program at all would have failed."""
        workspace = self.sandbox.workspace
        if shutil.disk_usage(workspace).free < _DISK_FULL_BYTES:
            raise HostError(f"the disk of {workspace.parent} is full", "free some, or set TMPDIR")
        key = digest_of(language, limits)
        if key not in self._supplies.sound:
            self._supplies.toolchains.self_test(language, self.sandbox, limits)
            self._supplies.sound.add(key)


def refusal(error: BuildError) -> BuildFailure:
    outcome = Outcome(verdict=Verdict.BUILD_FAILED, reason=error.reason)
    return BuildFailure(outcome, error.log, timed_out=error.exceeded in (Limit.CPU, Limit.WALL))


def judge_error(error: HostError) -> Outcome:
    return Outcome(verdict=Verdict.JUDGE_ERROR, reason=printable(str(error)))
