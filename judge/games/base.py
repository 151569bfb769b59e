"""The seam between the judge and a game. Nothing above it knows of words, or that low wins."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar

import msgspec

from judge.files.tree import Digest, Tree
from judge.games.dictionary import DictionaryRules
from judge.results import Line, Objective, Score

MAX_SCORE = 10**15  # whole numbers up to here are exact in every reader of JSON


class Puzzle(msgspec.Struct, frozen=True, kw_only=True):
    """One task for an entry. A game's subclass adds what its checker needs."""

    id: str
    title: str
    args: tuple[str, ...]  # `{puzzle}` stands for the folder that holds `files`
    files: Tree  # all that an entry may read
    stdin: str | None = None  # one of `files`
    par: Score | None  # the best possible score, where the game knows it
    # Of the bytes that an entry and a checker get. Stored runs name the puzzle by it, so it is
    # made of plain data, with no code and no setting, and in a way that may never change.
    digest: Digest
    warnings: tuple[str, ...] = ()  # for the organiser
    # Real paths of the organiser's files: those that went into `files`, and those that no entry
    # may get by any route. The loader holds each puzzle's against all the others'.
    visible_files: frozenset[str] = frozenset()
    secret_files: frozenset[str] = frozenset()


class Accepted(msgspec.Struct, frozen=True):
    score: Score
    display: tuple[Line, ...]
    remark: str = ""  # for the entrant, and safe to print
    note: str = ""  # for the organiser only, and safe to print


class Rejected(msgspec.Struct, frozen=True):
    reason: str  # in an entrant's words, and safe to print
    display: tuple[Line, ...]
    note: str = ""  # for the organiser only, and safe to print


class Referral(msgspec.Struct, frozen=True, kw_only=True):
    """A game's way to leave an output to the contest's own checker, with all that it needs."""

    input: bytes
    answer: bytes
    args: tuple[str, ...]  # `{puzzle}` stands for a folder that holds the puzzle's `files`
    display: tuple[Line, ...]


class GameSettings(msgspec.Struct, frozen=True, kw_only=True):
    """The keys of contest.yaml that only games read."""

    dictionary: DictionaryRules = DictionaryRules()
    require_optimal: bool = False
    checker: Annotated[str, msgspec.Meta(min_length=1, max_length=1000)] | None = None
    objective: Objective | None = None
    unit: Annotated[str, msgspec.Meta(min_length=1, max_length=20)] | None = None
    task: str | None = None


@dataclass(frozen=True)
class Game(ABC):
    """The rules of one game, as one contest has set them."""

    settings: GameSettings

    # The fields of `GameSettings` that it reads. With `checker`, a contest must name one.
    keys: ClassVar[frozenset[str]] = frozenset()
    scored: ClassVar[bool] = True  # False if every right answer scores 0

    def verdict_settings(self) -> dict[str, object]:
        """Those of its `keys` that can change a verdict. A new one is taken to."""
        harmless = {"dictionary", "checker", "objective", "unit", "task"}  # `checker` is a path
        return {key: getattr(self.settings, key) for key in self.keys - harmless}

    @property
    @abstractmethod
    def name(self) -> str:
        """The value of `game` in contest.yaml."""

    @property
    @abstractmethod
    def title(self) -> str:
        """What a contest is called that has no title."""

    @property
    def starter_title(self) -> str:
        """What a new contest is called."""
        return self.title

    @property
    @abstractmethod
    def starter_settings(self) -> str:
        """This game's lines of a new contest.yaml, with their comments."""

    @property
    @abstractmethod
    def objective(self) -> Objective:
        """Whether the lowest total wins, or the highest."""

    @property
    @abstractmethod
    def unit(self) -> str:
        """What a score counts, in the plural."""

    @abstractmethod
    def read_puzzle(self, path: Path) -> Puzzle:
        """The puzzle in a file, with its par. Raises `InputError` with every fault found."""

    @abstractmethod
    def export(self, puzzle: Puzzle) -> Tree:
        """Files from which `read_puzzle` gives the same puzzle, `ID.yaml` among them.

        Puzzles may share a file. Fingerprints are taken of these bytes, so they may never change.
        """

    @abstractmethod
    def rules(self) -> str:
        """The task as this contest sets it, in Markdown for entrants."""

    @abstractmethod
    def check(self, puzzle: Puzzle, output: bytes) -> Accepted | Rejected | Referral:
        """Judge an entry's standard output on one of this game's puzzles. Pure and quick.

        Only `OutputChecker` calls this, since only it can follow up a `Referral`.
        """

    @abstractmethod
    def leak(self, sample: Puzzle, secret: Puzzle) -> str | None:
        """What a public puzzle gives away of a secret one, as a noun; None if nothing."""

    @abstractmethod
    def generate(self, seed: int, words: Iterable[str] | None = None) -> Tree:
        """The files of a new contest, samples included, without contest.yaml.

        The same arguments always give the same bytes. `words` replaces the built-in word list.
        """
