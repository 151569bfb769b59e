"""Why an entry gives no program."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from judge.errors import Fault, JudgeError
from judge.files.printable import printable
from judge.sandbox.command import Facts

ManifestKey: TypeAlias = Literal["main", "language", "run"]


@dataclass(frozen=True)
class SentFault(Fault):
    """In what an entrant sent. Its `remedy` is for the organiser who files it."""

    senders_remedy: str


class BuildError(JudgeError):
    """An entry gives no program, through its own fault.

    `reason` is one line and quotes no source, so it can be published. `log` does quote source.
    Both are safe to print. `facts` are those of the build's command, if that is what failed.
    `settled_by` is the key of entry.yaml that the remedy asks for. A package has no such file.
    """

    def __init__(
        self,
        problem: str,
        remedy: str = "",
        log: str = "",
        facts: Facts | None = None,
        settled_by: ManifestKey | None = None,
    ) -> None:
        super().__init__(problem, remedy, log, facts, settled_by)
        self.problem = printable(problem)
        self.remedy = printable(remedy)
        self.log = printable(log, keep="\n\t")
        self.facts = facts
        self.settled_by = settled_by

    @property
    def reason(self) -> str:
        return f"{self.problem}; {self.remedy}" if self.remedy else self.problem

    def __str__(self) -> str:
        return self.reason


class OverLimitError(BuildError):
    """It has too many bytes or files."""
