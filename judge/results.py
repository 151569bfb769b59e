"""The frozen values that the rest of the judge passes around.

The store keeps them as JSON, so a field may be added, with a default, but never renamed.
"""

from collections.abc import Mapping
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal, TypeAlias

import msgspec

Score: TypeAlias = int | float
Objective: TypeAlias = Literal["min", "max"]
TieBreak: TypeAlias = Literal["adaptive", "strict", "none"]
RulingKind: TypeAlias = Literal["disqualify", "out_of_competition", "order"]

# Why a verdict is not yet the entry's own: the host failed, the contest's checker did, or a busy
# machine may have caused the timeout.
Doubt: TypeAlias = Literal["host", "checker", "stall"]

# The keys of contest.yaml, with values as JSON has them.
SettingValues: TypeAlias = Mapping[str, Any]

# For each entry that took part in a timing round, its microseconds on each puzzle in order.
Round: TypeAlias = Mapping[str, tuple[int, ...]]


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

    @property
    def words(self) -> str:
        return _WORDS[self]


_WORDS = {
    Verdict.ACCEPTED: "accepted",
    Verdict.WRONG_ANSWER: "wrong answer",
    Verdict.CPU_LIMIT: "too slow",
    Verdict.WALL_LIMIT: "timed out",
    Verdict.MEMORY_LIMIT: "too much memory",
    Verdict.OUTPUT_LIMIT: "too much output",
    Verdict.CRASH: "crashed",
    Verdict.BUILD_FAILED: "not built",
    Verdict.JUDGE_ERROR: "not judged",
}


class Line(msgspec.Struct, frozen=True, omit_defaults=True):
    """One line of an answer, ready for display by code that does not know the game."""

    text: str  # safe to print
    marks: tuple[int, ...] = ()  # the characters to emphasise
    faulty: bool = False  # the line that a rejection is about


class Outcome(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """How one entry did on one puzzle. All its text is safe to print."""

    verdict: Verdict
    score: Score | None = None  # only if accepted
    reason: str = ""
    cpu_seconds: float | None = None  # the mean of the timed runs, or else that of the one run
    wall_seconds: float | None = None
    memory_kb: int | None = None
    answer: str | None = None  # the digest by which the store knows the output
    display: tuple[Line, ...] = ()
    stderr: str = ""  # only if not accepted
    note: str = ""  # what a checker told the organiser; never shown to an entrant, nor published
    warnings: tuple[str, ...] = ()
    doubt: Doubt | None = None  # for JE, None means "host"

    @property
    def accepted(self) -> bool:
        return self.verdict is Verdict.ACCEPTED

    @property
    def is_final(self) -> bool:
        """If not, it is never cached, and it keeps the standings from being final."""
        return self.doubt is None and self.verdict is not Verdict.JUDGE_ERROR


class PuzzleInfo(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    title: str
    par: Score | None


class EntryReport(msgspec.Struct, frozen=True, kw_only=True):
    """What is known of one entry, apart from its rivals."""

    name: str
    author: str | None = None
    language: str | None = None
    sent: str | None = None  # the digest of its files as they came
    source: str | None = None  # that of its files as they were built
    late: bool = False  # the organiser took it after the deadline
    build_log: str = ""
    outcomes: tuple[Outcome, ...]  # one a puzzle
    worse_when_timed: bool = False  # a timed answer scored worse than the one that counts

    @property
    def valid(self) -> bool:
        return all(outcome.accepted for outcome in self.outcomes)

    @property
    def has_failed(self) -> bool:
        """Through its own fault, beyond doubt."""
        return any(outcome.is_final and not outcome.accepted for outcome in self.outcomes)


class Ruling(msgspec.Struct, frozen=True, kw_only=True):
    """A decision of the organiser's."""

    kind: RulingKind
    entries: tuple[str, ...]  # one, or for `order` those of a shared rank, best first
    reason: str  # safe to print


class Standing(msgspec.Struct, frozen=True, kw_only=True):
    """One row of the leaderboard."""

    entry: EntryReport
    rank: int | None
    score: Score | None = None
    over_par: Score | None  # on the puzzles that it passed
    cpu_seconds: float | None = None  # the official time
    cpu_interval: tuple[float, float] | None = None  # 95%
    rounds: int = 0
    too_close: bool = False  # it shares its rank although times were taken
    lost_tie: bool = False  # it is behind an equal score because it was worse when timed
    ruling: Ruling | None = None


# A stored run or a site is always ranked by its own version, so any change to what `judge.scoring`
# works out needs a new one, and the code keeps the old.
#   1  Score, then CPU time.
#   2  An entry that was worse when timed loses a tie.
METHOD_VERSION = 2


class Method(msgspec.Struct, frozen=True, kw_only=True):
    """All that the ranking depends on, apart from outcomes and times."""

    version: int = 1
    objective: Objective
    attempts: int = 1  # on each puzzle, of which the worst counts
    tie_break: TieBreak
    margin: float
    sequential: bool  # did the number of rounds depend on the times seen?


class Machine(msgspec.Struct, frozen=True, kw_only=True):
    processor: str
    cores: int
    memory_mb: int
    system: str
    judge: str  # our version


class Work(msgspec.Struct, frozen=True, kw_only=True):
    """What one `judge run` did itself, and what it took from the store."""

    builds: int = 0
    builds_reused: int = 0
    checks: int = 0
    checks_reused: int = 0
    rounds: int = 0
    rounds_reused: int = 0


class Origin(msgspec.Struct, frozen=True, kw_only=True):
    """The contest as a run found it, so that publishing can tell whether it has changed since."""

    version: int = 1
    folders: tuple[bytes, ...]  # where to look, from the store's folder; none if it is built in
    entry_folders: tuple[bytes, ...] = ()  # likewise; version 1 has none
    puzzles: Mapping[str, str]  # digests, by id
    settings: SettingValues  # version 1 has digests in their place


class Results(msgspec.Struct, frozen=True, kw_only=True):
    title: str
    game: str
    unit: str  # what a score counts
    sample: bool  # were these the public puzzles?
    finished: datetime
    sandbox: str
    accounting: str
    machine: Machine
    method: Method
    seed: int  # of the order of the timed runs
    copy_spread: float | None  # how far copies of one program differ, as a fraction
    puzzles: tuple[PuzzleInfo, ...]
    standings: tuple[Standing, ...]  # in leaderboard order
    skipped: Mapping[str, str]  # files that are no entries, each with the reason
    warnings: tuple[str, ...]
    work: Work
    origin: Origin | None = None
    identical: tuple[tuple[str, ...], ...] = ()  # groups of entries with the same source
