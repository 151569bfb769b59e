"""Why an entry gives no program."""

from judge.errors import JudgeError
from judge.files.printable import printable
from judge.sandbox.command import Facts


class BuildError(JudgeError):
    """An entry gives no program, through its own fault.

    `reason` is one line and quotes no source, so it can be published. `log` does quote source.
    Both are safe to print. `facts` are those of the build's command, if that is what failed.
    """

    def __init__(
        self, problem: str, remedy: str = "", log: str = "", facts: Facts | None = None
    ) -> None:
        super().__init__(problem, remedy, log, facts)
        self.problem = printable(problem)
        self.remedy = printable(remedy)
        self.log = printable(log, keep="\n\t")
        self.facts = facts

    @property
    def reason(self) -> str:
        return f"{self.problem}; {self.remedy}" if self.remedy else self.problem

    def __str__(self) -> str:
        return self.reason
