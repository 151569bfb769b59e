"""A run in which the checker takes part: it talks to the entry, or has it run again, or both."""

import dataclasses
from collections.abc import Callable

from msgspec.structs import replace

from judge.games.base import STDIN, Accepted, Puzzle, Rejected
from judge.judging.workers.checker_feedback import ACCEPT
from judge.judging.workers.host_faults import rule_out_failed_start
from judge.judging.workers.output_checker import CheckerSession, OutputChecker
from judge.judging.workers.verdicts import outcome_of
from judge.results import Outcome
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Command, Facts, Limit
from judge.sandbox.interaction import interact
from judge.sandbox.staging import staged_folder

_SLOW_SHARE = 0.1  # of an entry's wall time


@dataclasses.dataclass
class Dialogue:
    checker: OutputChecker
    puzzle: Puzzle
    sandbox: Sandbox
    interactive: bool
    require_exit_zero: bool
    _excused_seconds: float = 0

    def hold(self, command: Command) -> tuple[Facts, Outcome]:
        """The facts are those of the last pass, and the outcome's times those of the slowest."""
        facts, outcome = self._passes(command)
        if self._excused_seconds:  # an entry must not time out for the checker's slowness
            wall_seconds = command.limits.wall_seconds + self._excused_seconds
            limits = replace(command.limits, wall_seconds=wall_seconds)
            return self._passes(dataclasses.replace(command, limits=limits))
        return facts, outcome

    def _passes(self, command: Command) -> tuple[Facts, Outcome]:
        one_pass = self._interactive_pass if self.interactive else self._plain_pass
        with self.checker.session(self.puzzle, self.sandbox) as session:
            passes = [one_pass(command, session)]
            while passes[-1][1].accepted and session.wants_a_pass:
                passes.append(one_pass(command, session))
        facts, last = passes[-1]
        return facts, replace(
            last,
            cpu_seconds=max(each.cpu_seconds or 0 for _, each in passes),
            wall_seconds=max(each.wall_seconds or 0 for _, each in passes),
            memory_kb=max(each.memory_kb or 0 for _, each in passes),
        )

    def _plain_pass(self, command: Command, session: CheckerSession) -> tuple[Facts, Outcome]:
        with staged_folder({**self.puzzle.files, STDIN: session.input}, self.sandbox) as folder:
            facts = self.sandbox.run(dataclasses.replace(command, puzzle=folder))
        return self._judged(command, facts, session.check)

    def _interactive_pass(self, command: Command, session: CheckerSession) -> tuple[Facts, Outcome]:
        """Whichever of the two fails first decides: the other may fail only because of that."""
        limits = command.limits
        with session.command(b"") as theirs:
            wall_seconds = theirs.limits.wall_seconds + limits.wall_seconds
            waiting = replace(theirs.limits, wall_seconds=wall_seconds)
            partner = dataclasses.replace(theirs, limits=waiting)
            facts, checked, checker_was_first = interact(self.sandbox, command, partner, ACCEPT)
        if checker_was_first and (checked.exceeded or checked.exit_status != ACCEPT):
            facts = replace(facts, exit_status=0, signal=None, exceeded=None, scratch_excess=None)
        elif facts.exceeded is Limit.WALL and checked.cpu_us > _SLOW_SHARE * facts.wall_us:
            self._excused_seconds = theirs.limits.cpu_seconds
        return self._judged(command, facts, lambda _: session.decision(checked))

    def _judged(
        self, command: Command, facts: Facts, check: Callable[[bytes], Accepted | Rejected]
    ) -> tuple[Facts, Outcome]:
        rule_out_failed_start(facts)
        return facts, outcome_of(
            facts, command.limits, check, require_exit_zero=self.require_exit_zero
        )
