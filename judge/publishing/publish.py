"""Writing a stored run out for the public."""

import importlib.metadata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from msgspec import structs

from judge.contest.export import settings_files
from judge.contest.model import Contest
from judge.contest.phase import Phase, forget_reveal, note_reveal, phase_at
from judge.contest.seal import (
    Seal,
    has_sealed_puzzles,
    read_seal,
    seal_path,
    seal_to_publish,
    sealed_files,
    settings_against_seal,
)
from judge.entries.excerpt import temporary_folder
from judge.errors import Fault, InputError, some_of
from judge.files.blob import Blob
from judge.files.code import pages_digest
from judge.files.output import SHELF, Content, edits_in, files_of_others, write_folder
from judge.files.records import encode_record
from judge.judging.workers.displays import shortened
from judge.organising.privacy import refuse_private
from judge.publishing.aliases import assign_aliases, note_published, read_aliases
from judge.publishing.archive import Archive
from judge.publishing.entry_changes import entry_changes
from judge.publishing.evidence import (
    Displays,
    Evidence,
    board_of,
)
from judge.publishing.formats import rendered
from judge.publishing.freeze import as_frozen, freeze_holds
from judge.publishing.receipted import Sources
from judge.publishing.secrecy import PublicCopy
from judge.publishing.statements import published_statements
from judge.publishing.stored import Judged
from judge.report import wording
from judge.report.board import Board
from judge.report.disclosure import Thing, Who, for_entrants, may_see, without_cases
from judge.report.groups import as_told
from judge.report.site.names import (
    ARCHIVE_FILE,
    EVIDENCE_FILE,
    PUZZLES_FOLDER,
    answer_file,
    source_file,
)
from judge.scoring.ranking import explain_doubts
from judge.store.locks import is_served
from judge.store.runs import PastRanks

# Git must not change the ends of lines, nor GitHub Pages take the site for Jekyll's templates.
_FOR_HOSTS = {".gitattributes": b"* -text\n", ".nojekyll": b""}


@dataclass(frozen=True, kw_only=True)
class Request:
    out: Path
    now: datetime
    reveal: bool = False
    key: Path | None = None  # to the aliases, if the standings are to be anonymous
    entries: Path | None = None  # where they are, if they have moved since the run
    sources: bool = False  # with a reveal that is not anonymous
    force: bool = False


def publish(judged: Judged, request: Request) -> tuple[Board, list[str]]:
    """Returns what was published, and what the organiser should know about it."""
    contest, out = judged.contest, request.out
    changes = entry_changes(judged, request.entries)
    # After `judge run .` the entries lie among all else, and a site may too.
    is_general = judged.folder.resolve().is_relative_to(changes.folder.resolve())
    entries = changes.folder if changes.folder.is_dir() and not is_general else None
    refuse_private(out, contest, filter(None, (judged.folder, request.key, entries)))

    announced = read_seal(contest)
    # Without a secret salt, a fingerprint would let anyone test guesses at the puzzles.
    is_final = judged.results.part == "secret"
    is_sealed = is_final and (announced or request.reveal)
    seal = seal_to_publish(contest, announced) if is_sealed else announced
    is_announced = bool(seal and announced and seal.fingerprint == announced.fingerprint)
    unwarned = list(_unwarned(contest, announced)) if request.sources else []
    if is_frozen := not request.reveal and freeze_holds(judged, changes, request.now):
        judged = as_frozen(judged, is_anonymous=request.key is not None)
    ranks = {row.entry.name: row.rank for row in judged.results.standings}
    with temporary_folder() as held:
        found = changes.unchanged if request.reveal else {}
        sources = Sources(found, judged.results, contest, held if request.sources else None)
        phase = phase_at(contest.settings, request.now, is_revealed=request.reveal)
        has_started = may_see(Who.ENTRANT, phase, Thing.TASK, contest)
        statements, their_files = published_statements(contest) if has_started else ({}, {})
        sealed = sealed_files(contest, seal.settings) if seal and request.reveal else {}
        evidence = structs.replace(
            _evidence(judged, request, seal, ranks, sources),
            announced=is_announced,
            promised_method=seal.promise.method if seal and is_announced else None,
            frozen=is_frozen,
            outdated=changes.count,
            statements=statements,
            sealed_files=tuple(sorted(sealed)),
        )
        board = board_of(evidence, contest, _displays(judged, evidence))
        if not (request.reveal or judged.results.sample):
            board = replace(board, results=as_told(without_cases(board.results), contest))
        objections = list(_objections(judged, board, announced)) if is_final else []
        objections += (*changes.faults(), *unwarned)
        if request.reveal and not contest.settings.deadline and is_served(judged.folder):
            problem = "there is no deadline, and a server is still taking entries"
            remedy = "stop the server, or make this moment the deadline"
            objections.append(Fault(contest.settings_path, None, problem, remedy))
        if objections and not request.force:
            raise InputError(
                *(replace(f, remedy=f"{f.remedy}, or insist with --force") for f in objections)
            )
        linked = {**their_files, **_answers(judged, evidence)}
        bundle = _bundle(contest, evidence, sealed, sources) if request.reveal else {}
        if request.force or not request.reveal:
            forget_reveal(judged.folder, out)
        files = {**linked, **bundle, **rendered(board)}
        shelved = _write_site(out, files, judged.folder / SHELF, with_archive=request.reveal)
    if not request.force:  # a rehearsal must not show up as movement
        past = PastRanks(finished=evidence.finished, ranks=ranks, anonymous=evidence.anonymous)
        judged.store.runs.note_published(judged.run, past)
        if request.reveal:
            last = (each.submissions[-1].id for each in changes.unchanged.values())
            note_reveal(judged.folder, out, request.now, contest, last)

    warnings = [f"{fault.path}: {fault.problem}" for fault in objections]
    if is_final and not evidence.early and contest.settings.is_before_closing(evidence.finished):
        warnings.append("this run is from before the deadline; run again if entries came since")
    if is_frozen:
        warnings.append("these standings are frozen; --reveal unfreezes them")
    elif board.untimed and contest.settings.timing.rounds:
        warnings.append(
            "a tie stands that times would break; run again, without --rounds if you gave it"
        )
    elif board.fixed_rounds:
        warnings.append("this run was not timed as contest.yaml says; run again without --rounds")
    if board.other_method:
        warnings.append(f"{board.other_method} The site says so.")
    if request.reveal and not announced and not contest.builtin:
        warnings.append(
            f"there is no {seal_path(contest.folder)}, so no kit announced this fingerprint"
        )
    if request.reveal and (lacking := sorted(ranks.keys() - sources.by_entry.keys())):
        warnings.append(f"the source of {some_of(lacking)} is not to be had, so it has no digest")
    if request.key:
        aliases = read_aliases(request.key)
        warnings += note_published(judged.folder, {name: aliases[name] for name in ranks})
    return board, [*warnings, *changes.warnings(), *shelved]


def _evidence(
    judged: Judged,
    request: Request,
    seal: Seal | None,
    ranks: Mapping[str, int | None],
    sources: Sources,
) -> Evidence:
    contest = judged.contest
    phase = Phase.REVEALED if request.reveal else Phase.CLOSED
    is_open = may_see(Who.STRANGER, phase, Thing.HIDDEN_PUZZLES, contest)
    results = judged.results if is_open else for_entrants(judged.results)
    entries = [row.entry for row in results.standings]
    aliases = assign_aliases(request.key, ranks) if request.key else None
    public = PublicCopy(results.sample or is_open, aliases)
    return Evidence(
        judge=importlib.metadata.version("catdog-judge"),
        pages=pages_digest(),
        finished=results.finished,
        part=results.part,
        anonymous=aliases is not None,
        early=contest.settings.is_before_closing(request.now),
        fingerprint=seal.fingerprint if seal else None,
        announced=False,
        salt=seal.salt if seal and request.reveal else None,
        sandbox=results.sandbox,
        accounting=results.accounting,
        machine=results.machine,
        method=results.method,
        seed=results.seed,
        copy_spread=results.copy_spread,
        warnings=results.warnings,
        puzzles=public.puzzles(contest),
        rulings=public.rulings(judged.rulings, entries),
        previous=public.previous(judged.store.runs.published_before(judged.run), ranks),
        entries=public.entries(
            entries, results.method, sources.by_entry if request.reveal else None
        ),
        support=sources.support,
        rounds=public.rounds(judged.run.rounds),
        places=results.places,
        cluster_machines=results.cluster_machines,
    )


def _unwarned(contest: Contest, seal: Seal | None) -> Iterator[Fault]:
    """Raises InputError if entrants had a kit, and it gave them no warning."""
    if contest.settings.private_sources or (seal and not seal.warns_of_sources):
        problem = "the kit did not warn entrants that their source may be published"
        raise InputError(Fault(contest.settings_path, None, problem, "leave --sources out"))
    if seal is None:
        problem = "no kit has warned entrants that their source may be published"
        yield Fault(contest.settings_path, None, problem, "leave --sources out")


def _objections(judged: Judged, board: Board, seal: Seal | None) -> Iterator[Fault]:
    """To standings on the secret puzzles."""
    contest = judged.contest
    if board.early and contest.settings.closes:
        what = "late entries are taken" if contest.settings.late else "the deadline is not"
        if contest.settings.closes != contest.settings.for_entrant("").closes:
            what = "an extension lets entries be sent"
        problem = (
            f"{what} until {wording.moment(contest.settings.closes)}, and even "
            "scores can give the secret puzzles away"
        )
        remedy = "publish a status with --sample or --provisional"
        yield Fault(contest.settings_path, None, problem, remedy)
    for problem, remedy in explain_doubts(judged.results.standings):
        yield Fault(judged.folder, None, problem, remedy)
    if seal and not board.announced:
        yield from settings_against_seal(contest)
        if not has_sealed_puzzles(contest, seal):
            problem = "the secret puzzles no longer have the fingerprint that the kit gave entrants"
            remedy = "undo the change, or hand out a new kit"
            yield Fault(seal_path(contest.folder), None, problem, remedy)


def _displays(judged: Judged, evidence: Evidence) -> Displays:
    """Of the disclosed answers. They are drawn anew, as an audit will draw them."""
    puzzles, answer = judged.contest.puzzles_by_problem(), judged.store.cache.answer
    disclosed = {(n, r.answer) for e in evidence.entries for n, r in enumerate(e.runs) if r.answer}
    return {
        (position, digest): shortened(
            problem.game.check(puzzle, answer(digest)).display, len(puzzles)
        )
        for position, digest in disclosed
        for problem, puzzle in [puzzles[position]]
    }


def _answers(judged: Judged, evidence: Evidence) -> dict[str, Content]:
    digests = {run.answer for each in evidence.entries for run in each.every_run() if run.answer}
    return {answer_file(each): partial(judged.store.cache.answer, each) for each in sorted(digests)}


def _bundle(
    contest: Contest, evidence: Evidence, sealed: Mapping[str, Blob], sources: Sources
) -> dict[str, Content]:
    """What else an audit needs."""
    puzzles = {**sealed, **settings_files(contest)}
    return {
        **{f"{PUZZLES_FOLDER}/{name}": blob for name, blob in puzzles.items()},
        **{source_file(digest): blob for digest, blob in sources.blobs.items()},
        EVIDENCE_FILE: encode_record(evidence),
    }


def _write_site(
    out: Path, files: Mapping[str, Content], shelf: Path, *, with_archive: bool
) -> list[str]:
    """An organiser's own file for the host stays as it is. Returns warnings."""
    theirs = files_of_others(out, "site", _FOR_HOSTS) | set(edits_in(out, "site", _FOR_HOSTS))
    first: dict[str, Content] = {k: v for k, v in _FOR_HOSTS.items() if k not in theirs}
    if with_archive:
        first[ARCHIVE_FILE] = Archive(files)
    return write_folder(out, {**first, **files}, "site", shelf=shelf, keep=theirs)
