"""All that a running server holds."""

import contextlib
import threading
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from judge.contest.home import Home
from judge.contest.phase import REVEAL_FILE, Phase, Reveal, phase_at, read_reveal
from judge.errors import Fault, InputError
from judge.files.stamps import stamp_of
from judge.judging.progress import Progress
from judge.sandbox.host import Host, open_host
from judge.server.accounts import Accounts
from judge.server.database import Database, open_database
from judge.server.editions import Edition, Editions, load_edition
from judge.server.intake import Intake
from judge.server.kit import KitArchive
from judge.server.live import Kept, Live
from judge.server.messages import Messages
from judge.server.rejudging import Rejudger
from judge.server.submissions import Submissions
from judge.server.supervisor import Supervisor
from judge.server.worker import Setup
from judge.store.cache import Cache
from judge.store.database import open_store
from judge.store.locks import alone_in
from judge.submissions.log import LOG_FOLDER

_NOTES_KEPT = 30


class Notes(Progress):
    """What has gone wrong lately: for the terminal, and for the organiser's page."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self.latest: deque[tuple[datetime, str]] = deque(maxlen=_NOTES_KEPT)

    def note(self, text: str) -> None:
        self.latest.appendleft((datetime.now(UTC), text))
        self.log(text)

    def remark(self, text: str) -> None:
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
        self,
        setup: Setup,
        host: Host,
        database: Database,
        cache: Cache,
        editions: Editions,
        notes: Notes,
    ) -> None:
        self.setup, self.database, self.editions, self.notes = setup, database, editions, notes
        self.accounts, self.messages = Accounts(database), Messages(database)
        self.submissions = Submissions(setup.entries, editions.latest.secret.rules, database, cache)
        self._new_live = partial(
            Live, submissions=self.submissions, level=host.level, accounting=host.accounting
        )
        self._live, self._lock = self._new_live(editions.latest), threading.Lock()
        self._reveal = Kept[Reveal | None]()
        self.supervisor = Supervisor(setup, self.live, len(host.cores), notes)
        self.queue, self.rejudger = self.supervisor.queue, Rejudger(self.supervisor)
        self.intake = Intake(database.folder, self.submissions, self.accounts, self.queue)
        self.kit = KitArchive(database.folder)

    def live(self) -> Live:
        """Of the latest edition."""
        with self._lock:
            if self._live.edition is not (edition := self.editions.latest):
                self._live = self._new_live(edition)
            return self._live

    def reveal(self, edition: Edition) -> Reveal | None:
        """If there has been one of this contest."""
        stamp = stamp_of(self.setup.results / REVEAL_FILE)
        reveal = self._reveal.get(stamp, self._read_reveal)
        return reveal if reveal and reveal.is_of(edition.secret, self.submissions) else None

    def phase(self, edition: Edition, time: datetime) -> Phase:
        return phase_at(edition.settings, time, is_revealed=self.reveal(edition) is not None)

    def closed_by_reveal(self, edition: Edition) -> str:
        """A sentence for the organiser, if nothing else has closed the contest."""
        if edition.settings.deadline or self.reveal(edition) is None:
            return ""
        return (
            "The contest is closed, since its puzzles have been revealed. If that was a rehearsal, "
            f"set a deadline, or remove {self.setup.results / REVEAL_FILE}."
        )

    def entered(self, edition: Edition) -> list[str]:
        """The names that have entries at this very moment."""
        self.submissions.scan(edition.secret.rules)
        return list(self.submissions.histories)

    def _read_reveal(self) -> Reveal | None:
        try:
            return read_reveal(self.setup.results)
        except InputError as error:
            self.notes.note(str(error))
            return None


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
    with (
        open_database(home.results) as database,
        alone_in(database.folder, "server", "stop that one, or give another --results"),
        open_store(home.results, is_shared=True) as store,
    ):
        _prepare(entries)
        service = Service(setup, host, database, store.cache, editions, notes)
        with editions.watched(service.supervisor.wake), service.supervisor.running():
            yield service


def _prepare(entries: Path) -> None:
    try:
        entries.mkdir(exist_ok=True)
        (entries / LOG_FOLDER).mkdir(0o700, exist_ok=True)
    except (FileExistsError, FileNotFoundError, NotADirectoryError, PermissionError) as error:
        problem = f"cannot hold the entries ({error.strerror})"
        raise InputError(Fault(entries, None, problem, "give another --entries")) from None
