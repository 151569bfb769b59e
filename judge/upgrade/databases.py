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

    @property
    def stamp(self) -> str:
        """The statements that mark a new database."""
        mark = int.from_bytes(self.mark)
        return f"PRAGMA application_id = {mark}; PRAGMA user_version = {self.newest}"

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

    def migrate(self, sqlite: sqlite3.Connection) -> None:
        for number, step in enumerate(self.steps, 2):
            if _pragma(sqlite, "user_version") < number:
                sqlite.executescript(f"BEGIN; {step}; PRAGMA user_version = {number}; COMMIT;")


STORE = Lineage(
    "store",
    b"judg",
    (
        "ALTER TABLE rounds ADD COLUMN worse BLOB NOT NULL DEFAULT '[]'",
        "ALTER TABLE rounds ADD COLUMN notes BLOB",
    ),
)
SERVER = Lineage("database", b"jsrv")


def _pragma(sqlite: sqlite3.Connection, name: str) -> int:
    return int(sqlite.execute(f"PRAGMA {name}").fetchone()[0])
