"""The `namespaces` and `landlock` levels, which run programs through the launcher."""

import contextlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

from judge.errors import HostError
from judge.files.interrupts import uninterrupted
from judge.files.tree import digest_of
from judge.sandbox import identity, protocol
from judge.sandbox.base import Accounting, Cancelled, Level, Sandbox, SandboxError
from judge.sandbox.cgroup import Cgroup
from judge.sandbox.channel import Channel
from judge.sandbox.command import Command, Facts, Pipes, View
from judge.sandbox.rlimits import threads_on_this_host
from judge.sandbox.scratch import DiskScratch
from judge.sandbox.view import landlock_steps, mount_steps, system_stamp

_MOST_LAUNCHERS = 24
_MOUNTED_AT = {"entry": "/entry", "puzzle": "/puzzle", "support": "/support", "scratch": "/tmp"}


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

    def _hang_up(self) -> None:
        for launcher in list(self._launchers.values()):
            launcher.channel.hang_up()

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
        self._scratch: DiskScratch | None = None
        with contextlib.ExitStack() as stack:
            if isolation.level is Level.LANDLOCK:
                self._scratch = DiskScratch(isolation.workspace, isolation.user)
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
            self.channel = Channel(list(map(str, argv)), env={})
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
        return protocol.encode_request(command, names, places, backstop)

    def _exchange(self, command: Command, pipes: Pipes | None) -> tuple[Facts, bool]:
        if (request := self._requests.get(command)) is None:
            request = self._requests[command] = self._request(command)
        try:
            self.channel.send(request, pipes or ())
            return protocol.receive_reply(self.channel)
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
