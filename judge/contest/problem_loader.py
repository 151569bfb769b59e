"""Loading one problem: what every source of one shares, and a folder of our own format."""

import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import msgspec

from judge.contest.checker import Checker, read_checker
from judge.contest.findings import Findings
from judge.contest.folder import (
    PART_FOLDERS,
    SAMPLE_FOLDER,
    SETTINGS_FILE,
    Listing,
    list_folder,
    natural_order,
)
from judge.contest.leaks import repeats, route_to
from judge.contest.model import Problem
from judge.contest.settings import Settings
from judge.entries.policy import EntryPolicy, EntryRules, rules_for
from judge.errors import Fault, InputError, InvalidValueError, did_you_mean
from judge.files.keys import keys_of
from judge.files.text import one_line, read_bytes
from judge.files.tree import File, Tree
from judge.files.yaml import Document
from judge.games.base import MAX_PUZZLES, Game, Puzzle
from judge.games.custom.puzzles import CustomPuzzle, files_at
from judge.games.fields import blamed
from judge.games.registry import GAMES
from judge.results import KitLacks, Part, Score
from judge.scoring.formats import format_named

_MAX_ID_BYTES = 250  # so that ID.yaml can name a file
_GAME_KEYS = sorted({key for game in GAMES.values() for key in game.keys})
_MAX_SUPPORT_MB = 256


class ProblemLoader(ABC):
    """Adds its faults to `findings`, and goes on with defaults wherever that can find more."""

    settings: Settings
    game: Game
    rules: EntryRules
    checkers: tuple[Checker, ...]
    support: Tree | None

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

    def problem(self, part: Part, worth: Score | None) -> Problem:
        """Once that part has been read."""
        return Problem(
            id=self.id,
            worth=worth,
            folder=self.folder,
            settings=self.settings,
            game=self.game,
            checkers=self.checkers,
            rules=self.rules,
            support=self.support,
            puzzles=tuple(self.parts[part].values()),
        )

    def routes(self) -> dict[str, str]:
        """The real paths that go into the kit whole, each with the key that names it."""
        named = {"support_files": self.settings.support_files, "checker": [self.settings.checker]}
        return {
            os.path.realpath(self._folder_of(key) / name): key
            for key, names in named.items()
            for name in filter(None, names)
        }

    def _unpassable(self, puzzles: Mapping[Path, Puzzle], key: str) -> Iterator[Fault]:
        """`key` sets the output limit."""
        limit_kb = self.settings.limits.output_kb
        for path, puzzle in puzzles.items():
            if puzzle.answer_bytes > limit_kb << 10:
                problem = f"its answer is over the output limit of {limit_kb} KB"
                yield Fault(path, None, problem, f"raise {key}")

    def _folder_of(self, key: str) -> Path:
        """A path is relative to the file that states it."""
        return Path(self._document.stating(key).name).parent

    def _read_support(self) -> Tree | None:
        try:
            return _read_support(self._folder_of("support_files"), self.settings.support_files)
        except InputError as error:
            self._findings.faults += blamed(self._document, "support_files", error)
            return None


class FolderLoader(ProblemLoader):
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
        findings.refuse(document, *_scoring_conflicts(self.settings), *self.game.setting_faults())
        self.rules = self._entry_rules()
        self.support = self._read_support()
        self.checkers = self._read_checker()
        findings.refuse(document, *self._model_leaks())

    def problem(self, part: Part, worth: Score | None) -> Problem:
        rules = msgspec.structs.replace(self.rules, provided=self._provided(part))
        problem = replace(super().problem(part, worth), rules=rules)
        if part != "sample":
            return problem
        # No kit is made with a sample that gives a hidden puzzle away, so entrants lack it.
        samples = self.parts[part]
        repeated = {each.path for each in repeats(self.game, self.parts, self.parts)}
        lacks = KitLacks(inputs=tuple(samples[path].id for path in samples if path in repeated))
        puzzles = (  # a title often says what a puzzle asks
            msgspec.structs.replace(each, title=each.id) if path in repeated else each
            for path, each in samples.items()
        )
        return replace(problem, puzzles=tuple(puzzles), kit_lacks=lacks)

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
        findings.traps += _unanswered(puzzles)
        is_sound = len(findings.faults) == faults_before
        if part == "secret":
            count, usual = max(len(puzzles), len(listing.puzzles)), self.game.usual_count
            if usual and count not in (0, usual) and not self.id:
                counted = f"{count} puzzle{'s' * (count > 1)}"
                findings.warnings.append(f"{folder} has {counted}; the usual is ten")
            if puzzles and is_sound:
                findings.refuse(self._document, *self._weight_conflicts(puzzles.values()))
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
            problem = f"{key} has no effect in the game {name}"
            note = self._findings.warn if keys_of(Settings)[key].harmless else self._findings.refuse
            note(document, InvalidValueError(problem, f"remove it, or play {games}", (key,)))
        # What a problem only inherits may be meant for another.
        format_ = format_named(settings.scoring)
        idle += ["objective"] * format_.checker_gives_points + ["groups"] * (not format_.has_groups)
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

    def _read_checker(self) -> tuple[Checker, ...]:
        if "checker" not in self.game.keys or self.settings.checker is None:
            return ()
        try:
            return (read_checker(self._folder_of("checker"), self.settings.checker),)
        except InputError as error:
            self._findings.faults += blamed(self._document, "checker", error)
            return ()

    def _model_leaks(self) -> Iterator[InvalidValueError]:
        name = self.settings.model_answer
        if name and (route := route_to(self.folder / name, self.routes())):
            problem = f"the kit would give the model answer away, through {route}"
            yield InvalidValueError(problem, "keep it apart from that", ("model_answer",))

    def _read_puzzles(self, folder: Path, listing: Listing) -> dict[Path, Puzzle]:
        """In the order in which they would be read back from a kit or a reveal."""
        named: list[tuple[str, Path, Puzzle]] = []
        is_bare = folder.is_dir() and not (listing.puzzles or listing.faults)
        for file in [folder] if is_bare else listing.puzzles:
            try:
                found = self._bare_puzzles(folder) if is_bare else self.game.read_puzzles(file)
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

    def _weight_conflicts(self, secrets: Collection[Puzzle]) -> Iterator[InvalidValueError]:
        """Between the scoring and the puzzles. An inherited group may be another problem's."""
        groups, used = self.settings.groups, {puzzle.group for puzzle in secrets}
        for name in groups if format_named(self.settings.scoring).has_groups else ():
            if name not in used and self._document.states("groups", name):
                problem = f"no puzzle is in the group '{name}'"
                remedy = f"put cases in a folder '{name}', give some 'group: {name}', or remove it"
                yield InvalidValueError(problem, remedy, ("groups", name))
        if all((groups[each.group] if each.group else each.points) == 0 for each in secrets):
            yield InvalidValueError("no puzzle is worth anything", "give some points", ("scoring",))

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
        warn = self._findings.warn_of_some
        warn(warning for puzzle in puzzles.values() for warning in puzzle.warnings)
        warn(
            f"{path} is the same puzzle as {first[puzzle.digest].name}"
            for path, puzzle in puzzles.items()
            if first[puzzle.digest] != path
        )
        too_long = list(self._unpassable(puzzles, "limits.output_kb"))
        if self._document.has("limits", "output_kb"):
            warn(map(str, too_long))
        else:
            self._findings.traps += too_long[:1]


def _unanswered(puzzles: Mapping[Path, Puzzle]) -> Iterator[Fault]:
    """The cases that wait for the model answer's output."""
    files = {p: e.answer_file for p, e in puzzles.items() if isinstance(e, CustomPuzzle)}
    if lacking := [path for path, file in files.items() if file and not os.path.exists(file)]:
        more = f", nor have {len(lacking) - 1} more" * (len(lacking) > 1)
        remedy = "run `judge answers`, which writes the model answer's output there"
        yield Fault(lacking[0], None, f"has no .ans file beside it{more}", remedy)


def _scoring_conflicts(settings: Settings) -> Iterator[InvalidValueError]:
    """Within one problem."""
    format_ = format_named(settings.scoring)
    if settings.groups and not format_.has_groups:
        problem = f"groups have no effect with 'scoring: {settings.scoring}'"
        yield InvalidValueError(problem, "remove them, or set 'scoring: points'", ("groups",))
    if settings.objective == "min" and format_.checker_gives_points:
        problem = f"objective is min, but with 'scoring: {settings.scoring}' the most points win"
        yield InvalidValueError(problem, "remove it, or set 'scoring: relative'", ("objective",))


def _read_support(folder: Path, names: Sequence[str]) -> Tree | None:
    """A file goes in under its own name. Of a folder, what is in it does."""
    files: dict[str, File] = {}
    folders: set[str] = set()
    room = _MAX_SUPPORT_MB << 20
    for name in names:
        if os.path.isdir(folder / name) and folder.resolve().is_relative_to(
            (folder / name).resolve()
        ):
            remedy = "give the support files a folder of their own"
            raise InputError(Fault(folder / name, None, "holds the secret puzzles", remedy))
        for path in files_at(top := folder / name):
            inner = path.name if path == top else path.relative_to(top).as_posix()
            if not inner.isprintable():
                raise InputError(Fault(top, None, "has a name that cannot be shown", "rename that"))
            parents = set(map(str, PurePosixPath(inner).parents))
            folders |= parents
            if inner in files or inner in folders or parents & files.keys():
                raise InputError(Fault(path, None, "has a namesake among them", "rename one"))
            content = read_bytes(path, max_bytes=_MAX_SUPPORT_MB << 20)
            if (room := room - len(content)) < 0:
                problem = f"takes them over {_MAX_SUPPORT_MB} MB in all"
                raise InputError(Fault(path, None, problem, "leave some out"))
            files[inner] = File(content)
    return Tree(files) if files else None
