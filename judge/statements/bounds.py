"""Work on a stranger's file, in a process that is stopped if it takes too much.

No library promises to be quick on a statement. So a module that reads one is started as a process
of its own by `done_apart`, and answers with `do_jobs`.
"""

import os
import resource
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec

from judge.contest.model import Package
from judge.contest.package.metadata import Metadata
from judge.errors import HostError
from judge.files.printable import printable

CPU_SECONDS = 20  # for all the statements of one package

_MEMORY_BYTES = 2 << 30
_WAIT_FACTOR = 6  # the machine may be busy

_Result = TypeVar("_Result")


class Job(msgspec.Struct, frozen=True):
    path: bytes
    metadata: Metadata
    statements: list[str]
    cpu_seconds: int = CPU_SECONDS


def job_for(package: Package, statements: list[str]) -> Job:
    return Job(os.fsencode(package.files.path), package.metadata, statements, CPU_SECONDS)


def done_apart(module: str, jobs: Sequence[Job], kind: type[_Result]) -> list[_Result | None]:
    """None for a job that took too much. Raises HostError if none can be done on this machine."""
    if not any(job.statements for job in jobs):
        return [kind() for _ in jobs]
    top = str(Path(__file__).parents[2])
    done = subprocess.run(
        [sys.executable, "-P", "-m", module],
        input=msgspec.msgpack.encode(jobs),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join([top, *filter(None, sys.path)])},
    )
    if done.returncode:
        cause = printable(done.stderr.strip().rpartition(b"\n")[2])
        raise HostError(f"statements cannot be read ({cause})", "install the judge again")
    return [
        msgspec.msgpack.decode(each, type=kind) if each else None
        for each in msgspec.msgpack.decode(done.stdout, type=list[bytes | None])
    ]


def do_jobs(work: Callable[[Job], msgspec.Struct]) -> None:
    def encoded(job: Job) -> bytes:
        return msgspec.msgpack.encode(work(job))

    jobs = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=list[Job])
    results = [bounded(partial(encoded, each), each.cpu_seconds) for each in jobs]
    sys.stdout.buffer.write(msgspec.msgpack.encode(results))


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
