"""The process that runs programs at the `none` level, with psutil and POSIX calls alone.

It is apart from the judge so that it can clean up when the judge is killed, and so that it can set
on itself the limits that a program inherits, which spares the program the cost of a fork.
"""

import contextlib
import os
import resource
import select
import signal
import socket
import time

import msgspec

from judge.sandbox.command import (
    LEAST_FILE_BYTES,
    STDERR_KEPT_BYTES,
    Facts,
    Limit,
    Limits,
    ScratchExcess,
)
from judge.sandbox.family import Family, file_weights
from judge.sandbox.rlimits import stack_bytes
from judge.sandbox.stalls import Stalls
from judge.sandbox.unisolated import LENGTH, Order, framed

_TICK_SECONDS = 0.01
_MB = 1 << 20


def serve(core: int) -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {core})
    os.umask(0o022)
    news, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.fileno(), warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    judge = socket.socket(fileno=0)
    with judge.makefile("rb") as orders, contextlib.suppress(ConnectionError):
        while (start := socket.recv_fds(judge, 1, 2))[0]:
            first_byte, pipes = start[:2]
            [size] = LENGTH.unpack(first_byte + orders.read(LENGTH.size - 1))
            order = msgspec.msgpack.decode(orders.read(size), type=Order)
            for pipe in pipes:
                os.set_inheritable(pipe, False)
            facts = _run(order, pipes, judge, news)
            for pipe in pipes:
                os.close(pipe)
            judge.sendall(framed(facts))


class _Stream:
    def __init__(self, most: int) -> None:
        self.reader, self.writer = os.pipe()
        os.set_blocking(self.reader, False)
        self.most = most
        self.kept = bytearray()
        self.seen = 0

    def read(self) -> None:
        with contextlib.suppress(BlockingIOError):
            data = os.read(self.reader, _MB)
            self.seen += len(data)
            self.kept += data[: self.most - len(self.kept)]

    def close(self) -> None:
        os.close(self.reader)
        os.close(self.writer)


def _run(order: Order, pipes: list[int], judge: socket.socket, news: socket.socket) -> Facts:
    out, err = _Stream(order.limits.output_kb << 10), _Stream(STDERR_KEPT_BYTES)
    family = Family(marker=order.scratch)
    os.chdir(order.folder)
    started = time.monotonic()
    stalls = Stalls(started, _TICK_SECONDS)

    def exceeded() -> Limit | None:
        limits = order.limits
        over = {
            Limit.PROCESSES: family.threads > limits.processes,
            Limit.OUTPUT: out.seen > out.most,
            Limit.MEMORY: family.peak_kb > limits.memory_mb << 10,
            Limit.SCRATCH: sum(file_weights(order.writable)) > order.scratch_bytes,
            Limit.CPU: family.cpu_seconds > limits.cpu_seconds,
            Limit.WALL: time.monotonic() - started > limits.wall_seconds,
        }
        return next((limit for limit, is_over in over.items() if is_over), None)

    status, limit, start_error = 127 << 8, None, None
    with contextlib.closing(out), contextlib.closing(err):
        try:
            family.leader = _spawn(order, pipes, out, err)
        except OSError as error:
            start_error = error.strerror
        else:
            next_tick = started + _TICK_SECONDS
            try:
                while not (limit or family.has_ended()):
                    sources = [judge.fileno(), news.fileno(), out.reader, err.reader]
                    ready = select.select(sources, [], [], _TICK_SECONDS)[0]
                    if judge.fileno() in ready or (pipes and _has_no_reader(pipes[1])):
                        break
                    if news.fileno() in ready:
                        news.recv(4096)
                    out.read()
                    err.read()
                    if time.monotonic() >= next_tick or out.seen > out.most:
                        family.look()
                        stalls.note(family)
                        limit = exceeded()
                        next_tick = time.monotonic() + _TICK_SECONDS
            finally:
                status = family.end()
        out.read()
        err.read()
    killer = os.WTERMSIG(status) if os.WIFSIGNALED(status) else None
    limit = limit or exceeded()
    wall_seconds = time.monotonic() - started
    if wall_seconds >= _TICK_SECONDS:
        stalls.note(family)
    return Facts(
        exit_status=None if killer else os.WEXITSTATUS(status),
        signal=killer,
        exceeded=limit,
        cpu_us=round(family.cpu_seconds * 1e6),
        wall_us=round(wall_seconds * 1e6),
        memory_kb=family.peak_kb,
        stdout=bytes(out.kept),
        stderr=bytes(err.kept),
        start_error=start_error,
        scratch_excess=_scratch_excess(order) if limit is Limit.SCRATCH else None,
        held_up_us=round(stalls.total_seconds() * 1e6),
    )


def _has_no_reader(pipe: int) -> bool:
    watcher = select.poll()
    watcher.register(pipe, 0)
    return bool(watcher.poll(0))


def _scratch_excess(order: Order) -> ScratchExcess | None:
    least_bytes = sum(LEAST_FILE_BYTES for _ in file_weights(order.writable))
    return ScratchExcess.TOO_MANY if least_bytes > order.scratch_bytes else None


def _spawn(order: Order, pipes: list[int], out: _Stream, err: _Stream) -> int:
    usual = _set_soft_limits(_inherited_limits(order.limits))
    try:
        return os.posix_spawn(
            order.argv[0],
            order.argv,
            order.env,
            file_actions=[
                (os.POSIX_SPAWN_OPEN, 0, order.stdin, os.O_RDONLY, 0),
                (os.POSIX_SPAWN_DUP2, out.writer, 1),
                (os.POSIX_SPAWN_DUP2, err.writer, 2),
                *((os.POSIX_SPAWN_DUP2, pipe, number) for number, pipe in enumerate(pipes)),
            ],
            setpgroup=0,
            setsigdef=(signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT, signal.SIGHUP),
        )
    finally:
        _set_soft_limits(usual)


def _inherited_limits(limits: Limits) -> dict[int, int]:
    return {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_STACK: stack_bytes(limits),
        resource.RLIMIT_FSIZE: (limits.scratch_mb + 1) * _MB,
        resource.RLIMIT_NOFILE: limits.open_files,
    }


def _set_soft_limits(wanted: dict[int, int]) -> dict[int, int]:
    before = {}
    for kind, value in wanted.items():
        before[kind], hard = resource.getrlimit(kind)
        soft = value if hard == resource.RLIM_INFINITY else min(value, hard)
        with contextlib.suppress(ValueError, OSError):  # macOS has bounds of its own
            resource.setrlimit(kind, (soft, hard))
    return before
