"""The keys of contest.yaml. Each is optional."""

import unicodedata
from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta

from judge.entries.policy import EntryPolicy
from judge.errors import InvalidValueError
from judge.files.printable import printable
from judge.files.text import one_line
from judge.files.versioned import Format
from judge.games.base import GameSettings
from judge.games.registry import DEFAULT_GAME
from judge.languages.changes import LanguageChange
from judge.results import Ruling, RulingKind, TieBreak
from judge.sandbox.command import Limits

_Seconds = Annotated[float, Meta(ge=0.001, le=86_400)]
_Megabytes = Annotated[int, Meta(ge=1, le=1_048_576)]
_Rounds = Annotated[int, Meta(ge=0, le=100_000)]
_Text = Annotated[str, Meta(min_length=1, max_length=1000)]


class RunLimits(msgspec.Struct, frozen=True, kw_only=True):
    """Bounds on one run of an entry on one puzzle."""

    cpu_seconds: _Seconds = 5.0
    wall_seconds: _Seconds = 15.0
    memory_mb: _Megabytes = 512
    stack_mb: _Megabytes = 64
    output_kb: Annotated[int, Meta(ge=1, le=262_144)] = 1024
    processes: Annotated[int, Meta(ge=1, le=4096)] = 64
    open_files: Annotated[int, Meta(ge=8, le=65_536)] = 256
    scratch_mb: _Megabytes = 64

    def sandbox(self) -> Limits:
        return Limits(**msgspec.structs.asdict(self))


class Timing(msgspec.Struct, frozen=True, kw_only=True):
    rounds: _Rounds = 5
    max_rounds: _Rounds = 200
    budget_seconds: Annotated[float, Meta(ge=0, le=86_400)] = 30.0
    margin: Annotated[float, Meta(ge=0, lt=1, description="a fraction, such as 0.01 for 1%")] = 0.01

    def __post_init__(self) -> None:
        if self.rounds > self.max_rounds:
            raise InvalidValueError(
                f"rounds is {self.rounds} but max_rounds is {self.max_rounds}", "raise max_rounds"
            )


class StatedRuling(msgspec.Struct, frozen=True, kw_only=True):
    disqualify: _Text | None = None
    out_of_competition: _Text | None = None
    order: Annotated[tuple[_Text, ...], Meta(min_length=1)] | None = None
    reason: _Text

    def __post_init__(self) -> None:
        if len(self._decisions()) != 1:
            raise InvalidValueError(
                "a ruling makes one decision",
                "give one of disqualify, out_of_competition and order",
            )
        if not self.reason.strip():
            raise InvalidValueError("the reason is blank", "give one, since it is published")

    def ruling(self) -> Ruling:
        [(kind, names)] = self._decisions().items()
        entries = tuple(printable(unicodedata.normalize("NFC", name)) for name in names)
        return Ruling(kind=kind, entries=entries, reason=one_line(self.reason))

    def _decisions(self) -> dict[RulingKind, tuple[str, ...]]:
        stated: dict[RulingKind, str | tuple[str, ...] | None] = {
            "disqualify": self.disqualify,
            "out_of_competition": self.out_of_competition,
            "order": self.order,
        }
        return {k: (v,) if isinstance(v, str) else v for k, v in stated.items() if v is not None}


class Settings(GameSettings, frozen=True, kw_only=True):
    format: Format = 1
    title: Annotated[str, Meta(min_length=1, max_length=200)] = "CAT-DOG"
    game: str = DEFAULT_GAME
    practice: bool = False
    deadline: Annotated[datetime, Meta(tz=True)] | None = None
    limits: RunLimits = RunLimits()
    attempts: Annotated[int, Meta(ge=1, le=100)] = 1
    tie_break: TieBreak = "adaptive"
    timing: Timing = Timing()
    require_exit_zero: bool = False
    entries: EntryPolicy = EntryPolicy()
    languages: dict[str, LanguageChange] = msgspec.field(default_factory=dict)
    support_files: tuple[_Text, ...] = ()
    rulings: tuple[StatedRuling, ...] = ()

    def is_late(self, time: datetime) -> bool:
        """A deadline lasts to the end of its second."""
        return self.deadline is not None and time.replace(microsecond=0) > self.deadline

    def is_before_deadline(self, time: datetime) -> bool:
        """Is there a deadline, and could an entry still be in time?"""
        return self.deadline is not None and not self.is_late(time)
