"""Working a revealed leaderboard out again from what was published with it. Nothing is trusted."""

import contextlib
import math
import os
import re
from collections.abc import Iterator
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
from judge.errors import Fault, InputError, some_of
from judge.files.blob import Blob
from judge.files.code import pages_digest
from judge.files.records import Record, read_record
from judge.files.text import read_bytes
from judge.games.custom.puzzles import MAX_MB
from judge.judging.progress import Progress
from judge.organising.checkers import open_check
from judge.publishing.auditing.contents import MAX_BYTES, OUR_VERSION, Audit, Contents
from judge.publishing.auditing.copies import Copy
from judge.publishing.auditing.histories import check_histories
from judge.publishing.auditing.pages import FRONT_PAGE, Likeness, false_rows, likeness
from judge.publishing.auditing.rerun import Rerun, rerun
from judge.publishing.evidence import Evidence, board_of
from judge.publishing.formats import LEADERBOARD_JSON, rendered
from judge.report.board import Board
from judge.report.site.names import ARCHIVE_FILE, EVIDENCE_FILE, PUZZLES_FOLDER
from judge.results import Score, Verdict
from judge.sandbox.host import open_host
from judge.scoring.formats.icpc import penalty_of
from judge.upgrade.evidence import upgrade_evidence
from judge.upgrade.settings import Promise, promise_of

_FETCH_AGAIN = "fetch the site again"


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
    penalty: int | None = None


class _Claims(Record, frozen=True, kw_only=True):
    """The part of leaderboard.json that any version of the judge can be held to."""

    fingerprint: str | None
    revealed: bool = True
    entries: tuple[_ClaimedEntry, ...]


def audit(
    copy: Copy, announced: str | None, level: str, progress: Progress, *, with_rerun: bool
) -> Audit:
    """`announced` is the fingerprint that the auditor had before the reveal."""
    out = copy.folder
    if not (out / EVIDENCE_FILE).exists():
        return _without_evidence(out)
    evidence = read_record(
        out / EVIDENCE_FILE, Evidence, remedy=_FETCH_AGAIN, upgrade=upgrade_evidence
    )
    needed = {*(f"{PUZZLES_FOLDER}/{n}" for n in evidence.sealed_files), *_settings_files(evidence)}
    if lacking := sorted(name for name in needed if not os.path.isfile(out / name)):
        return Audit(missing=lacking)
    report = Audit(entries=len(evidence.entries))
    report.missing += [f"a whole {ARCHIVE_FILE}"] * copy.has_damaged_archive
    with temporary_folder() as entries:
        try:
            settings = _check_fingerprints(out, evidence, announced, report)
            if (contest := _sealed_contest(out, evidence, settings, report)) is None:
                return report
            # Without a kit, or with one that sealed the puzzles alone, little was promised.
            has_kit = report.seals_settings and (evidence.announced or announced)
            promise = promise_of(settings if has_kit else None)
            evidence = replace(
                evidence,
                method=replace(
                    contest.method(sequential=evidence.method.sequential),
                    version=evidence.method.version,
                ),
                promised_method=promise_of(settings).method if evidence.announced else None,
            )
            contents = Contents(out, evidence, contest, report)
            with open_check(contest, level, [out]) as check:
                board = contents.rejudged(check)
            check_histories(board.results, contest, report)
            _check_standings(out, evidence, contest, board, promise, report)
            _check_files(copy, evidence, board, promise, report)
            found = list(contents.entries(entries))
            supported = contents.with_support(settings or {})
        except InputError as error:
            said = (f"{fault.path}: {fault.problem}" for fault in error.faults)
            report.findings += map(copy.in_its_own_words, said)
            return report
        report.sources = len(found)
        if with_rerun and found and supported is None:
            report.rerun = Rerun(not_run=["any entry (the support files are not here)"])
        elif with_rerun and found and supported and not report.findings:
            with open_host(level, hidden=[out.resolve(), entries]) as host:
                report.rerun = rerun(supported, board.results, found, host, progress)
            report.findings += report.rerun.findings
    return report


def _without_evidence(out: Path) -> Audit:
    """A copy may have lost it, or the site may never have had any."""
    remedy = "give a site that `judge publish --reveal` wrote, its archive or its URL"
    with contextlib.suppress(InputError):
        if read_record(out / LEADERBOARD_JSON, _Claims).revealed:
            return Audit(missing=[EVIDENCE_FILE])
        remedy = "wait until the organiser reveals the contest"
    raise InputError(Fault(out, None, f"has no {EVIDENCE_FILE}", remedy))


def _settings_files(evidence: Evidence) -> set[str]:
    problems = {"", *(puzzle.problem for puzzle in evidence.puzzles)}
    return {Path(PUZZLES_FOLDER, problem, SETTINGS_FILE).as_posix() for problem in problems}


def _sealed_contest(
    out: Path, evidence: Evidence, settings: dict[str, Any] | None, report: Audit
) -> Contest | None:
    """None if it is so unlike the evidence that nothing more can be checked."""
    contest = load_contest(
        out / PUZZLES_FOLDER, part="secret", recorded=promise_of(settings).values
    )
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
    where = f"{PUZZLES_FOLDER}/{SETTINGS_FILE}"
    report.findings += (
        f"{key} in {where} is not as it was sealed"
        for key in changed_since_sealed(settings, contest)
        if own_name(key) != "support_files"  # they are held to it among the sources
    )
    # The ranks follow from the method, so it must be contest.yaml's, in whichever version.
    stated = contest.method(sequential=evidence.method.sequential)
    if replace(evidence.method, version=stated.version) != stated:
        report.findings.append(f"{EVIDENCE_FILE} has another method than {where} gives")
        return None
    return contest


def _check_standings(
    out: Path, evidence: Evidence, contest: Contest, board: Board, promise: Promise, report: Audit
) -> None:
    report.admitted += board.timing_notices()
    if (out / LEADERBOARD_JSON).exists():
        claims = read_record(out / LEADERBOARD_JSON, _Claims, remedy=_FETCH_AGAIN)
        report.findings += _false_claims(claims, board)
    if runs := report.read_otherwise:
        judge = evidence.machine.judge
        verdicts = f"how judge {judge[:40]} read the output of {some_of(runs)}"
        _note_anothers_work(verdicts, judge, promise, report)
    if _rests_on_recorded_ranks(evidence, contest, board):
        version = evidence.method.version
        ties = f"which equal scores share a rank, as method {version} decided from their times"
        if promise.method > version:
            report.unchecked.append(f"NOT CHECKED: {ties}. The kit promised a later method.")
        else:
            report.as_recorded.append(ties)


def _rests_on_recorded_ranks(evidence: Evidence, contest: Contest, board: Board) -> bool:
    if not any(each.recorded for each in evidence.entries):
        return False
    entries = tuple(replace(each, recorded=None) for each in evidence.entries)
    ours = board_of(replace(evidence, entries=entries), contest, {})
    ranks = [[row.rank for row in each.results.standings] for each in (board, ours)]
    return ranks[0] != ranks[1]


def _check_files(
    copy: Copy, evidence: Evidence, board: Board, promise: Promise, report: Audit
) -> None:
    """Another judge may word them otherwise, but its standings are still held to the evidence."""
    files, found = rendered(board), {}
    for name in files:
        with contextlib.suppress(InputError):
            found[name] = read_bytes(copy.folder / name, max_bytes=MAX_BYTES)
    alike = {name: likeness(name, content, files[name]) for name, content in found.items()}
    lacks_answers = bool(report.missing)  # so the entries' pages cannot be drawn
    differing = [
        name
        for name, each in alike.items()
        if each is None or (copy.is_from_the_archive and each != Likeness())  # no host opens that
        if not (lacks_answers and ("/" in name or name == FRONT_PAGE))
    ]
    if (evidence.judge, evidence.pages) == (OUR_VERSION, pages_digest()):
        report.missing += (name for name in files if name not in found)
        report.findings += (f"{name} is not what the evidence gives" for name in differing)
    elif differing or len(found) < len(files):
        report.missing += [LEADERBOARD_JSON] * (LEADERBOARD_JSON not in found)
        rest = f"the pages as judge {evidence.judge[:40]} worded them, apart from the standings"
        _note_anothers_work(rest, evidence.judge, promise, report)
    if FRONT_PAGE in found and alike[FRONT_PAGE] is None:
        report.findings += false_rows(found[FRONT_PAGE], board.results)
    if not (differing or len(found) < len(files)):
        report.files = len(files)
        copy.rewritten |= {
            name: each for name, each in alike.items() if each and each != Likeness()
        }
    if not report.findings:
        unlike = copy.unlike_the_archive
        report.findings += (f"{name} is not the one in {ARCHIVE_FILE}" for name in unlike)
    names = "|".join(re.escape(each.name) for each in evidence.entries)
    added = "\n".join({each.added for each in copy.rewritten.values()})
    if named := re.search(rf"(?<!\w)(?:{names})(?!\w)", added):
        report.unchecked.append(f"NOT CHECKED: text about {named[0]} that was added to a page.")


def _note_anothers_work(what: str, judge: str, promise: Promise, report: Audit) -> None:
    """Only an earlier judge is believed, and none that is earlier than the kit's."""
    if _release(promise.judge) <= _release(judge) < _release(OUR_VERSION):
        report.as_recorded.append(what)
    else:
        report.unchecked.append(f"NOT CHECKED: {what}. Audit it with that version.")


def _release(version: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d{1,9}", version[:40])]


def _check_fingerprints(
    out: Path, evidence: Evidence, announced: str | None, report: Audit
) -> dict[str, Any] | None:
    """Returns the sealed settings, if the fingerprint covers any."""
    salt, files = evidence.salt or "", _puzzle_files(out, evidence)
    report.fingerprint = fingerprint_of(salt, files)
    if report.fingerprint != evidence.fingerprint:
        report.findings.append("the puzzles do not have the published fingerprint")
    has_settings = files.pop(SEALED_SETTINGS_FILE, None) is not None
    # The fingerprint of a kit that sealed the puzzles alone outlasts any later kit.
    report.seals_settings = has_settings and announced != fingerprint_of(salt, files)
    if announced not in (None, report.fingerprint, fingerprint_of(salt, files)):
        what = "puzzles and settings" if has_settings else "puzzles"
        report.findings.append(f"the {what} do not have the given fingerprint")
    if not has_settings:
        return None
    path = out / PUZZLES_FOLDER / SEALED_SETTINGS_FILE
    return read_record(path, SealedSettings, remedy=_FETCH_AGAIN).settings


def _false_claims(claims: _Claims, board: Board) -> Iterator[str]:
    rows, method = board.results.standings, board.results.method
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
            ("penalty", claim.penalty, penalty_of(row.entry, method)[0] if method.clock else None),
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
