"""The server's database, which `judge invite` opens too. It has what no log could give again."""

import contextlib
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from judge.contest.home import SERVER_FOLDER
from judge.store.connection import Connection
from judge.store.database import make_results
from judge.upgrade.databases import SERVER

FILE_NAME = "server.sqlite"

_SCHEMA = """
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE accounts (
    name TEXT PRIMARY KEY, folded TEXT NOT NULL UNIQUE, is_organiser INTEGER NOT NULL,
    is_revoked INTEGER NOT NULL DEFAULT 0, last_number INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE tokens (
    sha256 TEXT PRIMARY KEY, name TEXT NOT NULL REFERENCES accounts, kind TEXT NOT NULL,
    csrf TEXT NOT NULL
);
CREATE INDEX tokens_by_name ON tokens (name);
CREATE TABLE messages (
    id INTEGER PRIMARY KEY, name TEXT, question TEXT NOT NULL, answer TEXT NOT NULL,
    is_public INTEGER NOT NULL, changed REAL NOT NULL
);
"""


class Database:
    """For any thread. Reading waits only while a writer commits."""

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
def open_database(results: Path) -> Iterator[Database]:
    """Made if need be."""
    make_results(results)
    make_results(folder := results / SERVER_FOLDER)
    with contextlib.closing(Connection(path := folder / FILE_NAME)) as writer:
        with writer.transaction() as sqlite:
            SERVER.prepare(sqlite, path, _SCHEMA)
        writer.set_journal("DELETE")  # so that it is one file, which no stale log can corrupt
        with contextlib.closing(Connection(path)) as reader:
            reader.set_journal("DELETE")
            database = Database(folder, writer, reader)
            if not database.note("id"):
                database.write("INSERT OR IGNORE INTO notes VALUES ('id', ?)", secrets.token_hex(4))
            yield database
