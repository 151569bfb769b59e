"""Work on a stranger's file, in a process that is stopped if it takes too much."""

import os
import resource
import signal
import traceback
from collections.abc import Callable
from contextlib import suppress

_MEMORY_BYTES = 2 << 30
_WAIT_FACTOR = 6  # the machine may be busy


def lower(limit: int, most: int) -> None:
    with suppress(ValueError):  # it is lower already
        resource.setrlimit(limit, (most, most))


def bounded(work: Callable[[], bytes], cpu_seconds: int) -> bytes | None:
    """None if it failed. It forks, so it is for a process with no other thread."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            os.dup2(writing, 1)
            os.closerange(3, 1024)
            lower(resource.RLIMIT_CORE, 0)
            lower(resource.RLIMIT_CPU, cpu_seconds)
            lower(resource.RLIMIT_AS, _MEMORY_BYTES)
            signal.alarm(_WAIT_FACTOR * cpu_seconds)
            with open(1, "wb") as stream:
                stream.write(work())
            os._exit(0)
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(1)
    os.close(writing)
    with open(reading, "rb") as stream:
        made = stream.read()
    return None if os.waitpid(child, 0)[1] else made
