"""The rule of `longest`. Only the record comes from the solver: distances are measured here."""

import re
from dataclasses import dataclass
from functools import cached_property

from judge.games.answer import NONE, check_one_line, shown
from judge.games.base import Accepted, Rejected

_FORM = "'WORD WORD STEPS'"


@dataclass(frozen=True)
class Longest:
    words: frozenset[str]
    length: int
    record: int | None  # None if no two words are connected

    def steps_between(self, start: str, end: str) -> int | None:
        seen, layer, steps = {start}, {start}, 0
        while layer and end not in layer:
            gaps = {gap for word in layer for gap in _gaps(word)}
            layer = {word for gap in gaps for word in self._fillers[gap]} - seen
            seen |= layer
            steps += 1
        return steps if layer else None

    @cached_property
    def _fillers(self) -> dict[str, list[str]]:
        fillers: dict[str, list[str]] = {}
        for word in self.words:
            for gap in _gaps(word) if len(word) == self.length else ():
                fillers.setdefault(gap, []).append(word)
        return fillers


def check_longest(question: Longest, output: bytes) -> Accepted | Rejected:
    return check_one_line(output, _FORM, lambda line: _fault(question, line))


def _fault(question: Longest, line: bytes) -> str | None:
    if line == NONE:
        connected = f"says 'none', but some words of {question.length} letters are connected"
        return None if question.record is None else connected
    if not (parts := re.fullmatch(rb"([a-z]+)[ \t]+([a-z]+)[ \t]+([0-9]{1,9})", line)):
        return f"'{shown(line)}' is not {_FORM}, in lower case"
    start, end, claimed = parts[1].decode(), parts[2].decode(), int(parts[3])
    for word in (start, end):
        if word not in question.words:
            return f"'{shown(word.encode())}' is not in the dictionary"
        if len(word) != question.length:
            return f"'{shown(word.encode())}' is not {question.length} letters long"
    if start == end:
        return f"names {start} twice; print two different words, or 'none'"
    steps = question.steps_between(start, end)
    if steps is None:
        return f"there is no ladder from {start} to {end}"
    apart = f"{start} and {end} are {steps} step{'s' * (steps > 1)} apart"
    if steps != claimed:
        return f"{apart}, not {claimed}"
    return None if steps == question.record else f"{apart}, but two others are {question.record}"


def _gaps(word: str) -> list[str]:
    """Two words are one step apart if they fill the same gap."""
    return [f"{word[:place]}_{word[place + 1 :]}" for place in range(len(word))]
