"""Putting into words how a compiler, or another tool, ended."""

import signal

from judge.files.printable import printable
from judge.sandbox.command import (
    DEEPEST_FOLDER,
    LEAST_FILE_BYTES,
    STDERR_KEPT_BYTES,
    Facts,
    Limit,
    Limits,
    ScratchExcess,
)


def failure_of(facts: Facts, limits: Limits) -> str | None:
    """What completes "it ...", or None after a success."""
    if facts.scratch_excess is not None:
        most_files = (limits.scratch_mb << 20) // LEAST_FILE_BYTES
        return {
            ScratchExcess.TOO_MANY: f"went over its limit of {most_files} files and folders",
            ScratchExcess.TOO_DEEP: f"nested folders more than {DEEPEST_FOLDER} deep",
            ScratchExcess.UNREADABLE: "made an unreadable folder, whose size cannot be checked",
        }[facts.scratch_excess]
    if facts.exceeded is not None:
        limit = {
            Limit.CPU: f"{limits.cpu_seconds:g} s of CPU time",
            Limit.WALL: f"{limits.wall_seconds:g} s of wall time",
            Limit.MEMORY: f"{limits.memory_mb} MB of memory",
            Limit.OUTPUT: f"{limits.output_kb} KB of output",
            Limit.PROCESSES: f"{limits.processes} processes and threads",
            Limit.SCRATCH: f"{limits.scratch_mb} MB of files",
        }[facts.exceeded]
        return f"went over its limit of {limit}"
    if facts.start_error is not None:
        return f"could not start ({facts.start_error})"
    if facts.signal is not None:
        return f"was killed by signal {facts.signal} ({signal.strsignal(facts.signal)})"
    return f"failed with exit status {facts.exit_status}" if facts.exit_status else None


def log_of(facts: Facts) -> str:
    """Both streams, bounded and safe to print."""
    streams = (facts.stdout[:STDERR_KEPT_BYTES], facts.stderr)
    return printable(b"\n".join(text.rstrip() for text in streams if text.strip()), keep="\n\t")


def first_line(log: str) -> str:
    return log.strip().partition("\n")[0][:200]
