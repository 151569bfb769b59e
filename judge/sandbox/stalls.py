"""For how long the host kept a program from running, at the `none` level.

launcher/stalls.c explains the method. Here CPU time comes in steps of 10 ms, too coarse to tell
that a tick is only a little late.
"""

import contextlib
import os
import time

from judge.sandbox.family import Family

_LATE_SECONDS, _VERY_LATE_SECONDS = 0.03, 0.1


class Stalls:
    def __init__(self, started: float, tick_seconds: float) -> None:
        self._tick_seconds = tick_seconds
        self._at = started
        self._used = time.process_time()
        self._was_runnable = False
        self._stopped = self._crowded = self._lost = 0.0
        self._idle_before: float | None = None

    def note(self, family: Family) -> None:
        now, used = time.monotonic(), time.process_time() + family.cpu_seconds_with_waited
        lost = now - self._at - (used - self._used)
        late = min(lost, now - self._at - self._tick_seconds)
        wants_core = family.is_runnable and self._was_runnable
        if late < (_LATE_SECONDS if wants_core else _VERY_LATE_SECONDS):
            late = 0
        self._stopped += late
        if self._idle_before is not None:
            self._lost += lost
            self._crowded += lost - late if wants_core else 0
        elif family.is_runnable:
            self._idle_before = _idle_seconds()
        self._at, self._used, self._was_runnable = now, used, family.is_runnable

    def total_seconds(self) -> float:
        if self._idle_before is None or (idle := _idle_seconds()) is None:
            return self._stopped
        return self._stopped + max(0, min(self._crowded, self._lost - (idle - self._idle_before)))


def _idle_seconds() -> float | None:
    """Of our core. Only on Linux does a run have one."""
    if not hasattr(os, "sched_getaffinity"):
        return None
    label = f"cpu{min(os.sched_getaffinity(0))} "
    with contextlib.suppress(OSError), open("/proc/stat") as lines:
        for line in lines:
            if line.startswith(label):
                return sum(map(int, line.split()[4:6])) / os.sysconf("SC_CLK_TCK")
    return None
