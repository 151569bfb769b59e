"""Filing submissions. All are kept, and what counts is copied into the folder of entries."""

import os
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from msgspec import UNSET, structs

from judge.contest.home import ENTRIES, entries_beside
from judge.contest.model import Contest, Problem
from judge.entries.listing import FoundEntry, find_entries, found_at, shown_name
from judge.entries.policy import EntryPolicy, EntryRules
from judge.entries.sent import read_sent, sha256_of, top_name, under_name
from judge.entries.tidy import is_clutter
from judge.errors import Fault, InputError
from judge.files.output import locked
from judge.files.printable import printable
from judge.files.tree import Tree
from judge.organising.committing import Change, commit, finish_interrupted
from judge.organising.placing import put_together
from judge.organising.receipts import (
    ARCHIVE_FOLDER,
    SENT_FOLDER,
    Receipt,
    counting,
    read_receipts,
)

_MAX_NAME_BYTES = 100


@dataclass(frozen=True)
class Filing:
    entries: Path
    found: FoundEntry  # the archived copy, under the entry's name
    receipt: Receipt
    rival: Receipt | None  # the one that counted until now
    later: tuple[Receipt, ...] = ()  # for single problems, where they still count in its place
    set_aside: tuple[Path, ...] = ()  # what was in its place in the entries, and was no submission

    @property
    def counts(self) -> bool:
        return self.rival is None or self.receipt.order > self.rival.order


def usual_entries(contest: Contest) -> Path:
    """The folder that submissions go to unless another is named."""
    return ENTRIES if contest.builtin else entries_beside(contest.folder)


def file_submission(
    found: FoundEntry,
    entries: Path,
    contest: Contest,
    *,
    name: str | None,
    received: datetime,
    late: bool,
) -> Filing:
    """Only an explicit `name` may be that of an entry already there."""
    path, rules = found.path, contest.rules
    chosen = unicodedata.normalize("NFC", found.name if name is None else name)
    if not can_name_an_entry(chosen, rules):
        remedy = "give a short, plain name with --name"
        raise InputError(Fault(path, None, f"'{chosen[:40]}' cannot name an entry", remedy))
    sent = read_sent(path, rules.policy)
    if not entries.is_dir():
        remedy = "make it, or give the folder of entries with --entries"
        raise InputError(Fault(entries, None, "there is no such folder", remedy))
    if entries.resolve() in path.resolve().parents[: 1 + bool(found.problem)]:
        remedy = "move it out first; `judge submit` puts a copy there"
        raise InputError(Fault(path, None, "is among the entries already", remedy))

    archive = entries / ARCHIVE_FOLDER
    archive.mkdir(0o700, exist_ok=True)
    with locked(archive):
        finish_interrupted(entries)
        present = entries_named(entries, chosen, rules)
        _check_namesakes(chosen, present, archive, path, replacing=name is not None)
        home = archive / chosen
        earlier = read_receipts(home)
        number, problem = (
            1 + max((each.number for each in earlier), default=0),
            found.problem or UNSET,
        )
        receipt = Receipt(
            number=number, received=received, late=late, sha256=sha256_of(sent), problem=problem
        )
        later = (
            () if problem else tuple(r for r in earlier if r.problem and r.order > receipt.order)
        )
        kept = FoundEntry(chosen, home / str(number) / SENT_FOLDER / top_name(sent), found.problem)
        filing = Filing(entries, kept, receipt, counting(earlier, problem), later)

        if problem:
            base = present[0].path if present else None
            placed = put_together(chosen, base, [(contest.problem(problem), sent)], contest)
        elif later:
            placed = put_together(
                chosen, path, (_as_sent(home, r, contest) for r in later), contest
            )
        else:
            placed = under_name(sent, chosen, rules)
        if problem or later:
            filing = replace(filing, receipt=structs.replace(receipt, placed=sha256_of(placed)))
        target = entries / top_name(placed)
        if os.path.lexists(target) and target not in (each.path for each in present):
            raise InputError(Fault(target, None, "is in the way", "give another name with --name"))
        strangers = [e.path for e in present if not _was_sent(e.path, earlier, rules.policy)]
        replaced = [each.path for each in present if each.path not in strangers]
        return _write(filing, sent, placed, replaced, strangers)


def _write(
    filing: Filing, sent: Tree, placed: Tree, replaced: Iterable[Path], strangers: Iterable[Path]
) -> Filing:
    change = Change(
        name=filing.found.name,
        replaced=tuple(each.name for each in replaced),
        strangers=tuple(each.name for each in strangers),
    )
    set_aside = commit(
        filing.entries, change, filing.receipt, sent, placed if filing.counts else None
    )
    return replace(filing, set_aside=set_aside)


def _as_sent(home: Path, receipt: Receipt, contest: Contest) -> tuple[Problem, Tree]:
    path = next((home / str(receipt.number) / SENT_FOLDER).iterdir())
    return contest.problem(str(receipt.problem)), read_sent(path, contest.rules.policy)


def can_name_an_entry(name: str, rules: EntryRules) -> bool:
    return (
        0 < len(name.encode(errors="replace")) <= _MAX_NAME_BYTES
        and name.isprintable()
        and name == name.strip()
        and "/" not in name
        and not any(is_clutter(each) for each in (name, f"{name}.c"))
        and rules.policy.entry_name(name) == name
    )


def entries_named(entries: Path, name: str, rules: EntryRules) -> list[FoundEntry]:
    """What answers to that name, whatever its suffix. Case is folded, as some disks do."""
    wanted = name.casefold()
    names = [] if rules.policy.name_pattern else os.listdir(entries)
    others = {each for each in names if not shown_name(each).casefold().startswith(wanted)}
    found = (found_at(each.path, rules) for each in find_entries(entries, rules, but=others)[0])
    return [each for each in found if each.name.casefold() == wanted]


def _check_namesakes(
    name: str, present: Sequence[FoundEntry], archive: Path, path: Path, *, replacing: bool
) -> None:
    if len(present) > 1:
        problem = f"'{name}' could mean {' or '.join(each.path.name for each in present)}"
        remedy = "rename those among the entries, or give this one a name of its own"
        raise InputError(Fault(path, None, printable(problem), remedy))
    names = {each.name for each in present}
    names |= {each for each in os.listdir(archive) if each.casefold() == name.casefold()}
    if clashes := sorted(names - {name} if replacing else names):
        problem = f"there is already an entry '{clashes[0]}'"
        remedy = f"replace it with --name '{clashes[0]}', or give this one a name of its own"
        raise InputError(Fault(path, None, problem, remedy))


def _was_sent(path: Path, receipts: Iterable[Receipt], policy: EntryPolicy) -> bool:
    """If so the archive has it. Otherwise the organiser put it there, or has edited it."""
    try:
        return sha256_of(read_sent(path, policy)) in {
            sha256 for each in receipts for sha256 in (each.sha256, each.placed)
        }
    except InputError:
        return False
