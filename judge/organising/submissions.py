"""Filing submissions. All are kept, and the one that counts is copied into the folder of entries.

entries/NAME.c                               the one that counts
entries/.submissions/NAME/1/receipt.json
entries/.submissions/NAME/1/sent/ladder.c    as it came
"""

import os
import shutil
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Annotated

import msgspec

from judge.contest.model import Contest
from judge.contest.settings import Settings
from judge.entries.listing import FoundEntry, find_entries, found_at
from judge.entries.policy import EntryPolicy, EntryRules
from judge.entries.sent import read_sent, sha256_of, top_name, under_name
from judge.entries.tidy import is_clutter
from judge.errors import Fault, InputError
from judge.files.interrupts import uninterrupted
from judge.files.output import locked
from judge.files.printable import printable
from judge.files.records import Record, read_record, write_record

DEFAULT_ENTRIES = Path("entries")
ARCHIVE_FOLDER = ".submissions"  # hidden, so that it is never taken for an entry

_RECEIPT_FILE = "receipt.json"
_SENT_FOLDER = "sent"
_STAGING = ".staging"
_MAX_NAME_BYTES = 100


class Receipt(Record, frozen=True, kw_only=True):
    number: int
    received: Annotated[datetime, msgspec.Meta(tz=True)]
    late: bool  # the organiser took it although the deadline had passed
    sha256: str  # of its one file, or of the listing that sha256sum makes of several


@dataclass(frozen=True)
class Filing:
    entries: Path
    found: FoundEntry  # the archived copy, under the entry's name
    receipt: Receipt
    rival: Receipt | None  # the one that counted until now
    set_aside: tuple[Path, ...]  # what was in its place in the entries, and was no submission

    @property
    def counts(self) -> bool:
        return self.rival is None or _order(self.receipt) > _order(self.rival)


def usual_entries(contest: Contest) -> Path:
    """The folder that submissions go to unless another is named."""
    if contest.builtin:
        return DEFAULT_ENTRIES
    return Path(os.path.normpath(contest.folder / ".." / DEFAULT_ENTRIES))


def file_submission(
    path: Path,
    entries: Path,
    rules: EntryRules,
    *,
    name: str | None,
    received: datetime,
    late: bool,
) -> Filing:
    """Only an explicit `name` may be that of an entry already there."""
    found = found_at(path, rules)
    chosen = unicodedata.normalize("NFC", found.name if name is None else name)
    _check_name(chosen, path, rules)
    sent = read_sent(found.path, rules.policy)
    placed = under_name(sent, chosen, rules)
    if not entries.is_dir():
        remedy = "make it, or give the folder of entries with --entries"
        raise InputError(Fault(entries, None, "there is no such folder", remedy))
    if found.path.resolve().parent == entries.resolve():
        remedy = "move it out first; `judge submit` puts a copy there"
        raise InputError(Fault(path, None, "is among the entries already", remedy))

    archive = entries / ARCHIVE_FOLDER
    archive.mkdir(0o700, exist_ok=True)
    with locked(archive):
        present = _present(entries, chosen, rules)
        _check_namesakes(chosen, present, archive, path, replacing=name is not None)
        target = entries / top_name(placed)
        if os.path.lexists(target) and target not in (each.path for each in present):
            raise InputError(Fault(target, None, "is in the way", "give another name with --name"))
        home, staging = archive / chosen, archive / _STAGING
        earlier = _receipts(home)
        number = 1 + max((each.number for each in earlier), default=0)
        receipt = Receipt(number=number, received=received, late=late, sha256=sha256_of(sent))
        kept = home / str(number) / _SENT_FOLDER / top_name(sent)
        filing = Filing(
            entries, FoundEntry(chosen, kept), receipt, max(earlier, key=_order, default=None), ()
        )

        shutil.rmtree(staging, ignore_errors=True)  # of a judge that was killed
        (staging / "record").mkdir(parents=True)
        try:
            sent.write(staging / "record" / _SENT_FOLDER)
            write_record(staging / "record" / _RECEIPT_FILE, receipt)
            placed.write(staging / "entry")
            strangers = [e.path for e in present if not _was_sent(e.path, earlier, rules.policy)]
            with uninterrupted():
                home.mkdir(exist_ok=True)
                (staging / "record").rename(home / str(number))
                if not filing.counts:
                    return filing
                set_aside = tuple(_set_aside(each, home) for each in strangers)
                for each in present:
                    if each.path not in strangers:
                        each.path.rename(staging / f"old-{each.path.name}")
                (staging / "entry" / target.name).rename(target)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    return Filing(entries, filing.found, receipt, filing.rival, set_aside)


def late_entries(entries: Path, names: Iterable[str], settings: Settings) -> frozenset[str]:
    """Those whose counting submission was taken late, and is still so by this deadline."""
    archive = entries / ARCHIVE_FOLDER
    return frozenset(
        name
        for name in filed_names(entries).intersection(names)
        if (receipts := _receipts(archive / name)) and (last := max(receipts, key=_order)).late
        if settings.is_late(last.received)
    )


def filed_names(entries: Path) -> set[str]:
    """The entries that have submissions."""
    archive = entries / ARCHIVE_FOLDER
    return {each.name for each in archive.iterdir()} if archive.is_dir() else set()


def _order(receipt: Receipt) -> tuple[datetime, int]:
    return receipt.received, receipt.number


def _receipts(home: Path) -> list[Receipt]:
    return [read_record(path, Receipt) for path in home.glob(f"*/{_RECEIPT_FILE}")]


def _check_name(name: str, path: Path, rules: EntryRules) -> None:
    if (
        not 0 < len(name.encode(errors="replace")) <= _MAX_NAME_BYTES
        or not name.isprintable()
        or name != name.strip()
        or "/" in name
        or any(is_clutter(each) for each in (name, f"{name}.c"))
        or rules.policy.entry_name(name) != name
    ):
        remedy = "give a short, plain name with --name"
        raise InputError(Fault(path, None, f"'{name[:40]}' cannot name an entry", remedy))


def _present(entries: Path, name: str, rules: EntryRules) -> list[FoundEntry]:
    """What answers to that name, whatever its suffix. Case is folded, as some disks do."""
    found = (found_at(each.path, rules) for each in find_entries(entries, rules)[0])
    return [each for each in found if each.name.casefold() == name.casefold()]


def _check_namesakes(
    name: str, present: Sequence[FoundEntry], archive: Path, path: Path, *, replacing: bool
) -> None:
    if len(present) > 1:
        problem = f"'{name}' could mean {' or '.join(each.path.name for each in present)}"
        remedy = "rename those among the entries, or give this one a name of its own"
        raise InputError(Fault(path, None, printable(problem), remedy))
    names = {each.name for each in present}
    names |= {each.name for each in archive.iterdir() if each.name.casefold() == name.casefold()}
    if clashes := sorted(names - {name} if replacing else names):
        problem = f"there is already an entry '{clashes[0]}'"
        remedy = f"replace it with --name '{clashes[0]}', or give this one a name of its own"
        raise InputError(Fault(path, None, problem, remedy))


def _was_sent(path: Path, receipts: Iterable[Receipt], policy: EntryPolicy) -> bool:
    """If so the archive has it. Otherwise the organiser put it there, or has edited it."""
    try:
        return sha256_of(read_sent(path, policy)) in {receipt.sha256 for receipt in receipts}
    except InputError:
        return False


def _set_aside(path: Path, home: Path) -> Path:
    folder = next(p for n in count(1) if not os.path.lexists(p := home / f"set-aside-{n}"))
    folder.mkdir()
    return path.rename(folder / path.name)
