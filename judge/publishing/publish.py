"""Writing a stored run out for the public."""

import importlib.metadata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from judge.contest.export import sealed_files, settings_file
from judge.contest.folder import SETTINGS_FILE
from judge.contest.seal import NO_SALT, SEAL_FILE, Seal, read_seal, sealed
from judge.errors import Fault, InputError
from judge.files.output import write_folder
from judge.files.records import encode_record
from judge.organising.privacy import refuse_private
from judge.organising.submissions import missed_by_run, usual_entries
from judge.publishing.aliases import assign_aliases
from judge.publishing.evidence import (
    EVIDENCE_FILE,
    PUZZLES_FOLDER,
    Displays,
    Evidence,
    answer_file,
    board_of,
)
from judge.publishing.formats import rendered
from judge.publishing.ruling_leaks import leaks_in_rulings
from judge.publishing.secrecy import Disclosure
from judge.publishing.stored import Judged
from judge.report import wording
from judge.report.board import Board, unjudged


@dataclass(frozen=True, kw_only=True)
class Request:
    out: Path
    now: datetime
    reveal: bool = False
    key: Path | None = None  # to the aliases, if the standings are to be anonymous
    force: bool = False


def publish(judged: Judged, request: Request) -> tuple[Board, list[str]]:
    """Returns what was published, and what the organiser should know about it."""
    contest, out = judged.contest, request.out
    refuse_private(out, contest, [judged.folder, *filter(None, [request.key])])

    seal = read_seal(contest.folder)
    evidence = _evidence(judged, request, seal)
    board = board_of(evidence, contest.settings, contest.game, _displays(judged))
    objections = [] if evidence.sample else list(_objections(judged, board, seal))
    objections += leaks_in_rulings(judged, evidence)
    if objections and not request.force:
        raise InputError(*objections)

    files = _bundle(judged, evidence) if request.reveal else {}
    write_folder(out, files | rendered(board), "site")
    ranks = {row.entry.name: row.rank for row in judged.results.standings}
    judged.store.history.note_published(judged.run, ranks)

    warnings = [f"{fault.path}: {fault.problem}" for fault in objections]
    deadline = contest.settings.deadline
    if deadline and not evidence.sample and evidence.finished < deadline <= request.now:
        warnings.append("this run is from before the deadline; run again if entries came since")
    if board.untimed and contest.settings.timing.rounds:
        warnings.append("this run took no times, so it breaks no ties; run again without --rounds")
    return board, warnings


def _evidence(judged: Judged, request: Request, seal: Seal | None) -> Evidence:
    results, contest = judged.results, judged.contest
    entries = [row.entry for row in results.standings]
    names = [entry.name for entry in entries]
    aliases = assign_aliases(request.key, names) if request.key else None
    disclosure = Disclosure(results.sample or request.reveal, aliases)

    salt = seal.salt if seal else NO_SALT
    fingerprint = seal.fingerprint if seal else None
    # Without a secret salt, a fingerprint would let anyone test guesses at the puzzles.
    if not results.sample and (seal or request.reveal):
        fingerprint = sealed(contest, salt).fingerprint
    deadline = contest.settings.deadline
    return Evidence(
        judge=importlib.metadata.version("catdog-judge"),
        finished=results.finished,
        sample=results.sample,
        anonymous=aliases is not None,
        early=deadline is not None and request.now < deadline,
        fingerprint=fingerprint,
        announced=seal is not None and seal.fingerprint == fingerprint,
        salt=salt if request.reveal else None,
        sandbox=results.sandbox,
        accounting=results.accounting,
        machine=results.machine,
        sequential=results.method.sequential,
        seed=results.seed,
        copy_spread=results.copy_spread,
        warnings=results.warnings,
        puzzles=disclosure.puzzles(contest),
        rulings=disclosure.rulings(judged.rulings, entries),
        previous=disclosure.previous(judged.store.history.published_before(judged.run), names),
        entries=disclosure.entries(entries),
        rounds=disclosure.rounds(judged.run.rounds),
    )


def _displays(judged: Judged) -> Displays:
    """They are looked up by digest, so only those of the disclosed answers can be reached."""
    return {
        (position, outcome.answer): outcome.display
        for row in judged.results.standings
        for position, outcome in enumerate(row.entry.outcomes)
        if outcome.answer and outcome.display
    }


def _objections(judged: Judged, board: Board, seal: Seal | None) -> Iterator[Fault]:
    contest, insist = judged.contest, "or insist with --force"
    if board.early and contest.settings.deadline:
        problem = (
            f"the deadline is not until {wording.moment(contest.settings.deadline)}, and even "
            "scores can give the secret puzzles away"
        )
        remedy = f"publish the samples' status with --sample, {insist}"
        yield Fault(contest.folder / SETTINGS_FILE, None, problem, remedy)
    if names := unjudged(judged.results):
        problem = f"a fault of this host left {_some(names)} unjudged"
        yield Fault(judged.folder, None, problem, f"mend it and use `judge run` again, {insist}")
    entries, judged_entries = usual_entries(contest), (r.entry for r in judged.results.standings)
    if names := list(missed_by_run(entries, contest.rules, judged_entries)):
        problem = f"the last run did not judge what now counts for {_some(names)}"
        yield Fault(entries, None, problem, f"use `judge run` again, {insist}")
    if seal and not board.announced:
        problem = "the secret puzzles no longer have the fingerprint that the kit gave entrants"
        remedy = f"undo the change, hand out a new kit, {insist}"
        yield Fault(contest.folder / SEAL_FILE, None, problem, remedy)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + ", ..." * (len(names) > 5)


def _bundle(judged: Judged, evidence: Evidence) -> dict[str, bytes]:
    """All that an audit needs."""
    contest = sealed_files(judged.contest)
    contest[SETTINGS_FILE] = settings_file(judged.contest.settings)
    answers = {run.answer for entry in evidence.entries for run in entry.runs if run.answer}
    return {
        **{f"{PUZZLES_FOLDER}/{name}": content for name, content in contest.items()},
        **{answer_file(digest): judged.store.cache.answer(digest) for digest in sorted(answers)},
        EVIDENCE_FILE: encode_record(evidence),
    }
