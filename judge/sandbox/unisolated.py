"""The `none` level, for entries that you trust: resource limits, a clock and `wait4`."""

import contextlib
import errno
import math
import os
import resource
import select
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from pathlib import Path
from typing import IO

import psutil

from judge.files.interrupts import uninterrupted
from judge.files.tree import digest_of
from judge.sandbox.base import Cancelled, Level, Sandbox, SandboxError, keeping_to
from judge.sandbox.command import STDERR_KEPT_BYTES, Command, Facts, Limit, Limits, Pipes, expand
from judge.sandbox.rlimits import Resource, hard_limit, stack_bytes
from judge.sandbox.view import system_stamp
from judge.sandbox.workspace import new_path, remove_tree

_TICK_SECONDS = 0.01
_FROZEN_SECONDS = 0.1  # a tick that is this late was held up, and the program with it
_MB = 1 << 20
# Until it has started, another thread's child shares the files that we are writing. A program that
# is open for writing cannot be run.
_STARTING = threading.Lock()


class UnisolatedSandbox(Sandbox):
    def __init__(self, workspace: Path, core: int) -> None:
        self.level = Level.NONE
        self.workspace = workspace
        self.fingerprint = digest_of(system_stamp())
        self._core = core

    def run(self, command: Command, pipes: Pipes | None = None) -> Facts:
        try:
            with contextlib.ExitStack() as stack:
                with uninterrupted():
                    (scratch := new_path(self.workspace)).mkdir(0o700)
                    stack.callback(remove_tree, scratch)
                    folders = command.folders() | {"scratch": scratch}
                    places = {name: str(path) for name, path in folders.items()}
                    folder = command.work.make(places) if command.work else command.entry
                    if not os.access(program := folder / expand(command.argv[0], places), os.X_OK):
                        return _not_started(errno.EACCES if program.exists() else errno.ENOENT)
                    with keeping_to({self._core}):
                        process = stack.enter_context(_start(command, folder, places, pipes))
                    running = stack.enter_context(contextlib.ExitStack())
                    running.callback((run := _Run(process, command.limits, pipes)).end)
                with running:
                    while not (self._cancelled or run.is_over()):
                        run.wait()
                given_bytes = command.work.weight if command.work else 0
                facts = run.facts(written_bytes=_weight_of(scratch) - given_bytes)
        except OSError as error:
            raise SandboxError(str(error)) from error
        if self._cancelled:
            raise Cancelled
        return facts

    def _another(self) -> Sandbox:
        return UnisolatedSandbox(self.workspace, self._core)


def _weight_of(top: Path) -> int:
    total = 0
    for folder, _, names in os.walk(top):
        with contextlib.suppress(OSError):
            total += sum(Path(folder, name).lstat().st_blocks * 512 for name in names)
    return total


def _not_started(number: int) -> Facts:
    return Facts(
        exit_status=127,
        signal=None,
        exceeded=None,
        cpu_us=0,
        wall_us=0,
        memory_kb=0,
        stdout=b"",
        stderr=b"",
        start_error=os.strerror(number),
    )


def _start(
    command: Command, folder: Path, places: Mapping[str, str], pipes: Pipes | None
) -> subprocess.Popen[bytes]:
    """A shell sets the limits. Python would have to fork for that, which its threads forbid."""
    limits = command.limits
    wanted = (
        ("s", Resource.STACK, stack_bytes(limits), 1024),
        ("f", Resource.FILE_SIZE, (limits.scratch_mb + 1) * _MB, 512),
        ("n", Resource.OPEN_FILES, limits.open_files, 1),
        ("t", Resource.CPU, math.ceil(limits.cpu_seconds) + 1, 1),
    )
    settings = "".join(
        f"ulimit -{option} {min(value, hard_limit(what)) // unit}; "
        for option, what, value, unit in wanted
    )
    script = f'{{ ulimit -c 0; {settings}}} 2>/dev/null; exec "$@"'  # macOS has bounds of its own
    with open(folder / expand(command.stdin or os.devnull, places), "rb") as stdin, _STARTING:
        return subprocess.Popen(
            ["/bin/sh", "-c", script, "sh", *(expand(word, places) for word in command.argv)],
            env={name: expand(value, places) for name, value in command.environment().items()},
            cwd=folder,
            stdin=pipes.input if pipes else stdin,
            stdout=pipes.output if pipes else subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            umask=0o022,
        )


class _Stream:
    def __init__(self, pipe: IO[bytes] | None, most: int) -> None:
        self.reader = pipe.fileno() if pipe else None  # None once it has ended
        self.kept = bytearray()
        self.is_cut = False
        self._most = most
        if self.reader is not None:
            os.set_blocking(self.reader, False)

    def read(self) -> None:
        if self.reader is not None:
            with contextlib.suppress(BlockingIOError):
                data, room = os.read(self.reader, _MB), self._most - len(self.kept)
                self.kept += data[:room]
                self.is_cut |= len(data) > room
                self.reader = self.reader if data else None


class _Run:
    """Only the first process is watched. The others count when they have been waited for."""

    def __init__(self, process: subprocess.Popen[bytes], limits: Limits, pipes: Pipes | None):
        self._process, self._limits, self._pipes = process, limits, pipes
        self._out = _Stream(process.stdout, limits.output_kb << 10)
        self._err = _Stream(process.stderr, STDERR_KEPT_BYTES)
        self._started = time.monotonic()
        self._wall = self._cpu = self._looked = self._runnable = 0.0  # in seconds
        self._peak_kb = 0
        self._is_wanted = True

    def is_over(self) -> bool:
        return self._reaped(os.WNOHANG) or not self._is_wanted or self._exceeded() is not None

    def wait(self) -> None:
        """Until there is output, or for a tick. The end of its output tells that it is ending."""
        readers = [each.reader for each in (self._out, self._err) if each.reader is not None]
        watcher = select.poll()
        for reader in readers:
            watcher.register(reader, select.POLLIN)
        if self._pipes:
            watcher.register(self._pipes.output, 0)  # which tells only that nobody reads it
        news = watcher.poll(1000 * _TICK_SECONDS if readers else 1)
        self._is_wanted = all(descriptor in readers for descriptor, _ in news)
        self._read()
        if self._wall - self._looked >= _TICK_SECONDS:
            self._look()

    def end(self) -> None:
        with uninterrupted():
            with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS: only zombies
                os.killpg(self._process.pid, signal.SIGKILL)
            self._reaped(0)
            self._read()

    def facts(self, written_bytes: int) -> Facts:
        status = self._process.returncode
        wrote_too_much = status == -signal.SIGXFSZ or written_bytes > self._limits.scratch_mb * _MB
        return Facts(
            exit_status=status if status >= 0 else None,
            signal=-status if status < 0 else None,
            exceeded=self._exceeded() or (Limit.SCRATCH if wrote_too_much else None),
            cpu_us=round(self._cpu * 1e6),
            wall_us=round(self._wall * 1e6),
            memory_kb=self._peak_kb,
            stdout=bytes(self._out.kept),
            stderr=bytes(self._err.kept),
            held_up_us=round(max(0, self._runnable - self._cpu) * 1e6),
        )

    def _read(self) -> None:
        self._out.read()
        self._err.read()
        self._wall = time.monotonic() - self._started

    def _look(self) -> None:
        passed, self._looked = self._wall - self._looked, self._wall
        with (
            contextlib.suppress(psutil.Error),
            (first := psutil.Process(self._process.pid)).oneshot(),
        ):
            self._cpu = max(self._cpu, sum(first.cpu_times()[:4]))
            self._peak_kb = max(self._peak_kb, first.memory_info().rss >> 10)
            # Only Linux tells a process that wants a core from one that sleeps.
            is_runnable = sys.platform == "linux" and first.status() == psutil.STATUS_RUNNING
            self._runnable += passed if is_runnable or passed > _FROZEN_SECONDS else 0

    def _reaped(self, flags: int) -> bool:
        if self._process.returncode is None:
            pid, status, usage = os.wait4(self._process.pid, flags)
            if not pid:
                return False
            self._process.returncode = os.waitstatus_to_exitcode(status)
            self._cpu = max(self._cpu, usage.ru_utime + usage.ru_stime)
            # A new process inherits our own peak, so only a higher one is the program's.
            if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
                unit_bytes = 1 if sys.platform == "darwin" else 1024
                self._peak_kb = max(self._peak_kb, usage.ru_maxrss * unit_bytes >> 10)
        return True

    def _exceeded(self) -> Limit | None:
        over = {
            Limit.OUTPUT: self._out.is_cut,
            Limit.MEMORY: self._peak_kb > self._limits.memory_mb << 10,
            Limit.CPU: self._cpu > self._limits.cpu_seconds,
            Limit.WALL: self._wall > self._limits.wall_seconds,
        }
        return next((limit for limit, is_over in over.items() if is_over), None)
