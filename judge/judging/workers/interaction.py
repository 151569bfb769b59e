"""A run in which the checker takes part: it talks to the entry, or has it run again, or both."""

import contextlib
import dataclasses
import fcntl
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

from msgspec.structs import replace

from judge.errors import HostError
from judge.games.base import STDIN, Accepted, Puzzle, Rejected
from judge.judging.workers.checker import ACCEPT, CheckerSession, OutputChecker
from judge.judging.workers.host_faults import rule_out_failed_start
from judge.judging.workers.verdicts import outcome_of
from judge.results import Outcome
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Command, Facts, Limit, Pipes
from judge.sandbox.workspace import staged_folder

_PIPE_BYTES = 1 << 20  # the most that Linux allows without privileges

_SLOW_SHARE = 0.1  # of an entry's wall time


def _interact(
    sandbox: Sandbox, program: Command, partner: Command, success: int
) -> tuple[Facts, Facts, bool]:
    """The facts of both, and whether the partner ended first. They share a core, not a sandbox.

    If the partner ends with any other exit status than `success`, the program is killed. We hold
    both ends of both pipes. So neither sees the other's end before we have, and the order in which
    we learn of their ends is that of cause and effect.
    """
    if sandbox.charges_wall:
        raise HostError(
            "this host can charge only wall time, which would include the validator's",
            "see `judge doctor`",
        )
    other, ended = sandbox.partner(), list[Command]()

    def run(where: Sandbox, command: Command, pipes: Pipes) -> Facts:
        with open(pipes.input, "rb", buffering=0) as unread:
            try:
                facts = where.run(command, pipes)
                ended.append(command)
            finally:
                os.close(pipes.output)
            # The one that is left must not block on a full pipe.
            while (command is program or facts.exit_status == success) and unread.read(1 << 16):
                pass
        return facts

    ours, theirs = _crossed_pipes()
    with ThreadPoolExecutor(2) as threads:
        runs = (
            threads.submit(run, other, partner, theirs),
            threads.submit(run, sandbox, program, ours),
        )
        try:
            wait(runs)
        except BaseException:
            sandbox.cancel()  # an interrupt must not wait for the programs
            raise
    of_partner, of_program = (each.result() for each in runs)
    # The time for which the partner had the core is not the host's doing.
    held_up_us = max(0, of_program.held_up_us - of_partner.cpu_us)
    return replace(of_program, held_up_us=held_up_us), of_partner, ended[0] is partner


def _crossed_pipes() -> tuple[Pipes, Pipes]:
    ends: list[int] = []
    try:
        for _ in range(2):
            ends += os.pipe()
    except OSError as error:
        for each in ends:
            os.close(each)
        raise HostError(f"cannot make a pipe ({error.strerror})", "run `judge doctor`") from None
    for reader in ends[::2]:
        with contextlib.suppress(AttributeError, OSError):  # only Linux has these
            os.fchmod(reader, 0o666)  # a program that runs as another user may open /dev/stdin
            fcntl.fcntl(reader, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    return Pipes(ends[0], ends[3]), Pipes(ends[2], ends[1])


@dataclasses.dataclass
class Interaction:
    checker: OutputChecker
    puzzle: Puzzle
    sandbox: Sandbox
    interactive: bool
    require_exit_zero: bool
    _excused_seconds: float = 0

    def run(self, command: Command) -> tuple[Facts, Outcome]:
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
            facts, checked, checker_was_first = _interact(self.sandbox, command, partner, ACCEPT)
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
