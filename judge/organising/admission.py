"""Admitting a submission: what it is an entry for, whether it is in time, and where it goes."""

import contextlib
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from judge.building.projects.picking import NoMainError, pick_main
from judge.contest.model import Contest
from judge.contest.settings import Settings
from judge.entries.archive import archive_suffix
from judge.entries.listing import FoundEntry, found_at
from judge.errors import Fault, InputError, JudgeError
from judge.files.tree import File, Tree
from judge.organising.submissions import Filing, file_submission, usual_entries
from judge.report.wording import moment


class LateError(JudgeError):
    """Nothing was filed."""

    def __init__(self, received: datetime, closes: datetime, settings: Settings) -> None:
        what = "the last moment for late entries," if settings.late else "the deadline of"
        super().__init__(f"It was received {moment(received)}, after {what} {moment(closes)}.")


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
        remedy = f"give --problem with one of {', '.join(ids or contest.rules.problems)}"
        raise InputError(Fault(path, None, "is not named after one problem", remedy))
    return ids[0]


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
    """Files it in `entries`, or else beside the puzzles. Raises LateError unless `take_late`."""
    settings = contest.settings
    if not take_late:
        refuse_if_closed(received, settings)
    found = entry_at(path, contest, problem)
    is_named_after_it = problem is None or found.name.casefold() == problem.casefold()
    if name is None and found.problem and is_named_after_it:
        remedy = "say whose it is with --name"
        raise InputError(Fault(path, None, "is named after its problem, not its entrant", remedy))
    if entries is None:
        entries = usual_entries(contest)
        if not contest.builtin:
            entries.mkdir(exist_ok=True)
    late = settings.days_late(received) > 0
    return file_submission(found, entries, contest, name=name, received=received, late=late)
