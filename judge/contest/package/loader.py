"""Loading a package as one problem, with all the faults of its files found in one pass."""

import os
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from msgspec.structs import replace

from judge.contest.findings import Findings
from judge.contest.loader import Loader
from judge.contest.model import Problem
from judge.contest.package.data import DataReader, Folder
from judge.contest.package.domjudge import Extensions, fault_in, read_extensions, sign_of_domjudge
from judge.contest.package.files import METADATA_FILE, open_package
from judge.contest.package.game import PackageGame
from judge.contest.package.groups import Grading, sample_grading
from judge.contest.package.languages import package_rules
from judge.contest.package.metadata import metadata_blob, read_metadata
from judge.contest.package.package import Package
from judge.contest.package.programs import Programs, gives_scores
from judge.contest.package.public import NOT_JUDGED, NOT_JUDGED_FILE
from judge.contest.package.puzzles import puzzle_of
from judge.contest.package.settings import is_stated, package_settings
from judge.contest.package.statement import statements
from judge.contest.package.strays import strays
from judge.contest.settings import Settings
from judge.errors import Fault, InputError, InvalidValueError
from judge.files.printable import printable
from judge.files.text import one_line
from judge.files.yaml import Document
from judge.games.base import Puzzle
from judge.results import Group, Part, Score

_PARTS = {"secret": ("sample", "secret"), "sample": ("sample",), "provisional": ()}
_TRAPS_SHOWN = 10
_TITLE = re.compile(rb"%% ?plainproblemname:(.+)|\\problemname\{(.+)\}")


class PackageLoader(Loader):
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
        self._extensions = Extensions(time_limit=metadata.limits.time_limit)
        if metadata.domjudge:
            files.free_folders.add("data")
            self._extensions = read_extensions(files, metadata.limits.time_limit, findings)
        programs = Programs(files, metadata)
        self._checkers = programs.output_validators()
        try:
            settings = package_settings(
                metadata, self._extensions.time_limit, document, settings, findings
            )
            if settings.entries.languages == () and not document.states("entries", "languages"):
                problem = "allows no language that this judge has"
                raise files.error(METADATA_FILE, problem, "add one to its languages")
            rules = package_rules(settings.entries, settings.languages)
        except InvalidValueError as error:
            findings.refuse(document, error)
            raise InputError from None
        self.rules = replace(rules, includes=programs.includes(rules))
        self.settings = replace(settings, title=self._title(settings))
        self._takes_scores = gives_scores(metadata, self._checkers)
        self.game = PackageGame(
            self.settings,
            is_legacy=metadata.is_legacy,
            may_write_files=metadata.may_write_files,
            takes_scores=self._takes_scores,
        )
        self._support = self._read_support()
        self._common_files = {METADATA_FILE: metadata_blob(files), **programs.read}
        self._read: dict[Part, tuple[Package, Group]] = {}
        findings.faults += self._refusals()
        if metadata.sign_of_domjudge:
            findings.warnings.append(
                f"{printable(str(path))} has {metadata.sign_of_domjudge}, so it is judged"
                f"{' and scored' * metadata.is_('scoring')} as DOMjudge would"
                f"{', where a group earns its accept_score once' * metadata.is_('scoring')}"
            )
        elif not (metadata.domjudge or is_stated(document, "domjudge")) and (
            sign := sign_of_domjudge(files, is_scoring=False)
        ):
            findings.warnings.append(
                f"{files.place(sign)} is not read, since the kit or the run was made without it; "
                "to follow DOMjudge, name the package in a contest.yaml with 'domjudge: true'"
            )
        found = list(strays(files, metadata, rules, has_validator=bool(self._checkers)))
        findings.traps += (each.fault for each in found if each.is_a_slip)
        findings.warn_of_some(str(each.fault) for each in found if not each.is_a_slip)

    def problem(self, part: Part, worth: Score | None) -> Problem:
        package, grading = self._read[part]
        return Problem(
            id=self.id,
            worth=worth,
            folder=self.folder,
            settings=self.settings,
            game=self.game,
            checkers=self._checkers,
            rules=self.rules,
            support=self._support,
            puzzles=tuple(self.parts[part].values()),
            grading=grading,
            package=package,
        )

    def read_part(self, part: Part) -> bool:
        files, findings, faults_before = self._files, self._findings, len(self._findings.faults)
        if part == "sample" and "secret" in self._read:  # which has them too, and their faults
            findings = Findings()
        reader = DataReader(files, self._metadata, findings)
        try:
            top = reader.top(*(() if self._is_only_shown() else _PARTS[part]))
        except InputError as error:
            findings.faults += error.faults
            top = Folder("", None, {})
        cases = list(top.cases())
        grading = Grading(top, files, self._metadata, takes_scores=self._takes_scores)
        root = grading.root if part == "secret" else sample_grading(len(cases))
        if part == "secret" and len(findings.faults) == faults_before:
            findings.faults += (*grading.faults, *self._scaling_faults(root))
        groups = _groups_shown(root) if self._metadata.is_("scoring") else {}
        puzzles = self.parts[part] = {}
        for position, case in enumerate(cases):
            group, credit = (
                groups.get(position, case.name.split("/")[0]),
                grading.credits[case.name],
            )
            try:
                puzzle = puzzle_of(case, credit, self._metadata, self._checkers, group)
                puzzles[files.place(f"data/{case.name}.in")] = puzzle
            except InputError as error:
                findings.faults += error.faults
        findings.traps += islice(chain(self._misnamed(), self._unpassable(puzzles)), _TRAPS_SHOWN)
        self._read[part] = self._package(top, grading, reader), root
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
        return Fault(self._files.place(f"data/{part}"), None, "has no test cases", remedy)

    def _is_only_shown(self) -> bool:
        return self._files.is_file(NOT_JUDGED_FILE)

    def _package(self, top: Folder, grading: Grading, reader: DataReader) -> Package:
        has_limit = is_stated(self._document, "limits", "cpu_seconds")
        return Package(
            files=self._files,
            metadata=self._metadata,
            data=top,
            ranges=grading.ranges,
            common_files=self._common_files,
            data_files=reader.read,
            needs_time_limit=not (has_limit or self._extensions.time_limit),
            states_wall_limit=self._document.states("limits", "wall_seconds"),
        )

    def _title(self, settings: Settings) -> str:
        if self._document.text("title"):
            return one_line(settings.title)
        name = self._metadata.name or self._extensions.name
        name = name.get("en", next(iter(name.values()), None)) if isinstance(name, dict) else name
        for path in () if name else statements(self._files):
            if found := _TITLE.findall(self._files.blob(path).start(4096)):
                name = name or b"".join(max(found)).decode(errors="replace")
        return one_line(name or "")[:200].strip() or self.id or one_line(self.folder.resolve().stem)

    def _refusals(self) -> Iterator[Fault]:
        files, metadata = self._files, self._metadata
        if files.names("static_validator"):
            yield from files.error("static_validator", "is not supported", "remove it").faults
        needs_one = [word for word in ("interactive", "multi-pass") if metadata.is_(word)]
        needs = needs_one or [word for word in ("custom", "score") if metadata.is_(word)]
        if needs and not self._checkers:
            problem = f"says '{needs[0]}', but no output validator of the package's own is used"
            remedy = "add one" + ", and say 'validation: custom'" * (
                not metadata.uses_its_validators
            )
            yield from files.error(METADATA_FILE, problem, remedy).faults
        elif needs_one and self._checkers[1:]:
            problem = f"several validators are not supported in a problem that is {needs[0]}"
            yield from files.error("output_validators", problem, "keep one").faults
        for key, stated in self._extensions.programs:
            # DOMjudge's exporter packs the validator, which in an interaction is what runs.
            if not (self._checkers and (key == "special_compare" or metadata.is_("interactive"))):
                problem = f"{key} names '{stated.value[:60]}', which only a DOMjudge server has"
                remedy = (
                    "put that program in output_validator/"
                    if key == "special_compare"
                    else "if it is an interactor, put it in output_validator/ and say "
                    f"'validation: custom interactive' in {METADATA_FILE}; or else remove the key"
                )
                yield fault_in(files, stated, problem, remedy)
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
                yield Fault(self._files.place(name), None, problem, "rename it, or remove it")

    def _unpassable(self, puzzles: dict[Path, Puzzle]) -> Iterator[Fault]:
        limit_kb = self.settings.limits.output_kb
        for path, puzzle in puzzles.items():
            if puzzle.answer_bytes > limit_kb << 10:
                problem = f"its answer is over the output limit of {limit_kb} KB"
                yield Fault(path, None, problem, "raise limits.output")


def _groups_shown(group: Group) -> dict[int, str]:
    """The innermost group of each test case."""
    shown: dict[int, str] = {}
    for item in group.items:
        shown |= _groups_shown(item) if isinstance(item, Group) else {item: group.name}
    return shown
