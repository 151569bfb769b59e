"""How each entry does on the live puzzles, and how its earlier versions did.

Only verdicts and scores are kept, so that no page can show more of a hidden puzzle.
"""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from judge.results import EntryReport, Outcome
from judge.server.records.database import Database

_MOST_VERSIONS = 200  # of one entry


class Judged(NamedTuple):
    """What a score rests on, each as a digest."""

    puzzles: str  # scores on other puzzles cannot be compared with it
    sent: str  # the entry's files
    terms: str  # the settings, and its lateness


class Scores:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, report: EntryReport, judged: Judged, since: float) -> None:
        """The same files, judged again, take the place of their last score."""
        fault = next((_fault(each) for each in report.outcomes if not each.is_final), "")
        with self._database.writing() as sqlite:
            same = "name = ? AND is_current AND puzzles = ? AND sent = ?"
            sqlite.execute(f"DELETE FROM scores WHERE {same}", [report.name, *judged[:2]])
            self.withdraw(report.name)
            sqlite.execute(
                "INSERT INTO scores VALUES (NULL, ?, ?, 1, ?, ?, ?, ?, ?)",
                [report.name, since, *judged, fault, msgspec.json.encode(_public(report))],
            )
            sqlite.execute(
                "DELETE FROM scores WHERE id IN"
                " (SELECT id FROM scores WHERE name = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
                [report.name, _MOST_VERSIONS],
            )

    def withdraw(self, name: str) -> None:
        with self._database.writing() as sqlite:
            sqlite.execute("UPDATE scores SET is_current = 0 WHERE name = ?", [name])
            sqlite.execute(
                "INSERT INTO notes VALUES ('scores', 1)"
                " ON CONFLICT (key) DO UPDATE SET value = value + 1"
            )

    def version(self) -> str:
        """It changes whenever a score does."""
        return self._database.note("scores")

    def judged(self, name: str | None = None) -> dict[str, Judged]:
        """Of that entry, or else of all."""
        query = "SELECT name, puzzles, sent, terms FROM scores WHERE is_current"
        rows = self._database.read(*((f"{query} AND name = ?", name) if name else (query,)))
        return {name: Judged(*digests) for name, *digests in rows}

    def faults(self) -> dict[str, str]:
        """Why entries are in doubt. It is for the organiser."""
        query = "SELECT name, fault FROM scores WHERE is_current AND fault != '' ORDER BY name"
        return dict(self._database.read(query))

    def current(self, puzzles: str) -> list[EntryReport]:
        query = "SELECT report FROM scores WHERE is_current AND puzzles = ? ORDER BY name"
        return [_report(row[0]) for row in self._database.read(query, puzzles)]

    def history(self, name: str, puzzles: str) -> Iterable[tuple[float, EntryReport]]:
        query = "SELECT since, report FROM scores WHERE name = ? AND puzzles = ? ORDER BY id"
        return [(since, _report(each)) for since, each in self._database.read(query, name, puzzles)]


def _public(report: EntryReport) -> EntryReport:
    outcomes = (
        each
        if each.code == "skipped"
        else Outcome(
            verdict=each.verdict,
            score=each.score,
            share=each.share,
            score_is_points=each.score_is_points,
            doubt=each.doubt,
        )
        for each in report.outcomes
    )
    return EntryReport(
        name=report.name,
        author=report.author,
        language=report.language,
        late=report.late,
        days_late=report.days_late,
        outcomes=tuple(outcomes),
    )


def _fault(outcome: Outcome) -> str:
    return (
        "a busy machine may have caused a timeout" if outcome.doubt == "stall" else outcome.reason
    )


def _report(encoded: bytes) -> EntryReport:
    return msgspec.json.decode(encoded, type=EntryReport)
