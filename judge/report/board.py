"""Standings that may be shown to anyone. Each published format is a view of one `Board`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from judge.contest.settings import Settings
from judge.report import wording
from judge.results import Results, Standing, Verdict
from judge.store.history import PastRanks


def unjudged(results: Results) -> list[str]:
    """The entries whose place a fault of the host may have changed."""
    return [
        row.entry.name
        for row in results.standings
        if (row.ruling is None or row.ruling.kind == "order")
        and any(outcome.verdict is Verdict.JUDGE_ERROR for outcome in row.entry.outcomes)
    ]


@dataclass(frozen=True, kw_only=True)
class Board:
    results: Results  # holds nothing that is to stay private
    settings: Settings
    revealed: bool  # are the secret puzzles published with it?
    anonymous: bool
    early: bool  # was it published before the deadline?
    fingerprint: str | None
    announced: bool  # did entrants get that fingerprint beforehand?
    previous: PastRanks | None

    @cached_property
    def unjudged(self) -> list[str]:
        return unjudged(self.results)

    @cached_property
    def untimed(self) -> bool:
        """Do entries share a rank that the rules would have decided by time?"""
        ranks = [row.rank for row in self.results.standings if row.rank and not row.rounds]
        return self.results.method.tie_break != "none" and len(set(ranks)) < len(ranks)

    @property
    def provisional(self) -> bool:
        return self.results.sample or self.early or bool(self.unjudged)

    @property
    def heading(self) -> str:
        if self.results.sample:
            return "Status on the samples"
        if self.provisional:
            return "Provisional standings"
        return "Final standings" if self.revealed else "Standings"

    def notices(self) -> Iterator[str]:
        """What a reader must know before trusting the ranks."""
        if self.results.sample:
            yield "These are the public samples. Only the secret puzzles decide the contest."
        if (self.results.sample or self.early) and self.settings.deadline:
            yield f"The deadline is {wording.moment(self.settings.deadline)}."
        if self.unjudged:
            entries = wording.counted(len(self.unjudged), "entry", "entries")
            yield f"{entries} could not be judged, through a fault of the judge's machine."
        if self.untimed:
            yield "No times were taken, so entries that differ only in speed share a rank."
        if self.settings.practice:
            yield "This is a practice contest: anyone could have known its puzzles."

    def previous_rank(self, row: Standing) -> int | None:
        return self.previous.ranks.get(row.entry.name) if self.previous else None

    def movement(self, row: Standing) -> str:
        """Since the last published standings. Empty if there is none to report."""
        if self.previous is None:
            return ""
        if row.entry.name not in self.previous.ranks:
            return "new"
        before = self.previous_rank(row)
        if before == row.rank:
            return ""
        if before is None or row.rank is None:
            return "was unranked" if before is None else f"was {before}"
        return f"{'up' if row.rank < before else 'down'} {abs(row.rank - before)}"
