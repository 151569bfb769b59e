"""The JSON that commands print and publish. Programs rely on every key: add, never rename.

A struct alone decides which keys a document has, so a public one cannot gain a private key.
"""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from msgspec import UNSET, Struct, UnsetType, to_builtins
from msgspec.structs import replace

from judge.errors import Fault
from judge.files.printable import printable
from judge.report.board import Board
from judge.report.verification import Verification
from judge.report.wording import entry_warnings, reason
from judge.results import (
    Adjustment,
    Machine,
    Objective,
    Part,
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
from judge.scoring.formats.icpc import Cell

_DIGITS = 9  # of a time in seconds
_S = TypeVar("_S", bound=Struct)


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
    letter: str | UnsetType = UNSET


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


class _Entry(Struct, kw_only=True):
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
    penalty: int | UnsetType = UNSET  # these two where the format counts tries
    cells: Mapping[str, Cell] | UnsetType = UNSET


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
    full_marks: Score | None


class _PublicEntry(_Entry, kw_only=True):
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
    frozen: bool


class _PrivateRun(_Run):
    memory_kb: int | None
    stderr: str
    judge_message: str | UnsetType


class _Student(Struct):
    site: Site
    id: str


class PrivateEntry(_Entry, kw_only=True):
    build_log: str
    student: _Student | None
    counted: Mapping[str, Sequence[int]]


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


def refusal_json(why: str) -> str:
    """For a submission that was not filed."""
    return json_text(_Refusal(refused=why))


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
    leaderboard = _results(
        _Leaderboard,
        results,
        board,
        entries=[
            _entry(_PublicEntry, _Run, row, results, previous_rank=board.previous_rank(row))
            for row in results.standings
        ],
        provisional=not board.is_final,
        practice=board.settings.practice,
        frozen=board.is_frozen,
        gone=[_Gone(each.name, each.rank) for each in gone],
    )
    return json_text(leaderboard) + "\n"


def private_results(results: Results) -> PrivateResults:
    return _results(
        PrivateResults,
        results,
        entries=[_entry(PrivateEntry, _PrivateRun, row, results) for row in results.standings],
        skipped=[_Skipped(name, why) for name, why in results.skipped.items()],
        timed_on=[_filled(_TimedOn, at, rounds=n) for at, n in Counter(results.places).items()],
    )


def _filled(kind: type[_S], *sources: object, **given: object) -> _S:
    """A key that is not given has the value of the first source that has one of its name."""
    keys = kind.__struct_fields__
    found = {key: getattr(s, key) for s in reversed(sources) for key in keys if hasattr(s, key)}
    return kind(**{key: value for key, value in (found | given).items() if key in keys})


def _results(kind: type[_S], results: Results, *sources: object, **given: object) -> _S:
    methods = results.method.by_problem
    return _filled(
        kind,
        results,
        results.method,
        *sources,
        finished=results.finished.isoformat(),
        warnings=results.warnings_in_full,
        puzzles=[
            _filled(_Puzzle, p, points=None if p.group else p.points) for p in results.puzzles
        ],
        scoring=methods[""].scoring if "" in methods else format_of(results.method).summed_as,
        problems=[
            _filled(_Problem, each, methods[each.id], letter=each.letter or UNSET)
            for each in results.problems
            if each.id
        ],
        **given,
    )


def _entry(kind: type[_S], run: type[_Run], row: Standing, results: Results, **given: object) -> _S:
    entry = row.entry
    runs = [
        _filled(
            run,
            outcome,
            puzzle=puzzle.id,
            steps=outcome.score,
            cpu_seconds=_rounded(outcome.cpu_seconds),
            reason=reason(outcome),
            points=points,
            # On the samples, `validate` prints this for an entrant.
            judge_message=outcome.note if outcome.note and not results.sample else UNSET,
        )
        for puzzle, outcome, points in zip(results.puzzles, entry.outcomes, row.points, strict=True)
    ]
    adjusted = (_Ruling("adjust", each.reason) for each in row.adjustments if each.kind == "ruling")
    logs = (f"{problem}:\n{log}" for problem, log in entry.build_logs.items())
    return _filled(
        kind,
        row,
        entry,
        steps=row.total,
        cpu_seconds=_rounded(row.cpu_seconds),
        cpu_interval=row.cpu_interval and list(map(_rounded, row.cpu_interval)),
        warnings=entry_warnings(entry),
        ruling=_filled(_Ruling, row.ruling) if row.ruling else next(adjusted, None),
        runs=runs,
        build_log=entry.build_log or "\n".join(logs),
        student=entry.student and _filled(_Student, entry.student),
        **format_of(results.method).in_json(row, results.method),
        **given,
    )


def _rounded(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds, _DIGITS)
