"""What the loaders of a problem's folder and of a package have in common."""

import os
from abc import ABC, abstractmethod
from pathlib import Path

from judge.contest.findings import Findings
from judge.contest.model import Problem
from judge.contest.settings import Settings
from judge.contest.support import read_support
from judge.entries.policy import EntryRules
from judge.errors import Fault, InputError
from judge.files.tree import Tree
from judge.files.yaml import Document
from judge.games.base import Game, Puzzle
from judge.results import Part, Score


class Loader(ABC):
    """Adds its faults to `findings`, and goes on with defaults wherever that can find more."""

    settings: Settings
    game: Game
    rules: EntryRules

    def __init__(
        self, folder: Path, document: Document[Settings], findings: Findings, id_: str
    ) -> None:
        self.folder, self.id = folder, id_
        self._document, self._findings = document, findings
        self.parts: dict[Part, dict[Path, Puzzle]] = {}

    @abstractmethod
    def read_part(self, part: Part) -> bool:
        """Returns False if it has neither puzzles nor faults."""

    @abstractmethod
    def lack_of(self, part: Part) -> Fault: ...

    @abstractmethod
    def problem(self, part: Part, worth: Score | None) -> Problem:
        """Once that part has been read."""

    def routes(self) -> dict[str, str]:
        """The real paths that go into the kit whole, each with the key that names it."""
        named = {"support_files": self.settings.support_files, "checker": [self.settings.checker]}
        return {
            os.path.realpath(self._folder_of(key) / name): key
            for key, names in named.items()
            for name in filter(None, names)
        }

    def _folder_of(self, key: str) -> Path:
        """A path is relative to the file that states it."""
        return Path(self._document.stating(key).name).parent

    def _read_support(self) -> Tree | None:
        try:
            return read_support(self._folder_of("support_files"), self.settings.support_files)
        except InputError as error:
            self._findings.blame(self._document, "support_files", error)
            return None
