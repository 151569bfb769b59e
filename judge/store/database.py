"""Opening a store: its lock, its format and its tables."""

import contextlib
import fcntl
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from judge.errors import Fault, HostError, InputError
from judge.store.cache import Cache
from judge.store.connection import LOCAL_DISK, Connection
from judge.store.history import History
from judge.upgrade.databases import STORE

FILE_NAME = "store.sqlite"

_SCHEMA = f"""
BEGIN;
CREATE TABLE trees (digest TEXT PRIMARY KEY, files BLOB NOT NULL);
CREATE TABLE answers (digest TEXT PRIMARY KEY, output BLOB NOT NULL);
CREATE TABLE builds (
    key TEXT PRIMARY KEY, source TEXT NOT NULL, program TEXT, build BLOB NOT NULL,
    idle_runs INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE outcomes (key TEXT PRIMARY KEY, outcome BLOB NOT NULL);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY, conditions TEXT NOT NULL, seed INTEGER NOT NULL,
    machine BLOB NOT NULL, sample INTEGER, results BLOB  -- the last two once it is complete
);
CREATE TABLE rounds (
    run INTEGER NOT NULL REFERENCES runs, number INTEGER NOT NULL, seconds REAL NOT NULL,
    samples BLOB NOT NULL, worse BLOB NOT NULL, notes BLOB, PRIMARY KEY (run, number)
);
CREATE TABLE publications (run INTEGER PRIMARY KEY REFERENCES runs, ranks BLOB NOT NULL);
{STORE.stamp};
COMMIT;
"""


@dataclass(frozen=True)
class Store:
    cache: Cache
    history: History
    folder: Path | None


@contextlib.contextmanager
def open_store(folder: Path | None) -> Iterator[Store]:
    """For this process alone, and made if need be. With no folder, one that is thrown away."""
    with contextlib.ExitStack() as stack:
        if folder is not None:
            stack.enter_context(_locked(folder))
        connection = stack.enter_context(
            contextlib.closing(Connection(folder and folder / FILE_NAME))
        )
        with connection.transaction() as sqlite:
            is_new = STORE.is_new(sqlite, connection.path)
            # Programs are read in a quarter of the calls.
            sqlite.execute("PRAGMA page_size = 16384")
            # With these a commit survives a kill, and a power cut can lose only the last few.
            sqlite.execute(f"PRAGMA journal_mode = {'WAL' if folder else 'MEMORY'}")
            sqlite.execute("PRAGMA synchronous = NORMAL")
            if is_new:
                sqlite.executescript(_SCHEMA)
            STORE.migrate(sqlite)
        try:
            yield Store(Cache(connection), History(connection), folder)
        except OSError:
            connection.check_still_there()  # other files are kept in its folder too
            raise


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)  # it holds answers to secret puzzles
        lock = (folder / "lock").open("a")
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        problem = f"cannot hold the results ({error.strerror})"
        raise InputError(Fault(folder, None, problem, "give another --results")) from error
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            remedy = "wait for it to finish, or give another --results"
            raise InputError(Fault(folder, None, "is in use by another judge", remedy)) from None
        except OSError as error:
            problem = f"{folder} is on a file system that cannot lock files ({error.strerror})"
            raise HostError(problem, LOCAL_DISK) from error
        yield
