"""An entry's output as numbered lines, the forms that games ask for, and a bounded display."""

import re
from abc import ABC, abstractmethod
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import ClassVar, NamedTuple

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

    def numbers(self) -> Sequence[int]:
        """Where each of `lines` is in the output, as an editor would count."""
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


def _form_fault(line: bytes, what: str) -> str | None:
    """Why a line of a ladder, or of whatever `what` says, is not even a word."""
    if line == NONE:
        return f"'none' means no {what} only as the whole output"
    if line.isalpha():
        return None if line.islower() else f"'{shown(line)}' has capitals; print lower case"
    if len(line.split(maxsplit=1)) > 1:
        return f"'{shown(line)}' is not a single word; print one word a line and nothing else"
    return f"'{shown(line)}' has characters other than a-z; print nothing but the {what}"


@dataclass(frozen=True)
class Chain(ABC):
    """A question whose answer is a word a line, each a step from the one before."""

    noun: ClassVar[str]

    words: Collection[str]
    start: str
    end: str | None  # None if it ends at any word of one letter
    exists: bool

    @abstractmethod
    def step_fault(self, before: str, after: str) -> str | None:
        """Why it is no step."""

    @abstractmethod
    def marks(self, words: Sequence[str], index: int, faulty: int) -> tuple[int, ...]:
        """The letters to point out in one of the words. Those before the `faulty` one are right."""

    def is_step(self, before: str, after: str) -> bool:
        return self.step_fault(before, after) is None

    def ends_at(self, word: str) -> bool:
        return word == self.end if self.end else len(word) == 1


def check_chain(chain: Chain, output: bytes) -> Accepted | Rejected:
    """A right one scores its steps."""
    answer = read_answer(output)
    if not answer.lines:
        return Rejected(f"printed nothing; expected a {chain.noun}, or 'none'", ())
    if answer.lines == [NONE] and not chain.exists:
        return Accepted(0, display(answer))
    words = [line.decode("latin-1") for line in answer.lines]
    faulty, cause = _first_fault(chain, words) or (len(words), "")
    marks = partial(chain.marks, words, faulty=faulty)
    if not cause:
        return Accepted(len(words) - 1, display(answer, marks))
    reason = f"line {answer.numbers()[faulty]}: {cause}"
    return Rejected(reason, display(answer, marks, faulty), cause=cause)


def _first_fault(chain: Chain, words: list[str]) -> tuple[int, str] | None:
    start, end, noun = chain.start, chain.end, chain.noun
    if words == ["none"] and start != end:
        truth = f"there is a {noun} from {start} to {end}" if end else f"{start} has a {noun}"
        return 0, f"says 'none', but {truth}"
    # A megabyte of output can only be a ladder that goes round in circles.
    good_steps: set[tuple[str, str]] = set()
    for index, step in enumerate(pairwise(["", *words])):
        if step not in good_steps and (cause := _line_fault(chain, *step)):
            return index, cause
        good_steps.add(step)
    if not chain.ends_at(words[-1]):
        goal = f"'{end}'" if end else "a word of one letter"
        return len(words) - 1, f"the {noun} ends at '{words[-1]}', not at {goal}"
    return None


def _line_fault(chain: Chain, previous: str, word: str) -> str | None:
    known = word in chain.words
    if not known and (cause := _form_fault(word.encode("latin-1"), chain.noun)):
        return cause
    if not previous:
        if word == chain.start:
            return None
        return f"the {chain.noun} starts at '{shown(word.encode())}', not at '{chain.start}'"
    if not known:
        return f"'{shown(word.encode())}' is not in the dictionary"
    cause = chain.step_fault(previous, word)
    return cause and f"{previous} -> {word} {cause}"


def check_one_line(
    output: bytes, what: str, fault: Callable[[bytes], str | None]
) -> Accepted | Rejected:
    """For a game whose answer is one line, and scores 0."""
    answer = read_answer(output)
    if not answer.lines:
        return Rejected(f"printed nothing; expected {what}, or 'none'", ())
    if len(answer.lines) > 1:
        reason = f"line {answer.numbers()[1]}: print one line only: {what}, or 'none'"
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
