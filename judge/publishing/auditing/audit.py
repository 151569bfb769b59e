"""Working a revealed leaderboard out again from what was published with it. Nothing is trusted."""

import contextlib
import dataclasses
import importlib.metadata
import math
import os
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
from judge.entries.excerpt import temporary_folder
from judge.errors import Fault, InputError
from judge.files.blob import Blob
from judge.files.code import pages_digest
from judge.files.output import listed_files, manifest_name
from judge.files.records import Record, read_record
from judge.files.text import read_bytes
from judge.games.custom.material import MAX_MB
from judge.judging.progress import Progress
from judge.organising.checker_trial import open_check
from judge.publishing.auditing.copies import Copy
from judge.publishing.auditing.rejudging import MAX_BYTES, Rejudging
from judge.publishing.auditing.rerun import Rerun, rerun
from judge.publishing.auditing.sources import PublishedSources
from judge.publishing.evidence import (
    Evidence,
    method_of,
)
from judge.publishing.formats import LEADERBOARD_JSON, rendered
from judge.report.board import Board
from judge.report.site.names import ARCHIVE_FILE, EVIDENCE_FILE, PUZZLES_FOLDER
from judge.results import Score, SettingValues, Verdict
from judge.sandbox.host import open_host
from judge.scoring.ranking import refuse_newer

_FETCH_AGAIN = "fetch the site again"
_SEALED_SINCE_FORMAT_3 = "interactive"  # a key that no earlier judge's kit has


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
    revealed: bool = True
    entries: tuple[_ClaimedEntry, ...]


@dataclass
class Audit:
    fingerprint: str = ""  # as worked out from the puzzles and the salt
    seals_settings: bool = False  # does the fingerprint that was checked cover them?
    entries: int = 0
    checked: int = 0  # these two as in `Rejudging`
    on_trust: int = 0
    files: int = 0  # the pages and formats, each compared byte for byte
    sources: int = 0  # the entries whose source has its digest
    # The version that published them, if it draws them otherwise than this one.
    other_version: str | None = None
    is_older: bool = False  # it is from before evidence said which code drew the pages
    missing: list[str] = field(default_factory=list)  # the files that this copy lacks
    supplied: list[str] = field(default_factory=list)  # those that it has only in its archive
    has_other_front_page: bool = False  # as in `Copy`
    findings: list[str] = field(default_factory=list)
    admitted: list[str] = field(default_factory=list)  # departures that the standings own up to
    rerun: Rerun | None = None


@dataclass(frozen=True, kw_only=True)
class Request:
    announced: str | None  # the fingerprint that the auditor had before the reveal
    level: str = "auto"  # of the sandbox
    rerun: bool = False


def audit(copy: Copy, request: Request, progress: Progress) -> Audit:
    out = copy.folder
    if not (out / EVIDENCE_FILE).exists():
        return _without_evidence(out)
    evidence = read_record(out / EVIDENCE_FILE, Evidence, remedy=_FETCH_AGAIN)
    if evidence.method:
        refuse_newer(evidence.method, out / EVIDENCE_FILE)
    report = Audit(entries=len(evidence.entries), is_older=evidence.format < 3)
    report.supplied = copy.only_in_the_archive
    report.has_other_front_page = copy.has_other_front_page
    if lacking := _lacking_puzzles(out, evidence):
        return dataclasses.replace(report, missing=lacking)
    report.missing += [f"a whole {ARCHIVE_FILE}"] * copy.has_damaged_archive
    with temporary_folder() as entries:
        try:
            settings = _check_fingerprints(out, evidence, request.announced, report)
            report.is_older &= _SEALED_SINCE_FORMAT_3 not in map(own_name, settings or {})
            if (contest := _sealed_contest(out, evidence, settings, report)) is None:
                return report
            board = _check_standings(copy, evidence, contest, request.level, report)
            sources = PublishedSources(out, evidence, contest, settings or {}, entries)
        except InputError as error:
            said = (f"{fault.path}: {fault.problem}" for fault in error.faults)
            report.findings += map(copy.in_its_own_words, said)
            return report
        report.sources = len(sources.found)
        report.findings += sources.findings
        report.missing += sources.missing
        if request.rerun and sources.found and sources.lacks_support:
            report.rerun = Rerun(not_run=["any entry (the support files are not here)"])
        elif request.rerun and sources.found and not report.findings:
            with open_host(request.level, hidden=[out.resolve(), entries]) as host:
                report.rerun = rerun(sources.contest, board.results, sources.found, host, progress)
            report.findings += report.rerun.findings
            lacking = sorted({e.name for e in evidence.entries} - {e.name for e in sources.found})
            report.rerun.not_run += (f"{name} (its source is not here)" for name in lacking)
    return report


def _without_evidence(out: Path) -> Audit:
    """A copy may have lost it, or the site may never have had any."""
    with contextlib.suppress(InputError):
        if read_record(out / LEADERBOARD_JSON, _Claims).revealed:
            return Audit(missing=[EVIDENCE_FILE])
    remedy = "give a site that `judge publish --reveal` wrote, its archive or its URL"
    raise InputError(Fault(out, None, f"has no {EVIDENCE_FILE}", remedy))


def _lacking_puzzles(out: Path, evidence: Evidence) -> list[str]:
    """Earlier evidence does not list them, but its site's manifest does."""
    listed = [f"{PUZZLES_FOLDER}/{name}" for name in evidence.sealed_files]
    if not listed:
        with contextlib.suppress(InputError):
            written = listed_files(out / manifest_name("site"))
            listed = [name for name in written if name.startswith(f"{PUZZLES_FOLDER}/")]
    needed = {*listed, *(path.as_posix() for path in _settings_files(evidence))}
    return sorted(name for name in needed if not os.path.isfile(out / name))


def _settings_files(evidence: Evidence) -> set[Path]:
    problems = {"", *(puzzle.problem for puzzle in evidence.puzzles)}
    return {Path(PUZZLES_FOLDER, problem, SETTINGS_FILE) for problem in problems}


def _sealed_contest(
    out: Path, evidence: Evidence, settings: dict[str, Any] | None, report: Audit
) -> Contest | None:
    """None if it is so unlike the evidence that nothing more can be checked."""
    contest = load_contest(out / PUZZLES_FOLDER, part="secret")
    if contest.puzzle_infos() != evidence.puzzles:
        report.findings.append(f"{EVIDENCE_FILE} lists other puzzles than {PUZZLES_FOLDER}/")
        return None
    # A bundle might slip a checker past the fingerprint, or feed it the auditor's files.
    names_support = any(each.settings.support_files for each in contest.problems)
    if (
        names_support
        or sealed(contest, evidence.salt or "", settings).fingerprint != report.fingerprint
    ):
        report.findings.append("the contest is not made of just the fingerprinted files")
        return None
    report.findings += _other_settings(contest, settings)
    if not _has_its_method(contest, evidence):
        where = f"{PUZZLES_FOLDER}/{SETTINGS_FILE}"
        report.findings.append(f"{EVIDENCE_FILE} has another method than {where} gives")
        return None
    return contest


def _check_standings(
    copy: Copy, evidence: Evidence, contest: Contest, level: str, report: Audit
) -> Board:
    out = copy.folder
    with open_check(contest, level, [out]) as check:
        rejudging = Rejudging(out, evidence, contest, check)
        board = rejudging.board()
    report.checked, report.on_trust = rejudging.checked, rejudging.on_trust
    report.findings += rejudging.findings
    report.admitted += board.timing_notices()
    report.missing += sorted(rejudging.missing)
    if (out / LEADERBOARD_JSON).exists():
        claims = read_record(out / LEADERBOARD_JSON, _Claims, remedy=_FETCH_AGAIN)
        report.findings += _false_claims(claims, board)

    files = rendered(board)
    found = {name: _content(out / name) for name in files}
    absent = [name for name, content in found.items() if content is None]
    differing = [name for name in files if found[name] not in (None, files[name])]
    if rejudging.missing:  # so the entries' pages cannot be drawn
        differing = [name for name in differing if "/" not in name and name != "index.html"]
    report.files = len(files)
    ours = importlib.metadata.version("catdog-judge"), pages_digest()
    if (evidence.judge, evidence.pages) == ours:
        report.missing += absent
        report.findings += (f"{name} is not what the evidence gives" for name in differing)
    elif differing or absent:
        report.other_version = evidence.judge
        report.missing += [LEADERBOARD_JSON] * (LEADERBOARD_JSON in absent)
    if not report.findings:
        unlike = copy.unlike_the_archive
        report.findings += (f"{name} is not the one in {ARCHIVE_FILE}" for name in unlike)
    return board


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
        if own_name(key) != "support_files":  # they are held to it among the sources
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
    with contextlib.suppress(OverflowError):
        return math.isclose(said, truth, rel_tol=1e-12, abs_tol=1e-9)  # times are published rounded
    return False


def _puzzle_files(out: Path, evidence: Evidence) -> dict[str, Blob]:
    folder = out / PUZZLES_FOLDER
    unsealed = {out / each for each in _settings_files(evidence)}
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
