"""Importing a package as one problem, with all the faults of its files found in one pass."""

import dataclasses
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import Any, TypeAlias

from msgspec.structs import replace

from judge.contest.findings import Findings
from judge.contest.folder import SETTINGS_FILE
from judge.contest.model import Package, PackageProblem
from judge.contest.package.data import GROUP_FILES, DataFolder, DataReader, is_like_a_group_file
from judge.contest.package.domjudge import read_ini, read_time_limit, sign_of_domjudge
from judge.contest.package.files import (
    METADATA_FILE,
    PackageFiles,
    is_a_note,
    is_litter,
    open_package,
)
from judge.contest.package.game import GAME_NAME, PackageGame, puzzle_of
from judge.contest.package.groups import Grading, sample_grading
from judge.contest.package.languages import is_a_code, known_among, package_rules, suggest_code
from judge.contest.package.metadata import Metadata, metadata_blob, read_metadata, words
from judge.contest.package.programs import Programs, gives_scores
from judge.contest.package.public import (
    NOT_JUDGED,
    NOT_JUDGED_FILE,
    kit_lacks,
    statements,
)
from judge.contest.problem_loader import ProblemLoader
from judge.contest.settings import RunLimits, Settings, placed, wall_seconds_for
from judge.entries.policy import EntryPolicy
from judge.errors import Fault, InputError, InvalidValueError, did_you_mean
from judge.files.printable import printable
from judge.files.text import one_line
from judge.files.yaml import Document
from judge.results import Group, Part, Score, Scoring
from judge.scoring.formats import format_named

_PARTS = {"secret": ("sample", "secret"), "sample": ("sample",), "provisional": ()}
_TRAPS_SHOWN = 10
_TITLE = re.compile(rb"%% ?plainproblemname:(.+)|\\problemname\{(.+)\}")

_USUAL_MEMORY_MB, _USUAL_OUTPUT_MB = 2048, 8

# What has a name that nothing reads, as after a slip of the pen, and whether to judge without it
# would give verdicts that nobody meant
_Stray: TypeAlias = tuple[Fault, bool]

_IN_DATA = ("sample", "secret", "invalid_input", "invalid_output", "valid_output", *GROUP_FILES)
_SLIPS = {  # by how a name begins, in letters alone
    "outputval": "output_validator",
    "inputval": "input_validators",
    "include": "include",
    "attachment": "attachments",
}
_READ = (*_SLIPS.values(), "output_validators")


class PackageLoader(ProblemLoader):
    """Raises InputError at a fault that leaves nothing more to find."""

    def __init__(
        self,
        path: Path,
        document: Document[Settings],
        settings: Settings,
        findings: Findings,
        id_: str = "",
    ) -> None:
        super().__init__(path, document, findings, id_)
        if not os.path.exists(path):
            problem = printable(f"package: there is no folder or zip file {path}")
            remedy = "give its path from this file's folder"
            raise InputError(document.fault("package", problem=problem, remedy=remedy))
        self._files = files = open_package(path)
        self._metadata = metadata = read_metadata(files, settings.domjudge)
        self._ini = read_ini(files, findings) if metadata.domjudge else {}
        self._time_limit = limit = metadata.limits.time_limit
        if metadata.domjudge:
            files.free_folders.add("data")
            self._time_limit = read_time_limit(files, limit, self._ini.get("timelimit"), findings)
        programs = Programs(files, metadata)
        self.checkers = programs.output_validators()
        try:
            settings = _package_settings(metadata, self._time_limit, document, settings, findings)
            if settings.entries.languages == () and not document.states("entries", "languages"):
                problem = "allows no language that this judge has"
                raise files.error(METADATA_FILE, problem, "add one to its languages")
            rules = package_rules(settings.entries, settings.languages)
        except InvalidValueError as error:
            findings.refuse(document, error)
            raise InputError from None
        self.rules = replace(rules, includes=programs.includes(rules))
        self.settings = replace(settings, title=self._title(settings))
        self._takes_scores = gives_scores(metadata, self.checkers)
        self.game = PackageGame(
            self.settings,
            is_legacy=metadata.is_legacy,
            may_write_files=metadata.may_write_files,
            takes_scores=self._takes_scores,
        )
        self.support = self._read_support()
        self._common_files = {METADATA_FILE: metadata_blob(files), **programs.read}
        self._read: dict[Part, tuple[Package, Group]] = {}
        findings.faults += self._refusals()
        if metadata.is_("scoring") and format_named(settings.scoring).counts_tries:
            problem = f"is a scored problem, but 'scoring: {settings.scoring}' only counts solves"
            remedy = (
                "leave it out, or hold an olympiad: `--template olympiad`, which has no such line"
            )
            findings.faults.append(files.fault(METADATA_FILE, problem, remedy))
        if metadata.sign_of_domjudge:
            findings.warnings.append(
                f"{printable(str(path))} has {metadata.sign_of_domjudge}, so it is judged"
                f"{' and scored' * metadata.is_('scoring')} as DOMjudge would"
                f"{', where a group earns its accept_score once' * metadata.is_('scoring')}"
            )
        elif not (metadata.domjudge or document.has("domjudge")) and (
            sign := sign_of_domjudge(files, is_scoring=False)
        ):
            findings.warnings.append(
                f"{files.place(sign)} is not read, since the kit or the run was made without it; "
                "to follow DOMjudge, name the package in a contest.yaml with 'domjudge: true'"
            )
        strays = [*self._strays(), *self._strays_in_data(), *self._strays_in_include()]
        findings.traps += (fault for fault, is_a_slip in strays if is_a_slip)
        findings.warn_of_some(str(fault) for fault, is_a_slip in strays if not is_a_slip)

    def problem(self, part: Part, worth: Score | None) -> PackageProblem:
        package, grading = self._read[part]
        own: dict[str, Any] = {"package": package, "grading": grading}
        problem = PackageProblem(**vars(super().problem(part, worth)) | own)
        return dataclasses.replace(problem, kit_lacks=kit_lacks(package, self.rules))

    def read_part(self, part: Part) -> bool:
        files, findings, faults_before = self._files, self._findings, len(self._findings.faults)
        if part == "sample" and "secret" in self._read:  # which has them too, and their faults
            findings = Findings()
        reader = DataReader(files, self._metadata, findings)
        try:
            top = reader.top(*(() if self._is_only_shown() else _PARTS[part]))
        except InputError as error:
            findings.faults += error.faults
            top = DataFolder("", None, {})
        cases = list(top.cases())
        grading = Grading(top, files, self._metadata, takes_scores=self._takes_scores)
        root = grading.root if part == "secret" else sample_grading(len(cases))
        if part == "secret" and len(findings.faults) == faults_before:
            findings.faults += (*grading.faults, *self._scaling_faults(root))
        groups = _groups_shown(root) if self._metadata.is_("scoring") else {}
        puzzles = self.parts[part] = {}
        for position, case in enumerate(cases):
            group = groups.get(position, case.name.split("/")[0])
            credit = grading.credits[case.name]
            try:
                puzzle = puzzle_of(case, credit, self._metadata, self.checkers, group)
                puzzles[files.place(f"data/{case.name}.in")] = puzzle
            except InputError as error:
                findings.faults += error.faults
        findings.traps += islice(
            chain(self._misnamed(), self._unpassable(puzzles, "limits.output")), _TRAPS_SHOWN
        )
        package = Package(
            files=files,
            metadata=self._metadata,
            data=top,
            ranges=grading.ranges,
            common_files=self._common_files,
            data_files=reader.read,
            needs_time_limit=not (self._document.has("limits", "cpu_seconds") or self._time_limit),
            states_wall_limit=self._document.states("limits", "wall_seconds"),
        )
        self._read[part] = package, root
        findings.warn_of_some(files.warnings())
        has_cases = any(case.name.startswith(f"{part}/") for case in cases)
        return has_cases or len(self._findings.faults) > faults_before

    def lack_of(self, part: Part) -> Fault:
        if self._is_only_shown():
            return Fault(self.folder, None, NOT_JUDGED, "send the entry to the organiser")
        if part == "provisional":
            problem = "is a problem package, which has no provisional test cases"
            return Fault(self.folder, None, problem, "use --sample, or the secret ones")
        if part == "sample":
            remedy = "an entry can be tried only once the organiser adds some to data/sample"
            return Fault(self.folder, None, "has no samples to judge", remedy)
        remedy = "add files called NAME.in and NAME.ans"
        if self._files.is_folder("data/sample"):  # as in a kit
            remedy += ", or use the samples: `judge validate`, or `judge run --sample`"
        return self._files.fault(f"data/{part}", "has no test cases", remedy)

    def _is_only_shown(self) -> bool:
        return self._files.is_file(NOT_JUDGED_FILE)

    def _title(self, settings: Settings) -> str:
        if self._document.text("title"):
            return one_line(settings.title)
        name = self._metadata.name or (self._ini["name"].value if "name" in self._ini else None)
        name = name.get("en", next(iter(name.values()), None)) if isinstance(name, dict) else name
        for path in () if name else statements(self._files):
            if found := _TITLE.findall(self._files.blob(path).start(4096)):
                name = name or b"".join(max(found)).decode(errors="replace")
        return one_line(name or "")[:200].strip() or self.id or one_line(self.folder.resolve().stem)

    def _refusals(self) -> Iterator[Fault]:
        files, metadata = self._files, self._metadata
        if files.names("static_validator"):
            yield files.fault("static_validator", "is not supported", "remove it")
        needs_one = [word for word in ("interactive", "multi-pass") if metadata.is_(word)]
        needs = needs_one or [word for word in ("custom", "score") if metadata.is_(word)]
        if needs and not self.checkers:
            problem = f"says '{needs[0]}', but no output validator of the package's own is used"
            remedy = "add one" + ", and say 'validation: custom'" * (
                not metadata.uses_its_validators
            )
            yield files.fault(METADATA_FILE, problem, remedy)
        elif needs_one and self.checkers[1:]:
            problem = f"several validators are not supported in a problem that is {needs[0]}"
            yield files.fault("output_validators", problem, "keep one")
        for key, usual in (("special_run", "run"), ("special_compare", "compare")):
            # DOMjudge's exporter packs the validator, which in an interaction is what runs.
            is_packed = self.checkers and (key == "special_compare" or metadata.is_("interactive"))
            if (stated := self._ini.get(key)) and stated.value != usual and not is_packed:
                problem = f"{key} names '{stated.value[:60]}', which only a DOMjudge server has"
                remedy = (
                    "put that program in output_validator/"
                    if key == "special_compare"
                    else "if it is an interactor, put it in output_validator/ and say "
                    f"'validation: custom interactive' in {METADATA_FILE}; or else remove the key"
                )
                yield stated.fault(problem, remedy)
        if self.rules.includes and self.settings.entries.own_builds:
            problem = "an entry's own build could leave out the package's included files"
            yield self._document.fault("entries", "own_builds", problem=problem, remedy="remove it")

    def _scaling_faults(self, root: Group) -> Iterator[Fault]:
        if self.id and root.items and not (root.max_score or 0) > 0:
            problem = "has no highest score, so it cannot be scaled to what the problem is worth"
            remedy = "give it a `range` or a `max_score`, or judge it as a contest of its own"
            yield Fault(self.folder, None, problem, remedy)

    def _misnamed(self) -> Iterator[Fault]:
        """Only the newer versions say that such a test case is to be ignored."""
        for name in sorted(self._files.ignored) if self._metadata.is_legacy else ():
            if name.startswith("data/secret/") and name.endswith(".in"):
                problem = "would not be judged, since the format allows no such name"
                yield self._files.fault(name, problem, "rename it, or remove it")

    def _strays(self) -> Iterator[_Stray]:
        files, metadata = self._files, self._metadata
        if files.has(SETTINGS_FILE):
            remedy = f"put your settings in a {SETTINGS_FILE} outside it, with 'package:'"
            problem = "is no part of the format, and is not read"
            yield files.fault(SETTINGS_FILE, problem, remedy), False
        for name in files.top_names():
            letters = "".join(filter(str.isalpha, name.lower()))
            meant = next((each for start, each in _SLIPS.items() if letters.startswith(start)), "")
            is_missed = meant == "output_validator" and not self.checkers
            if meant and not (name in _READ and _is_folder(files, name)):
                meant += "s" * (metadata.is_legacy and meant == "output_validator")
                fault = files.fault(name, "is not read", f"use a folder called {meant}")
                yield fault, is_missed and not is_a_note(name)
            elif is_missed and (names := list(filterfalse(is_litter, files.names(name)))):
                remedy = "add its source, or remove the folder"
                if not metadata.uses_its_validators:
                    remedy = f"say 'validation: custom' in {METADATA_FILE}, or else 'default'"
                is_harmless = all(map(is_a_note, names)) or metadata.is_("default")
                yield files.fault(name, "is not used", remedy), not is_harmless
        for code in words(metadata.languages):
            if not (is_a_code(code, self.rules) or words(metadata.languages) == ("all",)):
                problem = f"languages has '{code[:40]}', which is no language, and allows nothing"
                yield files.fault(METADATA_FILE, problem, suggest_code(code)), False

    def _strays_in_data(self) -> Iterator[_Stray]:
        """Scripts that make the data often lie there."""
        for name in filterfalse(is_litter, self._files.names("data")):
            path, is_yaml = f"data/{name}", name.endswith((".yaml", ".yml"))
            is_data = is_yaml or name.endswith((".in", ".ans")) or _is_folder(self._files, path)
            if is_data and name not in _IN_DATA:
                otherwise = "remove it" if is_yaml else "move it into data/secret"
                remedy = did_you_mean(name, _IN_DATA, otherwise)
                fault = self._files.fault(path, "is not read", remedy)
                yield fault, is_yaml and is_like_a_group_file(name)

    def _strays_in_include(self) -> Iterator[_Stray]:
        files = self._files
        for name in filterfalse(is_litter, files.names("include")):
            if not _is_folder(files, path := f"include/{name}"):
                remedy = "move it into include/default, or into a language's folder"
                if not is_a_note(name):
                    yield files.fault(path, "is added to no entry", remedy), False
            elif name != "default" and not is_a_code(name, self.rules):
                problem = "is added to no entry, since no language has that name"
                remedy = did_you_mean(name, ["default"], suggest_code(name))
                yield files.fault(path, problem, remedy), False


def _groups_shown(group: Group) -> dict[int, str]:
    """The innermost group of each test case."""
    shown: dict[int, str] = {}
    for item in group.items:
        shown |= _groups_shown(item) if isinstance(item, Group) else {item: group.name}
    return shown


def scoring_of(settings: Settings) -> Scoring:
    """A package gives its own score, unless the contest only asks whether it is solved."""
    return settings.scoring if format_named(settings.scoring).counts_tries else "points"


def _package_settings(
    metadata: Metadata,
    time_limit: float | None,
    document: Document[Settings],
    settings: Settings,
    findings: Findings,
) -> Settings:
    """The package's limits and conventions as our settings.

    The contest.yaml that names the package has the last word, then the package, then what the
    problem inherits, then the format's usual value.
    """

    def chosen(path: str, of_package: Any, usual: Any = None) -> Any:
        keys = tuple(path.split("."))
        ours = reduce(getattr, keys, settings)
        if not document.states(*keys):
            inherited = ours if usual is None or document.has(*keys) else usual
            return inherited if of_package is None else of_package
        if of_package not in (None, ours):
            problem, remedy = f"{path} overrides the package's own", "remove it, unless you mean to"
            findings.warn(document, InvalidValueError(problem, remedy, keys))
        return ours

    def unless_stated(key: str, value: Any) -> Any:
        return getattr(settings.limits, key) if document.states("limits", key) else value

    counts_tries = format_named(settings.scoring).counts_tries
    for key in filter(document.states, placed("not_package")):
        if not (counts_tries and key == "scoring"):
            problem = f"{key} is for the package to decide"
            findings.refuse(document, InvalidValueError(problem, "remove it", (key,)))
    stated = metadata.limits
    cpu_seconds = chosen("limits.cpu_seconds", time_limit)
    memory_mb = chosen("limits.memory_mb", stated.memory, _USUAL_MEMORY_MB)
    limits: RunLimits = replace(
        settings.limits,
        cpu_seconds=cpu_seconds,
        wall_seconds=unless_stated("wall_seconds", wall_seconds_for(cpu_seconds)),
        memory_mb=memory_mb,
        stack_mb=unless_stated("stack_mb", memory_mb),
        output_kb=chosen(
            "limits.output_kb", stated.output and stated.output << 10, _USUAL_OUTPUT_MB << 10
        ),
    )
    build_seconds = chosen("entries.build.cpu_seconds", stated.compilation_time)
    build, languages = settings.entries.build, None
    if (codes := words(metadata.languages)) != ("all",):
        languages = tuple(known_among(codes, package_rules(EntryPolicy(), settings.languages)))
    entries = replace(
        settings.entries,
        languages=chosen("entries.languages", languages),
        own_builds=chosen("entries.own_builds", False),
        source_kb=chosen("entries.source_kb", stated.code),
        build=replace(
            build,
            cpu_seconds=build_seconds,
            wall_seconds=max(build.wall_seconds, 2 * (stated.compilation_time or 0)),
            memory_mb=chosen("entries.build.memory_mb", stated.compilation_memory),
        ),
    )
    decided = {key: getattr(Settings(), key) for key in placed("not_package")} | {
        "game": GAME_NAME,
        "scoring": scoring_of(settings),
        "require_exit_zero": True,
        "interactive": metadata.is_("interactive"),
    }
    # A reveal has none of DOMjudge's files, so the settings say all that follows from them.
    domjudge = metadata.domjudge or settings.domjudge
    return replace(settings, limits=limits, entries=entries, domjudge=domjudge, **decided)


def _is_folder(files: PackageFiles, path: str) -> bool:
    """It does not matter where a link leads, if it is never read."""
    with suppress(InputError):
        return files.is_folder(path)
    return False
