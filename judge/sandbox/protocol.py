"""The launcher's wire format. launcher/launcher.h and launcher/protocol.c are the other side."""

import os
import signal
import struct
from collections.abc import Mapping

from judge.sandbox.channel import Channel
from judge.sandbox.command import STDERR_KEPT_BYTES, Command, Facts, Limit, ScratchExcess, expand
from judge.sandbox.rlimits import stack_bytes

_REQUEST = struct.Struct("=16Q")
_REPLY = struct.Struct("=11Q")
_EXCEEDED = (
    None,
    Limit.CPU,
    Limit.WALL,
    Limit.MEMORY,
    Limit.OUTPUT,
    Limit.PROCESSES,
    Limit.SCRATCH,
)
_EXCESS = (None, None, ScratchExcess.TOO_MANY, ScratchExcess.TOO_DEEP, ScratchExcess.UNREADABLE)


def encode_request(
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


def receive_reply(channel: Channel) -> tuple[Facts, bool]:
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
