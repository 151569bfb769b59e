"""The formats of the store and of the server's database, and the steps from each to the next."""

import sqlite3
from dataclasses import dataclass
from pathlib import Path

from judge.errors import Fault, InputError


@dataclass(frozen=True)
class Lineage:
    name: str
    mark: bytes  # SQLite's `application_id`
    steps: tuple[str, ...] = ()  # from format 1 on

    @property
    def newest(self) -> int:
        return 1 + len(self.steps)

    def prepare(self, sqlite: sqlite3.Connection, path: Path, schema: str) -> None:
        """Makes it, or brings it up to date. Another process may be doing the same."""
        if self.is_new(sqlite, path) or _pragma(sqlite, "user_version") < self.newest:
            sqlite.execute("BEGIN IMMEDIATE")
            done = _pragma(sqlite, "user_version")
            for script in [schema] if self.is_new(sqlite, path) else self.steps[done - 1 :]:
                for statement in script.split(";"):
                    sqlite.execute(statement)
            sqlite.execute(f"PRAGMA application_id = {int.from_bytes(self.mark)}")
            sqlite.execute(f"PRAGMA user_version = {self.newest}")

    def is_new(self, sqlite: sqlite3.Connection, path: Path) -> bool:
        """Raises InputError if it is another program's, or a later judge's."""
        if not sqlite.execute("SELECT 1 FROM sqlite_master").fetchone():
            return True
        if _pragma(sqlite, "application_id") != int.from_bytes(self.mark):
            problem = f"is not a judge's {self.name}"
            raise InputError(Fault(path, None, problem, "give another --results"))
        if (version := _pragma(sqlite, "user_version")) > self.newest:
            problem = f"is in format {version}, and this judge knows up to {self.newest}"
            raise InputError(Fault(path, None, problem, "upgrade the judge"))
        return False


STORE = Lineage(
    "store",
    b"judg",
    (
        "ALTER TABLE rounds ADD COLUMN worse BLOB NOT NULL DEFAULT '[]'",
        "ALTER TABLE rounds ADD COLUMN notes BLOB",
        "CREATE TABLE judgements (id INTEGER PRIMARY KEY AUTOINCREMENT,"
        " key TEXT NOT NULL UNIQUE, judgement BLOB NOT NULL)",
    ),
)
SERVER = Lineage(
    "database",
    b"jsrv",
    (
        # The log has all this but the ids and the trials' receipts, which `log.py` here reads.
        "CREATE TABLE earlier AS"
        " SELECT id, name, is_trial, CAST(receipt AS TEXT) AS receipt FROM submissions;"
        "ALTER TABLE accounts ADD COLUMN last_number INTEGER NOT NULL DEFAULT 0;"
        "UPDATE accounts SET last_number ="
        " (SELECT coalesce(max(json_extract(receipt, '$.number')), 0)"
        " FROM earlier WHERE name = accounts.name AND NOT is_trial);"
        "DROP TABLE submissions; DROP TABLE queue; DROP TABLE scores",
    ),
)


def _pragma(sqlite: sqlite3.Connection, name: str) -> int:
    return int(sqlite.execute(f"PRAGMA {name}").fetchone()[0])
