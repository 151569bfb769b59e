"""The JSON that commands print and publish. Programs rely on every key: add, never rename."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from msgspec import UNSET, Struct, UnsetType, to_builtins
from msgspec.structs import asdict, replace

from judge.errors import Fault
from judge.files.printable import printable
from judge.report.board import Board
from judge.report.verification import Verification
from judge.report.wording import entry_warnings
from judge.results import (
    Adjustment,
    Machine,
    Objective,
    Outcome,
    Part,
    PuzzleInfo,
    Results,
    RulingKind,
    Score,
    Scoring,
    Site,
    Standing,
    TieBreak,
    Verdict,
    Work,
    whole_if_possible,
)
from judge.scoring.formats import format_of

_DIGITS = 9  # of a time in seconds


class Document(Struct, kw_only=True):
    format: int = 1


class ReceiptJson(Struct):
    name: str
    problem: str | None
    number: int
    received: str
    late: bool
    sha256: str
    counts: bool


class _Problem(Struct):
    id: str
    title: str
    game: str
    scoring: Scoring
    worth: Score | None


class _Puzzle(Struct):
    id: str
    title: str
    par: Score | None
    points: Score | None
    group: str | None


class _Ruling(Struct):
    kind: RulingKind
    reason: str


class _Run(Struct):
    puzzle: str
    verdict: Verdict
    steps: Score | None
    cpu_seconds: float | None
    reason: str
    points: Score | None


class _Entry(Struct):
    name: str
    author: str | None
    language: str | None
    rank: int | None
    too_close: bool
    valid: bool
    steps: Score | None
    over_par: Score | None
    cpu_seconds: float | None
    cpu_interval: Sequence[float] | None
    rounds: int
    warnings: Sequence[str]
    late: bool
    ruling: _Ruling | None
    runs: Sequence[_Run]
    score: Score | None
    problems: Mapping[str, Score]
    best: int
    sole_best: int
    adjustments: Sequence[Adjustment]


class _Results(Document, kw_only=True):
    """What the private results and the leaderboard both have."""

    title: str
    game: str
    sample: bool
    finished: str
    sandbox: str
    accounting: str
    machine: Machine
    tie_break: TieBreak
    margin: float
    seed: int
    copy_spread: float | None
    warnings: Sequence[str]
    puzzles: Sequence[_Puzzle]
    entries: Sequence[_Entry]
    submission: ReceiptJson | UnsetType = UNSET
    part: Part
    scoring: Scoring
    problems: Sequence[_Problem]


class _PublicEntry(_Entry):
    previous_rank: int | None


class _Gone(Struct):
    name: str | None
    previous_rank: int | None


class _Leaderboard(_Results, kw_only=True):
    objective: Objective
    unit: str
    revealed: bool
    provisional: bool
    practice: bool
    fingerprint: str | None
    gone: Sequence[_Gone]


class _PrivateRun(_Run):
    memory_kb: int | None
    stderr: str
    judge_message: str | UnsetType


class _Student(Struct):
    site: Site
    id: str


class PrivateEntry(_Entry):
    build_log: str
    student: _Student | None


class _Skipped(Struct):
    name: str
    reason: str


class _TimedOn(Struct):
    machine: int
    core: int
    rounds: int


class PrivateResults(_Results, kw_only=True):
    """For the organiser and for an entry's own author: it has the logs."""

    entries: Sequence[PrivateEntry]
    work: Work
    skipped: Sequence[_Skipped]
    identical: Sequence[Sequence[str]]
    cluster_machines: Sequence[Machine]
    timed_on: Sequence[_TimedOn]


class NoResults(Document, kw_only=True):
    """Of a submission that has not been tried on any sample."""

    submission: ReceiptJson | UnsetType = UNSET
    entries: Sequence[PrivateEntry] = ()


class _Refusal(Document, kw_only=True):
    submission: None = None
    refused: str


class _Findings(Document, kw_only=True):
    faults: Sequence[Fault]
    warnings: Sequence[str]
    problems: Sequence[Verification]


def json_text(*parts: Struct) -> str:
    """One object, with the keys of each part in turn. It is ASCII, which any terminal takes."""
    keys = {key: value for part in parts for key, value in to_builtins(part).items()}
    return json.dumps(keys, indent=2)


def as_json(results: Results, submission: ReceiptJson | UnsetType = UNSET) -> str:
    return json_text(replace(private_results(results), submission=submission))


def refusal_json(reason: str) -> str:
    """For a submission that was not filed."""
    return json_text(_Refusal(refused=reason))


def untried_json(submission: ReceiptJson) -> str:
    """For one that was filed, with no samples to try it on."""
    return json_text(NoResults(submission=submission))


def verification_json(
    packages: Sequence[Verification], faults: Iterable[Fault], warnings: Iterable[str]
) -> str:
    """A package that is the whole contest has its keys at the top."""
    packages = [replace(each, time_limit=whole_if_possible(each.time_limit)) for each in packages]
    findings = _Findings(
        faults=[Fault(printable(str(f.path)), f.line, f.problem, f.remedy) for f in faults],
        warnings=list(map(printable, warnings)),
        problems=[each for each in packages if each.id],
    )
    return json_text(findings, *(each for each in packages if not each.id))


def public_json(board: Board) -> str:
    results, gone = board.results, board.previous.gone if board.previous else ()
    entries = [
        _PublicEntry(**asdict(_entry(row, results)), previous_rank=board.previous_rank(row))
        for row in results.standings
    ]
    leaderboard = _Leaderboard(
        **asdict(_results(results, entries)),
        objective=results.method.objective,
        unit=results.unit,
        revealed=board.revealed,
        provisional=board.provisional,
        practice=board.settings.practice,
        fingerprint=board.fingerprint,
        gone=[_Gone(each.name, each.rank) for each in gone],
    )
    return json_text(leaderboard) + "\n"


def private_results(results: Results) -> PrivateResults:
    return PrivateResults(
        **asdict(_results(results, [_private_entry(row, results) for row in results.standings])),
        work=results.work,
        skipped=[_Skipped(name, why) for name, why in results.skipped.items()],
        identical=results.identical,
        cluster_machines=results.cluster_machines,
        timed_on=[
            _TimedOn(place.machine, place.core, rounds)
            for place, rounds in Counter(results.places).items()
        ],
    )


def _private_entry(row: Standing, results: Results) -> PrivateEntry:
    entry, shared = row.entry, _entry(row, results)
    shared.runs = [
        _PrivateRun(
            **asdict(run),
            memory_kb=outcome.memory_kb,
            stderr=outcome.stderr,
            # On the samples, `validate` prints this for an entrant.
            judge_message=outcome.note if outcome.note and not results.sample else UNSET,
        )
        for run, outcome in zip(shared.runs, entry.outcomes, strict=True)
    ]
    logs = (f"{problem}:\n{log}" for problem, log in entry.build_logs.items())
    return PrivateEntry(
        **asdict(shared),
        build_log=entry.build_log or "\n".join(logs),
        student=_Student(entry.student.site, entry.student.id) if entry.student else None,
    )


def _results(results: Results, entries: Sequence[_Entry]) -> _Results:
    methods = results.method.by_problem
    return _Results(
        title=results.title,
        game=results.game,
        sample=results.sample,
        finished=results.finished.isoformat(),
        sandbox=results.sandbox,
        accounting=results.accounting,
        machine=results.machine,
        tie_break=results.method.tie_break,
        margin=results.method.margin,
        seed=results.seed,
        copy_spread=results.copy_spread,
        warnings=results.warnings_in_full,
        puzzles=[
            _Puzzle(each.id, each.title, each.par, None if each.group else each.points, each.group)
            for each in results.puzzles
        ],
        entries=entries,
        part=results.part,
        scoring=methods[""].scoring if "" in methods else format_of(results.method).summed_as,
        problems=[
            _Problem(id_, each.title, each.game, methods[id_].scoring, methods[id_].worth)
            for each in results.problems
            if (id_ := each.id)
        ],
    )


def _entry(row: Standing, results: Results) -> _Entry:
    entry, interval = row.entry, row.cpu_interval
    adjusted = (_Ruling("adjust", each.reason) for each in row.adjustments if each.kind == "ruling")
    runs = zip(results.puzzles, entry.outcomes, row.points, strict=True)
    return _Entry(
        name=entry.name,
        author=entry.author,
        language=entry.language,
        rank=row.rank,
        too_close=row.too_close,
        valid=entry.valid,
        steps=row.total,
        over_par=row.over_par,
        cpu_seconds=_rounded(row.cpu_seconds),
        cpu_interval=[round(end, _DIGITS) for end in interval] if interval else None,
        rounds=row.rounds,
        warnings=entry_warnings(entry),
        late=entry.late,
        ruling=_Ruling(row.ruling.kind, row.ruling.reason) if row.ruling else next(adjusted, None),
        runs=[_run(*each) for each in runs],
        score=row.score,
        problems=row.problems,
        best=row.best,
        sole_best=row.sole_best,
        adjustments=row.adjustments,
    )


def _run(puzzle: PuzzleInfo, outcome: Outcome, points: Score | None) -> _Run:
    seconds = _rounded(outcome.cpu_seconds)
    return _Run(puzzle.id, outcome.verdict, outcome.score, seconds, outcome.reason, points)


def _rounded(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds, _DIGITS)
