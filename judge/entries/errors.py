"""Why an entry gives no program."""

from judge.errors import JudgeError
from judge.files.printable import printable
from judge.sandbox.command import Limit


class BuildError(JudgeError):
    """An entry gives no program, through its own fault.

    `reason` is one line and quotes no source, so it can be published. `log` does quote source.
    Both are safe to print. `exceeded` is the limit that stopped the build, if one did.
    """

    def __init__(
        self, problem: str, remedy: str = "", log: str = "", exceeded: Limit | None = None
    ) -> None:
        super().__init__(problem, remedy, log, exceeded)
        self.problem = printable(problem)
        self.remedy = printable(remedy)
        self.log = printable(log, keep="\n\t")
        self.exceeded = exceeded

    @property
    def reason(self) -> str:
        return f"{self.problem}; {self.remedy}" if self.remedy else self.problem

    def __str__(self) -> str:
        return self.reason
