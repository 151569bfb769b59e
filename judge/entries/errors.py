"""Why an entry gives no program: through its own fault, or for want of a tool."""

from judge.errors import HostError, JudgeError
from judge.files.printable import printable
from judge.sandbox.command import Limit


class BuildError(JudgeError):
    """An entry gives no program, through its own fault.

    `reason` is one line and quotes no source, so it can be published. `log` does quote source.
    Both are safe to print. `exceeded` is the limit that stopped the build, if one did.
    """

    def __init__(self, reason: str, log: str = "", exceeded: Limit | None = None) -> None:
        super().__init__(reason, log, exceeded)
        self.reason = printable(reason)
        self.log = printable(log, keep="\n\t")
        self.exceeded = exceeded

    def __str__(self) -> str:
        return self.reason


class UnusableError(HostError):
    """A tool is missing or broken. Unlike other faults of the host, a second try is no use."""
