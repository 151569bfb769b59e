"""The server's database, which its worker and `judge invite` open too."""

import contextlib
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from judge.errors import Fault, InputError
from judge.store.connection import Connection, is_on_a_network
from judge.upgrade.databases import SERVER

FOLDER = "server"  # among the results
FILE_NAME = "server.sqlite"

_SCHEMA = """
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE accounts (
    name TEXT PRIMARY KEY, folded TEXT NOT NULL UNIQUE, is_organiser INTEGER NOT NULL,
    is_revoked INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE tokens (
    sha256 TEXT PRIMARY KEY, name TEXT NOT NULL REFERENCES accounts, kind TEXT NOT NULL,
    csrf TEXT NOT NULL
);
CREATE INDEX tokens_by_name ON tokens (name);
CREATE TABLE submissions (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, is_trial INTEGER NOT NULL, receipt BLOB NOT NULL,
    arrived REAL NOT NULL, grade TEXT NOT NULL DEFAULT '', summary TEXT NOT NULL DEFAULT '',
    results BLOB, UNIQUE (name, is_trial, receipt)
);
CREATE TABLE queue (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, submission TEXT, can_wait INTEGER NOT NULL,
    turn INTEGER NOT NULL, is_rejudging INTEGER NOT NULL, deaths INTEGER NOT NULL DEFAULT 0,
    is_running INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX queue_by_name ON queue (name);
CREATE INDEX queue_by_submission ON queue (submission);
CREATE TABLE scores (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, since REAL NOT NULL,
    is_current INTEGER NOT NULL, puzzles TEXT NOT NULL, sent TEXT NOT NULL, terms TEXT NOT NULL,
    fault TEXT NOT NULL, report BLOB NOT NULL
);
CREATE INDEX scores_by_name ON scores (name);
CREATE TABLE messages (
    id INTEGER PRIMARY KEY, name TEXT, question TEXT NOT NULL, answer TEXT NOT NULL,
    is_public INTEGER NOT NULL, changed REAL NOT NULL
);
"""


class Database:
    """For any thread. Reading never waits for a writer, unless it is on a network file system."""

    def __init__(self, folder: Path, writer: Connection, reader: Connection) -> None:
        self.folder, self.writing, self._reader = folder, writer.writing, reader

    def read(self, query: str, *values: object) -> list[Any]:
        with self._reader.transaction() as sqlite:
            return sqlite.execute(query, values).fetchall()

    def write(self, statement: str, *values: object) -> None:
        with self.writing() as sqlite:
            sqlite.execute(statement, values)

    def note(self, key: str) -> str:
        return next((row[0] for row in self.read("SELECT value FROM notes WHERE key = ?", key)), "")

    def set_note(self, key: str, value: str) -> None:
        self.write("REPLACE INTO notes VALUES (?, ?)", key, value)


@contextlib.contextmanager
def open_database(results: Path, *, is_durable: bool = True) -> Iterator[Database]:
    """Made if need be. Unless it `is_durable`, a power cut may undo this process's last commits."""
    folder = results / FOLDER
    try:
        results.mkdir(0o700, parents=True, exist_ok=True)
        folder.mkdir(0o700, exist_ok=True)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        problem = f"cannot hold the server's files ({error.strerror})"
        raise InputError(Fault(results, None, problem, "give another --results")) from error
    path = folder / FILE_NAME
    with (
        contextlib.closing(Connection(path, is_shared=True)) as writer,
        contextlib.closing(Connection(path, is_shared=True)) as reader,
    ):
        with writer.transaction() as sqlite:
            is_new = SERVER.is_new(sqlite, path)
            sqlite.execute(f"PRAGMA journal_mode = {'DELETE' if is_on_a_network(path) else 'WAL'}")
            sqlite.execute(f"PRAGMA synchronous = {'FULL' if is_durable else 'NORMAL'}")
        database = Database(folder, writer, reader)
        if is_new:
            _create(database, path)
        yield database


def _create(database: Database, path: Path) -> None:
    with database.writing() as sqlite:
        if SERVER.is_new(sqlite, path):  # another process may have been first
            for statement in (_SCHEMA + SERVER.stamp).split(";"):
                sqlite.execute(statement)
            database.set_note("id", secrets.token_hex(4))
