"""All that a running server holds."""

import contextlib
import fcntl
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from judge.contest.home import Home
from judge.errors import Fault, InputError
from judge.judging.progress import Progress
from judge.organising.committing import mend
from judge.organising.receipts import ARCHIVE_FOLDER
from judge.report.board import Board
from judge.sandbox.host import open_host
from judge.server.editions import Edition, Editions, load_edition
from judge.server.intake import Intake
from judge.server.kit import Kit
from judge.server.live import Kept, live_board
from judge.server.records.database import open_database
from judge.server.records.records import Records
from judge.server.worker.assignment import Setup
from judge.server.worker.supervisor import Supervisor

_NOTES_KEPT = 30


class Notes(Progress):
    """What has gone wrong lately: for the terminal, and for the organiser's page."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self.latest: deque[tuple[datetime, str]] = deque(maxlen=_NOTES_KEPT)

    def note(self, text: str) -> None:
        self.latest.appendleft((datetime.now(UTC), text))
        self.log(text)

    def log(self, text: str) -> None:
        with contextlib.suppress(OSError):  # the log's disk may be the one that is full
            self._say(text)


@dataclass(frozen=True, kw_only=True)
class Options:
    home: Home
    level: str
    cluster: str | None


class Service:
    def __init__(
        self, setup: Setup, accounting: str, records: Records, editions: Editions, notes: Notes
    ) -> None:
        self.setup, self.records, self.editions, self.notes = setup, records, editions, notes
        self.supervisor = Supervisor(setup, editions, notes)
        self.intake = Intake(records)
        self.kit = Kit(records.database.folder)
        self._accounting = accounting
        self._board = Kept[Board]()

    def board(self, edition: Edition) -> Board:
        """The live standings."""
        scores = self.records.scores
        make = partial(live_board, edition, scores, self.setup.level, self._accounting)
        return self._board.get((edition, scores.version()), make)


@contextlib.contextmanager
def open_service(options: Options, notes: Notes) -> Iterator[Service]:
    """Raises JudgeError if the contest has a fault, or this host cannot judge."""
    home = options.home
    editions = Editions(partial(load_edition, home.puzzles, options.level, notes), notes.log)
    with open_host(options.level) as host:
        for cause in host.passed_over:
            notes.note(f"{cause}, so the sandbox is `{host.level}`")
    entries = home.entries
    setup = Setup(entries=entries, results=home.results, level=host.level, cluster=options.cluster)
    with open_database(home.results) as database, _alone(database.folder):
        _prepare(entries)
        service = Service(setup, host.accounting, Records(database, entries), editions, notes)
        with editions.watched(service.supervisor.wake), service.supervisor.running():
            yield service


def _prepare(entries: Path) -> None:
    try:
        entries.mkdir(exist_ok=True)
        (entries / ARCHIVE_FOLDER).mkdir(0o700, exist_ok=True)
    except (FileExistsError, FileNotFoundError, NotADirectoryError, PermissionError) as error:
        problem = f"cannot hold the entries ({error.strerror})"
        raise InputError(Fault(entries, None, problem, "give another --entries")) from None
    mend(entries)


@contextlib.contextmanager
def _alone(folder: Path) -> Iterator[None]:
    with (folder / "lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            remedy = "stop that one, or give another --results"
            raise InputError(Fault(folder, None, "is in use by another server", remedy)) from None
        yield
