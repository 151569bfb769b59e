"""Entrants' questions, the answers to them, and announcements."""

import secrets
import time
from dataclasses import dataclass

from judge.server.accounts import Account
from judge.server.database import Database


@dataclass(frozen=True)
class Message:
    """An announcement is an answer for all, to no question."""

    id: int
    name: str | None  # who asked; only they and the organiser get it
    question: str
    answer: str
    is_public: bool
    changed: float


class Messages:
    def __init__(self, database: Database) -> None:
        self._database = database

    def ask(self, name: str, question: str) -> None:
        self._add(name, question, "")

    def announce(self, text: str) -> None:
        self._add(None, "", text)

    def answer(self, id_: str, text: str, *, is_public: bool) -> bool:
        """False if there is no such question."""
        statement = (
            "UPDATE messages SET answer = ?, is_public = ?, changed = ?"
            " WHERE id = ? AND name IS NOT NULL"
        )
        with self._database.writing() as sqlite:
            return sqlite.execute(statement, [text, is_public, time.time(), id_]).rowcount == 1

    def remove(self, id_: str) -> None:
        self._database.write("DELETE FROM messages WHERE id = ?", id_)

    def seen_by(self, account: Account, *, since: float = 0) -> list[Message]:
        """The latest first."""
        rows = self._database.read(
            "SELECT id, CASE WHEN ? OR name = ? THEN name END, question, answer, is_public, changed"
            " FROM messages WHERE (? OR name = ? OR is_public) AND changed > ?"
            " ORDER BY changed DESC",
            *(account.is_organiser, account.name) * 2,
            since,
        )
        return [Message(*row) for row in rows]

    def _add(self, name: str | None, question: str, answer: str) -> None:
        """SQLite would use a removed one's id again, which an open form may still have."""
        row = secrets.randbits(62), name, question, answer, name is None, time.time()
        self._database.write("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?)", *row)
