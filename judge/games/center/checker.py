"""Holding an output to a center that has been proved letter by letter."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_lowercase

from judge.games.answer import NONE, check_one_line, shown
from judge.games.base import Accepted, Rejected


@dataclass(frozen=True)
class Center:
    blockers: Mapping[str, str]  # for each letter outside it, one that it does not commute with


def check_center(center: Center, output: bytes) -> Accepted | Rejected:
    return check_one_line(output, "the center's letters", lambda line: _fault(center, line))


def _fault(center: Center, line: bytes) -> str | None:
    if not re.fullmatch(rb"[a-z \t]+", line):
        return f"'{shown(line)}' has characters other than a-z; print only the letters"
    letters = "" if line == NONE else "".join(line.decode().split())
    if list(letters) != sorted(set(letters)):
        return f"'{shown(line)}' does not give each letter once, in alphabetical order"
    for letter in ascii_lowercase:
        blocker = center.blockers.get(letter)
        if blocker and letter in letters:
            return f"{letter} is not in the center: it does not commute with {blocker}"
        if not blocker and letter not in letters:
            said = f"{letter} is missing: it" if letters else f"says 'none', but {letter}"
            return f"{said} commutes with every other letter"
    return None
