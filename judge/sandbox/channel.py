"""A helper process, and the socket on which we talk to it."""

import contextlib
import math
import socket
import subprocess
from collections.abc import Mapping, Sequence

import psutil

from judge.errors import HostError
from judge.files.printable import printable
from judge.sandbox.base import SandboxError
from judge.sandbox.rlimits import Resource, hard_limit, remedy_for

_PATIENCE_SECONDS = 10


class Channel:
    """The helper has its own session, so that it outlives a killed judge and can clean up.

    It takes the closing of the socket as the order to do that.
    """

    def __init__(self, argv: Sequence[str], env: Mapping[str, str]) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            try:
                self._process = subprocess.Popen(
                    argv,
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.PIPE,
                    env=env,
                    start_new_session=True,
                )
            except OSError as error:
                self._socket.close()
                raise _failure(f"cannot start {argv[0]}: {error.strerror}") from error
        self._replies = open(self._socket.fileno(), "rb", closefd=False)  # noqa: SIM115
        self._most_cpu_seconds = hard_limit(Resource.CPU)

    @property
    def pid(self) -> int:
        return self._process.pid

    def is_worn_out(self) -> bool:
        """A hard limit on CPU time adds up over the helper's life, so it must be replaced early."""
        if self._most_cpu_seconds == math.inf:
            return False
        try:
            used = psutil.Process(self.pid).cpu_times()
        except psutil.Error:
            return True
        return bool(used.user + used.system > self._most_cpu_seconds / 2)

    def send(self, data: bytes, descriptors: Sequence[int] = ()) -> None:
        """The helper gets copies of the `descriptors` with the first byte."""
        try:
            if descriptors:
                data = data[socket.send_fds(self._socket, [data[:1]], descriptors) :]
            self._socket.sendall(data)
        except OSError as error:
            raise _failure(self.close()) from error

    def receive(self, size: int) -> bytes:
        try:
            data = self._replies.read(size)
        except OSError as error:
            raise _failure(self.close()) from error
        if len(data) < size:
            raise _failure(self.close())
        return data

    def hang_up(self) -> None:
        """Safe from any thread."""
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> str:
        """Wait for the helper to end, and return its last words."""
        if self._replies.closed:
            return ""
        self.hang_up()
        try:
            _, words = self._process.communicate(timeout=_PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
            words = b"it did not end when asked to"
        self._replies.close()
        self._socket.close()
        return printable(words.strip().rpartition(b"\n")[2])


def _failure(cause: str) -> HostError:
    if not cause and (seconds := hard_limit(Resource.CPU)) < math.inf:
        problem = f"it was killed, perhaps by this host's hard limit of {seconds} s of CPU time"
        return SandboxError(problem, remedy_for(Resource.CPU))
    return SandboxError(cause or "it was killed")
