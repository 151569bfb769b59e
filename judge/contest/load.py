"""Loading a contest, with all the faults of its files found in one pass."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import msgspec

from judge.contest.conflicts import contest_conflicts, counts_conflicts, id_conflicts, idle_keys
from judge.contest.findings import Findings
from judge.contest.folder import PART_FOLDERS, Listing, builtin_folder, open_folder
from judge.contest.home import refuse_kit
from judge.contest.leaks import exposures, kit_leaks, repeats
from judge.contest.model import Contest, Problem
from judge.contest.package.files import ZIP_SUFFIXES, is_package
from judge.contest.package.importer import PackageLoader
from judge.contest.problem_loader import FolderLoader, ProblemLoader
from judge.contest.seal import Seal, seal_at
from judge.contest.settings import Icpc, Settings, placed
from judge.contest.values import Defaults
from judge.entries.entrant import policy_for_all
from judge.entries.policy import EntryRules
from judge.errors import Fault, InputError, InvalidValueError
from judge.files.keys import keys_of
from judge.files.printable import printable
from judge.files.text import one_line
from judge.files.yaml import Document, NewerFormatError, inheriting
from judge.games.base import Puzzle
from judge.results import Part, Ruling, SettingValues, whole_if_possible
from judge.scoring.formats import format_named
from judge.scoring.formats.icpc import letters


class Verified(NamedTuple):
    secret: Contest
    sample: Contest
    provisional: Contest


def load_contest(
    folder: Path | None,
    *,
    part: Part,
    needs_puzzles: bool = True,
    for_entrants: bool = False,
    to_judge: bool = False,
    recorded: SettingValues | None = None,
) -> Contest:
    """`None` means the built-in contest.

    Hidden puzzles are checked together with the samples. Samples whose results are `for_entrants`
    are held against the hidden puzzles, in case they give one away. No other part is opened, or
    needs to be there. A package need not have samples, and unless one `needs_puzzles`, that is no
    fault. Where contest.yaml is silent the `recorded` values hold, or else those of the last kit.
    """
    loader = _ContestLoader(folder, recorded)
    has_package = any(isinstance(each, PackageLoader) for each in loader.problems)
    loader.read(part, required=needs_puzzles or not has_package)
    if part != "sample":
        loader.read("sample", required=False)
    elif for_entrants:
        loader.glance_at_hidden()
    # A leak has happened by the time of a run, and does not make its verdicts wrong.
    loader.findings.warn_of_some(map(str, loader.leaks()))
    if to_judge:
        loader.findings.faults += loader.findings.traps
    loader.findings.warnings += map(str, loader.findings.traps)
    return loader.contests(part)[0]


def verify_contest(
    folder: Path | None, *, recorded: SettingValues | None = None, to_judge: bool = True
) -> Verified:
    """All its parts, held to all that matters before they are handed out."""
    loader = _ContestLoader(folder, recorded)
    for part in PART_FOLDERS:
        loader.read(part, required=part == "secret")
    loader.findings.faults += (*loader.leaks(), *loader.findings.traps * to_judge)
    if not loader.findings.faults:  # with which no warning is shown
        loader.warn_of_oddities()
    for problem in loader.problems:
        if not problem.parts["sample"]:
            lack = problem.lack_of("sample")
            warning = f"{lack.path} {lack.problem}, so `judge validate` cannot be used"
            loader.findings.warnings.append(warning)
    return Verified(*loader.contests("secret", "sample", "provisional"))


class _GivenUpError(InputError):
    """On one problem, with all the faults found so far."""


def _open(path: Path) -> tuple[Path, Listing]:
    """No contest.yaml is read in a package: it could name programs to start on this host."""
    return (path, Listing()) if is_package(path) else open_folder(path)


def _package_of(folder: Path, settings: Settings) -> Path | None:
    """The one that a problem's folder names, or is."""
    return folder / (settings.package or "") if settings.package or is_package(folder) else None


def _last_seal(folder: Path) -> Seal | None:
    """Damage to it is reported by the commands that hold the contest to it."""
    with suppress(InputError):
        return seal_at(folder)
    return None


class _ContestLoader:
    def __init__(self, folder: Path | None, recorded: SettingValues | None) -> None:
        self._builtin = folder is None
        folder = folder or builtin_folder()
        if not (folder.is_dir() or is_package(folder)):
            problem = "is not a folder" if folder.exists() else "there is no such folder"
            raise InputError(Fault(folder, None, problem, "name a contest's folder, or a package"))
        self.findings = findings = Findings()
        self._folder, listing = _open(folder)
        document = findings.read_settings(self._folder, listing.settings)
        findings.faults += document.faults
        seal = _last_seal(self._folder) if recorded is None and not self._builtin else None
        self._defaults = Defaults(seal.promise.values if seal else recorded or {})
        settings = document.value or Settings()
        is_plain = not (settings.problems or _package_of(self._folder, settings))
        if not document.states("tie_break"):
            usual = format_named(settings.scoring).tie_break if is_plain else "none"
            settings = msgspec.structs.replace(settings, tie_break=usual)
        settings = self._defaults.filled(document, settings)
        if document.states("problems") and findings.faults:
            findings.raise_faults()  # every problem would inherit them
        self._lacks_secrets = False
        self.problems: Sequence[ProblemLoader]
        if settings.problems:
            self.problems = self._several(document, settings, listing)
            title = one_line(settings.title) if document.text("title") else "A contest"
            self._settings = msgspec.structs.replace(settings, title=title)
        else:
            self.problems = [self._loader(self._folder, listing, document, settings)]
            self._settings = self.problems[0].settings
        if seal and (removed := sorted(self._defaults.held.intersection(seal.stated))):
            findings.warnings.append(
                f"{document.name} no longer states {', '.join(removed)}, so what the kit promised "
                "holds; to change that, hand out a new kit"
            )
        self._rulings = self._read_rulings(document)
        games = [problem.game for problem in self.problems]
        findings.refuse(document, *contest_conflicts(self._settings, games))
        self._letters: dict[str, str] = {}
        if any(format_named(game.settings.scoring).counts_tries for game in games):
            self._letters = letters([*self._settings.problems] or [""])
        for error in idle_keys(self._settings, counts_tries=bool(self._letters)):
            findings.warn(document, error)
        terms = (self._settings.icpc or Icpc()) if self._letters else None
        self._settings = msgspec.structs.replace(self._settings, icpc=terms)

    def read(self, part: Part, *, required: bool) -> None:
        """Of several problems, some may lack samples or provisional puzzles."""
        lacking = [problem for problem in self.problems if not problem.read_part(part)]
        if part == "secret" and len(lacking) == len(self.problems):
            self._lacks_secrets = True
            if required:
                refuse_kit(self._folder)
        if required and (part == "secret" or len(lacking) == len(self.problems)):
            self.findings.faults += (problem.lack_of(part) for problem in lacking)
        elif required:
            self.findings.warnings += (
                f"{lack.path} {lack.problem}, so that problem is left out"
                for lack in (problem.lack_of(part) for problem in lacking)
            )

    def glance_at_hidden(self) -> None:
        """Their faults stop nothing that is done with the samples."""
        findings = self.findings
        faults, warnings = len(findings.faults), len(findings.warnings)
        self.read("secret", required=False)
        self.read("provisional", required=False)
        del findings.faults[faults:], findings.warnings[warnings:]

    def leaks(self) -> list[Fault]:
        faults = [f for each in self.problems for f in repeats(each.game, each.parts, each.parts)]
        return [*faults, *self._kit_leaks()]

    def warn_of_oddities(self) -> None:
        """With all parts read. Two problems may share a puzzle by chance, so that is no fault."""
        self.findings.warn_of_some(
            str(fault)
            for one, other in permutations(self.problems, 2)
            if one.game.name == other.game.name
            for fault in repeats(one.game, one.parts, other.parts)
        )
        puzzles = self._puzzles(*PART_FOLDERS).values()
        used = {file for each in puzzles for file in each.visible_files | each.secret_files}
        routes = set(map(Path, self._routes()))
        for each in self.problems:
            self.findings.warn_of_some(each.game.oddities(each.folder, used, routes))

    def contests(self, *parts: Part) -> list[Contest]:
        findings = self.findings
        findings.faults += exposures(self._puzzles(*PART_FOLDERS), self._routes())
        findings.raise_faults()
        has_leaks = bool(self._kit_leaks())
        problems = {
            part: tuple(self._problem_in(part, each, has_leaks) for each in self.problems)
            for part in parts
        }
        return [
            Contest(
                folder=self._folder,
                builtin=self._builtin,
                part=part,
                settings=self._settings,
                rules=self._rules(problems[part]),
                problems=problems[part],
                rulings=self._rulings,
                warnings=tuple(map(printable, dict.fromkeys(findings.warnings))),
                stated=frozenset(self._defaults.stated),
                held=frozenset(self._defaults.held),
                lacks_secrets=self._lacks_secrets,
            )
            for part in parts
        ]

    def _problem_in(self, part: Part, loader: ProblemLoader, has_leaks: bool) -> Problem:
        """No kit is made with a file that gives a hidden puzzle away, so entrants lack it."""
        worth = whole_if_possible(self._settings.problems[loader.id]) if loader.id else None
        problem = loader.problem(part, worth)
        if self._letters:
            problem = replace(
                problem,
                letter=self._letters[loader.id],
                worth=1 if loader.id else None,
                rules=msgspec.structs.replace(problem.rules, letters=self._letters),
            )
        if problem.grading and self._defaults.leaves_open(problem.within("counts")):
            counts = "best" if problem.grading.aggregation == "pass-fail" else "best_per_group"
            problem = replace(
                problem, settings=msgspec.structs.replace(problem.settings, counts=counts)
            )
        if not (has_leaks and problem.support):
            return problem
        titles = tuple(each.title for each in problem.rules.known.values())
        return replace(
            problem, kit_lacks=msgspec.structs.replace(problem.kit_lacks, languages=titles)
        )

    def _kit_leaks(self) -> list[Fault]:
        hidden, samples = self._puzzles("secret", "provisional"), self._puzzles("sample")
        return list(kit_leaks(hidden, samples, self._routes()))

    def _puzzles(self, *parts: Part) -> dict[Path, Puzzle]:
        read = (problem.parts.get(part, {}) for problem in self.problems for part in parts)
        return {path: puzzle for puzzles in read for path, puzzle in puzzles.items()}

    def _routes(self) -> dict[str, str]:
        return {path: key for problem in self.problems for path, key in problem.routes().items()}

    def _rules(self, problems: Sequence[Problem]) -> EntryRules:
        rules = problems[0].rules
        if not self._settings.problems:
            return rules
        policy = policy_for_all(self._settings.entries, [each.rules.policy for each in problems])
        return msgspec.structs.replace(
            rules,
            policy=policy,
            problems=tuple(self._settings.problems),
            provided=tuple({name: 0 for each in problems for name in each.rules.provided}),
            takes_whole=any(each.rules.policy.main for each in problems),
        )

    def _several(
        self, document: Document[Settings], settings: Settings, listing: Listing
    ) -> list[ProblemLoader]:
        findings = self.findings
        findings.refuse(document, *id_conflicts(settings.problems))
        if settings.package:
            problem, remedy = "package is for a contest of one problem", "list it under problems"
            findings.refuse(document, InvalidValueError(problem, remedy, ("package",)))
        findings.raise_faults()
        remedy = "move it into a problem's folder"
        strays = [
            *listing.puzzles,
            *(self._folder / name for name in PART_FOLDERS.values() if name),
        ]
        findings.faults += listing.faults
        findings.traps += listing.unread
        findings.faults += (
            Fault(path, None, "belongs to no problem", remedy) for path in strays if path.exists()
        )
        problems = []
        for id_ in settings.problems:
            places = (self._folder / f"{id_}{suffix}" for suffix in ("", *ZIP_SUFFIXES))
            if (found := [each for each in places if each.is_dir() or is_package(each)])[1:]:
                problem = f"there is both {found[0].name} and {found[1].name}"
                findings.refuse(document, InvalidValueError(problem, "keep one", ("problems", id_)))
            elif found:
                with suppress(_GivenUpError):
                    problems.append(self._problem(id_, found[0], document, settings))
            else:
                problem, remedy = f"there is no folder '{id_}'", "make it beside this file"
                findings.refuse(document, InvalidValueError(problem, remedy, ("problems", id_)))
        if not problems:
            findings.raise_faults()
        return problems

    def _problem(
        self, id_: str, place: Path, parent: Document[Settings], contest: Settings
    ) -> ProblemLoader:
        findings = self.findings
        folder, listing = _open(place)
        try:
            own = findings.read_settings(folder, listing.settings)
        except NewerFormatError:
            raise
        except InputError as unread:
            findings.faults += unread.faults
            raise _GivenUpError(*findings.faults) from None
        document = inheriting(own, parent, Settings, but=("title", *placed("contest")))
        findings.faults += document.faults
        settings = self._defaults.filled(document, document.value or Settings(), id_)
        for key in filter(document.states, placed("contest")):
            if getattr(settings, key) != getattr(contest, key):
                remedy = f"remove it, or move it to {parent.name}"
                error = InvalidValueError(f"{key} is for a contest, not a problem", remedy, (key,))
                note = findings.warn if keys_of(Settings)[key].harmless else findings.refuse
                note(document, error)
        adds_up = format_named(settings.scoring).partial_credit
        if not adds_up and document.has("scoring") and not _package_of(folder, settings):
            problem = "totals of several problems cannot be added up"
            remedy = "set 'scoring: points' or 'scoring: relative'"
            findings.refuse(document, InvalidValueError(problem, remedy, ("scoring",)))
        settings = msgspec.structs.replace(
            settings,
            scoring=settings.scoring if adds_up else "points",
            **{key: getattr(Settings(), key) for key in placed("contest")},
        )
        return self._loader(folder, listing, document, settings, id_)

    def _loader(
        self,
        folder: Path,
        listing: Listing,
        document: Document[Settings],
        settings: Settings,
        id_: str = "",
    ) -> ProblemLoader:
        findings = self.findings
        package = _package_of(folder, settings)
        if format_named(settings.scoring).counts_tries and not document.has("counts"):
            settings = msgspec.structs.replace(settings, counts="best")
        findings.refuse(document, *counts_conflicts(settings, is_package=package is not None))
        if package is None:
            return FolderLoader(folder, listing, document, settings, findings, id_)
        problem, remedy = "is not read, since the puzzles are the package's", "remove it"
        findings.faults += (Fault(path, None, problem, remedy) for path in listing.puzzles)
        try:
            return PackageLoader(package, document, settings, findings, id_)
        except InputError as error:
            findings.faults += error.faults
            raise _GivenUpError(*dict.fromkeys(findings.faults)) from None

    def _read_rulings(self, document: Document[Settings]) -> dict[Ruling, int | None]:
        """An entry may have any number of adjustments, and one other ruling."""
        rulings: dict[Ruling, int | None] = {}
        named: set[str] = set()
        lines = document.item_lines("rulings")
        for position, stated in enumerate(self._settings.rulings):
            ruling, line = stated.ruling(), lines[position] if lines else None
            for name in ruling.entries:
                if ruling in rulings or (name in named and ruling.kind != "adjust"):
                    problem = f"rulings name '{name}' twice"
                    self.findings.faults.append(Fault(document.name, line, problem, "keep one"))
                if ruling.kind != "adjust":
                    named.add(name)
            rulings[ruling] = line
        return rulings
