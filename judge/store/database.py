"""Opening a store: its lock, its format and its tables."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from judge.errors import Fault, InputError
from judge.store.cache import Cache
from judge.store.connection import Connection
from judge.store.locks import alone_in
from judge.store.runs import Runs
from judge.upgrade.databases import STORE

FILE_NAME = "store.sqlite"

_SCHEMA = """
CREATE TABLE trees (digest TEXT PRIMARY KEY, files BLOB NOT NULL);
CREATE TABLE answers (digest TEXT PRIMARY KEY, output BLOB NOT NULL);
CREATE TABLE builds (
    key TEXT PRIMARY KEY, source TEXT NOT NULL, program TEXT, build BLOB NOT NULL,
    idle_runs INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE outcomes (key TEXT PRIMARY KEY, outcome BLOB NOT NULL);
CREATE TABLE judgements (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, judgement BLOB NOT NULL
);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY, conditions TEXT NOT NULL, seed INTEGER NOT NULL,
    machine BLOB NOT NULL, sample INTEGER, results BLOB  -- the last two once it is complete
);
CREATE TABLE rounds (
    run INTEGER NOT NULL REFERENCES runs, number INTEGER NOT NULL, seconds REAL NOT NULL,
    samples BLOB NOT NULL, worse BLOB NOT NULL, notes BLOB, PRIMARY KEY (run, number)
);
CREATE TABLE publications (run INTEGER PRIMARY KEY REFERENCES runs, ranks BLOB NOT NULL);
"""


@dataclass(frozen=True)
class Store:
    cache: Cache
    runs: Runs
    folder: Path | None


@contextlib.contextmanager
def open_store(folder: Path | None, *, is_shared: bool = False) -> Iterator[Store]:
    """Made if need be. With no folder, one that is thrown away.

    Only one process at a time has its runs, but any number may share its cache.
    """
    with contextlib.ExitStack() as stack:
        if folder is not None:
            make_results(folder)
            if not is_shared:
                remedy = "wait for it to finish, or give another --results"
                stack.enter_context(alone_in(folder, "judge", remedy))
        connection = stack.enter_context(
            contextlib.closing(Connection(folder and folder / FILE_NAME))
        )
        with connection.transaction() as sqlite:
            # Programs are read in a quarter of the calls.
            sqlite.execute("PRAGMA page_size = 16384")
            sqlite.execute("PRAGMA synchronous = NORMAL")
            STORE.prepare(sqlite, connection.path, _SCHEMA)
        # A commit then survives a kill, and a power cut can lose only the last few.
        connection.set_journal("WAL" if folder else "MEMORY")
        try:
            yield Store(Cache(connection), Runs(connection), folder)
        except OSError:
            connection.check_still_there()  # other files are kept in its folder too
            raise


def make_results(folder: Path) -> None:
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)  # it holds answers to secret puzzles
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        problem = f"cannot hold the results ({error.strerror})"
        raise InputError(Fault(folder, None, problem, "give another --results")) from error
