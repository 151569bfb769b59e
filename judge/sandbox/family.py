"""A program and its descendants, as far as psutil can tell without a sandbox."""

import contextlib
import os
import resource
import signal
import sys
from collections.abc import Iterable, Iterator

import psutil

from judge.sandbox.command import LEAST_FILE_BYTES

_GONE = (psutil.Error, OSError)


class Family:
    """A new process belongs if its group, its parent or its TMPDIR says so."""

    def __init__(self, marker: str) -> None:
        self.leader = 0
        self.threads = 0
        self.peak_kb = 0
        self.cpu_seconds = 0.0
        self.cpu_seconds_with_waited = 0.0  # takes in children too brief for a poll to see
        self.is_runnable = False
        self._marker = marker
        self._strangers = set(psutil.pids())
        self._members: dict[int, psutil.Process] = {}
        self._cpu_seen: dict[psutil.Process, float] = {}
        self._ending: tuple[int, resource.struct_rusage] | None = None

    def has_ended(self) -> bool:
        if self._ending is None:
            pid, status, usage = os.wait4(self.leader, os.WNOHANG)
            self._ending = (status, usage) if pid else None
        return self._ending is not None

    def look(self) -> None:
        """Bring the figures up to date."""
        # First, since a program that wakes while we look has to wait for us.
        self.is_runnable = any(map(_is_runnable, self._members.values()))
        self._find_members()
        threads = resident_bytes = 0
        with_waited = 0.0
        for member in self._members.values():
            with contextlib.suppress(*_GONE), member.oneshot():
                self._cpu_seen[member] = sum(member.cpu_times()[:2])
                with_waited += sum(member.cpu_times()[:4])
                threads += member.num_threads()
                resident_bytes += member.memory_info().rss
        self.threads = threads
        self.peak_kb = max(self.peak_kb, resident_bytes >> 10)
        self.cpu_seconds = sum(self._cpu_seen.values())
        self.cpu_seconds_with_waited = max(self.cpu_seconds, with_waited)

    def end(self) -> int:
        """Kill them all, and return the leader's wait status."""
        unwaited_seconds = 0.0
        self._signal_group(signal.SIGSTOP)
        killed: set[psutil.Process] = set()
        while self._find_members() and (living := set(self._members.values()) - killed):
            for member in living:
                with contextlib.suppress(*_GONE):
                    if member.pid != self.leader:
                        unwaited_seconds += sum(member.cpu_times()[:4])
                with contextlib.suppress(*_GONE):
                    member.kill()
            killed |= living
        self._signal_group(signal.SIGKILL)
        status, usage = self._ending or os.wait4(self.leader, 0)[1:]
        waited_seconds = usage.ru_utime + usage.ru_stime
        self.cpu_seconds = max(self.cpu_seconds, waited_seconds + unwaited_seconds)
        self.cpu_seconds_with_waited = max(self.cpu_seconds, self.cpu_seconds_with_waited)
        self.is_runnable = False
        # A spawned process inherits our own peak, so only a higher one is the program's.
        if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
            unit_bytes = 1 if sys.platform == "darwin" else 1024
            self.peak_kb = max(self.peak_kb, usage.ru_maxrss * unit_bytes >> 10)
        return status

    def _signal_group(self, number: int) -> None:
        with contextlib.suppress(OSError):
            os.killpg(self.leader, number)

    def _find_members(self) -> bool:
        pids = set(psutil.pids())
        self._strangers &= pids
        self._members = {pid: member for pid, member in self._members.items() if pid in pids}
        for pid in sorted(pids - self._strangers - self._members.keys()):
            with contextlib.suppress(*_GONE):
                process = psutil.Process(pid)
                if (
                    os.getpgid(pid) == self.leader
                    or process.ppid() in self._members
                    or process.environ().get("TMPDIR") == self._marker
                ):
                    self._members[pid] = process
        return bool(self._members)


def _is_runnable(process: psutil.Process) -> bool:
    """In any thread. Only Linux tells that apart from being asleep."""
    if sys.platform != "linux":
        return False
    with contextlib.suppress(OSError):
        for thread in os.listdir(f"/proc/{process.pid}/task"):
            with open(f"/proc/{process.pid}/task/{thread}/stat", "rb") as stat:
                if stat.read().rpartition(b") ")[2].startswith(b"R"):
                    return True
    return False


def file_weights(tops: Iterable[str]) -> Iterator[int]:
    """The bytes that each file beneath these folders counts as."""
    folders = list(tops)
    for folder in folders:
        with contextlib.suppress(OSError), os.scandir(folder) as listing:
            for item in listing:
                yield max(item.stat(follow_symlinks=False).st_blocks * 512, LEAST_FILE_BYTES)
                if item.is_dir(follow_symlinks=False):
                    folders.append(item.path)
