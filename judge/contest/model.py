"""A contest whose files have passed every check."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from judge.contest.checker import Checker
from judge.contest.folder import SETTINGS_FILE
from judge.contest.settings import Settings
from judge.entries.policy import EntryRules
from judge.errors import Fault
from judge.files.tree import Tree
from judge.games.base import Game, Puzzle
from judge.results import METHOD_VERSION, Method, Ruling

Part: TypeAlias = Literal["secret", "sample"]


@dataclass(frozen=True, kw_only=True)
class Contest:
    folder: Path  # the one with contest.yaml, whichever part was loaded
    builtin: bool
    settings: Settings
    game: Game
    checker: Checker | None  # the organiser's own, if the game has none built in
    rules: EntryRules
    puzzles: tuple[Puzzle, ...]  # of one part
    support: Tree | None
    rulings: Mapping[Ruling, int | None]  # each with its line in contest.yaml
    warnings: tuple[str, ...]

    def method(self, *, sequential: bool) -> Method:
        """How a new run is ranked. `sequential` is False if its number of rounds is fixed."""
        return Method(
            version=METHOD_VERSION,
            objective=self.game.objective,
            attempts=self.settings.attempts,
            tie_break=self.settings.tie_break,
            margin=self.settings.timing.margin,
            sequential=sequential and self.settings.tie_break == "adaptive",
        )

    def rulings_for(self, *, sample: bool) -> tuple[Ruling, ...]:
        """A shared rank is decided for the real standings only."""
        return tuple(each for each in self.rulings if not (sample and each.kind == "order"))

    def ruling_fault(self, ruling: Ruling, problem: str, remedy: str) -> Fault:
        return Fault(self.folder / SETTINGS_FILE, self.rulings[ruling], problem, remedy)
