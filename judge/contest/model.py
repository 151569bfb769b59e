"""A contest whose files have passed every check."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from judge.contest.settings import Settings
from judge.entries.policy import EntryRules
from judge.games.base import Game, Puzzle

Part: TypeAlias = Literal["secret", "sample"]


@dataclass(frozen=True, kw_only=True)
class Contest:
    folder: Path  # the one with contest.yaml, whichever part was loaded
    builtin: bool
    settings: Settings
    game: Game
    rules: EntryRules
    puzzles: tuple[Puzzle, ...]  # of one part
    warnings: tuple[str, ...]
