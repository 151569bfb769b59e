"""What a worker is told when it starts."""

from dataclasses import dataclass, replace
from pathlib import Path

from judge.contest.model import Contest
from judge.server.editions import Edition


@dataclass(frozen=True, kw_only=True)
class Setup:
    """The options of `judge serve` that judging needs."""

    entries: Path
    results: Path
    level: str
    cluster: str | None = None


@dataclass(frozen=True)
class Assignment:
    setup: Setup
    edition: Edition

    def all_puzzles(self) -> Contest:
        """The contest with the samples and the live puzzles together."""
        samples, live = self.edition.samples, self.edition.live
        problems = (
            replace(one, puzzles=one.puzzles + other.puzzles * (live.part != "sample"))
            for one, other in zip(samples.problems, live.problems, strict=True)
        )
        return replace(samples, problems=tuple(problems))
