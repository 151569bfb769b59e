"""The keys of contest.yaml. Each is optional, and declares its `Key` on its field."""

import math
import unicodedata
from dataclasses import replace
from datetime import datetime, timedelta
from fractions import Fraction
from typing import Annotated, Literal, Self

import msgspec
from msgspec import Meta

from judge.entries.policy import EntryPolicy
from judge.errors import InvalidValueError
from judge.files.keys import Key, keys_of
from judge.files.printable import printable
from judge.files.text import JOINERS, folded, one_line
from judge.files.yaml import Format
from judge.games.base import MAX_SCORE, GameSettings, Points
from judge.games.registry import DEFAULT_GAME
from judge.languages.language import LanguageChange
from judge.results import Counts, LatePenalty, Part, Ruling, RulingKind, TieBreak, whole_if_possible
from judge.sandbox.command import Limits

MOST_SECONDS = 86_400
MOST_ROUNDS = 100_000

_Seconds = Annotated[float, Meta(ge=0.001, le=MOST_SECONDS)]
_Megabytes = Annotated[int, Meta(ge=1, le=1_048_576)]
_Rounds = Annotated[int, Meta(ge=0, le=MOST_ROUNDS)]
_Budget = Annotated[float, Meta(ge=0, le=MOST_SECONDS)]
_Text = Annotated[str, Meta(min_length=1, max_length=1000)]
_ProblemId = Annotated[
    str,
    Meta(pattern=r"^\w[\w-]{0,39}\Z", description="a folder's name, of letters, digits, - and _"),
]
_Marks = Annotated[float, Meta(gt=0, le=10**9)]
_Moment = Annotated[datetime, Meta(tz=True)]
_MOST_DAYS = 1000
_ORGANISERS = Key(place="contest", sealed=False, public=False)


class RunLimits(msgspec.Struct, frozen=True, kw_only=True):
    """Bounds on one run of an entry on one puzzle."""

    cpu_seconds: _Seconds = 5.0
    wall_seconds: _Seconds = 15.0  # or more, to leave room for a stated `cpu_seconds`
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
    # How long we look is no promise, since the test holds at every look.
    max_rounds: Annotated[_Rounds, Key(sealed=False, recorded=True)] = 10_000
    budget_seconds: Annotated[_Budget, Key(sealed=False, recorded=True)] = 60.0
    margin: Annotated[float, Meta(ge=0, lt=1, description="a fraction, such as 0.01 for 1%")] = (
        0.001
    )

    def __post_init__(self) -> None:
        if self.rounds > self.max_rounds:
            raise InvalidValueError(
                f"rounds is {self.rounds} but max_rounds is {self.max_rounds}", "raise max_rounds"
            )


class Late(msgspec.Struct, frozen=True, kw_only=True):
    per_day: Annotated[float, Meta(ge=0, le=1, description="a share, such as 0.1 for 10%")]
    max_days: Annotated[int, Meta(ge=1, le=_MOST_DAYS)] | None = None

    def __post_init__(self) -> None:
        if self.max_days is None and self.per_day * _MOST_DAYS < 1:
            raise InvalidValueError("entries would be taken for ever", "add 'max_days:'")

    def penalty(self) -> LatePenalty:
        """Without `max_days`, entries are taken until nothing is left of their score."""
        max_days = self.max_days or math.ceil(1 / Fraction(repr(self.per_day)))
        return LatePenalty(per_day=self.per_day, max_days=max_days)


class Icpc(msgspec.Struct, frozen=True, kw_only=True):
    penalty_minutes: Annotated[int, Meta(ge=0, le=100_000)] = 20
    compile_errors_count: bool = False


class Serve(msgspec.Struct, frozen=True, kw_only=True):
    live: Part | None = None  # the server gives these two their defaults
    standings: Literal["public", "entrants", "own"] | None = None
    cooldown_seconds: Annotated[float, Meta(ge=0, le=86_400)] = 30.0
    join_code: _Text | None = None


class StatedRuling(msgspec.Struct, frozen=True, kw_only=True):
    disqualify: _Text | None = None
    out_of_competition: _Text | None = None
    order: Annotated[tuple[_Text, ...], Meta(min_length=1)] | None = None
    adjust: _Text | None = None
    by: Annotated[float, Meta(ge=-MAX_SCORE, le=MAX_SCORE)] | None = None
    reason: _Text
    public_reason: _Text | None = None

    def __post_init__(self) -> None:
        if len(self._decisions()) != 1:
            raise InvalidValueError(
                "a ruling makes one decision",
                "give one of disqualify, out_of_competition, order and adjust",
            )
        if self.adjust is not None and self.by is None:
            raise InvalidValueError(
                "adjust has no amount", "add 'by:' with what to add to the score"
            )
        if self.adjust is None and self.by is not None:
            raise InvalidValueError("by is only for adjust", "remove it")
        if not self.reason.strip():
            raise InvalidValueError("the reason is blank", "give one, for the entry's feedback")

    def ruling(self) -> Ruling:
        [(kind, names)] = self._decisions().items()
        entries = tuple(
            printable(unicodedata.normalize("NFC", name), keep=JOINERS) for name in names
        )
        return Ruling(
            kind=kind,
            entries=entries,
            reason=one_line(self.reason),
            by=whole_if_possible(self.by or 0),
            public_reason=self.public_reason and one_line(self.public_reason),
        )

    def _decisions(self) -> dict[RulingKind, tuple[str, ...]]:
        stated: dict[RulingKind, str | tuple[str, ...] | None] = {
            "disqualify": self.disqualify,
            "out_of_competition": self.out_of_competition,
            "order": self.order,
            "adjust": self.adjust,
        }
        return {k: (v,) if isinstance(v, str) else v for k, v in stated.items() if v is not None}


class Settings(GameSettings, frozen=True, kw_only=True):
    format: Annotated[Format, Key(sealed=False)] = 1
    title: Annotated[str, Meta(min_length=1, max_length=200), Key(sealed=False)] = "CAT-DOG"
    game: Annotated[str, Key(place="not_package", held=False)] = DEFAULT_GAME
    package: _Text | None = None
    practice: Annotated[bool, Key(place="contest", harmless=True, sealed=False)] = False
    start: Annotated[_Moment | None, Key(place="contest", sealed=False)] = None
    freeze: Annotated[_Moment | None, Key(place="contest", sealed=False)] = None
    deadline: Annotated[_Moment | None, Key(place="contest")] = None
    extensions: Annotated[dict[_Text, _Moment], _ORGANISERS] = msgspec.field(default_factory=dict)
    late: Annotated[Late | None, Key(place="contest")] = None
    problems: Annotated[dict[_ProblemId, Points], Meta(max_length=100), Key(place="contest")] = (
        msgspec.field(default_factory=dict)
    )
    full_marks: Annotated[_Marks | None, Key(place="contest")] = None
    counts: Counts = "last"  # for a package, the loader makes it one of the others
    # The loader sets it if the format counts tries, and otherwise removes it.
    icpc: Annotated[Icpc | None, Key(place="contest")] = None
    limits: RunLimits = RunLimits()
    attempts: Annotated[int, Meta(ge=1, le=100)] = 1
    # The default is for `scoring: total`; otherwise the loader makes it "none".
    tie_break: Annotated[TieBreak, Key(place="contest", harmless=True)] = "adaptive"
    timing: Annotated[Timing, Key(place="contest", harmless=True)] = Timing()
    require_exit_zero: Annotated[bool, Key(place="not_package")] = False
    entries: EntryPolicy = EntryPolicy()
    languages: dict[str, LanguageChange] = msgspec.field(default_factory=dict)
    support_files: Annotated[tuple[_Text, ...], Key(public=False)] = ()  # a path of this host
    rulings: Annotated[tuple[StatedRuling, ...], _ORGANISERS] = ()
    private_sources: Annotated[bool, replace(_ORGANISERS, harmless=True)] = False
    serve: Annotated[Serve, replace(_ORGANISERS, harmless=True)] = Serve()

    def for_entrant(self, name: str) -> Self:
        """With their own deadline, and nothing of the others'."""
        if not self.extensions:
            return self
        own = (time for each, time in self.extensions.items() if folded(each) == folded(name))
        return msgspec.structs.replace(self, deadline=next(own, self.deadline), extensions={})

    def days_late(self, time: datetime) -> int:
        """Each day begun counts. A deadline lasts to the end of its second."""
        if self.deadline is None:
            return 0
        return max(0, math.ceil((time.replace(microsecond=0) - self.deadline) / timedelta(days=1)))

    @property
    def closes(self) -> datetime | None:
        """The last moment at which anybody's entry is taken, if only with a penalty."""
        days = self.late.penalty().max_days if self.late else 0
        return self.deadline and max([self.deadline, *self.extensions.values()]) + timedelta(days)

    @property
    def freezes(self) -> datetime | None:
        """A freeze after the close hides nothing."""
        return None if self.freeze and self.is_closed(self.freeze) else self.freeze

    def is_open(self, time: datetime) -> bool:
        return (self.start is None or time >= self.start) and not self.is_closed(time)

    def is_closed(self, time: datetime) -> bool:
        return self.closes is not None and time.replace(microsecond=0) > self.closes

    def is_before_closing(self, time: datetime) -> bool:
        """Is there a deadline, and could an entry still be taken?"""
        return self.closes is not None and not self.is_closed(time)


def placed(place: str) -> list[str]:
    """The keys of the top level that have this `Key.place`."""
    return [name for name, key in keys_of(Settings).items() if key.place == place]


def wall_seconds_for(cpu_seconds: float) -> float:
    """Room for a run that uses all its CPU time on a busy host."""
    return round(2 * cpu_seconds + 1, 3)
