"""The errors that a user can mend. The library raises them; only the command line exits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

_NAMES_SHOWN = 5


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong in one file."""

    path: Path | str
    line: int | None
    problem: str
    remedy: str

    @property
    def place(self) -> str:
        return f"{self.path}" if self.line is None else f"{self.path}:{self.line}"

    def __str__(self) -> str:
        return f"{self.place}: {self.problem}; {self.remedy}"


def some_of(names: Sequence[str]) -> str:
    """A list for a sentence, cut short if it is long."""
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + f" and {more} more" * (more > 0)


def did_you_mean(name: str, known: Iterable[str], otherwise: str) -> str:
    """The remedy for a name that is not among those known."""
    import difflib  # every command imports this module, and few need that one

    close = difflib.get_close_matches(name[:200], known, n=1)
    return f"did you mean '{close[0]}'?" if close else otherwise


class JudgeError(Exception):
    """An error that is shown as a message, never as a traceback."""


class InputError(JudgeError):
    """Files that the user gave us are at fault."""

    def __init__(self, *faults: Fault) -> None:
        super().__init__(*faults)
        self.faults = faults

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


class HostError(JudgeError):
    """This machine cannot do what was asked. Never an entrant's fault."""

    def __init__(self, problem: str, remedy: str) -> None:
        super().__init__(problem, remedy)
        self.problem = problem
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.problem}; {self.remedy}"


class InvalidValueError(ValueError):
    """Raised where the file is not known. Whoever read the value makes a `Fault` of it.

    `keys` lead to the value in its file, if the reader cannot tell.
    """

    def __init__(self, problem: str, remedy: str, keys: tuple[str, ...] = ()) -> None:
        super().__init__(problem, remedy, keys)
        self.problem = problem
        self.remedy = remedy
        self.keys = keys

    def __str__(self) -> str:
        return f"{self.problem}; {self.remedy}"
