"""Queueing what came into the folder of entries by another way than an upload.

That is `judge submit`, the organiser's own hand, or a server that was killed before it replied.
"""

import contextlib
from collections.abc import Mapping, Sequence

from judge.entries.listing import FoundEntry, find_entries
from judge.errors import InputError
from judge.files.stamps import stamp_of
from judge.organising.receipts import ARCHIVE_FOLDER, filed_names, read_receipts
from judge.server.editions import Edition
from judge.server.records.records import Records
from judge.server.records.scores import Judged
from judge.server.worker.judging import basis_of


class Scanner:
    def __init__(self, records: Records, edition: Edition) -> None:
        self._records, self._edition = records, edition
        self._homes: dict[str, int] = {}  # when each entrant's archive last changed
        self._stamps: dict[str, object] = {}
        self._bases: dict[str, Judged] = {}

    def scan(self) -> None:
        """A file that cannot be read now is tried again by the next scan."""
        records = self._records
        busy = {job.name for job in records.queue.jobs()}
        judged = records.scores.judged()
        for name in filed_names(records.entries) - busy:
            with contextlib.suppress(InputError, OSError):
                self._queue_receipts(name)
        if self._edition.live.puzzles:
            with contextlib.suppress(InputError):
                self._queue_changes(judged, busy)

    def _queue_receipts(self, name: str) -> None:
        home = self._records.entries / ARCHIVE_FOLDER / name
        if (changed := home.stat().st_ctime_ns) == self._homes.get(name):
            return
        known = {each.receipt for each in self._records.submissions.of(name) if not each.is_trial}
        for receipt in read_receipts(home):
            if receipt not in known:
                self._records.enqueue(name, receipt, receipt.received.timestamp(), can_wait=True)
        self._homes[name] = changed

    def _queue_changes(self, judged: Mapping[str, Judged], busy: set[str]) -> None:
        found, _ = find_entries(self._records.entries, self._edition.live.rules)
        idle = [each for each in found if each.name not in busy]
        self._look_at(idle)
        changed = [e.name for e in idle if judged.get(e.name) != self._bases[e.name]]
        gone = judged.keys() - busy - {each.name for each in found}
        for name in changed:
            del self._stamps[name]  # it may be what was seen here that is out of date
        if changed or gone:
            with self._records.database.writing():
                for name in (*changed, *gone):
                    self._records.queue.add(name, can_wait=True)

    def _look_at(self, found: Sequence[FoundEntry]) -> None:
        """Only an entry that may have changed is read."""
        stamps = {each.name: (stamp_of(each.path), self._homes.get(each.name)) for each in found}
        stale = [each for each in found if self._stamps.get(each.name) != stamps[each.name]]
        entries = self._records.entries
        self._bases |= {each.name: basis_of(each, entries, self._edition) for each in stale}
        self._stamps |= stamps
