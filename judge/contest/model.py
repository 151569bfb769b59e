"""A contest whose files have passed every check."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import msgspec

from judge.contest.checker import Checker
from judge.contest.folder import SETTINGS_FILE
from judge.contest.package.data import DataFolder
from judge.contest.package.files import PackageFiles
from judge.contest.package.metadata import Metadata
from judge.contest.settings import Settings, wall_seconds_for
from judge.entries.policy import EntryRules
from judge.errors import Fault, InputError, did_you_mean
from judge.files.blob import Blob
from judge.files.printable import printable
from judge.files.text import folded
from judge.files.tree import Tree
from judge.games.base import Game, Puzzle
from judge.results import (
    Clock,
    Group,
    KitLacks,
    Method,
    Part,
    ProblemInfo,
    ProblemMethod,
    PuzzleInfo,
    Ruling,
    Score,
    SettingValues,
    whole_if_possible,
)
from judge.scoring.formats import format_among, format_named
from judge.scoring.formats.base import Format


@dataclass(frozen=True, kw_only=True)
class Package:
    """What a `Problem` keeps of the package that it was read from."""

    files: PackageFiles
    metadata: Metadata
    data: DataFolder  # with the test cases of one part
    ranges: Mapping[str, tuple[float, float]]  # of the scores of a legacy package's groups
    # Together, by their names, the files that decide a verdict. Fingerprints are taken of them, so
    # which they are may never change.
    common_files: Mapping[str, Blob]
    data_files: Mapping[str, Blob]
    needs_time_limit: bool  # nobody has stated one, so that in the settings is only a default
    states_wall_limit: bool

    @property
    def judged_files(self) -> dict[str, Blob]:
        return {**self.common_files, **self.data_files}


@dataclass(frozen=True, kw_only=True)
class Problem:
    id: str  # empty in a contest of one problem
    letter: str = ""  # if the format gives problems letters
    worth: Score | None  # if there are several
    folder: Path
    settings: Settings  # with the keys that it inherits
    game: Game
    checkers: tuple[Checker, ...]  # the organiser's own; only a package can have several
    rules: EntryRules
    support: Tree | None
    puzzles: tuple[Puzzle, ...]  # of one part
    grading: Group | None = None
    package: Package | None = None  # if it was read from one, and unless it has gone to a cluster
    kit_lacks: KitLacks = field(default_factory=KitLacks)

    @property
    def own_checker(self) -> Checker | None:
        """The one that contest.yaml names."""
        return self.checkers[0] if self.settings.checker else None

    @property
    def has_interaction(self) -> bool:
        """If so, its checker takes part in each run, and no one output is an entry's answer."""
        return self.settings.interactive or any(each.passes > 1 for each in self.checkers)

    def is_called(self, name: str) -> bool:
        return bool(self.id and name) and name.casefold() in (
            self.id.casefold(),
            self.letter.lower(),
        )

    def within(self, name: str) -> str:
        """A puzzle's id, a key or a path, as the whole contest knows it."""
        return f"{self.id}/{name}" if self.id else name

    def method(self) -> ProblemMethod:
        settings = self.settings
        groups = {name: whole_if_possible(points) for name, points in settings.groups.items()}
        return ProblemMethod(
            id=self.id,
            worth=self.worth,
            scoring=settings.scoring,
            objective=self.game.objective,
            attempts=settings.attempts,
            groups=_highest_scores(self.grading) if self.grading else groups,
            grading=self.grading,
        )

    def info(self) -> ProblemInfo:
        game = self.game
        return ProblemInfo(
            id=self.id,
            letter=self.letter,
            title=self.settings.title,
            game=game.name,
            unit=game.unit,
            scored=game.scored,
            has_checker=bool(self.checkers),
            answer_is_text=game.answer_is_text,
            answer_labels=game.answer_labels,
            kit_lacks=self.kit_lacks,
        )

    def how_scored(self) -> str:
        puzzles = [self.puzzle_info(puzzle) for puzzle in self.puzzles]
        return format_named(self.settings.scoring).how_scored(self.method(), self.info(), puzzles)

    def puzzle_info(self, puzzle: Puzzle) -> PuzzleInfo:
        return PuzzleInfo(
            id=self.within(puzzle.id),
            title=puzzle.title,
            par=puzzle.par,
            problem=self.id,
            points=1 if puzzle.points is None else puzzle.points,
            group=puzzle.group,
        )


@dataclass(frozen=True, kw_only=True)
class PackageProblem(Problem):
    grading: Group
    package: Package

    def with_time_limit(self, seconds: float) -> Self:
        limits = msgspec.structs.replace(self.settings.limits, cpu_seconds=seconds)
        if not self.package.states_wall_limit:
            limits = msgspec.structs.replace(limits, wall_seconds=wall_seconds_for(seconds))
        settings = msgspec.structs.replace(self.settings, limits=limits)
        return replace(
            self, settings=settings, package=replace(self.package, needs_time_limit=False)
        )


@dataclass(frozen=True, kw_only=True)
class Contest:
    folder: Path  # the one with contest.yaml, whichever part was loaded; or a package by itself
    builtin: bool
    part: Part
    settings: Settings
    rules: EntryRules  # for the folder of entries
    problems: tuple[Problem, ...]
    rulings: Mapping[Ruling, int | None]  # each with its line in contest.yaml
    warnings: tuple[str, ...]
    stated: frozenset[str] = frozenset()  # these two as in `Defaults`
    held: frozenset[str] = frozenset()
    lacks_secrets: bool = False  # its secret puzzles were looked for, and there are none

    @property
    def packages(self) -> list[PackageProblem]:
        return [each for each in self.problems if isinstance(each, PackageProblem)]

    @property
    def lacking_time_limits(self) -> list[PackageProblem]:
        return [each for each in self.packages if each.package.needs_time_limit]

    @property
    def is_of_packages(self) -> bool:
        return len(self.packages) == len(self.problems)

    @property
    def is_a_package(self) -> bool:
        return any(each.folder == self.folder for each in self.packages)

    @property
    def settings_path(self) -> Path:
        """For messages."""
        return self.folder if self.is_a_package else self.folder / SETTINGS_FILE

    @property
    def in_play(self) -> tuple[Problem, ...]:
        """The problems that have puzzles in this part."""
        return tuple(problem for problem in self.problems if problem.puzzles)

    @property
    def puzzles(self) -> tuple[Puzzle, ...]:
        return tuple(puzzle for _, puzzle in self.puzzles_by_problem())

    @property
    def game_name(self) -> str:
        names = {problem.game.name for problem in self.problems}
        return names.pop() if len(names) == 1 else "mixed"

    @property
    def format(self) -> Format:
        return format_among(problem.settings.scoring for problem in self.problems)

    @property
    def gives_marks(self) -> bool:
        """If so, its live standings are private by default."""
        return self.format.gives_marks(has_several_problems=bool(self.rules.problems))

    @property
    def unit(self) -> str:
        """What an entry's score counts."""
        return self.format.unit(self.problems[0].game.unit)

    def puzzles_by_problem(self) -> list[tuple[Problem, Puzzle]]:
        """In the order of an entry's outcomes."""
        return [(problem, puzzle) for problem in self.problems for puzzle in problem.puzzles]

    def puzzle_infos(self) -> tuple[PuzzleInfo, ...]:
        return tuple(problem.puzzle_info(puzzle) for problem, puzzle in self.puzzles_by_problem())

    def problem_infos(self) -> tuple[ProblemInfo, ...]:
        return tuple(problem.info() for problem in self.in_play)

    def method(self, *, sequential: bool) -> Method:
        """How a new run is ranked. `sequential` is False if its number of rounds is fixed."""
        settings, first = self.settings, self.problems[0]
        sequential = sequential and settings.tie_break == "adaptive"
        # Only a problem's worth puts its other puzzles on the scale of its secret ones.
        full_marks = settings.full_marks if self.part == "secret" or settings.problems else None
        return Method(
            objective=self.format.objective(first.game.objective),
            problems=tuple(problem.method() for problem in self.in_play),
            late=settings.late.penalty() if settings.late else None,
            full_marks=full_marks and whole_if_possible(full_marks),
            clock=_clock_of(settings),
            tie_break=settings.tie_break,
            margin=settings.timing.margin,
            sequential=sequential,
        )

    def problem(self, id_: str) -> Problem:
        """The one that someone means. Raises InputError if there is none."""
        for problem in self.problems:
            if problem.is_called(id_):
                return problem
        ids = self.rules.problems
        remedy = did_you_mean(id_, ids, f"use one of {', '.join(ids)}" if ids else "name none")
        trouble = f"has no problem '{printable(id_[:40])}'" if ids else "has only one problem"
        raise InputError(Fault(self.settings_path, None, trouble, remedy))

    def with_time_limits(self, seconds: Mapping[str, float]) -> Self:
        """`seconds` is by problem, and need not have all the packages."""
        timed = {p.id: p.with_time_limit(seconds[p.id]) for p in self.packages if p.id in seconds}
        return replace(self, problems=tuple(timed.get(each.id, each) for each in self.problems))

    def recorded_time_limits(self, values: SettingValues) -> dict[str, float]:
        """Those that a run had or a kit promised. To derive one again might give another."""
        found = {each.id: values.get(each.within("limits")) for each in self.lacking_time_limits}
        return {id_: limits["cpu_seconds"] for id_, limits in found.items() if limits}

    def only(self, problem: Problem) -> "Contest":
        return replace(self, problems=(problem,))

    def rulings_in_force(self) -> tuple[Ruling, ...]:
        """A shared rank or a score is ruled on for the real standings only."""
        return tuple(each for each in self.rulings if self.part == "secret" or each.sets_aside)

    def idle_extensions(self, names: Iterable[str]) -> Iterator[Fault]:
        """Those that are for none of these entrants."""
        known = {folded(name): name for name in names}
        for name in (each for each in self.settings.extensions if folded(each) not in known):
            remedy = did_you_mean(name, known.values(), "check the name")
            problem = f"'{printable(name[:100])}' has an extension, but is no entrant"
            yield Fault(self.settings_path, None, problem, remedy)

    def ruling_fault(self, ruling: Ruling, problem: str, remedy: str) -> Fault:
        return Fault(self.settings_path, self.rulings[ruling], problem, remedy)


def _clock_of(settings: Settings) -> Clock | None:
    if not (settings.icpc and settings.start):
        return None
    terms = msgspec.structs.asdict(settings.icpc)
    return Clock(start=settings.start, deadline=settings.deadline, **terms)


def _highest_scores(group: Group) -> dict[str, Score]:
    """Of the groups beneath it, for showing. 1 stands for a score that has no bound."""
    scores: dict[str, Score] = {}
    for item in group.items:
        if isinstance(item, Group):
            scores[item.name] = 1 if item.max_score is None else item.max_score
            scores |= _highest_scores(item)
    return scores
