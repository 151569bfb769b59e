"""Keeping Ctrl-C out of the few steps in which it would leave something behind."""

import contextlib
import signal
import threading
from collections.abc import Iterator


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """A signal that would raise an exception does so only after the block.

    A signal mask would not do: another thread can take the signal, and Python still raises here.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    postponed: list[int] = []
    usual = {
        number: signal.signal(number, lambda number, _: postponed.append(number))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        if callable(signal.getsignal(number))
    }
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
        if postponed:
            signal.raise_signal(postponed[0])
