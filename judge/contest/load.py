"""Loading a contest, with all the faults of its files found in one pass."""

from pathlib import Path

import msgspec

from judge.contest.checker import Checker, read_checker
from judge.contest.folder import (
    DEFAULT_FOLDER,
    SAMPLE_FOLDER,
    SETTINGS_FILE,
    Listing,
    builtin_folder,
    list_folder,
)
from judge.contest.leaks import exposures, leaks
from judge.contest.model import Contest, Part
from judge.contest.settings import Settings
from judge.contest.support import read_support
from judge.entries.policy import EntryPolicy, EntryRules, rules_for
from judge.errors import Fault, InputError, InvalidValueError, did_you_mean
from judge.files.printable import printable
from judge.files.text import one_line
from judge.files.tree import Tree
from judge.files.versioned import NewerFormatError, load_versioned
from judge.files.yaml import Document, parse_document
from judge.games.base import Game, GameSettings, Puzzle
from judge.games.registry import GAMES
from judge.results import Ruling

USUAL_COUNT = 10

# To ignore one of these would be to judge another contest than the organiser meant.
_DECISIVE_KEYS = ("checker", "objective")


def load_contest(folder: Path | None, *, part: Part) -> Contest:
    """`None` means ./puzzles, else the built-in contest.

    The secret part is checked together with the samples. For the sample part no secret puzzle
    is opened, or needs to be there.
    """
    loader = _Loader(folder)
    if part == "sample":
        return loader.contest(loader.samples(required=True))
    secrets, samples = loader.secrets(), loader.samples(required=False)
    # A leak has happened by the time of a run, and does not make its verdicts wrong.
    loader.warnings += map(str, loader.leaks(samples, secrets))
    return loader.contest(secrets)


def verify_contest(folder: Path | None) -> tuple[Contest, tuple[Puzzle, ...]]:
    """The secret part and the samples, held to all that matters before they are handed out."""
    loader = _Loader(folder)
    secrets, samples = loader.secrets(), loader.samples(required=False)
    loader.faults += loader.leaks(samples, secrets)
    if not samples:
        place = loader.folder / SAMPLE_FOLDER
        loader.warnings.append(f"{place} has no puzzles, so `judge validate` cannot be used")
    return loader.contest(secrets), tuple(samples.values())


class _Loader:
    """Gathers faults, and goes on with defaults wherever that can find more of them."""

    def __init__(self, folder: Path | None) -> None:
        self._builtin = folder is None and not DEFAULT_FOLDER.is_dir()
        self.folder = builtin_folder() if self._builtin else folder or DEFAULT_FOLDER
        if not self.folder.is_dir():
            problem = "is not a folder" if self.folder.exists() else "there is no such folder"
            raise InputError(Fault(self.folder, None, problem, "name the folder of the puzzles"))
        self.faults: list[Fault] = []
        self.warnings: list[str] = []
        self._top = list_folder(self.folder)
        # People name the kit, or the contest's home, as readily as the folder inside it.
        if not (self._top.settings or self._top.puzzles):
            inner = self.folder / DEFAULT_FOLDER
            if (inner / SETTINGS_FILE).is_file():
                self.folder, self._top = inner, list_folder(inner)
        document = self._read_settings(self._top.settings)
        settings = document.value or Settings()
        self._settings = msgspec.structs.replace(
            settings, title=one_line(settings.title), game=settings.game.lower()
        )
        self._rules = self._entry_rules(document)
        self._support = self._read_support(document)
        self._rulings = self._read_rulings(document)
        self.game = self._choose_game(document)
        if not document.text("title"):
            self._settings = msgspec.structs.replace(self._settings, title=self.game.title)
        self._note_idle_keys(document)
        self._puzzles_read: dict[Path, Puzzle] = {}
        self._checker = self._read_checker(document)
        limits = settings.limits
        if limits.wall_seconds < limits.cpu_seconds and not document.text("limits", "wall_seconds"):
            problem = f"runs end at the default wall limit of {limits.wall_seconds:g} s"
            remedy = "set wall_seconds above cpu_seconds"
            self.warnings.append(str(document.fault("limits", problem=problem, remedy=remedy)))

    def secrets(self) -> dict[Path, Puzzle]:
        count = len(self._top.puzzles)
        if count not in (0, USUAL_COUNT):
            plural = "s" * (count > 1)
            self.warnings.append(f"{self.folder} has {count} puzzle{plural}; the usual is ten")
        return self._read_puzzles(self.folder, self._top, required=True)

    def samples(self, *, required: bool) -> dict[Path, Puzzle]:
        folder = self.folder / SAMPLE_FOLDER
        listing = list_folder(folder) if folder.exists() else Listing()
        if listing.settings is not None:
            self.warnings.append(f"{listing.settings} is not read; the one above it counts")
        return self._read_puzzles(folder, listing, required=required)

    def leaks(self, samples: dict[Path, Puzzle], secrets: dict[Path, Puzzle]) -> list[Fault]:
        return list(leaks(self.game, samples, secrets, self.folder, self._settings))

    def contest(self, puzzles: dict[Path, Puzzle]) -> Contest:
        self.faults += exposures(self._puzzles_read, self.folder, self._settings)
        if self.faults:
            raise InputError(*dict.fromkeys(self.faults))  # puzzles may share a faulty file
        return Contest(
            folder=self.folder,
            builtin=self._builtin,
            settings=self._settings,
            game=self.game,
            checker=self._checker,
            rules=self._rules,
            puzzles=tuple(puzzles.values()),
            support=self._support,
            rulings=self._rulings,
            warnings=tuple(map(printable, dict.fromkeys(self.warnings))),
        )

    def _read_settings(self, path: Path | None) -> Document[Settings]:
        if path is not None:
            try:
                document = load_versioned(path, Settings)
            except NewerFormatError:
                raise
            except InputError as error:
                self.faults += error.faults
            else:
                self.faults += document.faults
                return document
        return parse_document(b"", Settings, name=self.folder / SETTINGS_FILE)

    def _entry_rules(self, document: Document[Settings]) -> EntryRules:
        try:
            return rules_for(self._settings.entries, self._settings.languages)
        except InvalidValueError as error:
            problem, remedy = printable(error.problem), printable(error.remedy)
            self.faults.append(document.fault(*error.keys, problem=problem, remedy=remedy))
            return rules_for(EntryPolicy(), {})

    def _read_support(self, document: Document[Settings]) -> Tree | None:
        try:
            return read_support(self.folder, self._settings.support_files)
        except InputError as error:
            self._blame(document, "support_files", error)
            return None

    def _note_idle_keys(self, document: Document[Settings]) -> None:
        for key, default in msgspec.structs.asdict(GameSettings()).items():
            if key in self.game.keys or getattr(self._settings, key) == default:
                continue
            games = " or ".join(name for name, game in GAMES.items() if key in game.keys)
            problem = f"{key} has no effect in the game {self.game.name}"
            fault = document.fault(key, problem=problem, remedy=f"remove it, or play {games}")
            if key in _DECISIVE_KEYS:
                self.faults.append(fault)
            else:
                self.warnings.append(str(fault))

    def _read_checker(self, document: Document[Settings]) -> Checker | None:
        if "checker" not in self.game.keys:
            return None
        if self._settings.checker is None:
            problem = f"the game {self.game.name} needs a checker"
            remedy = "add 'checker:' with the path of its source"
            self.faults.append(document.fault("game", problem=problem, remedy=remedy))
            return None
        try:
            return read_checker(self.folder, self._settings.checker)
        except InputError as error:
            self._blame(document, "checker", error)
            return None

    def _blame(self, document: Document[Settings], key: str, error: InputError) -> None:
        """Report the faults of files at the key that names them."""
        for fault in error.faults:
            problem = printable(f"{key}: {fault.path}: {fault.problem}")
            self.faults.append(document.fault(key, problem=problem, remedy=fault.remedy))

    def _read_rulings(self, document: Document[Settings]) -> dict[Ruling, int | None]:
        rulings: dict[Ruling, int | None] = {}
        named: set[str] = set()
        lines = document.item_lines("rulings")
        for position, stated in enumerate(self._settings.rulings):
            ruling, line = stated.ruling(), lines[position] if lines else None
            for name in ruling.entries:
                if name in named:
                    problem = f"rulings name '{name}' twice"
                    self.faults.append(Fault(document.name, line, problem, "keep one"))
                named.add(name)
            rulings[ruling] = line
        return rulings

    def _choose_game(self, document: Document[Settings]) -> Game:
        name = self._settings.game
        if name not in GAMES:
            remedy = did_you_mean(name, GAMES, f"use one of {', '.join(GAMES)}")
            problem = f"there is no game '{printable(name[:40])}'"
            raise InputError(*self.faults, document.fault("game", problem=problem, remedy=remedy))
        return GAMES[name](self._settings)

    def _read_puzzles(
        self, folder: Path, listing: Listing, *, required: bool
    ) -> dict[Path, Puzzle]:
        self.faults += listing.faults
        self.warnings += listing.warnings
        if required and not listing.puzzles and not listing.faults:
            remedy = "add a .yaml file for each"
            if (folder / SAMPLE_FOLDER).is_dir():  # as in a kit
                remedy += ", or use the samples: `judge validate`, or `judge run --sample`"
            self.faults.append(Fault(folder, None, "has no puzzles", remedy))
        puzzles: dict[Path, Puzzle] = {}
        first_with_digest: dict[str, Path] = {}
        for path in listing.puzzles:
            try:
                puzzle = self.game.read_puzzle(path)
            except InputError as error:
                self.faults += error.faults
                continue
            puzzles[path] = self._puzzles_read[path] = puzzle
            self.warnings += puzzle.warnings
            if (first := first_with_digest.setdefault(puzzle.digest, path)) != path:
                self.warnings.append(f"{path} is the same puzzle as {first.name}")
        return puzzles
