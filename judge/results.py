"""The frozen values that the rest of the judge passes around."""

from enum import StrEnum
from typing import Literal, TypeAlias

import msgspec

Score: TypeAlias = int | float
Objective: TypeAlias = Literal["min", "max"]
TieBreak: TypeAlias = Literal["adaptive", "strict", "none"]


class Verdict(StrEnum):
    """The values are the ICPC's ids, which programs read. People are shown `words`."""

    ACCEPTED = "AC"
    WRONG_ANSWER = "WA"
    CPU_LIMIT = "TLE"
    WALL_LIMIT = "WTL"
    MEMORY_LIMIT = "MLE"
    OUTPUT_LIMIT = "OLE"
    CRASH = "RTE"
    BUILD_FAILED = "CE"
    JUDGE_ERROR = "JE"


class Line(msgspec.Struct, frozen=True, omit_defaults=True):
    """One line of an answer, ready for display by code that does not know the game."""

    text: str  # safe to print
    marks: tuple[int, ...] = ()  # the characters to emphasise
    faulty: bool = False  # the line that a rejection is about
