"""What waits to be judged. Entrants take turns, and each has one job running at a time."""

from dataclasses import dataclass

from judge.server.records.database import Database

_COLUMNS = "id, name, submission, can_wait, is_rejudging, deaths, is_running"
_ORDER = "can_wait, deaths, turn, id"
_LAST_TURN = "(SELECT coalesce(max(turn), 0) + 1 FROM queue)"
_IS_SUSPECT = "deaths >= 2"


@dataclass(frozen=True)
class Job:
    """To judge a submission on the samples, if it has one, and the entry for the live standings."""

    id: int
    name: str
    submission: str | None
    can_wait: bool
    is_rejudging: bool
    deaths: int  # of workers that had it in hand
    is_running: bool


class Queue:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self,
        name: str,
        submission: str | None = None,
        *,
        can_wait: bool = False,
        is_rejudging: bool = False,
    ) -> None:
        """One that `can_wait` comes after all that somebody is waiting for."""
        with self._database.writing() as sqlite:
            same = "name = ? AND submission IS ? AND NOT is_running"
            statement = (
                "UPDATE queue SET can_wait = min(can_wait, ?), is_rejudging = max(is_rejudging, ?)"
                f" WHERE {same}"
            )
            if sqlite.execute(statement, [can_wait, is_rejudging, name, submission]).rowcount:
                return
            sqlite.execute(
                "INSERT INTO queue (name, submission, can_wait, turn, is_rejudging)"
                f" VALUES (?, ?, ?, {_LAST_TURN}, ?)",
                [name, submission, can_wait, is_rejudging],
            )

    def claim(self, *, even_if_it_can_wait: bool = True) -> Job | None:
        """A running job that can wait holds up no other kind, not even its own entrant's.

        Jobs that may be killing the workers run apart, so that only the cause is given up.
        """
        with self._database.writing() as sqlite:
            row = sqlite.execute(
                f"SELECT {_COLUMNS} FROM queue"
                " WHERE NOT is_running AND can_wait <= ?"
                " AND name NOT IN (SELECT name FROM queue WHERE is_running AND NOT can_wait)"
                " AND NOT (can_wait AND name IN (SELECT name FROM queue WHERE is_running))"
                f" AND NOT ({_IS_SUSPECT} AND"
                f" EXISTS (SELECT 1 FROM queue WHERE is_running AND {_IS_SUSPECT}))"
                f" ORDER BY {_ORDER} LIMIT 1",
                [even_if_it_can_wait],
            ).fetchone()
            if row:
                sqlite.execute("UPDATE queue SET is_running = 1 WHERE id = ?", row[:1])
        return Job(*row) if row else None

    def finish(self, job: Job) -> None:
        """Its entrant goes to the back of the line."""
        with self._database.writing() as sqlite:
            [turn] = sqlite.execute(f"SELECT {_LAST_TURN}").fetchone()
            own = "(name, can_wait) = (SELECT name, can_wait FROM queue WHERE id = ?)"
            sqlite.execute(f"UPDATE queue SET turn = ? WHERE {own}", [turn, job.id])
            sqlite.execute("DELETE FROM queue WHERE id = ?", [job.id])

    def put_back(self, *, after_a_death: bool) -> None:
        """All that were running."""
        statement = "UPDATE queue SET is_running = 0, deaths = deaths + ? WHERE is_running"
        self._database.write(statement, after_a_death)

    def jobs(self) -> list[Job]:
        """The running ones, and then the others in about the order in which they will run."""
        query = f"SELECT {_COLUMNS} FROM queue ORDER BY is_running DESC, {_ORDER}"
        return [Job(*row) for row in self._database.read(query)]

    def waiting_before(self, submission: str) -> int:
        """Another entrant counts once, since only one of their jobs goes first."""
        query = (
            "SELECT count(DISTINCT CASE name WHEN (SELECT name FROM queue WHERE submission = ?)"
            f" THEN id ELSE name END) FROM queue WHERE NOT is_running AND ({_ORDER}) <"
            f" (SELECT {_ORDER} FROM queue WHERE submission = ?)"
        )
        return int(self._database.read(query, submission, submission)[0][0])

    def count_for(self, name: str) -> int:
        query = "SELECT count(*) FROM queue WHERE name = ? AND NOT can_wait"
        return int(self._database.read(query, name)[0][0])
