"""The log of submissions, which is only added to.

    entries/.submissions/NAME/1/receipt.json
    entries/.submissions/NAME/1/sent/ladder.c    as it came

A file that the organiser puts among the entries is its entrant's latest submission, and joins the
log when a later one comes. Each step of a filing is one rename, so a kill loses nothing.
"""

import contextlib
import os
import re
import shutil
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Annotated

import msgspec

from judge.contest.settings import Settings
from judge.entries.listing import FoundEntry, find_entries, shown_name
from judge.entries.policy import EntryRules
from judge.entries.sent import read_sent, sha256_of
from judge.entries.tidy import is_clutter
from judge.errors import InputError, InvalidValueError
from judge.files.durable import sync, sync_beneath
from judge.files.output import locked
from judge.files.printable import printable
from judge.files.records import Record, encode_record, read_record
from judge.files.stamps import stamp_of
from judge.files.text import JOINERS, folded
from judge.files.tree import Digest, Tree, digest_of
from judge.upgrade.log import RECEIPT_FORMAT, upgrade_receipt

LOG_FOLDER = ".submissions"  # hidden, so that it is never taken for an entry

_RECEIPT, _SENT, _COPY, _STAGING = "receipt.json", "sent", "copy", ".staging"
_MOST_NAME_CHARACTERS = 100
_FOLDER_NAME = re.compile(r"\w([\w .'()+-]{0,48}[\w)])?")  # on any disk


class Receipt(Record, frozen=True, kw_only=True):
    format: int = RECEIPT_FORMAT
    name: str
    number: int
    received: Annotated[datetime, msgspec.Meta(tz=True)]
    sha256: str  # of its one file, or of the listing that sha256sum makes of several
    problem: str | None = None  # of several; None if it is for all that it answers
    excused: bool = False  # the organiser took it although the contest was not open
    practice: bool = False  # it came after the reveal, and never counts
    by_hand: bool = False  # the organiser put it among the entries, so it has no time of its own
    copy: str | None = None  # the `sha256` of a copy that was put among the entries


@dataclass(frozen=True, eq=False)
class Submission:
    id: str
    entry: FoundEntry
    receipt: Receipt | None = None  # None until it is in the log
    is_trial: bool = False  # it is only tried on the samples, and never counts
    fault: tuple[str, str] | None = None  # why it cannot be judged, and the remedy
    # Of one that a site published: the problems that it counted for, each with its days late.
    counted_for: Mapping[str, int] | None = None

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def number(self) -> int:
        return self.receipt.number if self.receipt else 0

    @property
    def problem(self) -> str | None:
        return self.entry.problem

    @property
    def is_by_hand(self) -> bool:
        return self.receipt is None or self.receipt.by_hand

    @property
    def is_practice(self) -> bool:
        return self.receipt is not None and self.receipt.practice

    @property
    def title(self) -> str:
        if self.is_by_hand:
            return "the organiser's copy"
        return f"{'trial' if self.is_trial else 'submission'} {self.number}"

    @cached_property
    def received(self) -> datetime:
        """For one that was put there by hand it is a guess, and only a last resort."""
        if self.receipt:
            return self.receipt.received
        with contextlib.suppress(OSError, ValueError, OverflowError):
            return datetime.fromtimestamp(self.entry.path.lstat().st_ctime, UTC)
        return datetime.now(UTC)

    @cached_property
    def sent(self) -> Digest:
        """Of its files as they came."""
        return self.entry.sent()

    def may_answer(self, problem: str) -> bool:
        if self.counted_for is not None and problem not in self.counted_for:
            return False
        return self.problem in (None, problem)

    def is_in_time(self, settings: Settings) -> bool:
        if self.is_trial or self.is_practice:
            return False
        if (receipt := self.receipt) is None or receipt.excused or receipt.by_hand:
            return True
        return settings.for_entrant(self.name).is_open(receipt.received)


@dataclass(frozen=True, eq=False)
class History:
    """One entrant's submissions, in the order in which they were received."""

    name: str
    submissions: tuple[Submission, ...]
    copy: FoundEntry | None = None  # among the entries, of what the log has

    def in_time(self, settings: Settings) -> list[Submission]:
        return [each for each in self.submissions if each.is_in_time(settings)]

    def days_late(self, submission: Submission, problem: str, settings: Settings) -> int:
        if submission.counted_for is not None:
            return submission.counted_for.get(problem, 0)
        own = settings.for_entrant(self.name)
        if student := submission.entry.student:
            return own.days_late(student.received) if student.received else int(student.late)
        dated = self.dated_by(submission, problem, settings)
        return own.days_late(dated.received) if dated else 0

    def dated_by(self, own: Submission, problem: str, settings: Settings) -> Submission | None:
        """What the organiser put there by hand is as late as what it took the place of."""
        before = takewhile(lambda each: each is not own, self.submissions)
        timed = [each for each in before if not each.is_by_hand] if own.is_by_hand else [own]
        latest = (e for e in timed[::-1] if e.may_answer(problem) and e.is_in_time(settings))
        return next(latest, None)

    def digest(self, settings: Settings) -> Digest:
        """Of all in it that can bear on a score. Stored runs hold it, so it may never change."""
        terms = [
            (each.sent, each.problem, self.days_late(each, each.problem or "", settings))
            for each in self.in_time(settings)
        ]
        if settings.icpc:  # each one counts, with its time
            times = [e.is_by_hand or e.received.timestamp() for e in self.in_time(settings)]
            return digest_of([term[:2] for term in terms], times)
        distinct = list(dict.fromkeys(term if settings.late else term[:2] for term in terms[::-1]))
        is_plain = len(distinct) == 1 and not any(distinct[0][1:])
        return distinct[0][0] if is_plain else digest_of(distinct)


def unlogged(entry: FoundEntry) -> Submission:
    sent = entry.sent()
    submission = Submission(digest_of(entry.name, entry.problem, sent)[:16], entry)
    vars(submission)["sent"] = sent  # so that an edit made from now on counts as a later one
    return submission


def alone(entry: FoundEntry) -> History:
    """Of an entry that is in no log."""
    return History(entry.name, (unlogged(entry),))


def checked_name(typed: str) -> str:
    """Without the marks of direction that come along when one copies. Raises InvalidValueError."""
    visible = (each for each in typed if each in JOINERS or unicodedata.category(each) != "Cf")
    name = " ".join(unicodedata.normalize("NFC", "".join(visible)).split())
    if (
        not folded(name)
        or len(name) > _MOST_NAME_CHARACTERS
        or printable(name, keep=JOINERS) != name
    ):
        problem = f"'{printable(name[:40])}' cannot name an entrant"
        raise InvalidValueError(problem, f"give up to {_MOST_NAME_CHARACTERS} visible characters")
    return name


class Log:
    """It reads again only what has changed on disk. For one thread at a time."""

    def __init__(self, entries: Path, rules: EntryRules, *, of_trials: bool = False) -> None:
        """A log `of_trials` has the folder to itself."""
        self.entries, self.rules, self._of_trials = entries, rules, of_trials
        self.folder = entries if of_trials else entries / LOG_FOLDER
        self._records: dict[Path, tuple[int, Submission | None]] = {}  # each with its stamp
        self._histories: dict[str, tuple[object, History]] = {}

    def histories(self, found: Iterable[FoundEntry]) -> dict[str, History]:
        """By name. `found` is all that lies among the entries, or in a course site's download."""
        homes = {folded(each[0].name): each for each in map(self._home, self._names()) if each}
        by_hand: dict[str, FoundEntry] = {}
        for each in found:
            name = homes[key][0].name if (key := folded(each.name)) in homes else each.name
            by_hand[each.name if name in by_hand else name] = each
        logged = {each[0].name: each for each in homes.values()}
        names = sorted({*logged, *by_hand})
        read = (self._history(name, logged.get(name, ()), by_hand.get(name)) for name in names)
        return {each.name: each for each in read if each.submissions}

    def read(self) -> dict[str, History]:
        """With what lies among the entries now."""
        has_entries = self.entries.is_dir() and not self._of_trials
        return self.histories(find_entries(self.entries, self.rules)[0] if has_entries else ())

    def history_of(self, name: str) -> History:
        """In any spelling. It may be empty."""
        logged = self._home(self._folder_of(name))
        spelt = next((each.name for each in logged if not each.fault), name)
        return self._history(spelt, logged, self._by_hand(name))

    def among_entries(self, name: str) -> list[FoundEntry]:
        """With those whose names differ from it only by a suffix that tells them apart."""
        if self._of_trials or not self.entries.is_dir():
            return []
        wanted = folded(name)
        listed = [] if self.rules.policy.name_pattern else os.listdir(self.entries)
        others = {each for each in listed if not folded(shown_name(each)).startswith(wanted)}
        return find_entries(self.entries, self.rules, but=others)[0]

    def add(
        self,
        name: str,
        sent: Tree,
        received: datetime,
        problem: str | None,
        *,
        excused: bool = False,
        practice: bool = False,
        after: int = 0,
    ) -> Submission:
        """Returns once it is safely on disk. Its number comes `after` any that is known of."""
        self.folder.mkdir(0o700, exist_ok=True)
        with locked(self.folder):
            history, home = self.history_of(name), self.folder / self._folder_of(name)
            if all(e.receipt.received <= received for e in history.submissions if e.receipt):
                self._take_in(history, home, received)
            receipt = Receipt(
                name=history.name,
                number=max(_next_number(home), after + 1),
                received=received,
                sha256=sha256_of(sent),
                problem=problem,
                excused=excused,
                practice=practice,
            )
            self._commit(home, receipt, sent)
        return next(e for e in self.history_of(name).submissions if e.number == receipt.number)

    def remove(self, submission: Submission) -> None:
        """Only a trial is ever removed."""
        shutil.rmtree(record := submission.entry.path.parent.parent, ignore_errors=True)
        self._records.pop(record, None)

    def _take_in(self, history: History, home: Path, now: datetime) -> None:
        """What lies among the entries would otherwise stay the latest."""
        if not history.submissions:  # any that were withdrawn by removing their copy stay so
            for each in self._home(home.name):
                each.entry.path.parent.rename(each.entry.path.parent.with_name("withdrawn"))
            return
        *earlier, last = history.submissions
        if history.copy:
            entry, place = history.copy, home / str(_next_number(home) - 1) / _COPY
            place.mkdir(exist_ok=True)
        elif last.receipt is None:
            entry = last.entry
            receipt = Receipt(
                name=history.name,
                number=_next_number(home),
                received=max((each.received for each in earlier), default=now),
                sha256=self._sha256_of(entry.path),
                by_hand=True,
            )
            place = self._commit(home, receipt, Tree({})) / _SENT
        else:
            return
        entry.path.rename(place / entry.path.name)
        sync(place)
        sync(self.entries)

    def _commit(self, home: Path, receipt: Receipt, sent: Tree) -> Path:
        staging, record = self.folder / _STAGING, home / str(receipt.number)
        shutil.rmtree(staging, ignore_errors=True)  # of a judge that was killed
        try:
            staging.mkdir()
            sent.write(staging / _SENT)
            (staging / _RECEIPT).write_bytes(encode_record(receipt))
            sync_beneath(staging)
            home.mkdir(exist_ok=True)
            sync(self.folder)
            staging.rename(record)
            sync(home)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        return record

    def _names(self) -> list[str]:
        listed = os.listdir(self.folder) if self.folder.is_dir() else []
        return [name for name in listed if not name.startswith(".")]

    def _folder_of(self, name: str) -> str:
        """A name is never a file's name unless it is a plain one."""
        wanted = folded(name)
        hashed = f"{re.sub(r'[^a-z0-9]+', '-', wanted).strip('-')[:40]}~{digest_of(wanted)[:12]}"
        known = (each for each in self._names() if each == hashed or folded(each) == wanted)
        return next(known, name if _FOLDER_NAME.fullmatch(name) else hashed)

    def _by_hand(self, name: str) -> FoundEntry | None:
        found = (each for each in self.among_entries(name) if folded(each.name) == folded(name))
        return min(found, key=lambda each: each.name != name, default=None)

    def _home(self, folder: str) -> tuple[Submission, ...]:
        records = [each for each in (self.folder / folder).glob("*") if each.name.isdecimal()]
        for record in records:
            if self._records.get(record, (None,))[0] != (stamp := stamp_of(record)):
                self._records[record] = stamp, self._read(record)
        read = [submission for each in records if (submission := self._records[each][1])]
        name = next((each.name for each in read if not each.fault), None)
        named = (_called(name, each) if name and each.name != name else each for each in read)
        return tuple(sorted(named, key=_order))

    def _history(
        self, name: str, logged: tuple[Submission, ...], by_hand: FoundEntry | None
    ) -> History:
        basis = logged, by_hand, by_hand and not by_hand.excerpt and stamp_of(by_hand.path)
        if self._histories.get(name, (None,))[0] != basis:
            self._histories[name] = basis, self._joined(name, logged, by_hand)
        return self._histories[name][1]

    def _joined(
        self, name: str, logged: tuple[Submission, ...], by_hand: FoundEntry | None
    ) -> History:
        receipts = [each.receipt for each in logged if each.receipt]
        copies = [each for each in receipts if each.copy]
        if receipts and receipts[-1].copy:  # no later one has taken that copy into the log
            home = logged[0].entry.path.parents[2]
            if not by_hand and copies == receipts and not any(home.glob(f"*/{_COPY}")):
                return History(name, ())
            # A copy that was put together may hold parts that were never sent.
            placed = [copies[-1].copy, max(copies, key=lambda each: each.number).copy]
            known = [copies[-1].sha256] if any(home.glob("set-aside-*")) else placed
            if by_hand and self._sha256_of(by_hand.path) in known:
                return History(name, logged, by_hand)
        latest = [unlogged(replace(by_hand, name=name))] if by_hand else []
        return History(name, (*logged, *latest))

    def _sha256_of(self, path: Path) -> str:
        with contextlib.suppress(InputError):
            return sha256_of(read_sent(path, self.rules.policy))
        return ""

    def _read(self, record: Path) -> Submission | None:
        """One whose files the organiser has removed is withdrawn."""
        if not (paths := sorted((record / _SENT).glob("*"), key=lambda p: is_clutter(p.name))):
            return None
        try:
            receipt, fault = read_record(record / _RECEIPT, Receipt, upgrade=upgrade_receipt), None
        except InputError as error:  # it may be the one that counts, so it is not passed over
            written, first = datetime.fromtimestamp(paths[0].lstat().st_mtime, UTC), error.faults[0]
            fault = f"{first.path}: {first.problem}", first.remedy
            name, number = shown_name(record.parent.name), int(record.name)
            receipt = Receipt(name=name, number=number, received=written, sha256="", excused=True)
        # Whoever reads it there may leave an editor's files beside it, or an unpacked copy.
        path, *_ = [p for p in paths if paths[1:] and self._sha256_of(p) == receipt.sha256] or paths
        entry = FoundEntry(printable(receipt.name, keep=JOINERS), path, receipt.problem)
        id_ = digest_of(record.parts[-3:], receipt.received.timestamp(), receipt.sha256)[:16]
        return Submission(id_, entry, receipt, self._of_trials, fault)


def _called(name: str, submission: Submission) -> Submission:
    return replace(submission, entry=replace(submission.entry, name=name))


def _order(submission: Submission) -> tuple[bool, datetime, int]:
    """A file that was there before any submission stays first, in whatever order they are filed."""
    was_first = submission.is_by_hand and submission.number == 1
    return not was_first, submission.received, submission.number


def _next_number(home: Path) -> int:
    return 1 + max((int(each.name) for each in home.glob("*") if each.name.isdecimal()), default=0)
