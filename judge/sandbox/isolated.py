"""The `namespaces` and `landlock` levels, which run programs through the launcher.

launcher/launcher.h and launcher/protocol.c are the other side of the wire format.
"""

import contextlib
import math
import os
import re
import signal
import socket
import struct
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

import psutil

from judge.errors import HostError
from judge.files.interrupts import uninterrupted
from judge.files.printable import printable
from judge.files.tree import digest_of
from judge.sandbox import identity
from judge.sandbox.base import Accounting, Cancelled, Level, Sandbox, SandboxError
from judge.sandbox.cgroup import Cgroup
from judge.sandbox.command import (
    STDERR_KEPT_BYTES,
    Command,
    Facts,
    Limit,
    Pipes,
    ScratchExcess,
    View,
    expand,
)
from judge.sandbox.rlimits import (
    Resource,
    hard_limit,
    remedy_for,
    stack_bytes,
    threads_on_this_host,
)
from judge.sandbox.view import landlock_steps, mount_steps, system_stamp
from judge.sandbox.workspace import new_path, remove_tree

_MOST_LAUNCHERS = 24
_MOUNTED_AT = {"entry": "/entry", "puzzle": "/puzzle", "support": "/support", "scratch": "/tmp"}

_PATIENCE_SECONDS = 10

_REQUEST = struct.Struct("=16Q")
_REPLY = struct.Struct("=11Q")
_EXCEEDED = (None, *Limit)
_EXCESS = (None, None, ScratchExcess.TOO_MANY, ScratchExcess.TOO_DEEP, ScratchExcess.UNREADABLE)

_MOST_RUNS = 32  # launcher/work.c says why


@dataclass(frozen=True)
class Isolation:
    """One way to run the launcher on this host."""

    launcher: Path
    level: Level
    accounting: Accounting
    cgroup: Cgroup | None  # the judge's own, if the accounting is by cgroup
    workspace: Path
    secrets: tuple[Path, ...]
    user: int | None
    landlock_version: int | None  # the newest to use


class IsolatedSandbox(Sandbox):
    """A launcher builds its view once, so there is one for each view in use."""

    def __init__(self, isolation: Isolation, core: int) -> None:
        self.level = isolation.level
        self.workspace = isolation.workspace
        self.charges_wall = isolation.accounting is Accounting.WALL
        self.fingerprint = digest_of(self.charges_wall, os.uname().release, system_stamp())
        self._isolation = isolation
        self._core = core
        self._launchers: dict[View, _Launcher] = {}

    def run(self, command: Command, pipes: Pipes | None = None) -> Facts:
        try:
            launcher = self._launcher_for(command.view)
            if self._cancelled:
                raise Cancelled
            return launcher.run(command, pipes)
        except (HostError, OSError) as error:
            self._end_helpers()
            if self._cancelled:
                raise Cancelled from error
            if isinstance(error, HostError):
                raise
            raise SandboxError(str(error)) from error

    def _another(self) -> Sandbox:
        return IsolatedSandbox(self._isolation, self._core)

    def cancel(self) -> None:
        super().cancel()
        for launcher in list(self._launchers.values()):
            launcher.channel.hang_up()

    def close(self) -> None:
        with uninterrupted():
            self._end_helpers()
            super().close()

    def _end_helpers(self) -> None:
        with uninterrupted():
            while self._launchers:
                self._launchers.popitem()[1].close()

    def _launcher_for(self, view: View) -> "_Launcher":
        if view in self._launchers and self._launchers[view].channel.is_worn_out():
            with uninterrupted():
                self._launchers.pop(view).close()
        if view not in self._launchers:
            with uninterrupted():
                if len(self._launchers) == _MOST_LAUNCHERS:
                    self._launchers.popitem()[1].close()  # the newest: views are used in rotation
                self._launchers[view] = _Launcher(self._isolation, self._core, view)
        return self._launchers[view]


class _Launcher:
    def __init__(self, isolation: Isolation, core: int, view: View) -> None:
        self._isolation = isolation
        self._prefix = f"{isolation.workspace}/"
        self._other_threads = _threads_that_count_against_us(isolation.level)
        steps = mount_steps if isolation.level is Level.NAMESPACES else landlock_steps
        self._requests = WeakKeyDictionary[Command, bytes]()
        self._scratch: _DiskScratch | None = None
        with contextlib.ExitStack() as stack:
            if isolation.level is Level.LANDLOCK:
                self._scratch = _DiskScratch(isolation.workspace, isolation.user)
                stack.callback(self._scratch.close)
            cgroup = stack.enter_context(isolation.cgroup.child()) if isolation.cgroup else None
            argv = [
                isolation.launcher,
                isolation.level,
                isolation.landlock_version or 0,
                isolation.accounting,
                cgroup.usage_file if cgroup else "",
                core,
                -1 if isolation.user is None else isolation.user,
                isolation.workspace,
                *(word for step in steps(view, isolation.secrets) for word in step),
            ]
            self.channel = _Channel(list(map(str, argv)))
            stack.callback(self.channel.close)
            self.channel.receive(1)
            if isolation.level is Level.NAMESPACES:
                identity.map_ids(self.channel.pid, isolation.user)
            if cgroup:
                cgroup.admit(self.channel.pid)
            with contextlib.suppress(OSError):  # if memory runs out, let the kernel pick an entry
                Path(f"/proc/{self.channel.pid}/oom_score_adj").write_text("1000")
            self.channel.send(b"\0")
            self.close = stack.pop_all().close

    def run(self, command: Command, pipes: Pipes | None) -> Facts:
        user = self._isolation.user
        if command.writable and user is not None:
            identity.hand_over(command.entry, user)
        if self._scratch is None:
            return self._exchange(command, pipes)[0]
        self._scratch.prepare(may_reuse=command.work is not None)
        is_as_new = False
        try:
            facts, is_as_new = self._exchange(command, pipes)
            return facts
        finally:
            if not is_as_new:
                self._scratch.remove()

    def _request(self, command: Command) -> bytes:
        folders = {name: str(path) for name, path in command.folders().items()}
        if self._scratch:
            folders["scratch"] = str(self._scratch.path)
        if not all(path.startswith(self._prefix) for path in folders.values()):
            raise ValueError("a command's folders must lie in the sandbox's workspace")
        names = {name: path.removeprefix(self._prefix) for name, path in folders.items()}
        places = folders if self._scratch else _MOUNTED_AT
        backstop = self._other_threads + 2 * command.limits.processes
        return _encode_request(command, names, places, backstop)

    def _exchange(self, command: Command, pipes: Pipes | None) -> tuple[Facts, bool]:
        if (request := self._requests.get(command)) is None:
            request = self._requests[command] = self._request(command)
        try:
            self.channel.send(request, pipes or ())
            return _receive_reply(self.channel)
        except BaseException:
            with uninterrupted():
                self.channel.close()  # the program must be dead before its folders are removed
            raise


def _threads_that_count_against_us(level: Level) -> int:
    """RLIMIT_NPROC counts all of a user's threads, and from Linux 5.14 each namespace apart."""
    kernel = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
    if level is Level.NAMESPACES and kernel >= (5, 14):
        return 2  # the launcher and init
    return threads_on_this_host() + 1024  # room for others to start meanwhile


class _Channel:
    """The helper has its own session, so that it outlives a killed judge and can clean up.

    It takes the closing of the socket as the order to do that.
    """

    def __init__(self, argv: Sequence[str]) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            try:
                self._process = subprocess.Popen(
                    argv,
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.PIPE,
                    env={},
                    start_new_session=True,
                )
            except OSError as error:
                self._socket.close()
                raise _failure(f"cannot start {argv[0]}: {error.strerror}") from error
        self._replies = open(self._socket.fileno(), "rb", closefd=False)  # noqa: SIM115
        self.pid = self._process.pid
        self._most_cpu_seconds = hard_limit(Resource.CPU)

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


def _encode_request(
    command: Command, names: Mapping[str, str], places: Mapping[str, str], process_backstop: int
) -> bytes:
    """Each folder has a name within the workspace, and a place where the program finds it."""
    environment = command.environment()
    work = [word for step in command.work.steps(places) for word in step] if command.work else []
    words = [command.stdin or "", *command.argv, *map("=".join, environment.items())]
    folders = [names.get(folder, "") for folder in ("entry", "puzzle", "support", "scratch")]
    text = os.fsencode("\0".join([*folders, expand("\0".join(words), places), *work, ""]))
    if text.count(0) != len(folders) + len(words) + len(work):
        raise ValueError("a command cannot hold a NUL character")
    limits = command.limits
    header = _REQUEST.pack(
        round(limits.cpu_seconds * 1e6),
        round(limits.wall_seconds * 1e6),
        limits.memory_mb << 10,
        limits.output_kb << 10,
        STDERR_KEPT_BYTES,
        limits.processes,
        process_backstop,
        limits.open_files,
        (limits.scratch_mb << 20) + (command.work.weight if command.work else 0),
        stack_bytes(limits),
        command.writable,
        command.work is not None,
        len(command.argv),
        len(environment),
        len(work),
        len(text),
    )
    return header + text


def _receive_reply(channel: _Channel) -> tuple[Facts, bool]:
    """Also says whether the scratch folder is as new, and can serve the next run."""
    *header, is_as_new, out_bytes, err_bytes = _REPLY.unpack(channel.receive(_REPLY.size))
    status, exec_errno, exceeded, excess, cpu_us, wall_us, memory_kb, held_up_us = header
    killer = os.WTERMSIG(status) if os.WIFSIGNALED(status) else None
    facts = Facts(
        exit_status=None if killer else os.WEXITSTATUS(status),
        signal=killer,
        exceeded=_EXCEEDED[exceeded] or (Limit.SCRATCH if killer == signal.SIGXFSZ else None),
        cpu_us=cpu_us,
        wall_us=wall_us,
        memory_kb=memory_kb,
        stdout=channel.receive(out_bytes),
        stderr=channel.receive(err_bytes),
        start_error=os.strerror(exec_errno) if exec_errno else None,
        scratch_excess=_EXCESS[excess],
        held_up_us=held_up_us,
    )
    return facts, bool(is_as_new)


class _DiskScratch:
    """At the `landlock` level. It is removed after each run, unless the run left it as new."""

    def __init__(self, workspace: Path, user: int | None) -> None:
        self.path = new_path(workspace)
        self._user = user
        self._runs = 0  # that it has served; with none, it does not exist

    def prepare(self, *, may_reuse: bool) -> None:
        if not may_reuse or self._runs == _MOST_RUNS:
            self.remove()
        self._runs += 1
        if self._runs == 1:
            self.path.mkdir(0o700)
            if self._user is not None:
                os.chown(self.path, self._user, self._user)

    def remove(self) -> None:
        if self._runs:
            self._runs = 0
            remove_tree(self.path)

    def close(self) -> None:
        with contextlib.suppress(OSError):  # what stays goes with the workspace
            self.remove()
