"""Filing submissions. All are kept, and the one that counts is copied into the folder of entries.

entries/NAME.c                               the one that counts
entries/.submissions/NAME/1/receipt.json
entries/.submissions/NAME/1/sent/ladder.c    as it came
"""

import hashlib
import os
import shutil
import stat
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Annotated

import msgspec

from judge.entries.archive import archive_suffix, max_archive_bytes, max_items
from judge.entries.errors import BuildError
from judge.entries.find import Found, find_entries, found_at
from judge.entries.language import language_of
from judge.entries.policy import EntryPolicy, EntryRules
from judge.entries.source import is_clutter
from judge.entries.walk import checked_path, kind_of, read_start, walk
from judge.errors import Fault, InputError
from judge.files.output import locked, uninterrupted
from judge.files.records import Record, read_record, write_record
from judge.files.tree import File, Tree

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
    found: Found  # the archived copy, under the entry's name
    receipt: Receipt
    rival: Receipt | None  # the one that counted until now
    set_aside: tuple[Path, ...]  # what was in its place in the entries, and was no submission

    @property
    def counts(self) -> bool:
        return self.rival is None or _order(self.receipt) > _order(self.rival)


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
    sent = _read(found.path, rules.policy)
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
        home, staging = archive / chosen, archive / _STAGING
        earlier = _receipts(home)
        number = 1 + max((each.number for each in earlier), default=0)
        receipt = Receipt(number=number, received=received, late=late, sha256=_sha256(sent))
        kept = home / str(number) / _SENT_FOLDER / _top(sent)
        filing = Filing(Found(chosen, kept), receipt, max(earlier, key=_order, default=None), ())

        shutil.rmtree(staging, ignore_errors=True)  # of a judge that was killed
        (staging / "record").mkdir(parents=True)
        try:
            sent.write(staging / "record" / _SENT_FOLDER)
            write_record(staging / "record" / _RECEIPT_FILE, receipt)
            placed = _under_name(sent, chosen, rules)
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
                (staging / "entry" / _top(placed)).rename(entries / _top(placed))
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    return Filing(filing.found, receipt, filing.rival, set_aside)


def late_entries(entries: Path, names: Iterable[str]) -> frozenset[str]:
    """Those whose counting submission came after the deadline."""
    archive = entries / ARCHIVE_FOLDER
    filed = {each.name for each in archive.iterdir()} if archive.is_dir() else set()
    return frozenset(
        name
        for name in filed.intersection(names)
        if (receipts := _receipts(archive / name)) and max(receipts, key=_order).late
    )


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


def _present(entries: Path, name: str, rules: EntryRules) -> list[Found]:
    """What answers to that name, whatever its suffix. Case is folded, as some disks do."""
    found = (found_at(each.path, rules) for each in find_entries(entries, rules)[0])
    return [each for each in found if each.name.casefold() == name.casefold()]


def _check_namesakes(
    name: str, present: Iterable[Found], archive: Path, path: Path, *, replacing: bool
) -> None:
    names = {each.name for each in present}
    names |= {each.name for each in archive.iterdir() if each.name.casefold() == name.casefold()}
    if clashes := sorted(names - {name} if replacing else names):
        problem = f"there is already an entry '{clashes[0]}'"
        remedy = f"replace it with --name '{clashes[0]}', or give this one a name of its own"
        raise InputError(Fault(path, None, problem, remedy))


def _read(path: Path, policy: EntryPolicy) -> Tree:
    """A tree that holds the one file or folder, under its own name. No link is followed."""
    room, files = max_archive_bytes(policy), {}
    try:
        top = checked_path(path.name)
        if path.is_dir():
            for item in walk(path, skip=is_clutter, max_items=max_items(policy)):
                if not stat.S_ISREG(item.mode):
                    raise BuildError(f"{item.path} is {kind_of(item.mode)}")
                content = item.read(max(0, room + 1))
                files[f"{top}/{item.path}"] = File(content, bool(item.mode & stat.S_IXUSR))
                room -= len(content)
        else:
            files[top] = File(read_start(path, room + 1))
            room -= len(files[top].content)
        if room < 0:
            raise BuildError(f"it is far over the limit of {policy.source_kb} KB")
        if not files:
            raise BuildError("it holds no files")
    except BuildError as error:
        problem = f"cannot be filed, since {error.reason}"
        raise InputError(Fault(path, None, problem, "ask for it again")) from None
    except OSError as error:
        problem = f"cannot be read ({error.strerror})"
        raise InputError(Fault(path, None, problem, "check its permissions")) from None
    return Tree(files)


def _top(tree: Tree) -> str:
    return next(iter(tree.files)).partition("/")[0]


def _under_name(sent: Tree, name: str, rules: EntryRules) -> Tree:
    top = _top(sent)
    if top not in sent.files:
        return Tree({name + path.removeprefix(top): file for path, file in sent.files.items()})
    language = language_of(top, rules.known.values())
    suffix = archive_suffix(top) or (language and language[1])
    # A script with no suffix goes in a folder, or a dot in its new name would pass for one.
    return Tree({name + suffix if suffix else f"{name}/script": sent.files[top]})


def _sha256(sent: Tree) -> str:
    """Of the content alone, so that renaming the entry does not change it."""
    sums = {
        path.partition("/")[2]: hashlib.sha256(file.content).hexdigest()
        for path, file in sent.files.items()
    }
    if len(sums) == 1:
        return next(iter(sums.values()))
    listing = "".join(f"{sums[path]}  {path}\n" for path in sorted(sums))
    return hashlib.sha256(listing.encode()).hexdigest()


def _was_sent(path: Path, receipts: Iterable[Receipt], policy: EntryPolicy) -> bool:
    """If so the archive has it. Otherwise the organiser put it there, or has edited it."""
    try:
        return _sha256(_read(path, policy)) in {receipt.sha256 for receipt in receipts}
    except InputError:
        return False


def _set_aside(path: Path, home: Path) -> Path:
    folder = next(p for n in count(1) if not os.path.lexists(p := home / f"set-aside-{n}"))
    folder.mkdir()
    return path.rename(folder / path.name)
