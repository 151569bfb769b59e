"""Admitting a submission: what it is an entry for, whether it is in time, and where it goes."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from judge.building.entry import NoMainError, pick_main
from judge.contest.model import Contest, Problem
from judge.contest.settings import Settings
from judge.entries.entrant import entrant_folder, named_after
from judge.entries.errors import BuildError, SentFault
from judge.entries.listing import FoundEntry, found_at
from judge.entries.members import archive_suffix
from judge.entries.source import refuse_unless_source
from judge.errors import Fault, InputError, JudgeError
from judge.files.tree import File, Tree
from judge.organising.submissions import Filing, entries_named, file_submission, usual_entries
from judge.report.wording import moment


class LateError(JudgeError):
    """Nothing was filed."""

    def __init__(self, received: datetime, closes: datetime, settings: Settings) -> None:
        what = "the last moment for late entries," if settings.late else "the deadline of"
        super().__init__(f"It was received {moment(received)}, after {what} {moment(closes)}.")


class NoSourceError(JudgeError):
    """It is no submission, so nothing was filed."""


def refuse_if_closed(received: datetime, settings: Settings) -> None:
    if settings.closes and settings.is_closed(received):
        raise LateError(received, settings.closes, settings)


def entry_at(path: Path, contest: Contest, problem: str | None = None) -> FoundEntry:
    """With several problems, it is the entry for `problem` or for the one that it is named after.

    A source file may be named after its problem's `entries.main` too. Otherwise it is an entrant's
    folder or archive, with an entry for each.
    """
    ids = contest.rules.problems
    if problem is None and ids:
        suffix = archive_suffix(path.name) or ("" if path.is_dir() else path.suffix)
        stem = path.name[: len(path.name) - len(suffix)].casefold()
        problem = next((id_ for id_ in ids if id_.casefold() == stem), None)
        if problem is None and path.is_file() and not archive_suffix(path.name):
            problem = _problem_that_starts(path, contest)
    if problem is None:
        return found_at(path, contest.rules)
    meant = contest.problem(problem)
    if not (meant.puzzles or meant.package):
        remedy = "the organiser must add some, to try entries on"
        raise InputError(Fault(meant.folder, None, "has no sample puzzles", remedy))
    return replace(found_at(path, meant.rules), problem=meant.id)


def _problem_that_starts(path: Path, contest: Contest) -> str:
    named, ids = Tree({path.name: File(b"")}), []
    for each in contest.problems:
        if main := each.rules.policy.main:
            with contextlib.suppress(NoMainError):
                pick_main(named, main, each.rules)
                ids.append(each.id)
    if len(ids) != 1:
        choice = f"one of {', '.join(ids or contest.rules.problems)}"
        remedies = f"give --problem with {choice}", f"say which it is for: {choice}"
        raise InputError(SentFault(path, None, "is not named after one problem", *remedies))
    return ids[0]


def refuse_unless_submission(
    found: FoundEntry, contest: Contest, replaced: Sequence[FoundEntry] = ()
) -> None:
    """Raises NoSourceError. What cannot be read is left for the filing to report."""
    try:
        with contextlib.suppress(OSError):
            if found.problem:
                refuse_unless_source(found.path, contest.problem(found.problem).rules)
            elif contest.rules.problems:
                _refuse_hollow_parts(found.path, contest, replaced)
            else:
                refuse_unless_source(found.path, contest.rules)
    except BuildError as error:
        raise NoSourceError(f"It is no submission, since {error.reason}.") from None


def _refuse_hollow_parts(path: Path, contest: Contest, replaced: Sequence[FoundEntry]) -> None:
    """A stub for a problem that is still to be done is harmless, unless it displaces an entry."""
    faults: dict[str, BuildError] = {}
    answered = set()
    with entrant_folder(path, contest.rules) as folder:
        for problem in contest.problems:
            whole = [folder] if problem.rules.policy.main else []
            for part in (*named_after(problem.id, folder, problem.rules), *whole):
                try:
                    refuse_unless_source(part, problem.rules)
                    answered.add(problem.id)
                    break
                except BuildError as error:
                    where = f"for {problem.id}, " * (part != folder)
                    faults.setdefault(problem.id, BuildError(where + error.problem, error.remedy))
    for id_, fault in faults.items():
        at_stake = (_has_entry(each.path, contest.problem(id_), contest) for each in replaced)
        if not answered or (id_ not in answered and any(at_stake)):
            raise fault
    if not answered:
        remedy = f"name each entry after its problem: {', '.join(contest.rules.problems)}"
        raise BuildError("it has source for none of the problems", remedy)


def _has_entry(entrant: Path, problem: Problem, contest: Contest) -> bool:
    with contextlib.suppress(BuildError), entrant_folder(entrant, contest.rules) as folder:
        for part in named_after(problem.id, folder, problem.rules):
            refuse_unless_source(part, problem.rules)
            return True
    return False


def admit(
    path: Path,
    contest: Contest,
    *,
    received: datetime,
    name: str | None = None,
    problem: str | None = None,
    entries: Path | None = None,
    take_late: bool = False,
) -> Filing:
    """Files it in `entries`, or else beside the puzzles.

    Raises NoSourceError, or LateError unless `take_late`.
    """
    settings = contest.settings
    if not take_late:
        refuse_if_closed(received, settings)
    found = entry_at(path, contest, problem)
    is_named_after_it = problem is None or found.name.casefold() == problem.casefold()
    if name is None and found.problem and is_named_after_it:
        remedy = "say whose it is with --name"
        raise InputError(Fault(path, None, "is named after its problem, not its entrant", remedy))
    entries = entries or usual_entries(contest)
    present = entries_named(entries, name, contest.rules) if name and entries.is_dir() else []
    refuse_unless_submission(found, contest, present)
    if entries == usual_entries(contest) and not contest.builtin:
        entries.mkdir(exist_ok=True)
    late = settings.days_late(received) > 0
    return file_submission(found, entries, contest, name=name, received=received, late=late)
