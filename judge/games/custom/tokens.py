"""Comparing an output with the answer token by token, as the ICPC's default validator does."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, zip_longest

from msgspec.structs import replace

from judge.errors import InvalidValueError, did_you_mean
from judge.games.answer import shown
from judge.games.base import Accepted, Rejected
from judge.results import Line

_SWITCHES = ("case_sensitive", "space_change_sensitive", "ignore_prompts")
_TOLERANCES = {
    "float_tolerance": ("absolute", "relative"),
    "float_absolute_tolerance": ("absolute",),
    "float_relative_tolerance": ("relative",),
}
_FLOAT = re.compile(rb"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_HEX_FLOAT = re.compile(rb"[+-]?0x([0-9a-f]+(\.[0-9a-f]*)?|\.[0-9a-f]+)(p[+-]?[0-9]+)?", re.I)
_TOKEN, _TOKEN_OR_SPACE, _SPACE = re.compile(rb"\S+"), re.compile(rb"\S+|\s+"), re.compile(rb"\s")
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_CHUNK_BYTES = 64 * 1024
_LINES_SHOWN = 10


@dataclass(frozen=True)
class Comparison:
    case_sensitive: bool = False
    space_change_sensitive: bool = False
    ignore_prompts: bool = False  # our own flag, which `prompts.py` obeys
    absolute: float | None = None
    relative: float | None = None
    legacy: bool = False  # that version of the format takes hexadecimal numbers too

    def matches(self, said: bytes, wanted: bytes) -> bool:
        is_tolerant = (self.absolute, self.relative) != (None, None)
        if is_tolerant and (goal := _number(wanted, self.legacy)) is not None:
            allowed = max(self.absolute or 0, (self.relative or 0) * abs(goal))
            return (value := _number(said, self.legacy)) is not None and abs(
                value - goal
            ) <= allowed
        return said == wanted if self.case_sensitive else said.lower() == wanted.lower()


def comparison_of(flags: Sequence[str], *, legacy: bool = False) -> Comparison:
    """Raises InvalidValueError for a flag that the default validator does not have.

    In the `legacy` version of the format, a later tolerance replaces an earlier one.
    """
    tolerances: dict[str, float] = {}
    words = iter(flags)
    for flag in words:
        if flag in _SWITCHES:
            continue
        if flag not in _TOLERANCES:
            known = (*_SWITCHES, *_TOLERANCES)
            remedy = did_you_mean(flag, known, f"name a checker, or use {', '.join(known)}")
            raise InvalidValueError(f"'{flag[:40]}' is no flag for comparing tokens", remedy)
        if (
            tolerance := _number(next(words, "").encode(errors="replace"))
        ) is None or tolerance < 0:
            raise InvalidValueError(f"{flag} has no tolerance after it", "add one, such as 1e-6")
        if not legacy and tolerances.keys() & _TOLERANCES[flag]:
            raise InvalidValueError(f"{flag} sets a tolerance a second time", "keep one")
        tolerances |= dict.fromkeys(_TOLERANCES[flag], tolerance)
    case, space, prompts = (switch in flags for switch in _SWITCHES)
    if space and prompts:
        problem = "ignore_prompts ignores the space that space_change_sensitive is about"
        raise InvalidValueError(problem, "keep one")
    return Comparison(case, space, prompts, legacy=legacy, **tolerances)


def compare(output: bytes, answer: bytes, how: Comparison) -> Accepted | Rejected:
    """The reason is for the entrant, so only the note quotes the answer."""
    if output != answer:
        pattern = _TOKEN_OR_SPACE if how.space_change_sensitive else _TOKEN
        pairs = zip_longest(_tokens(output, pattern), _tokens(answer, pattern), fillvalue=b"")
        for index, (said, wanted) in enumerate(pairs):
            if said != wanted and not how.matches(said, wanted):
                ours, theirs = (_place(text, pattern, index) for text in (answer, output))
                rejection = _rejection(output, theirs.start if theirs else None, said, wanted)
                return replace(rejection, mismatch=(ours, theirs))
    return Accepted(0, excerpt(output, None))


def _tokens(text: bytes, pattern: re.Pattern[bytes]) -> Iterator[bytes]:
    """A list of them all would take many times the memory of the text."""
    if pattern is not _TOKEN:
        yield from (match[0] for match in pattern.finditer(text))
        return
    start = 0
    while start < len(text):
        space = _SPACE.search(text, start + _CHUNK_BYTES)
        end = space.end() if space else len(text)
        yield from text[start:end].split()
        start = end


def _place(text: bytes, pattern: re.Pattern[bytes], index: int) -> slice | None:
    match = next(islice(pattern.finditer(text), index, None), None)
    return slice(*match.span()) if match else None


def _number(token: bytes, hexadecimal: bool = False) -> float | None:
    value = float(token) if _FLOAT.fullmatch(token) else math.inf
    if hexadecimal and _HEX_FLOAT.fullmatch(token):
        with suppress(OverflowError, ValueError):
            value = float.fromhex(token.decode())
    return value if math.isfinite(value) else None


def _rejection(output: bytes, position: int | None, said: bytes, wanted: bytes) -> Rejected:
    note = f"the answer has '{shown(wanted)}' there" if wanted else "the answer ends there"
    if not output.strip() and wanted.strip():
        return Rejected("printed nothing", (), note)
    line = output.count(b"\n", 0, len(output.rstrip()) if position is None else position)
    if said.isspace() or wanted.isspace():
        cause = "the spaces or line breaks are not those of the answer"
    elif not said:
        cause = "the output ends before the answer does"
    else:
        cause = f"'{shown(said)}' {'is not the answer' if wanted else 'comes after the answer'}"
    return Rejected(f"line {line + 1}: {cause}", excerpt(output, line), note)


def excerpt(
    output: bytes, faulty: int | None, show: Callable[[bytes], str] = shown
) -> tuple[Line, ...]:
    """The first lines, or those around the faulty one."""
    first = max(0, (faulty or 0) - _LINES_SHOWN // 2)
    found = list(islice(enumerate(_LINE.finditer(output)), first, first + _LINES_SHOWN + 1))
    lines = [Line(show(match[0].rstrip()), (), n == faulty, n + 1) for n, match in found]
    more = (Line("..."),)
    return more * (first > 0) + tuple(lines[:_LINES_SHOWN]) + more * (len(lines) > _LINES_SHOWN)
