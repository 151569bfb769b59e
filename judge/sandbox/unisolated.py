"""The `none` level: limits and clean-up by a supervisor process, and no isolation."""

import struct
import sys
from pathlib import Path

import msgspec

from judge.errors import HostError
from judge.files.interrupts import uninterrupted
from judge.files.tree import digest_of
from judge.sandbox.base import Cancelled, Level, Sandbox
from judge.sandbox.channel import Channel
from judge.sandbox.command import Command, Facts, Limits, Pipes, expand
from judge.sandbox.view import system_stamp
from judge.sandbox.workspace import new_path, remove_tree

LENGTH = struct.Struct("=Q")


class Order(msgspec.Struct, frozen=True):
    """A command with its paths filled in."""

    argv: list[str]
    env: dict[str, str]
    folder: str
    stdin: str
    scratch: str
    writable: list[str]
    limits: Limits
    given_bytes: int = 0  # what is in the scratch folder at the start

    @property
    def scratch_bytes(self) -> int:
        return (self.limits.scratch_mb << 20) + self.given_bytes


def framed(message: msgspec.Struct) -> bytes:
    data = msgspec.msgpack.encode(message)
    return LENGTH.pack(len(data)) + data


class UnisolatedSandbox(Sandbox):
    def __init__(self, workspace: Path, core: int) -> None:
        self.level = Level.NONE
        self.workspace = workspace
        self.fingerprint = digest_of(system_stamp())
        self._core = core
        self._channel: Channel | None = None

    def run(self, command: Command, pipes: Pipes | None = None) -> Facts:
        if self._channel and self._channel.is_worn_out():
            self._end_helpers()
        scratch = new_path(self.workspace)
        scratch.mkdir(0o700)
        try:
            channel = self._channel or self._start_supervisor()
            if self._cancelled:
                raise Cancelled
            channel.send(framed(_order(command, scratch)), pipes or ())
            [size] = LENGTH.unpack(channel.receive(LENGTH.size))
            return msgspec.msgpack.decode(channel.receive(size), type=Facts)
        except BaseException as error:
            self._end_helpers()
            if self._cancelled and isinstance(error, HostError):
                raise Cancelled from error
            raise
        finally:
            remove_tree(scratch)

    def _another(self) -> Sandbox:
        return UnisolatedSandbox(self.workspace, self._core)

    def _hang_up(self) -> None:
        if channel := self._channel:
            channel.hang_up()

    def _end_helpers(self) -> None:
        if channel := self._channel:
            with uninterrupted():
                self._channel = None
                channel.close()

    def _start_supervisor(self) -> Channel:
        program = "import sys; sys.path[:] = sys.argv[2:]; import judge.sandbox.supervisor as s"
        path = [str(Path(__file__).parents[2]), *sys.path]
        argv = [sys.executable, "-I", "-c", f"{program}; s.serve(int(sys.argv[1]))"]
        with uninterrupted():
            self._channel = Channel([*argv, str(self._core), *path], env={})
        return self._channel


def _order(command: Command, scratch: Path) -> Order:
    places = {name: str(path) for name, path in (command.folders() | {"scratch": scratch}).items()}
    work = command.work
    return Order(
        argv=[expand(argument, places) for argument in command.argv],
        env={name: expand(value, places) for name, value in command.environment().items()},
        folder=str(work.make(places)) if work else places["entry"],
        stdin=expand(command.stdin or "/dev/null", places),
        scratch=places["scratch"],
        writable=[places["scratch"], *([places["entry"]] if command.writable else [])],
        limits=command.limits,
        given_bytes=work.weight if work else 0,
    )
