"""Changing the folder of entries so that neither a kill nor a power cut loses a submission.

All is first written in full in a staging folder. One rename then moves the record into the archive,
and from then on the submission is filed. The entry takes its place afterwards; if that is
interrupted, the next filing finishes it. The caller holds the archive's lock.
"""

import os
import shutil
from itertools import count
from pathlib import Path

from judge.files.durable import sync, sync_beneath
from judge.files.interrupts import uninterrupted
from judge.files.output import locked
from judge.files.records import Record, encode_record, read_record
from judge.files.tree import Tree
from judge.organising.receipts import ARCHIVE_FOLDER, RECEIPT_FILE, SENT_FOLDER, Receipt

_STAGING = ".staging"
_RECORD, _ENTRY, _CHANGE = "record", "entry", "change.json"


class Change(Record, frozen=True, kw_only=True):
    name: str  # the entrant's
    replaced: tuple[str, ...]  # among the entries; the archive has them
    strangers: tuple[str, ...]  # likewise, but it does not, so they are set aside


def commit(
    entries: Path, change: Change, receipt: Receipt, sent: Tree, placed: Tree | None
) -> tuple[Path, ...]:
    """With nothing `placed`, it is only kept. Returns where the strangers went."""
    archive = entries / ARCHIVE_FOLDER
    home, staging = archive / change.name, archive / _STAGING
    try:
        (staging / _RECORD).mkdir(parents=True)
        sent.write(staging / _RECORD / SENT_FOLDER)
        (staging / _RECORD / RECEIPT_FILE).write_bytes(encode_record(receipt))
        if placed:
            placed.write(staging / _ENTRY)
            (staging / _CHANGE).write_bytes(encode_record(change))
        home.mkdir(exist_ok=True)
        sync_beneath(staging)
        sync(archive)
    except BaseException:
        _discard(staging)
        raise
    with uninterrupted():
        (staging / _RECORD).rename(home / str(receipt.number))
        sync(home)
        return finish_interrupted(entries)


def finish_interrupted(entries: Path) -> tuple[Path, ...]:
    """Places the entry of a submission that was filed. Each step can be taken twice."""
    staging, set_aside = entries / ARCHIVE_FOLDER / _STAGING, list[Path]()
    is_filed = (staging / _CHANGE).exists() and not (staging / _RECORD).exists()
    for new in (staging / _ENTRY).glob("*") if is_filed else ():
        change = read_record(staging / _CHANGE, Change)
        for old in filter(os.path.lexists, (entries / name for name in change.strangers)):
            set_aside.append(_set_aside(old, staging.parent / change.name))
        for old in filter(os.path.lexists, (entries / name for name in change.replaced)):
            if old.name != new.name or old.is_dir() or new.is_dir():  # else one rename does it
                old.rename(staging / f"old-{old.name}")
        new.rename(entries / new.name)
        sync(entries)
    _discard(staging)
    return tuple(set_aside)


def mend(entries: Path) -> None:
    """For one that only reads the entries, and so does not hold the lock."""
    if os.path.exists(entries / ARCHIVE_FOLDER / _STAGING / _CHANGE):
        with locked(entries / ARCHIVE_FOLDER):
            finish_interrupted(entries)


def _discard(staging: Path) -> None:
    """The change goes first, or one that was never filed could pass for filed."""
    (staging / _CHANGE).unlink(missing_ok=True)
    shutil.rmtree(staging, ignore_errors=True)


def _set_aside(path: Path, home: Path) -> Path:
    folder = next(p for n in count(1) if not os.path.lexists(p := home / f"set-aside-{n}"))
    folder.mkdir()
    return path.rename(folder / path.name)
