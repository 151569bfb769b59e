"""The record of every submission, and which of them count.

entries/.submissions/NAME/1/receipt.json
entries/.submissions/NAME/1/sent/ladder.c    as it came
"""

import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import UNSET, UnsetType

from judge.contest.model import Contest
from judge.entries.listing import FoundEntry
from judge.files.records import Record, read_record

ARCHIVE_FOLDER = ".submissions"  # hidden, so that it is never taken for an entry
RECEIPT_FILE = "receipt.json"
SENT_FOLDER = "sent"


class Receipt(Record, frozen=True, kw_only=True):
    number: int
    received: Annotated[datetime, msgspec.Meta(tz=True)]
    late: bool  # it was taken although the deadline had passed
    sha256: str  # of its one file, or of the listing that sha256sum makes of several
    problem: str | UnsetType = UNSET  # if it is the entry for one of several
    placed: str | UnsetType = UNSET  # the `sha256` of the entrant's folder, if that has more in it

    @property
    def order(self) -> tuple[datetime, int]:
        return self.received, self.number


def read_receipts(home: Path) -> list[Receipt]:
    """One entrant's, in the order in which they were received."""
    receipts = (read_record(path, Receipt) for path in home.glob(f"*/{RECEIPT_FILE}"))
    return sorted(receipts, key=lambda receipt: receipt.order)


def counting(receipts: Iterable[Receipt], problem: str | UnsetType) -> Receipt | None:
    """For that problem: the last one received that was for it, or for all."""
    own = (each for each in receipts if each.problem in (UNSET, problem))
    return max(own, key=lambda receipt: receipt.order, default=None)


def lateness(
    entries: Path, found: Iterable[FoundEntry], contest: Contest
) -> dict[str, dict[str, int]]:
    """For each entrant that was late by this deadline, the days begun since, by problem.

    Without a penalty, a submission is called late only if it was taken as such.
    """
    settings, filed, late = contest.settings, filed_names(entries), {}
    for entrant in found:
        if student := entrant.student:
            # Canvas says that one was late, but not by how much.
            count = settings.days_late(student.received) if student.received else int(student.late)
            days = dict.fromkeys((problem.id for problem in contest.in_play), count)
        else:
            home = entries / ARCHIVE_FOLDER / entrant.name
            receipts = read_receipts(home) if entrant.name in filed else []
            days = {
                problem.id: settings.days_late(last.received)
                for problem in contest.in_play
                if (last := counting(receipts, problem.id)) and (last.late or settings.late)
            }
        if days := {problem: count for problem, count in days.items() if count}:
            late[entrant.name] = days
    return late


def filed_names(entries: Path) -> set[str]:
    """The entrants that have submissions."""
    archive = entries / ARCHIVE_FOLDER
    names = os.listdir(archive) if archive.is_dir() else []
    return {name for name in names if not name.startswith(".")}
