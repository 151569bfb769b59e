"""Asking the kernel about Landlock."""

import ctypes

_CREATE_RULESET, _GET_VERSION = 444, 1


def offered_version() -> int:
    """0 if there is no Landlock. For Linux only."""
    arguments = map(ctypes.c_long, (_CREATE_RULESET, 0, 0, _GET_VERSION))
    return max(0, int(ctypes.CDLL(None).syscall(*arguments)))
