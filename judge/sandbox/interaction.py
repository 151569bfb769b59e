"""Two programs that talk to each other, each in a sandbox of its own, on one core.

We hold both ends of both pipes. So neither program sees the other's end before we have, and the
order in which we learn of their ends is that of cause and effect.
"""

import contextlib
import fcntl
import os
from concurrent.futures import ThreadPoolExecutor, wait
from typing import NamedTuple

from msgspec.structs import replace

from judge.errors import HostError
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Command, Facts, Pipes

_PIPE_BYTES = 1 << 20  # the most that Linux allows without privileges


class Interaction(NamedTuple):
    program: Facts
    partner: Facts
    partner_ended_first: bool


def interact(sandbox: Sandbox, program: Command, partner: Command, success: int) -> Interaction:
    """If the partner ends with any other exit status than `success`, the program is killed."""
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
    return Interaction(replace(of_program, held_up_us=held_up_us), of_partner, ended[0] is partner)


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
