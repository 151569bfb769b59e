"""Loading a problem's folder: its settings, game, checker, support files and puzzles."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from judge.contest.checker import Checker, read_checker
from judge.contest.conflicts import scoring_conflicts, weight_conflicts
from judge.contest.findings import Findings
from judge.contest.folder import (
    PART_FOLDERS,
    SAMPLE_FOLDER,
    SETTINGS_FILE,
    Listing,
    list_folder,
    natural_order,
)
from judge.contest.loader import Loader
from judge.contest.model import Problem
from judge.contest.settings import Settings
from judge.entries.policy import EntryPolicy, EntryRules, rules_for
from judge.errors import Fault, InputError, InvalidValueError, did_you_mean
from judge.files.keys import keys_of
from judge.files.text import one_line
from judge.files.yaml import Document
from judge.games.base import MAX_PUZZLES, Game, Puzzle
from judge.games.registry import GAMES
from judge.results import Part, Score

_MAX_ID_BYTES = 250  # so that ID.yaml can name a file
_GAME_KEYS = sorted({key for game in GAMES.values() for key in game.keys})


class ProblemLoader(Loader):
    def __init__(
        self,
        folder: Path,
        listing: Listing,
        document: Document[Settings],
        settings: Settings,
        findings: Findings,
        id_: str = "",
    ) -> None:
        super().__init__(folder, document, findings, id_)
        self._listing = listing
        self.settings, self.game = self._settings_and_game(settings)
        findings.refuse(document, *scoring_conflicts(self.settings), *self.game.setting_faults())
        self.rules = self._entry_rules()
        self._support = self._read_support()
        self._checker = self._read_checker()
        self._warn_of_odd_settings()

    def problem(self, part: Part, worth: Score | None) -> Problem:
        return Problem(
            id=self.id,
            worth=worth,
            folder=self.folder,
            settings=self.settings,
            game=self.game,
            checkers=(self._checker,) if self._checker else (),
            rules=msgspec.structs.replace(self.rules, provided=self._provided(part)),
            support=self._support,
            puzzles=tuple(self.parts[part].values()),
        )

    def read_part(self, part: Part) -> bool:
        findings, folder = self._findings, self.folder / PART_FOLDERS[part]
        listing, faults_before = self._listing, len(findings.faults)
        if part != "secret":
            listing = list_folder(folder) if folder.exists() else Listing()
            if listing.settings is not None:
                findings.warnings.append(f"{listing.settings} is not read; the one above it counts")
        findings.faults += listing.faults
        findings.traps += listing.unread
        puzzles = self.parts[part] = self._read_puzzles(folder, listing)
        self._check_ids(folder, puzzles)
        self._warn_of_odd_puzzles(puzzles)
        is_sound = len(findings.faults) == faults_before
        if part == "secret":
            count, usual = max(len(puzzles), len(listing.puzzles)), self.game.usual_count
            if usual and count not in (0, usual) and not self.id:
                counted = f"{count} puzzle{'s' * (count > 1)}"
                findings.warnings.append(f"{folder} has {counted}; the usual is ten")
            if puzzles and is_sound:
                own = [
                    name for name in self.settings.groups if self._document.states("groups", name)
                ]
                own = own if self.settings.scoring == "points" else []
                findings.refuse(
                    self._document, *weight_conflicts(self.settings, puzzles.values(), own)
                )
        return bool(puzzles) or not is_sound

    def lack_of(self, part: Part) -> Fault:
        folder = self.folder / PART_FOLDERS[part]
        remedy = "add a .yaml file for each"
        if "checker" in self.game.keys:
            remedy += ", or files called NAME.in and NAME.ans"
        elif any(folder.glob("*.in")):
            remedy = f"for files called NAME.in, set 'game: custom' in {SETTINGS_FILE}"
        if (folder / SAMPLE_FOLDER).is_dir():  # as in a kit
            remedy += ", or use the samples: `judge validate`, or `judge run --sample`"
        return Fault(folder, None, "has no puzzles", remedy)

    def _provided(self, part: Part) -> tuple[str, ...]:
        """Entrants have copies of the samples' files, or of files named like the part's."""
        puzzles = (*self.parts[part].values(), *self.parts.get("sample", {}).values())
        paths = {path for puzzle in puzzles for path in puzzle.copies or puzzle.files}
        return tuple(sorted({path.rpartition("/")[2].casefold() for path in paths}))

    def _settings_and_game(self, settings: Settings) -> tuple[Settings, Game]:
        document, name = self._document, settings.game.lower()
        if name not in GAMES:
            remedy = did_you_mean(name, GAMES, f"use one of {', '.join(GAMES)}")
            error = InvalidValueError(f"there is no game '{name[:40]}'", remedy, ("game",))
            self._findings.refuse(document, error)
            raise InputError(*self._findings.faults)
        defaults = msgspec.structs.asdict(Settings())
        idle = [
            k
            for k in _GAME_KEYS
            if k not in GAMES[name].keys and getattr(settings, k) != defaults[k]
        ]
        for key in filter(document.states, idle):
            games = " or ".join(each for each, game in GAMES.items() if key in game.keys)
            problem, remedy = (
                f"{key} has no effect in the game {name}",
                f"remove it, or play {games}",
            )
            note = self._findings.warn if keys_of(Settings)[key].harmless else self._findings.refuse
            note(document, InvalidValueError(problem, remedy, (key,)))
        # What a problem only inherits may be meant for another.
        idle += ["objective" if settings.scoring == "points" else "groups"]
        changes = {key: defaults[key] for key in idle if not document.states(key)}
        settings = msgspec.structs.replace(settings, game=name, **changes)
        stated = one_line(settings.title) if document.text("title") else None
        settings = msgspec.structs.replace(
            settings, title=stated or self.id or GAMES[name](settings).title
        )
        return settings, GAMES[name](settings)

    def _entry_rules(self) -> EntryRules:
        try:
            return rules_for(self.settings.entries, self.settings.languages)
        except InvalidValueError as error:
            self._findings.refuse(self._document, error)
            return rules_for(EntryPolicy(), {})

    def _read_checker(self) -> Checker | None:
        if "checker" not in self.game.keys or self.settings.checker is None:
            return None
        try:
            return read_checker(self._folder_of("checker"), self.settings.checker)
        except InputError as error:
            self._findings.blame(self._document, "checker", error)
            return None

    def _warn_of_odd_settings(self) -> None:
        document, limits = self._document, self.settings.limits
        wall = ("limits", "wall_seconds")
        if limits.wall_seconds < limits.cpu_seconds and not document.stating(*wall).text(*wall):
            problem = f"runs end at the default wall limit of {limits.wall_seconds:g} s"
            remedy = "set wall_seconds above cpu_seconds"
            self._findings.traps.append(document.fault("limits", problem=problem, remedy=remedy))
        if (
            self.settings.scoring == "relative"
            and not self.game.scored
            and document.states("scoring")
        ):
            problem = "every right answer here scores alike, so each gets 100"
            remedy = "set 'scoring: points', which ranks the same"
            self._findings.warn(document, InvalidValueError(problem, remedy, ("scoring",)))

    def _read_puzzles(self, folder: Path, listing: Listing) -> dict[Path, Puzzle]:
        """In the order in which they would be read back from a kit or a reveal."""
        named: list[tuple[str, Path, Puzzle]] = []
        is_bare = folder.is_dir() and not (listing.puzzles or listing.faults)
        files: Sequence[Path | None] = [None] if is_bare else listing.puzzles
        for file in files:
            try:
                found = self.game.read_puzzles(file) if file else self._bare_puzzles(folder)
            except InputError as error:
                self._findings.faults += error.faults
                continue
            named += (
                (path.name if path == file else f"{p.id}.yaml", path, p)
                for path, p in found.items()
            )
        named.sort(key=lambda each: natural_order(each[0]))
        # Two YAML files may set the same cases, with other arguments.
        puzzles: dict[Path, Puzzle] = {}
        for _, path, puzzle in named:
            key = path.with_name(f"{path.name} ({puzzle.id})") if path in puzzles else path
            puzzles[key] = puzzle
        return puzzles

    def _bare_puzzles(self, folder: Path) -> Mapping[Path, Puzzle]:
        others = (self.folder / name for name in PART_FOLDERS.values() if name)
        but = {*map(Path, self.routes()), *(each.resolve() for each in others)}
        return self.game.bare_puzzles(folder, but)

    def _check_ids(self, folder: Path, puzzles: dict[Path, Puzzle]) -> None:
        if len(puzzles) > MAX_PUZZLES:
            problem = f"has over {MAX_PUZZLES} puzzles"
            self._findings.faults.append(Fault(folder, None, problem, "remove some"))
        # Case is folded because a contest must survive being copied to macOS.
        by_id = {Path(SETTINGS_FILE).stem: folder / SETTINGS_FILE}
        for path, puzzle in puzzles.items():
            if (other := by_id.setdefault(puzzle.id.lower(), path)) != path:
                problem = f"has the same id as {other}"
                self._findings.faults.append(Fault(path, None, problem, "rename one of them"))
            elif not puzzle.id.isprintable() or len(puzzle.id.encode()) > _MAX_ID_BYTES:
                problem = "its name is too long or cannot be shown"
                self._findings.faults.append(Fault(path, None, problem, "rename it"))

    def _warn_of_odd_puzzles(self, puzzles: dict[Path, Puzzle]) -> None:
        first = {puzzle.digest: path for path, puzzle in reversed(puzzles.items())}
        limit_kb = self.settings.limits.output_kb
        warn = self._findings.warn_of_some
        warn(warning for puzzle in puzzles.values() for warning in puzzle.warnings)
        warn(
            f"{path} is the same puzzle as {first[puzzle.digest].name}"
            for path, puzzle in puzzles.items()
            if first[puzzle.digest] != path
        )
        problem = f"its answer is over the output limit of {limit_kb} KB"
        too_long = [
            Fault(path, None, problem, "raise limits.output_kb")
            for path, puzzle in puzzles.items()
            if puzzle.answer_bytes > limit_kb << 10
        ]
        keys = ("limits", "output_kb")
        if self._document.stating(*keys).states(*keys):
            warn(map(str, too_long))
        else:
            self._findings.traps += too_long[:1]
