"""Where a contest stands: a function of its settings, the clock and the reveal."""

import os
from collections.abc import Container, Iterable
from datetime import datetime
from enum import Enum
from pathlib import Path
from typing import Annotated

import msgspec

from judge.contest.home import SERVER_FOLDER
from judge.contest.model import Contest
from judge.contest.settings import Settings
from judge.files.records import Record, read_record, write_record

REVEAL_FILE = "revealed.json"  # among the results


class Phase(Enum):
    NOT_STARTED = "not started"
    OPEN = "open"
    FROZEN = "frozen"  # and still open
    CLOSED = "closed"
    REVEALED = "revealed"

    @property
    def takes_entries(self) -> bool:
        return self in (Phase.OPEN, Phase.FROZEN)


def phase_at(settings: Settings, time: datetime, *, is_revealed: bool) -> Phase:
    """It is open while anybody may send. For one entrant, give their own settings."""
    if settings.start and time < settings.start:
        return Phase.NOT_STARTED
    if is_revealed and not settings.is_before_closing(time):
        return Phase.REVEALED
    if settings.is_closed(time):
        return Phase.CLOSED
    return Phase.FROZEN if settings.freeze and time >= settings.freeze else Phase.OPEN


class Reveal(Record, frozen=True, kw_only=True):
    """With what tells it from a rehearsal's, or from that of the last contest in this folder."""

    folder: bytes  # of the site, from the results' folder
    time: Annotated[datetime, msgspec.Meta(tz=True)] | None = None
    puzzles: frozenset[str] = frozenset()
    submissions: frozenset[str] = frozenset()  # the id of each entrant's last
    had_server: bool = False

    def site(self, results: Path) -> Path:
        return (results.resolve() / os.fsdecode(self.folder)).resolve()

    def is_of(self, secret: Contest, submissions: Container[str]) -> bool:
        """A start or a deadline that is later than it undoes it."""
        settings = secret.settings
        if self.time is None:  # it closes nothing that a deadline does not
            return settings.deadline is not None
        if self.puzzles.isdisjoint(each.digest for each in secret.puzzles):
            return False
        if settings.deadline:
            return settings.is_closed(self.time)
        return settings.is_open(self.time) and any(each in submissions for each in self.submissions)


def read_reveal(results: Path) -> Reveal | None:
    path = results / REVEAL_FILE
    remedy = "remove it, and publish again"
    return read_record(path, Reveal, remedy=remedy) if path.exists() else None


def note_reveal(
    results: Path, site: Path, time: datetime, secret: Contest, submissions: Iterable[str]
) -> None:
    reveal = Reveal(
        folder=os.fsencode(os.path.relpath(site.resolve(), results.resolve())),
        time=time,
        puzzles=frozenset(each.digest for each in secret.puzzles),
        submissions=frozenset(submissions),
        had_server=(results / SERVER_FOLDER).exists(),
    )
    write_record(results / REVEAL_FILE, reveal)


def forget_reveal(results: Path, site: Path) -> None:
    """Before anything else is written there."""
    if (reveal := read_reveal(results)) and reveal.site(results) == site.resolve():
        (results / REVEAL_FILE).unlink()
