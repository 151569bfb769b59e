"""Who may sign in, and with which tokens. Only a token's hash is kept."""

import hashlib
import secrets
from dataclasses import dataclass
from typing import Literal, TypeAlias

from judge.files.text import folded
from judge.server.database import Database

# From the organiser; from the account's own page; from the start-up message; in a browser's cookie.
Kind: TypeAlias = Literal["invitation", "personal", "start-up", "session"]

_MOST_OF_A_KIND: dict[Kind, int] = {"invitation": 20, "personal": 20, "start-up": 1, "session": 100}


@dataclass(frozen=True)
class Account:
    name: str  # that of its entry
    is_organiser: bool
    is_revoked: bool = False
    csrf: str = ""  # what the forms of this session must carry


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Account]:
        query = "SELECT name, is_organiser, is_revoked FROM accounts ORDER BY folded"
        return [Account(*row) for row in self._database.read(query)]

    def named(self, name: str) -> Account | None:
        """In any spelling."""
        query = "SELECT name, is_organiser, is_revoked FROM accounts WHERE folded = ?"
        return next((Account(*row) for row in self._database.read(query, folded(name))), None)

    def add(self, name: str, *, is_organiser: bool = False) -> bool:
        """False if the name is taken."""
        with self._database.writing() as sqlite:
            row = name, folded(name), is_organiser
            statement = "INSERT OR IGNORE INTO accounts VALUES (?, ?, ?, 0, 0)"
            return sqlite.execute(statement, row).rowcount == 1

    def last_number(self, name: str) -> int:
        """That an upload of theirs was given. A log that is restored from a backup may lack it."""
        query = "SELECT max(last_number) FROM accounts WHERE name = ?"
        return int(self._database.read(query, name)[0][0] or 0)

    def note_number(self, name: str, number: int) -> None:
        self._database.write("UPDATE accounts SET last_number = ? WHERE name = ?", number, name)

    def new_token(self, name: str, kind: Kind) -> str:
        """Of too many of a kind, the oldest lapses."""
        token = secrets.token_hex(20)
        with self._database.writing() as sqlite:
            row = _hash(token), name, kind, secrets.token_hex(16)
            sqlite.execute("INSERT INTO tokens VALUES (?, ?, ?, ?)", row)
            sqlite.execute(
                "DELETE FROM tokens WHERE rowid IN (SELECT rowid FROM tokens"
                " WHERE name = ? AND kind = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                [name, kind, _MOST_OF_A_KIND[kind]],
            )
        return token

    def holder(self, token: str, *, is_session: bool = False) -> Account | None:
        rows = self._database.read(
            "SELECT name, is_organiser, is_revoked, csrf FROM tokens JOIN accounts USING (name)"
            " WHERE sha256 = ? AND (kind = 'session') = ? AND NOT is_revoked",
            *(_hash(token), is_session),
        )
        return next((Account(*row) for row in rows), None)

    def forget(self, token: str) -> None:
        self._database.write("DELETE FROM tokens WHERE sha256 = ?", _hash(token))

    def forget_all(self, name: str, *, but: str = "") -> None:
        self._database.write("DELETE FROM tokens WHERE name = ? AND sha256 != ?", name, _hash(but))

    def revoke(self, name: str) -> None:
        """Its name stays taken, and its entry stays entered."""
        with self._database.writing() as sqlite:
            sqlite.execute("UPDATE accounts SET is_revoked = 1 WHERE name = ?", [name])
            self.forget_all(name)

    def restore(self, name: str) -> None:
        """After a revocation. None of its earlier tokens comes back."""
        with self._database.writing() as sqlite:
            statement = "UPDATE accounts SET is_revoked = 0 WHERE name = ? AND is_revoked"
            if sqlite.execute(statement, [name]).rowcount:
                self.forget_all(name)


def _hash(token: str) -> str:
    """A token has 160 random bits, so it needs no salt and no slow hash."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
