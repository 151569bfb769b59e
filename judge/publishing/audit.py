"""Working a revealed leaderboard out again from what was published with it. Nothing is trusted."""

import importlib.metadata
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from judge.contest.folder import SETTINGS_FILE
from judge.contest.load import load_contest
from judge.contest.model import Contest
from judge.contest.seal import (
    SEALED_SETTINGS_FILE,
    SealedSettings,
    changed_since_sealed,
    fingerprint_of,
    sealed,
)
from judge.contest.values import own_name
from judge.errors import Fault, InputError
from judge.files.blob import Blob
from judge.files.records import Record, read_record
from judge.files.text import read_bytes
from judge.games.custom.material import MAX_MB
from judge.organising.checker_trial import open_check
from judge.publishing.evidence import (
    EVIDENCE_FILE,
    PUZZLES_FOLDER,
    Evidence,
    method_of,
)
from judge.publishing.formats import LEADERBOARD_JSON, rendered
from judge.publishing.rejudging import MAX_BYTES, Rejudging
from judge.report.board import Board
from judge.results import Score, SettingValues, Verdict
from judge.scoring.ranking import refuse_newer

_FETCH_AGAIN = "fetch the published folder again"


class _ClaimedRun(msgspec.Struct, frozen=True):
    verdict: Verdict
    steps: Score | None


class _ClaimedEntry(msgspec.Struct, frozen=True):
    name: str
    rank: int | None
    steps: Score | None
    cpu_seconds: float | None
    runs: tuple[_ClaimedRun, ...]
    score: Score | UnsetType | None = UNSET


class _Claims(Record, frozen=True, kw_only=True):
    """The part of leaderboard.json that any version of the judge can be held to."""

    fingerprint: str | None
    entries: tuple[_ClaimedEntry, ...]


@dataclass
class Audit:
    fingerprint: str = ""  # as worked out from the puzzles and the salt
    seals_settings: bool = False  # does the fingerprint that was checked cover them?
    entries: int = 0
    checked: int = 0  # these two as in `Rejudging`
    on_trust: int = 0
    files: int = 0  # the pages and formats, each compared byte for byte
    # The version that published them, if it is not this one and they differ from what this writes.
    other_version: str | None = None
    findings: list[str] = field(default_factory=list)
    admitted: list[str] = field(default_factory=list)  # departures that the standings own up to


def audit(out: Path, announced: str | None, level: str = "auto") -> Audit:
    """`announced` is the fingerprint that the auditor had before the reveal.

    `level` is that of the sandbox for the contest's checker, if it has one.
    """
    if not (out / EVIDENCE_FILE).exists():
        remedy = "give a folder that `judge publish --reveal` wrote"
        raise InputError(Fault(out, None, f"has no {EVIDENCE_FILE}", remedy))
    evidence = read_record(out / EVIDENCE_FILE, Evidence, remedy=_FETCH_AGAIN)
    if evidence.method:
        refuse_newer(evidence.method, out / EVIDENCE_FILE)
    report = Audit(entries=len(evidence.entries))
    try:
        settings = _check_fingerprints(out, evidence, announced, report)
        contest = load_contest(out / PUZZLES_FOLDER, part="secret")
        if contest.puzzle_infos() != evidence.puzzles:
            report.findings.append(f"{EVIDENCE_FILE} lists other puzzles than {PUZZLES_FOLDER}/")
            return report
        if sealed(contest, evidence.salt or "", settings).fingerprint != report.fingerprint:
            # A bundle might slip a checker past the fingerprint, or feed it the auditor's files.
            report.findings.append("the contest is not made of just the fingerprinted files")
            return report
        report.findings += _other_settings(contest, settings)
        if not _has_its_method(contest, evidence):
            where = f"{PUZZLES_FOLDER}/{SETTINGS_FILE}"
            report.findings.append(f"{EVIDENCE_FILE} has another method than {where} gives")
            return report
        with open_check(contest, level, [out]) as check:
            rejudging = Rejudging(out, evidence, contest, check)
            board = rejudging.board()
        report.checked, report.on_trust = rejudging.checked, rejudging.on_trust
        report.findings += rejudging.findings
        claims = read_record(out / LEADERBOARD_JSON, _Claims, remedy=_FETCH_AGAIN)
    except InputError as error:
        report.findings += (f"{fault.path}: {fault.problem}" for fault in error.faults)
        return report
    report.findings += _false_claims(claims, board)
    report.admitted += board.timing_notices()
    files = rendered(board)
    report.files = len(files)
    differing = [name for name, content in files.items() if _content(out / name) != content]
    if evidence.judge == importlib.metadata.version("catdog-judge"):
        report.findings += (f"{name} is not what the evidence gives" for name in differing)
    elif differing:
        report.other_version = evidence.judge
    return report


def _check_fingerprints(
    out: Path, evidence: Evidence, announced: str | None, report: Audit
) -> dict[str, Any] | None:
    """Returns the sealed settings, if the fingerprint covers any."""
    salt, files = evidence.salt or "", _puzzle_files(out, evidence)
    report.fingerprint = fingerprint_of(salt, files)
    if report.fingerprint != evidence.fingerprint:
        report.findings.append("the puzzles do not have the published fingerprint")
    has_settings = files.pop(SEALED_SETTINGS_FILE, None) is not None
    # A kit of format 1 sealed the puzzles alone, and its fingerprint outlasts any later kit.
    report.seals_settings = has_settings and announced != fingerprint_of(salt, files)
    if announced not in (None, report.fingerprint, fingerprint_of(salt, files)):
        what = "puzzles and settings" if has_settings else "puzzles"
        report.findings.append(f"the {what} do not have the given fingerprint")
    if not has_settings:
        return None
    path = out / PUZZLES_FOLDER / SEALED_SETTINGS_FILE
    return read_record(path, SealedSettings, remedy=_FETCH_AGAIN).settings


def _other_settings(contest: Contest, sealed_settings: SettingValues | None) -> Iterator[str]:
    for key in changed_since_sealed(sealed_settings, contest):
        if own_name(key) != "support_files":  # they are never published
            yield f"{key} in {PUZZLES_FOLDER}/{SETTINGS_FILE} is not as it was sealed"


def _has_its_method(contest: Contest, evidence: Evidence) -> bool:
    """The ranks follow from the method, so it must be contest.yaml's, in whichever version."""
    used, stated = method_of(evidence, contest), contest.method(sequential=evidence.sequential)
    if used.version < 3:
        stated = replace(stated, least_rounds=0)
    return replace(used, version=stated.version, problems=tuple(used.by_problem.values())) == stated


def _false_claims(claims: _Claims, board: Board) -> Iterator[str]:
    rows = board.results.standings
    if claims.fingerprint != board.fingerprint:
        yield f"{LEADERBOARD_JSON} gives another fingerprint than {EVIDENCE_FILE}"
    if [entry.name for entry in claims.entries] != [row.entry.name for row in rows]:
        yield f"{LEADERBOARD_JSON} has other entries, or another order, than the evidence gives"
    claimed = {entry.name: entry for entry in claims.entries}
    for row in rows:
        if (claim := claimed.get(name := row.entry.name)) is None:
            continue
        for what, said, truth in (
            ("rank", claim.rank, row.rank),
            ("total", claim.steps, row.total),
            ("score", row.score if claim.score is UNSET else claim.score, row.score),
            ("CPU time", claim.cpu_seconds, row.cpu_seconds),
        ):
            if not _same(said, truth):
                yield f"{name}: its {what} is published as {said}, but works out as {truth}"
        if claim.runs != tuple(_ClaimedRun(o.verdict, o.score) for o in row.entry.outcomes):
            yield f"{name}: {LEADERBOARD_JSON} has other verdicts or scores than its answers earn"


def _same(said: float | None, truth: float | None) -> bool:
    if said is None or truth is None:
        return said is truth
    return math.isclose(said, truth, rel_tol=1e-12, abs_tol=1e-9)  # times are published rounded


def _puzzle_files(out: Path, evidence: Evidence) -> dict[str, Blob]:
    folder = out / PUZZLES_FOLDER
    problems = {"", *(puzzle.problem for puzzle in evidence.puzzles)}
    unsealed = {folder / problem / SETTINGS_FILE for problem in problems}
    return {
        path.relative_to(folder).as_posix(): Blob.at(path, max_bytes=MAX_MB << 20)
        for path in folder.rglob("*")
        if not (path.is_dir() or path.name.startswith(".") or path in unsealed)
    }


def _content(path: Path) -> bytes | None:
    try:
        return read_bytes(path, max_bytes=MAX_BYTES)
    except InputError:
        return None
