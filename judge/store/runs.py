"""Runs of the judge: their raw samples, and their standings once they are complete."""

import secrets
from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

import msgspec

from judge.files.records import MISSHAPEN
from judge.files.tree import Digest
from judge.results import Machine, Part, Place, Results, Round
from judge.store.connection import Connection
from judge.upgrade.runs import upgrade_results

_PARTS: tuple[Part, ...] = ("secret", "sample", "provisional")  # by the column `sample`
_UNSAVED_SECONDS = 0.2


class RoundNotes(msgspec.Struct, frozen=True, kw_only=True):
    """What a resumed run needs of a round, besides its samples."""

    place: Place
    budget_seconds: float  # how much of the budget was spent when it ended
    costs: Mapping[str, tuple[float, float]]  # each entry's wall time, and the idle part of it


@dataclass(frozen=True)
class TimedRounds:
    """The timing of one run, which may have been interrupted and taken up again."""

    connection: Connection
    id: int
    seed: int
    rounds: list[Round] = field(default_factory=list)
    notes: list[RoundNotes] = field(default_factory=list)
    worse: set[str] = field(default_factory=set)  # those that did worse than when checked
    spent_seconds: float = 0  # of this run's budget, before it was interrupted
    _unsaved: list[tuple[int, int, float, *tuple[bytes, ...]]] = field(default_factory=list)

    def add_round(self, samples: Round, seconds: float, worse: Set[str], notes: RoundNotes) -> None:
        """`seconds` have passed since the last. Quick ones are saved several at a time."""
        encoded = map(msgspec.json.encode, (samples, worse, notes))
        self._unsaved.append((self.id, len(self.rounds), seconds, *encoded))
        self.rounds.append(samples)
        self.notes.append(notes)
        self.worse.update(worse)
        if worse or sum(row[2] for row in self._unsaved) > _UNSAVED_SECONDS:
            self.save()

    def save(self) -> None:
        with self.connection.transaction() as sqlite:
            sqlite.executemany("REPLACE INTO rounds VALUES (?, ?, ?, ?, ?, ?)", self._unsaved)
        self._unsaved.clear()

    def finish(self, results: Results) -> None:
        self.save()
        with self.connection.transaction() as sqlite:
            row = _PARTS.index(results.part), msgspec.json.encode(results), self.id
            sqlite.execute("UPDATE runs SET sample = ?, results = ? WHERE id = ?", row)


@dataclass(frozen=True)
class FinishedRun:
    id: int
    results: Results  # before any ruling
    rounds: list[Round]


class Gone(msgspec.Struct, frozen=True):
    """An entry of earlier standings that the present ones lack."""

    name: str | None  # None if it was not shown then, and so may not be now
    rank: int | None


class PastRanks(msgspec.Struct, frozen=True, kw_only=True):
    """Standings that the entrants have seen."""

    finished: datetime
    ranks: Mapping[str, int | None]
    anonymous: bool = False
    gone: tuple[Gone, ...] = ()  # only in evidence


class Runs:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def begin(self, conditions: Digest, machine: Machine, *, resume: bool) -> TimedRounds:
        """Takes up the last run, if it is unfinished and had the same conditions."""
        with self._connection.transaction() as sqlite:
            last = sqlite.execute(
                "SELECT id, seed FROM runs"
                " WHERE id = (SELECT max(id) FROM runs) AND conditions = ? AND results IS NULL",
                [conditions],
            ).fetchone()
            if not (last and resume):
                seed = secrets.randbits(48)  # whole in any language's JSON numbers
                row = conditions, seed, msgspec.json.encode(machine)
                query = "INSERT INTO runs (conditions, seed, machine) VALUES (?, ?, ?)"
                last = sqlite.execute(query, row).lastrowid, seed
        rounds = self._timing(*last)
        return replace(rounds, spent_seconds=rounds.notes[-1].budget_seconds if rounds.notes else 0)

    def go_on(self, conditions: Digest) -> TimedRounds | None:
        """A new run that begins with the rounds of the last one under these conditions."""
        with self._connection.transaction() as sqlite:
            query = "SELECT id, seed FROM runs WHERE conditions = ? ORDER BY id DESC LIMIT 1"
            if (last := sqlite.execute(query, [conditions]).fetchone()) is None:
                return None
            new = sqlite.execute(
                "INSERT INTO runs (conditions, seed, machine)"
                " SELECT conditions, seed, machine FROM runs WHERE id = ?",
                last[:1],
            ).lastrowid
            sqlite.execute(
                "INSERT INTO rounds"
                " SELECT ?, number, seconds, samples, worse, notes FROM rounds WHERE run = ?",
                [new, last[0]],
            )
        return self._timing(new or 0, last[1])

    def last_run(self, part: Part) -> FinishedRun | None:
        """The last complete one on these puzzles."""
        with self._connection.transaction() as sqlite:
            query = "SELECT id, results FROM runs WHERE sample = ? ORDER BY id DESC LIMIT 1"
            row = sqlite.execute(query, [_PARTS.index(part)]).fetchone()
        if row is None:
            return None
        stored = self._connection.decode(row[1], dict[str, Any])
        try:
            upgrade_results(stored, self._connection.path)
            results = msgspec.convert(stored | {"part": part}, Results)
        except MISSHAPEN as error:
            raise self._connection.damaged(str(error)) from error
        return FinishedRun(row[0], results, self._timing(row[0], results.seed).rounds)

    def note_published(self, run: FinishedRun, past: PastRanks) -> None:
        with self._connection.transaction() as sqlite:
            row = run.id, msgspec.json.encode(past)
            sqlite.execute("REPLACE INTO publications VALUES (?, ?)", row)

    def published_before(self, run: FinishedRun) -> PastRanks | None:
        """The standings of the last earlier run on the same part that was published."""
        with self._connection.transaction() as sqlite:
            row = sqlite.execute(
                "SELECT ranks FROM publications JOIN runs ON run = id"
                " WHERE id < ? AND sample = ? ORDER BY id DESC LIMIT 1",
                [run.id, _PARTS.index(run.results.part)],
            ).fetchone()
        return None if row is None else self._connection.decode(row[0], PastRanks)

    def _timing(self, run: int, seed: int) -> TimedRounds:
        with self._connection.transaction() as sqlite:
            query = "SELECT samples, worse, notes FROM rounds WHERE run = ? ORDER BY number"
            rows = sqlite.execute(query, [run]).fetchall()
        timing = TimedRounds(self._connection, run, seed)
        for samples, worse, notes in rows:
            timing.rounds.append(self._connection.decode(samples, dict[str, tuple[int, ...]]))
            timing.worse.update(self._connection.decode(worse, set[str]))
            if notes is not None:
                timing.notes.append(self._connection.decode(notes, RoundNotes))
        return timing
