"""Judging an output: by the game's own rule, or by the organiser's checkers in a sandbox.

A checker is an output validator of the ICPC's problem package format.
"""

import dataclasses
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from judge.building.toolchains import Toolchains
from judge.contest.checker import Checker
from judge.contest.model import Problem
from judge.files.blob import Blob
from judge.files.tree import File
from judge.games.base import Accepted, CheckRequest, Puzzle, Rejected
from judge.judging.workers.checker_feedback import Feedback
from judge.judging.workers.checker_program import CheckerProgram
from judge.results import Scoring
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Command, Facts
from judge.sandbox.workspace import staged_folder

# No file of a program or of a puzzle has a name that begins with a dot.
_FEEDBACK, _CASE = ".feedback", ".case"


class CheckerSession:
    """One checker at work on one puzzle. Its feedback folder lasts from pass to pass."""

    def __init__(
        self,
        start: Command,
        puzzle: Puzzle,
        case: CheckRequest,
        scoring: Scoring,
        checker: Checker,
        sandbox: Sandbox,
    ) -> None:
        self._start, self._puzzle, self._case = start, puzzle, case
        self._scoring, self._passes_left, self._sandbox = scoring, checker.passes, sandbox
        self._feedback = Feedback(start.entry / _FEEDBACK, start.limits, checker.sought)
        self.input = case.input  # of the pass to come
        self.wants_a_pass = True

    @contextmanager
    def command(self, output: bytes) -> Iterator[Command]:
        given = {"input": self.input, "answer": self._case.answer, "output": Blob.of(output)}
        files = {**self._puzzle.staged, **{f"{_CASE}/{name}": blob for name, blob in given.items()}}
        paths = (f"{{puzzle}}/{_CASE}/input", f"{{puzzle}}/{_CASE}/answer")
        with staged_folder(files, self._sandbox) as folder:
            yield dataclasses.replace(
                self._start,
                argv=(*self._start.argv, *paths, f"{{entry}}/{_FEEDBACK}/", *self._case.args),
                writable=True,
                puzzle=folder,
                stdin=f"{{puzzle}}/{_CASE}/output",
            )

    def check(self, output: bytes) -> Accepted | Rejected:
        with self.command(output) as command:
            return self.decision(self._sandbox.run(command))

    def decision(self, facts: Facts) -> Accepted | Rejected:
        """On the pass that has just ended. Raises CheckerError if the checker misbehaved."""
        decision = self._feedback.decision(facts, self._case, self._scoring)
        self._passes_left -= 1
        following = self._feedback.take_next_input(may_ask=self._passes_left > 0)
        self.wants_a_pass = following is not None
        self.input = self.input if following is None else Blob.of(following)
        return decision


class OutputChecker:
    """Safe to share between threads, each with a sandbox of its own."""

    def __init__(self, problem: Problem, toolchains: Toolchains) -> None:
        self._game = problem.game
        self._programs = [CheckerProgram(each, toolchains) for each in problem.checkers]

    def prepare(self, sandbox: Sandbox, *, fresh: bool = False) -> None:
        """Build any checker, unless it was kept. Raises InputError if it does not build."""
        for program in self._programs:
            program.prepare(sandbox, fresh=fresh)

    def check(self, puzzle: Puzzle, output: bytes, sandbox: Sandbox) -> Accepted | Rejected:
        """Every checker must accept it. Raises CheckerError if one misbehaves."""
        case = self._game.check(puzzle, output)
        if not isinstance(case, CheckRequest):
            return case
        accepted = []
        for program in self._programs:
            if case.only in (None, program.checker.name):
                with self._session(program, puzzle, case, sandbox) as session:
                    if isinstance(decision := session.check(output), Rejected):
                        return decision
                accepted.append(decision)
        return next((each for each in accepted if each.score_is_points), accepted[0])

    def session(self, puzzle: Puzzle, sandbox: Sandbox) -> AbstractContextManager[CheckerSession]:
        """For a problem whose one checker takes part in the run."""
        [program], case = self._programs, self._game.check(puzzle, b"")
        assert isinstance(case, CheckRequest)
        return self._session(program, puzzle, case, sandbox)

    @contextmanager
    def _session(
        self, program: CheckerProgram, puzzle: Puzzle, case: CheckRequest, sandbox: Sandbox
    ) -> Iterator[CheckerSession]:
        """In a fresh copy of the program: no check can leave anything for the next."""
        with program.staged(sandbox, {f"{_FEEDBACK}/.empty": File(b"")}) as start:
            (start.entry / _FEEDBACK / ".empty").unlink()
            scoring = self._game.settings.scoring
            yield CheckerSession(start, puzzle, case, scoring, program.checker, sandbox)
