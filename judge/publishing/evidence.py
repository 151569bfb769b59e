"""The facts that a publication rests on. A reveal writes them out as evidence.json.

Every published file is made from these, so what has no field here cannot be published.
"""

from collections import Counter
from collections.abc import Mapping
from datetime import MAXYEAR, MINYEAR, datetime
from typing import Annotated, TypeAlias

import msgspec
from msgspec.structs import asdict

from judge.contest.model import Contest, Problem
from judge.contest.seal import Hex256
from judge.files.records import Record
from judge.games.base import MAX_SCORE
from judge.report.board import Board, Source, Task
from judge.results import (
    Code,
    Doubt,
    EntryReport,
    Line,
    Machine,
    Method,
    Outcome,
    Part,
    Place,
    PuzzleInfo,
    RecordedRank,
    Results,
    Ruling,
    Score,
    Try,
    Verdict,
    Work,
)
from judge.scoring.ranking import ruled_standings
from judge.scoring.times import Times
from judge.store.runs import PastRanks
from judge.upgrade.evidence import EVIDENCE_FORMAT

# How each published answer is drawn, by the puzzle's position and the answer's digest.
Displays: TypeAlias = Mapping[tuple[int, str], tuple[Line, ...]]

_Microseconds = Annotated[int, msgspec.Meta(ge=0, le=10**12)]


class PublicRun(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    verdict: Verdict
    score: Score | None = None
    share: Score | None = None
    score_is_points: bool = False
    cpu_seconds: float | None = None
    reason: str = ""
    warnings: tuple[str, ...] = ()
    answer: Hex256 | None = None  # names a file in answers/
    doubt: Doubt | None = None
    code: Code | None = None
    varied: bool = False


class PublicTry(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    problem: str = ""
    number: int = 0
    received: Annotated[datetime, msgspec.Meta(tz=True)] | None = None
    sha256: str = ""
    language: str | None = None
    days_late: Annotated[int, msgspec.Meta(ge=0)] = 0  # if they cost something
    verdict: Verdict | None = None
    runs: tuple[PublicRun, ...] = ()  # only in a reveal


class PublicEntry(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    author: str | None = None
    language: str | None = None
    late: bool = False
    days_late: Mapping[str, Annotated[int, msgspec.Meta(ge=1)]] = {}  # if they cost something
    puzzles_late: tuple[Annotated[int, msgspec.Meta(ge=0)], ...] = ()
    worse_when_timed: bool = False
    sleeps: bool = False
    recorded: RecordedRank | None = None
    source: Source | None = None  # these two only in a reveal
    toolchains: tuple[str, ...] = ()
    runs: tuple[PublicRun, ...]  # those that count
    history: tuple[PublicTry, ...] = ()

    def every_run(self) -> list[PublicRun]:
        return [*self.runs, *(run for each in self.history for run in each.runs)]


class Evidence(Record, frozen=True, kw_only=True):
    format: int = EVIDENCE_FORMAT
    judge: str  # the version that published it
    pages: str = ""  # the `pages_digest` of that judge
    finished: Annotated[datetime, msgspec.Meta(tz=True)]
    part: Part = "secret"
    anonymous: bool
    early: bool  # published before the deadline
    frozen: bool = False
    outdated: int = 0  # how many entries were added, changed or removed after the run
    fingerprint: Hex256 | None
    announced: bool  # a kit carried that fingerprint
    salt: Hex256 | None  # only in a reveal
    sandbox: str
    accounting: str
    machine: Machine
    method: Method
    promised_method: int | None = None  # the version that the kit sealed, if there was one
    seed: int
    copy_spread: float | None
    warnings: tuple[str, ...]
    puzzles: Annotated[tuple[PuzzleInfo, ...], msgspec.Meta(min_length=1)]
    rulings: tuple[Ruling, ...]
    previous: PastRanks | None
    entries: Annotated[tuple[PublicEntry, ...], msgspec.Meta(min_length=1)]
    rounds: tuple[dict[str, tuple[_Microseconds, ...]], ...]
    places: tuple[Place, ...] = ()  # one a round, if they were noted
    cluster_machines: tuple[Machine, ...] = ()
    statements: Mapping[str, Task] = {}  # of the problems that are packages
    sealed_files: tuple[str, ...] = ()  # in puzzles/, so that a copy can be told to lack one
    support: Mapping[str, Mapping[str, Hex256]] = {}  # by problem and path, with the sources

    def __post_init__(self) -> None:
        lengths = {len(entry.runs) for entry in self.entries}
        lengths |= {len(entry.puzzles_late) for entry in self.entries if entry.puzzles_late}
        lengths |= {len(samples) for each in self.rounds for samples in each.values()}
        if lengths != {len(self.puzzles)}:
            raise ValueError("an entry lacks a run or a sample for a puzzle")
        if len({entry.name for entry in self.entries}) < len(self.entries):
            raise ValueError("two entries have the same name")
        if not all(ruling.entries for ruling in self.rulings):
            raise ValueError("a ruling names no entry")
        sizes = Counter(puzzle.problem for puzzle in self.puzzles)
        tries = [each for entry in self.entries for each in entry.history]
        if any(e.problem not in sizes or len(e.runs) not in (0, sizes[e.problem]) for e in tries):
            raise ValueError("a submission lacks a run for a puzzle")
        times = filter(None, (self.finished, *(each.received for each in tries)))
        if not all(MINYEAR < each.year < MAXYEAR for each in times):  # any zone must hold it
            raise ValueError("a time is out of range")
        runs = [run for entry in self.entries for run in entry.every_run()]
        figures = [figure for run in runs for figure in (run.score, run.share)]
        if any(abs(each or 0) > MAX_SCORE for each in (*figures, *(r.by for r in self.rulings))):
            raise ValueError("a score is larger than any contest allows")
        if self.places and len(self.places) != len(self.rounds):
            raise ValueError("a round lacks its place")
        if not all(0 <= place.machine <= len(self.cluster_machines) for place in self.places):
            raise ValueError("a round ran on a machine that is not listed")


def board_of(evidence: Evidence, contest: Contest, displays: Displays) -> Board:
    """Scores, times and ranks are worked out here, the same way for a publisher and an auditor."""
    method = evidence.method
    entries = [_report(entry, displays) for entry in evidence.entries]
    times = Times(evidence.rounds)
    rows, _ = ruled_standings(entries, evidence.puzzles, times, method, evidence.rulings)
    results = Results(
        title=contest.settings.title,
        game=contest.game_name,
        unit=contest.unit,
        part=evidence.part,
        finished=evidence.finished,
        sandbox=evidence.sandbox,
        accounting=evidence.accounting,
        machine=evidence.machine,
        method=method,
        seed=evidence.seed,
        copy_spread=evidence.copy_spread,
        problems=contest.problem_infos(),
        puzzles=evidence.puzzles,
        standings=rows,
        skipped={},
        warnings=evidence.warnings,
        work=Work(),
        places=evidence.places,
        cluster_machines=evidence.cluster_machines,
    )
    return Board(
        results=results,
        settings=contest.settings,
        limits={problem.id: problem.settings.limits for problem in contest.in_play},
        tasks={each.id: task_of(each, evidence.statements) for each in contest.in_play},
        sources={each.name: each.source for each in evidence.entries if each.source},
        judge=evidence.judge,
        revealed=evidence.salt is not None,
        anonymous=evidence.anonymous,
        early=evidence.early,
        is_frozen=evidence.frozen,
        fingerprint=evidence.fingerprint,
        announced=evidence.announced,
        previous=evidence.previous,
        outdated=evidence.outdated,
        promised_method=evidence.promised_method,
    )


def task_of(problem: Problem, statements: Mapping[str, Task]) -> Task:
    task = statements.get(problem.id, Task())
    if not problem.package:
        task = Task(markdown=problem.game.task(), samples=task.samples)
    return msgspec.structs.replace(task, main=problem.settings.entries.main, worth=problem.worth)


def _report(entry: PublicEntry, displays: Displays) -> EntryReport:
    """A public field has the name of the one that it was copied from."""
    fields = asdict(entry)
    del fields["source"], fields["runs"]
    fields["history"] = tuple(map(_try, entry.history))
    outcomes = (
        Outcome(**asdict(run), display=displays.get((position, run.answer or ""), ()))
        for position, run in enumerate(entry.runs)
    )
    return EntryReport(**fields, outcomes=tuple(outcomes))


def _try(sent: PublicTry) -> Try:
    fields = asdict(sent)
    outcomes = tuple(Outcome(**asdict(run)) for run in fields.pop("runs"))
    return Try(**fields, outcomes=outcomes)
