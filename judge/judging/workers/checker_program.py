"""An organiser's program, built once and started in a fresh copy for each use."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from judge.building.build import build, build_key, launch
from judge.building.program import Launch
from judge.building.toolchains import Toolchains
from judge.contest.checker import Checker
from judge.entries.errors import BuildError
from judge.errors import Fault, InputError
from judge.files.printable import printable
from judge.files.tree import File, Tree
from judge.judging.workers.kept_checkers import keep_checker, kept_checker
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Command
from judge.sandbox.workspace import staged_folder


class CheckerProgram:
    """Safe to share between threads, each with a sandbox of its own."""

    def __init__(self, checker: Checker, toolchains: Toolchains) -> None:
        self.checker = checker
        self._toolchains = toolchains
        self._lock = threading.Lock()
        self._built: tuple[Tree, Launch] | Fault | None = None

    def prepare(self, sandbox: Sandbox, *, fresh: bool = False) -> tuple[Tree, Launch]:
        """Build it, unless it was kept. Raises InputError if it does not build."""
        with self._lock:
            if self._built is None:
                self._built = self._build(sandbox, fresh)
        if isinstance(self._built, Fault):
            raise InputError(self._built)
        return self._built

    @contextmanager
    def staged(self, sandbox: Sandbox, beside: Mapping[str, File]) -> Iterator[Command]:
        """A command that lacks only its arguments and its input."""
        files, start = self.prepare(sandbox)
        with staged_folder(Tree({**files.files, **beside}), sandbox) as folder:
            yield Command(start.argv, self.checker.limits, folder, env=start.env, view=start.view)

    def _build(self, sandbox: Sandbox, fresh: bool) -> tuple[Tree, Launch] | Fault:
        checker, toolchains = self.checker, self._toolchains
        key = build_key(checker.source.digest, checker.recipe, toolchains, sandbox)
        try:
            if fresh or (program := kept_checker(key)) is None:
                program = build(checker.source, checker.recipe, toolchains, sandbox)
                keep_checker(key, program)
        except BuildError as error:
            what = "validator" if checker.name else "checker"
            problem = f"the {what} cannot be used: {error.reason}"
            return Fault(printable(checker.path), None, problem, f"mend it\n{error.log}".strip())
        start = launch(program.run, checker.recipe, toolchains, sandbox, checker.limits)
        return program.files, start
