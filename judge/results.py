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
Scoring: TypeAlias = Literal["total", "points", "relative", "icpc"]  # see scoring/formats/
Counts: TypeAlias = Literal["last", "best", "best_per_group"]  # of an entrant's submissions
Site: TypeAlias = Literal["moodle", "canvas", "gradescope", "classroom"]
RulingKind: TypeAlias = Literal["disqualify", "out_of_competition", "order", "adjust"]

# Which of a contest's puzzles: the final ones, the public ones, or the hidden ones for meanwhile.
Part: TypeAlias = Literal["secret", "sample", "provisional"]

# Why a verdict is not yet the entry's own: the host failed, the contest's checker did, or a busy
# machine may have caused the timeout.
Doubt: TypeAlias = Literal["host", "checker", "stall"]

# The keys of contest.yaml, with values as JSON has them.
SettingValues: TypeAlias = Mapping[str, Any]

# For each entry that took part in a timing round, its microseconds on each puzzle in order.
Round: TypeAlias = Mapping[str, tuple[int, ...]]


def whole_if_possible(number: float) -> Score:
    return int(number) if float(number).is_integer() else number


class Verdict(StrEnum):
    """Programs read the values, which but for NA are the ICPC's ids. People are shown `words`."""

    ACCEPTED = "AC"
    WRONG_ANSWER = "WA"
    CPU_LIMIT = "TLE"
    WALL_LIMIT = "WTL"
    MEMORY_LIMIT = "MLE"
    OUTPUT_LIMIT = "OLE"
    CRASH = "RTE"
    BUILD_FAILED = "CE"
    JUDGE_ERROR = "JE"
    NOT_ATTEMPTED = "NA"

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
    Verdict.NOT_ATTEMPTED: "not attempted",
}


class Line(msgspec.Struct, frozen=True, omit_defaults=True):
    """One line of an answer, ready for display by code that does not know the game."""

    text: str  # safe to print
    marks: tuple[int, ...] = ()  # the characters to emphasise
    faulty: bool = False  # the line that a rejection is about
    number: int = 0  # in the output, as an editor counts; 0 if it only stands for other lines


# What a verdict does not tell. "machine": a crash or a failed build that another host may not have.
Code: TypeAlias = Literal["skipped", "pending", "machine"]


class Outcome(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """How one entry did on one puzzle. All its text is safe to print."""

    verdict: Verdict
    score: Score | None = None  # only if accepted
    # Under `scoring: points`, a checker may give a share of the points, or as `score` the points.
    share: Score | None = None  # if rejected, the points that a DOMjudge package lets it keep
    score_is_points: bool = False
    reason: str = ""
    cpu_seconds: float | None = None  # the mean of the timed runs, or else that of the one run
    wall_seconds: float | None = None
    memory_kb: int | None = None
    answer: str | None = None  # the digest by which the store knows the output
    display: tuple[Line, ...] = ()
    stderr: str = ""  # only if not accepted
    complaint: str = ""  # the line of that which says what went wrong; no more public than the rest
    exception: str = ""  # in a crash, the name of the one that it tells of
    note: str = ""  # what a checker told the organiser; never shown to an entrant, nor published
    warnings: tuple[str, ...] = ()
    doubt: Doubt | None = None  # for JE, None means "host"
    code: Code | None = None
    varied: bool = False  # other attempts gave another result

    @property
    def accepted(self) -> bool:
        return self.verdict is Verdict.ACCEPTED

    @property
    def words(self) -> str:
        return "pending" if self.code == "pending" else self.verdict.words

    @property
    def is_final(self) -> bool:
        """If not, it is never cached, and it keeps the standings from being final."""
        return self.doubt is None and self.verdict is not Verdict.JUDGE_ERROR


SKIPPED = Outcome(
    verdict=Verdict.NOT_ATTEMPTED, reason="an earlier puzzle was failed", code="skipped"
)


class PuzzleInfo(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str  # with several problems, PROBLEM/ID
    title: str
    par: Score | None
    problem: str = ""
    points: Score = 1
    group: str | None = None


class KitLacks(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What takes part in trying an entry on one problem's samples, and entrants do not have."""

    inputs: tuple[str, ...] = ()  # the samples, by their own ids, that give a run such a thing
    answers: tuple[str, ...] = ()  # those whose answer is one
    languages: tuple[str, ...] = ()  # the titles of those whose builds and runs get such files


class ProblemInfo(msgspec.Struct, frozen=True, kw_only=True):
    id: str  # empty in a contest of one problem
    letter: str = ""  # if the format gives problems letters
    title: str
    game: str
    unit: str  # what a puzzle's score counts
    scored: bool  # False if every right answer scores 0
    has_checker: bool  # of the organiser's own
    answer_is_text: bool = False  # and not one word a line
    answer_labels: tuple[str, ...] = ()  # of the parts of an answer that is one line
    kit_lacks: KitLacks = KitLacks()


class Student(msgspec.Struct, frozen=True, kw_only=True):
    """An entrant as a course site's download has them. It is never published."""

    site: Site
    id: str  # safe to print
    name: str  # likewise; namesakes share it
    late: bool = False  # the site says so
    received: datetime | None = None


class RecordedRank(msgspec.Struct, frozen=True, kw_only=True):
    """As an earlier version of the method gave it."""

    score: Score
    rank: int


class Try(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One submission that was in time, on one problem that it answers."""

    problem: str = ""
    number: int = 0
    received: datetime | None = None  # one that was put there by hand may have no time
    sha256: str = ""  # as on its receipt
    language: str | None = None
    days_late: int = 0
    verdict: Verdict | None = None  # None while it is pending
    outcomes: tuple[Outcome, ...] = ()


class EntryReport(msgspec.Struct, frozen=True, kw_only=True):
    """What is known of one entry, apart from its rivals."""

    name: str
    author: str | None = None
    language: str | None = None
    sent: str | None = None  # the digest of all that its entrant had sent
    # By problem, the numbers of the submissions that count. One that is in no log has 0.
    counted: Mapping[str, tuple[int, ...]] = {}
    source: str | None = None  # that of its files as they were built
    sources: Mapping[str, str] = {}  # those in the store, by problem
    toolchains: tuple[str, ...] = ()  # the versions of those on the judge's own machine
    student: Student | None = None
    late: bool = False  # the organiser took it after the deadline
    days_late: Mapping[str, int] = {}  # by problem, if the contest has a penalty
    puzzles_late: tuple[int, ...] = ()  # the days by puzzle, if they may differ within a problem
    build_log: str = ""
    build_logs: Mapping[str, str] = {}  # by problem, in place of that, if there are several
    outcomes: tuple[Outcome, ...]  # one a puzzle, through all the problems
    history: tuple[Try, ...] = ()  # in the order received; a lone file among the entries needs none
    worse_when_timed: bool = False  # a timed run failed, or scored worse than the one that counts
    sleeps: bool = False  # its timed runs mostly waited, which may have cost it rounds
    recorded: RecordedRank | None = None  # it settles the ties that it has met

    @property
    def valid(self) -> bool:
        return all(outcome.accepted for outcome in self.outcomes)

    @property
    def passed(self) -> int:
        return sum(outcome.accepted for outcome in self.outcomes)

    @property
    def has_failed(self) -> bool:
        """Through its own fault, beyond doubt. To leave out some of the problems is no failure."""
        tried = [each for each in self.outcomes if each.verdict is not Verdict.NOT_ATTEMPTED]
        return not tried or any(each.is_final and not each.accepted for each in tried)


class Ruling(msgspec.Struct, frozen=True, kw_only=True):
    """A decision of the organiser's."""

    kind: RulingKind
    entries: tuple[str, ...]  # one, or for `order` those of a shared rank, best first
    reason: str  # safe to print, and private
    by: Score = 0  # what `adjust` adds to the score
    public_reason: str | None = None  # what is published in place of `reason`

    @property
    def sets_aside(self) -> bool:
        """The entry then has no rank, and sets no best score."""
        return self.kind in ("disqualify", "out_of_competition")


class Adjustment(msgspec.Struct, frozen=True, kw_only=True):
    """A part of a score that no puzzle earned."""

    kind: Literal["late", "ruling"]
    by: Score
    reason: str


class Standing(msgspec.Struct, frozen=True, kw_only=True):
    """One row of the leaderboard."""

    entry: EntryReport
    rank: int | None
    score: Score | None = None  # what it is ranked on
    total: Score | None = None  # of the puzzles' own scores, if it passed them all
    points: tuple[Score | None, ...] = ()  # what each puzzle earned
    problems: Mapping[str, Score] = {}  # if there are several, after any penalty
    best: int = 0  # the relative-scored puzzles on which nobody beat it
    sole_best: int = 0  # and those on which nobody equalled it
    firsts: tuple[str, ...] = ()  # the problems that nobody solved before it
    adjustments: tuple[Adjustment, ...] = ()
    over_par: Score | None  # on the puzzles that it passed
    cpu_seconds: float | None = None  # the official time
    cpu_interval: tuple[float, float] | None = None  # 95%
    rounds: int = 0
    too_close: bool = False  # it shares its rank although times were taken
    lost_tie: bool = False  # it is behind an equal score because it was worse when timed
    ruling: Ruling | None = None  # one that bears on its rank


# Any change to how times part equal scores needs a new one. A kit seals it, and the ranks that an
# earlier one gave stand as they were recorded.
METHOD_VERSION = 5


class Group(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Puzzles and groups that are graded together."""

    name: str  # a package's has its path in data/
    items: "tuple[int | Group, ...]"  # a puzzle is known by its position in the problem
    stops: bool = False  # what follows a rejected item is not judged
    requires: tuple[str, ...] = ()  # earlier groups, which must be accepted for it to be judged
    last_only: bool = False  # of the items judged, only the last counts
    verdict: Literal["first_error", "worst_error", "always_accept"] = "first_error"
    any_accepted: bool = False  # one accepted item is enough
    aggregation: Literal["sum", "avg", "min", "max", "pass-fail"] = "sum"
    max_score: Score | None = None  # None is unbounded
    # For a puzzle whose checker gives no score. None is its part of `max_score`.
    accept_score: Score | None = 1
    reject_score: Score = 0
    forfeits: bool = False  # once rejected, the whole group scores `reject_score`
    # As in DOMjudge: unless its checker gives scores, the whole group earns `accept_score`.
    accepts_once: bool = False
    # Made from contest.yaml's points: its puzzles get equal parts, and its groups keep their own.
    by_points: bool = False


class ProblemMethod(msgspec.Struct, frozen=True, kw_only=True):
    """How one problem is scored."""

    id: str = ""
    worth: Score | None = None  # what its score is scaled to, if there are several
    scoring: Scoring = "total"
    objective: Objective  # of a puzzle's own score
    attempts: int = 1  # on each puzzle, of which the worst counts
    groups: Mapping[str, Score] = {}
    grading: Group | None = None  # a package's, in place of the puzzles' and the groups' points


class LatePenalty(msgspec.Struct, frozen=True, kw_only=True):
    per_day: float  # a share of the score, for each day begun
    max_days: int  # after which the whole score is lost


class Clock(msgspec.Struct, frozen=True, kw_only=True):
    """What a try costs, where the format counts them."""

    start: datetime
    deadline: datetime | None
    penalty_minutes: int
    compile_errors_count: bool


class Method(msgspec.Struct, frozen=True, kw_only=True):
    """All that the ranking depends on, apart from outcomes and times."""

    version: int = METHOD_VERSION
    objective: Objective  # of an entry's score
    problems: tuple[ProblemMethod, ...]
    late: LatePenalty | None = None
    full_marks: Score | None = None  # if they are stated. What lies above them is a bonus.
    clock: Clock | None = None
    tie_break: TieBreak
    margin: float
    sequential: bool  # did the number of rounds depend on the times seen?

    @property
    def by_problem(self) -> dict[str, ProblemMethod]:
        return {problem.id: problem for problem in self.problems}

    @property
    def has_several_problems(self) -> bool:
        return "" not in self.by_problem


class Machine(msgspec.Struct, frozen=True, kw_only=True):
    processor: str
    cores: int
    memory_mb: int
    system: str
    judge: str  # our version


class Place(msgspec.Struct, frozen=True, kw_only=True):
    """Where a timing round ran."""

    machine: int = 0  # the judge's own, or from 1 on one of `Results.cluster_machines`
    core: int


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

    folders: tuple[bytes, ...]  # where to look, from the store's folder; none if it is built in
    entry_folders: tuple[bytes, ...] = ()  # likewise, if that is known
    puzzles: Mapping[str, str]  # digests, by id
    settings: SettingValues
    digests: SettingValues = {}  # of the settings, if it has no values; only `upgrade` reads them


class Results(msgspec.Struct, frozen=True, kw_only=True):
    title: str
    game: str
    unit: str  # what a score counts
    part: Part = "secret"
    finished: datetime
    sandbox: str
    accounting: str
    machine: Machine
    method: Method
    seed: int  # of the order of the timed runs
    copy_spread: float | None  # how far copies of one program differ, as a fraction
    problems: tuple[ProblemInfo, ...] = ()
    puzzles: tuple[PuzzleInfo, ...]
    standings: tuple[Standing, ...]  # in leaderboard order
    skipped: Mapping[str, str]  # files that are no entries, each with the reason
    warnings: tuple[str, ...]
    remedies: Mapping[str, str] = {}  # by the warning; they are for the organiser alone
    work: Work
    origin: Origin | None = None
    identical: tuple[tuple[str, ...], ...] = ()  # groups of entries with the same source
    places: tuple[Place, ...] = ()  # one a round, if they were noted
    cluster_machines: tuple[Machine, ...] = ()  # those that were given rounds

    @property
    def warnings_in_full(self) -> list[str]:
        return ["; ".join(filter(None, (each, self.remedies.get(each)))) for each in self.warnings]

    @property
    def sample(self) -> bool:
        return self.part == "sample"
