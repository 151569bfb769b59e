"""Admitting a submission: what it is for, whether it is one at all, and whether it is in time."""

import contextlib
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from judge.building.entry import NoMainError, pick_main
from judge.contest.model import Contest
from judge.contest.phase import Phase, phase_at
from judge.contest.settings import Settings
from judge.entries.entrant import entrant_folder, named_after
from judge.entries.errors import BuildError, SentFault
from judge.entries.listing import FoundEntry, found_at
from judge.entries.members import archive_suffix
from judge.entries.sent import read_sent
from judge.entries.source import refuse_unless_source
from judge.errors import Fault, InputError, InvalidValueError, JudgeError
from judge.files.printable import printable
from judge.files.text import folded, moment
from judge.files.tree import File, Tree
from judge.submissions.log import Log, Submission, checked_name


class NotOpenError(JudgeError):
    """Nothing was filed."""


class NoSourceError(JudgeError):
    """It is no submission, so nothing was filed."""


def refuse_unless_open(settings: Settings, received: datetime, *, is_revealed: bool) -> None:
    """`settings` are the entrant's own. Raises NotOpenError."""
    phase, when = phase_at(settings, received, is_revealed=is_revealed), moment(received)
    if phase is Phase.NOT_STARTED and settings.start:
        raise NotOpenError(f"It was received {when}, before the start on {moment(settings.start)}.")
    if settings.closes and settings.is_closed(received):
        what = "the last moment for late entries," if settings.late else "the deadline of"
        raise NotOpenError(f"It was received {when}, after {what} {moment(settings.closes)}.")
    if not phase.takes_entries:
        raise NotOpenError("The contest is over, and its puzzles have been revealed.")


def entry_at(path: Path, contest: Contest, problem: str | None = None) -> FoundEntry:
    """With several problems, it is the entry for `problem` or for the one that it is named after.

    A source file may be named after its problem's `entries.main` too. Otherwise it is an entrant's
    folder or archive, for all the problems that it answers.
    """
    ids = contest.rules.problems
    if problem is None and ids:
        suffix = archive_suffix(path.name) or ("" if path.is_dir() else path.suffix)
        stem = path.name[: len(path.name) - len(suffix)].casefold()
        problem = next((each.id for each in contest.problems if each.is_called(stem)), None)
        if problem is None and path.is_file() and not archive_suffix(path.name):
            problem = _problem_that_starts(path, contest)
    if problem is None:
        return found_at(path, contest.rules)
    meant = contest.problem(problem)
    return replace(found_at(path, meant.rules), problem=meant.id)


def _problem_that_starts(path: Path, contest: Contest) -> str:
    named, ids = Tree({path.name: File(b"")}), []
    for each in contest.problems:
        if main := each.rules.policy.main:
            with contextlib.suppress(NoMainError):
                pick_main(named, main, each.rules)
                ids.append(each.id)
    if len(ids := ids or list(contest.rules.problems)) != 1:
        choice = f"one of {', '.join(ids)}"
        remedies = f"give --problem with {choice}", f"say which it is for: {choice}"
        raise InputError(SentFault(path, None, "is not named after one problem", *remedies))
    return ids[0]


def submitted_files(found: FoundEntry, contest: Contest) -> Tree:
    """As they came. Raises NoSourceError, or InputError."""
    try:
        with contextlib.suppress(OSError):  # which reading them reports
            if found.problem:
                refuse_unless_source(found.path, contest.problem(found.problem).rules)
            elif contest.rules.problems:
                _refuse_unless_one_is_answered(found.path, contest)
            else:
                refuse_unless_source(found.path, contest.rules)
    except BuildError as error:
        raise NoSourceError(f"It is no submission, since {error.reason}.") from None
    return read_sent(found.path, contest.rules.policy)


def _refuse_unless_one_is_answered(path: Path, contest: Contest) -> None:
    remedy = f"name each entry after its problem: {', '.join(contest.rules.problems)}"
    fault = BuildError("it has source for none of the problems", remedy)
    with entrant_folder(path, contest.rules) as folder:
        parts = [(p, e) for e in contest.problems for p in named_after(e.id, folder, e.rules)]
        whole = [(folder, each) for each in contest.problems if each.rules.policy.main]
        for part, problem in (*parts, *whole[:1]):
            try:
                return refuse_unless_source(part, problem.rules)
            except BuildError as error:
                where = f"for {problem.id}, " * (part != folder)
                fault = BuildError(where + error.problem, error.remedy)
    raise fault


def admit(
    path: Path,
    contest: Contest,
    log: Log,
    *,
    received: datetime,
    name: str | None = None,
    problem: str | None = None,
    is_revealed: bool = False,
    take_late: bool = False,
) -> Submission:
    """One that the organiser files. Only an explicit `name` may be that of an entrant.

    Raises NoSourceError, InputError, or NotOpenError unless `take_late`.
    """
    found = entry_at(path, contest, problem)
    is_named_after_it = problem is None or found.name.casefold() == problem.casefold()
    if name is None and found.problem and is_named_after_it:
        remedy = "say whose it is with --name"
        raise InputError(Fault(path, None, "is named after its problem, not its entrant", remedy))
    try:
        chosen = checked_name(found.name if name is None else name)
    except InvalidValueError as error:
        raise InputError(Fault(path, None, error.problem, f"{error.remedy} with --name")) from None
    excused = False
    try:
        refuse_unless_open(contest.settings.for_entrant(chosen), received, is_revealed=is_revealed)
    except NotOpenError:
        if not (excused := take_late):
            raise
    if not log.entries.is_dir():
        remedy = "make it, or give the folder of entries with --entries"
        raise InputError(Fault(log.entries, None, "there is no such folder", remedy))
    if log.entries.resolve() in path.resolve().parents[: 1 + bool(found.problem)]:
        remedy = "it counts as it lies there; to give it a receipt, move it out first"
        raise InputError(Fault(path, None, "is among the entries already", remedy))
    _refuse_namesakes(chosen, log, path, is_meant=name is not None)
    sent = submitted_files(found, contest)
    return log.add(chosen, sent, received, found.problem, excused=excused)


def _refuse_namesakes(name: str, log: Log, path: Path, *, is_meant: bool) -> None:
    there = (found_at(each.path, log.rules) for each in log.among_entries(name))
    if len(alike := [each for each in there if folded(each.name) == folded(name)]) > 1:
        problem = f"'{name}' could mean {' or '.join(each.path.name for each in alike)}"
        remedy = "rename those among the entries, or give this one a name of its own"
        raise InputError(Fault(path, None, printable(problem), remedy))
    history = log.history_of(name)
    known = alike[0].name if alike and not history.submissions[1:] else history.name
    if history.submissions and (not is_meant or known != name):
        remedy = f"send another of its own with --name '{known}', or give this one its own name"
        raise InputError(Fault(path, None, f"there is already an entry '{known}'", remedy))
