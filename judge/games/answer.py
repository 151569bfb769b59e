"""An entry's output as numbered lines, the forms that games ask for, and a bounded display."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from typing import NamedTuple

from judge.files.printable import printable
from judge.games.base import Accepted, Rejected
from judge.results import Line

NONE = b"none"
MAX_DISPLAY_LINES = 400
MAX_DISPLAY_BYTES = 70  # of one line
_LINES_AFTER_FAULT = 3


class Answer(NamedTuple):
    """The lines of an output that are not blank, trimmed."""

    lines: list[bytes]
    printed: list[bytes]  # the blank ones too

    def line_number(self, index: int) -> int:
        """Where `lines[index]` is in the output, as an editor would count."""
        return self.numbers()[index]

    def numbers(self) -> Sequence[int]:
        if all(self.printed[: len(self.lines)]):
            return range(1, len(self.lines) + 1)
        return [number for number, line in enumerate(self.printed, 1) if line]


def read_answer(output: bytes) -> Answer:
    printed = [line.strip(b" \t\r") for line in output.removeprefix(BOM_UTF8).split(b"\n")]
    return Answer([line for line in printed if line], printed)


def shown(line: bytes) -> str:
    """A long one is cut between words if it can be: half a number would pass for a number."""
    if len(line) <= MAX_DISPLAY_BYTES:
        return printable(line)
    if words := re.match(rb"(?s)(.*\S)\s", line[: MAX_DISPLAY_BYTES + 1]):
        return f"{printable(words[1])} ..."
    return f"{printable(line[:MAX_DISPLAY_BYTES])}..."


def form_fault(line: bytes, what: str) -> str | None:
    """Why a line of a ladder, or of whatever `what` says, is not even a word."""
    if line == NONE:
        return f"'none' means no {what} only as the whole output"
    if line.isalpha():
        return None if line.islower() else f"'{shown(line)}' has capitals; print lower case"
    if len(line.split(maxsplit=1)) > 1:
        return f"'{shown(line)}' is not a single word; print one word a line and nothing else"
    return f"'{shown(line)}' has characters other than a-z; print nothing but the {what}"


def check_one_line(
    output: bytes, what: str, fault: Callable[[bytes], str | None]
) -> Accepted | Rejected:
    """For a game whose answer is one line, and scores 0."""
    answer = read_answer(output)
    if not answer.lines:
        return Rejected(f"printed nothing; expected {what}, or 'none'", ())
    if len(answer.lines) > 1:
        reason = f"line {answer.line_number(1)}: print one line only: {what}, or 'none'"
        return Rejected(reason, display(answer, faulty=1))
    if cause := fault(answer.lines[0]):
        return Rejected(cause, display(answer, faulty=0))
    return Accepted(0, display(answer))


def display(
    answer: Answer | Sequence[bytes],
    marks: Callable[[int], tuple[int, ...]] = lambda _: (),
    faulty: int | None = None,
) -> tuple[Line, ...]:
    """The lines up to just past the faulty one. Of too many, the middle is left out."""
    lines = answer.lines if isinstance(answer, Answer) else answer
    numbers = answer.numbers() if isinstance(answer, Answer) else range(1, len(lines) + 1)
    stop = len(lines) if faulty is None else min(len(lines), faulty + 1 + _LINES_AFTER_FAULT)

    def show(indexes: range) -> list[Line]:
        return [Line(shown(lines[n]), marks(n), n == faulty, numbers[n]) for n in indexes]

    def gap(count: int) -> list[Line]:
        return [Line(f"({count} more line{'s' * (count > 1)})")] if count else []

    head = min(stop, MAX_DISPLAY_LINES // 2)
    tail = max(head, stop - MAX_DISPLAY_LINES // 2)
    return (
        *show(range(head)),
        *gap(tail - head),
        *show(range(tail, stop)),
        *gap(len(lines) - stop),
    )
