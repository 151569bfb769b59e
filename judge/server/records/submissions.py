"""Each submission's verdict on the samples. Its files and its receipt are among the entries.

A trial is a submission that does not count. It is kept by the server alone, and not for long.
"""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import msgspec
from msgspec import UNSET

from judge.organising.receipts import Receipt, counting
from judge.results import Results
from judge.server.records.database import Database

State: TypeAlias = Literal["queued", "judging", "done"]
# Empty until it is judged, and where there are no samples.
Grade: TypeAlias = Literal["", "passed", "failed", "in doubt"]

_SELECT = """
SELECT id, name, is_trial, receipt, arrived, grade, summary,
    (SELECT max(is_running) FROM queue WHERE submission = submissions.id)
FROM submissions
"""
_STATES: dict[int | None, State] = {0: "queued", 1: "judging", None: "done"}


@dataclass(frozen=True)
class Submission:
    id: str
    name: str
    is_trial: bool
    receipt: Receipt
    arrived: float  # as time.time() gives it
    grade: Grade
    summary: str  # for its author
    state: State

    @property
    def problem(self) -> str | None:
        return self.receipt.problem or None

    @property
    def title(self) -> str:
        return f"{'Trial' if self.is_trial else 'Submission'} {self.receipt.number}"


class Submissions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, name: str, receipt: Receipt, arrived: float, *, is_trial: bool = False) -> str:
        """Returns its id, which is the one that it had if it was known."""
        key = name, is_trial, msgspec.json.encode(receipt)
        with self._database.writing() as sqlite:
            sqlite.execute(
                "INSERT OR IGNORE INTO submissions (name, is_trial, receipt, id, arrived)"
                " VALUES (?, ?, ?, ?, ?)",
                [*key, secrets.token_hex(8), arrived],
            )
            query = "SELECT id FROM submissions WHERE name = ? AND is_trial = ? AND receipt = ?"
            return str(sqlite.execute(query, key).fetchone()[0])

    def remove(self, id_: str) -> None:
        self._database.write("DELETE FROM submissions WHERE id = ?", id_)

    def set_verdict(self, id_: str, grade: Grade, summary: str, results: Results | None) -> None:
        statement = "UPDATE submissions SET grade = ?, summary = ?, results = ? WHERE id = ?"
        encoded = results and msgspec.json.encode(results)
        self._database.write(statement, grade, summary, encoded, id_)

    def get(self, id_: str) -> Submission | None:
        return next(iter(self._where("id = ?", id_)), None)

    def results(self, id_: str) -> Results | None:
        rows = self._database.read("SELECT results FROM submissions WHERE id = ?", id_)
        return msgspec.json.decode(rows[0][0], type=Results) if rows and rows[0][0] else None

    def of(self, name: str) -> list[Submission]:
        """The latest first."""
        return self._where("name = ? ORDER BY arrived DESC, rowid DESC", name)

    def latest(self, count: int, skipping: int) -> list[Submission]:
        return self._where("1 ORDER BY rowid DESC LIMIT ? OFFSET ?", count, skipping)

    def counts(self) -> dict[str, int]:
        query = "SELECT name, count(*) FROM submissions WHERE NOT is_trial GROUP BY name"
        return dict(self._database.read(query))

    def in_doubt(self) -> list[Submission]:
        return self._where("grade = 'in doubt' ORDER BY rowid DESC")

    def _where(self, condition: str, *values: object) -> list[Submission]:
        rows = self._database.read(f"{_SELECT} WHERE {condition}", *values)
        return [
            Submission(id_, name, bool(is_trial), _receipt(receipt), at, grade, said, _STATES[runs])
            for id_, name, is_trial, receipt, at, grade, said, runs in rows
        ]


def those_that_count(own: Iterable[Submission], problems: Iterable[str]) -> list[Submission]:
    """Of one entrant's. `problems` is empty in a contest of one."""
    filed = {each.receipt: each for each in own if not each.is_trial}
    receipts = [counting(filed, problem) for problem in problems] or [counting(filed, UNSET)]
    return [filed[each] for each in dict.fromkeys(receipts) if each]


def _receipt(encoded: bytes) -> Receipt:
    return msgspec.json.decode(encoded, type=Receipt)
