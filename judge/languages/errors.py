"""Why a language cannot be judged on this host."""

from judge.errors import HostError


class UnusableToolError(HostError):
    """A tool is missing or broken. Unlike other faults of the host, a second try is no use."""


class MissingToolError(UnusableToolError):
    """None of a language's programs is installed. One that lacks a helper is broken instead."""
