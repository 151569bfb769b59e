"""From the folders of data/ to their grading, by the rules of the package's version."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any, Literal, get_args

from msgspec.structs import replace

from judge.contest.package.data import DataCase, DataFolder, GroupFile, Stated, fault_at, value_of
from judge.contest.package.files import PackageFiles
from judge.contest.package.metadata import HYBRID_VERSIONS, Metadata, words
from judge.errors import Fault, did_you_mean
from judge.files.printable import printable
from judge.games.base import MAX_SCORE, Credit
from judge.results import Group, Score, whole_if_possible

FULL_MARKS = 100  # of a pass-fail problem, and by default of a scoring one

_LEGACY_KEYS = ("on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range")
_DRAFT_NAMES = {
    "max_score": "score",
    "score_aggregation": "aggregation",
    "require_pass": "require_pass",
}
_SCORING_KEYS = (*_DRAFT_NAMES, "scoring")
_Verdicts = Literal["worst_error", "first_error", "always_accept"]
_Aggregation = Literal["sum", "avg", "min", "max"]
_VERDICTS: dict[str, _Verdicts] = {each: each for each in get_args(_Verdicts)}
_VERDICTS["no_errors"] = "worst_error"
_AGGREGATIONS: dict[str, _Aggregation] = {each: each for each in get_args(_Aggregation)}
_GRADER_FLAGS = (*_VERDICTS, *_AGGREGATIONS, "ignore_sample", "accept_if_any_accepted")
_NO_SCORE, _IGNORED = Credit("forbidden"), Credit("ignored")


def sample_grading(count: int) -> Group:
    """By themselves the samples are passed or not, and an entrant is shown them all."""
    samples = Group(name="sample", items=tuple(range(count)))
    return Group(name="", items=(samples,), aggregation="pass-fail", max_score=FULL_MARKS)


class Grading:
    """Positions are those of `top.cases()`. If it has `faults`, the rest may make no sense."""

    def __init__(
        self, top: DataFolder, files: PackageFiles, metadata: Metadata, *, takes_scores: bool
    ) -> None:
        """It `takes_scores` from its validator."""
        self._files, self._metadata, self._takes_scores = files, metadata, takes_scores
        self._positions = {case.name: position for position, case in enumerate(top.cases())}
        self._finished: list[str] = []
        self.faults: list[Fault] = []
        self.credits: dict[str, Credit] = {}  # by test case
        self.ranges: dict[str, tuple[float, float]] = {}  # by group, where the legacy rules hold
        is_hybrid = metadata.problem_format_version in HYBRID_VERSIONS or metadata.domjudge
        is_legacy = metadata.is_legacy or (is_hybrid and any(self._stating(top, _LEGACY_KEYS)))
        is_scoring = metadata.is_("scoring")
        # For a case that takes no score. Only the newer versions call it an error to give one.
        is_harmless = (is_legacy or metadata.domjudge) and not is_scoring
        self._none = Credit("forbidden", idle="ignored") if is_harmless else _NO_SCORE
        self._refuse_keys(top, is_legacy)
        if is_legacy and is_scoring and metadata.domjudge:
            root = self._domjudge_top(top)
        elif is_legacy:
            root = self._legacy(top)
        else:
            root = self._scored_top(top) if is_scoring else self._pass_fail(top)
        self.root = (
            root
            if is_scoring
            else replace(root, aggregation="pass-fail", max_score=FULL_MARKS, reject_score=0)
        )

    def _refuse_keys(self, top: DataFolder, is_legacy: bool) -> None:
        for folder, key in self._stating(top, ("static_validation_score", "static_validator_args")):
            self._fault(folder, key, "static validation is not supported", "remove it")
        for folder, key in self._stating(top, () if is_legacy else _LEGACY_KEYS):
            problem = f"{key} is no key of version {self._metadata.problem_format_version}"
            remedy = "remove it; groups have max_score, score_aggregation and require_pass"
            self._fault(folder, key, problem, remedy)
        for folder, key in self._stating(top, _SCORING_KEYS):
            if is_legacy:
                problem = f"{key} does not go with the legacy way of grading"
                self._fault(folder, key, problem, "use the keys of one version of the format")
            elif not self._metadata.is_("scoring"):
                self._fault(folder, key, f"{key} is for a scoring problem", "set 'type: scoring'")
            elif folder.name.partition("/")[0] != "secret":
                self._fault(folder, key, f"{key} is for the secret test cases", "remove it")

    @staticmethod
    def _stating(top: DataFolder, keys: tuple[str, ...]) -> Iterator[tuple[DataFolder, str]]:
        for folder in top.folders():
            own = folder.document and folder.document.value
            yield from ((folder, key) for key in keys if getattr(own, key, None) is not None)

    def _fault(self, folder: DataFolder, key: str, problem: str, remedy: str) -> None:
        problem = printable(problem)
        if folder.document:
            self.faults.append(folder.document.fault(key, problem=problem, remedy=remedy))
        else:
            self.faults.append(self._files.fault(f"data/{folder.name}", problem, remedy))

    def _legacy(self, folder: DataFolder) -> Group:
        """Every folder is a group, and inherits every key."""
        stated, may_score = folder.stated, self._takes_scores
        flags, is_scoring = self._grader_flags(stated), self._metadata.is_("scoring")
        credit = Credit("optional", least=-MAX_SCORE, idle="ignored") if may_score else self._none
        group = Group(
            name=folder.name,
            items=tuple(
                self._legacy(item) if isinstance(item, DataFolder) else self._case(item, credit)
                for item in folder.items
            ),
            stops=value_of(stated, "on_reject", "break") == "break",
            last_only="ignore_sample" in flags and not folder.name,
            verdict=next((_VERDICTS[f] for f in flags[::-1] if f in _VERDICTS), "worst_error"),
            any_accepted="accept_if_any_accepted" in flags,
        )
        if not is_scoring:
            return group
        group = replace(
            group,
            aggregation=_aggregation(flags),
            accept_score=whole_if_possible(value_of(stated, "accept_score", 1)),
            reject_score=whole_if_possible(value_of(stated, "reject_score", 0)),
            forfeits=True,
        )
        ceiling = self._ceiling(folder.name, stated)
        is_stated = may_score or (not folder.name and ceiling is not None)
        return replace(group, max_score=ceiling if is_stated else _highest(group))

    def _domjudge_top(self, top: DataFolder) -> Group:
        root = self._domjudge(top)
        if root.max_score == 0 and any(each.name == "secret" for each in top.items):
            problem = "earns nothing as DOMjudge scores it, since no group has an accept_score"
            remedy = (
                "give one in a testdata.yaml in each folder of test cases, or score it by the "
                "format's rules with 'domjudge: false' in a contest.yaml that names it"
            )
            self.faults.append(self._files.fault("data/secret", problem, remedy))
        return root

    def _domjudge(self, folder: DataFolder) -> Group:
        """No key is inherited, and a group of test cases earns its accept_score once."""
        stated = {key: each for key, each in folder.stated.items() if each[1] is folder.document}
        flags, members = self._grader_flags(stated), list(_members(folder))
        cases = [each for each in members if isinstance(each, DataCase)]
        if folder.name == "sample" and not any(each.document for each in folder.folders()):
            return self._idle(folder)
        if 0 < len(cases) < len(members):
            self._refuse_cases_beside_groups(folder, "testdata.yaml", "accept_score")
        credit = Credit("optional", idle="counts") if self._takes_scores else self._none
        items = tuple(
            self._domjudge(each) if isinstance(each, DataFolder) else self._case(each, credit)
            for each in members
        )
        inner = [each for each in items if isinstance(each, Group)]
        samples_are_idle = any(
            each.name == "sample" and ("ignore_sample" in flags or each.document is None)
            for each in members
            if isinstance(each, DataFolder)
        )
        breaks = folder.document is not None and value_of(stated, "on_reject") != "continue"
        accept_score = whole_if_possible(value_of(stated, "accept_score", 0))
        group = Group(
            name=folder.name,
            items=items,
            stops=breaks and not samples_are_idle,
            last_only=samples_are_idle,
            aggregation=_aggregation(flags),
        )
        ceiling = self._ceiling(folder.name, stated)
        if inner:
            is_bounded = all(each.max_score is not None for each in inner[-samples_are_idle:])
            highest = _highest(group) if is_bounded else None
            is_stated = ceiling is not None and (self._takes_scores or not folder.name)
            return replace(group, max_score=ceiling if is_stated else highest)
        if self._takes_scores:
            return replace(group, accept_score=accept_score, accepts_once=True, max_score=ceiling)
        return replace(group, aggregation="pass-fail", stops=True, max_score=accept_score)

    def _grader_flags(self, stated: Stated) -> tuple[str, ...]:
        if value_of(stated, "grading") == "custom":
            problem, remedy = "a custom grader is not supported", "use the default's grader_flags"
            self.faults.append(fault_at(stated, "grading", problem, remedy))
            return ()
        flags = words(value_of(stated, "grader_flags"))
        for flag in (each for each in flags if each not in _GRADER_FLAGS):
            problem = printable(f"the default grader has no flag '{flag[:40]}'")
            remedy = did_you_mean(flag, _GRADER_FLAGS, f"use {', '.join(_GRADER_FLAGS)}")
            self.faults.append(fault_at(stated, "grader_flags", problem, remedy))
        return flags

    def _ceiling(self, name: str, stated: Stated) -> Score | None:
        """The top of the group's range, which is added to `ranges`."""
        with suppress(ValueError):
            least, most = map(float, value_of(stated, "range", "-inf inf").split())
            if least <= most and most > -math.inf:
                self.ranges[name] = least, most
                return whole_if_possible(most) if most < math.inf else None
        remedy = "give the lowest and the highest score, such as '0 100'"
        self.faults.append(fault_at(stated, "range", "range is wrong", remedy))
        return None

    def _pass_fail(self, folder: DataFolder) -> Group:
        items = (
            self._pass_fail(item) if isinstance(item, DataFolder) else self._case(item, self._none)
            for item in _members(folder)
        )
        return Group(name=folder.name, items=tuple(items), stops=True)

    def _scored_top(self, top: DataFolder) -> Group:
        groups = [
            self._idle(folder) if folder.name == "sample" else self._scored(folder, None)
            for folder in top.items
            if isinstance(folder, DataFolder)
        ]
        most = groups[-1].max_score if groups else None
        return Group(name="", items=tuple(groups), last_only=True, max_score=most)

    def _idle(self, samples: DataFolder) -> Group:
        self._finished.append(samples.name)
        cases = tuple(self._case(case, _IGNORED) for case in samples.cases())
        return Group(name=samples.name, items=cases, accept_score=0, max_score=0)

    def _scored(self, folder: DataFolder, parent: Group | None) -> Group:
        most, aggregation, required = (self._scoring_key(folder, key) for key in _DRAFT_NAMES)
        most = (None if parent else FULL_MARKS) if most is None else most
        group = Group(
            name=folder.name,
            items=(),
            requires=tuple(self._required(folder, words(required))),
            aggregation=aggregation or ("pass-fail" if parent else "sum"),
            max_score=None if most == "unbounded" else most,
        )
        members = list(_members(folder))
        cases = [each for each in members if isinstance(each, DataCase)]
        credit = _credit(group, len(cases))
        items = tuple(
            self._scored(each, group) if isinstance(each, DataFolder) else self._case(each, credit)
            for each in members
        )
        is_pass_fail = group.aggregation == "pass-fail"
        group = replace(
            group,
            items=items,
            accept_score=1 if is_pass_fail else None,
            stops=is_pass_fail or (group.aggregation == "min" and bool(cases)),  # the rest earn 0
        )
        if 0 < len(cases) < len(items):
            self._refuse_cases_beside_groups(folder, "test_group.yaml", "max_score")
        else:
            for key, problem, remedy in self._scoring_faults(group, parent, len(cases)):
                self._fault(folder, key, problem, remedy)
        self._finished.append(folder.name)
        return group

    def _scoring_key(self, folder: DataFolder, key: str) -> Any:
        """It is not inherited. A draft of the format had it under `scoring`."""
        own = (folder.document and folder.document.value) or GroupFile()
        stated, in_draft = getattr(own, key), getattr(own.scoring, _DRAFT_NAMES[key], None)
        if None not in (stated, in_draft):
            problem = f"{key} is another name for scoring.{_DRAFT_NAMES[key]}, which is given too"
            self._fault(folder, key, problem, "keep one")
        return in_draft if stated is None else stated

    def _refuse_cases_beside_groups(self, folder: DataFolder, file: str, key: str) -> None:
        for item in folder.items:
            if isinstance(item, DataFolder) and item.document is None:
                problem = f"has no {file}, so it is no group like those beside it"
                self._fault(item, "", problem, f"add one, with its {key}")
        if any(isinstance(item, DataCase) for item in folder.items):
            problem, remedy = "has both test cases and groups", "move the cases into a group"
            self.faults.append(self._files.fault(f"data/{folder.name}", problem, remedy))

    def _scoring_faults(
        self, group: Group, parent: Group | None, cases: int
    ) -> Iterator[tuple[str, str, str]]:
        highest = _highest(group) or 0
        if group.max_score is None:
            if group.aggregation == "pass-fail" or (parent and parent.max_score is not None):
                yield "max_score", f"{group.name} has no highest score", "give it a max_score"
            elif cases and not self._takes_scores:
                problem = "an unbounded score must come from a validator"
                yield "max_score", problem, "add one, or give a max_score"
        elif not (cases or group.aggregation == "pass-fail") and highest > group.max_score:
            problem = f"its groups can score {highest}, which is over its {group.max_score}"
            yield "max_score", problem, "raise max_score"
        if parent and parent.aggregation == "pass-fail" != group.aggregation:
            yield "score_aggregation", f"{parent.name} is pass-fail", "make this group so too"

    def _required(self, folder: DataFolder, names: tuple[str, ...]) -> Iterator[str]:
        for name in names:
            if name in self._finished:
                yield name
            elif name != "sample":  # of which there may be none
                problem = f"require_pass names '{name[:60]}', which is no earlier group"
                remedy = did_you_mean(name, self._finished, "name one such as secret/group1")
                self._fault(folder, "require_pass", problem, remedy)

    def _case(self, case: DataCase, credit: Credit) -> int:
        self.credits[case.name] = credit
        return self._positions[case.name]


def _aggregation(flags: tuple[str, ...]) -> _Aggregation:
    return next((_AGGREGATIONS[each] for each in flags[::-1] if each in _AGGREGATIONS), "sum")


def _members(folder: DataFolder) -> Iterator[DataCase | DataFolder]:
    """In the newer version and for DOMjudge, only a folder with a file of settings is a group."""
    for item in folder.items:
        is_plain = isinstance(item, DataFolder) and item.document is None and "/" in item.name
        yield from _members(item) if isinstance(item, DataFolder) and is_plain else [item]


def _credit(group: Group, cases: int) -> Credit:
    if group.aggregation == "pass-fail":
        return _NO_SCORE
    if group.max_score is None:
        return Credit("required")
    return Credit("optional", most=group.max_score / ((group.aggregation == "sum" and cases) or 1))


def _highest(group: Group) -> Score | None:
    """What it scores if each of its items scores in full."""
    stated = [
        each.max_score if isinstance(each, Group) else group.accept_score for each in group.items
    ]
    scores = [
        Fraction(repr(each)) for each in stated[-1 if group.last_only else 0 :] if each is not None
    ]
    if not scores:
        return None
    total = sum(scores, Fraction(0))
    by_mode = {"min": min(scores), "max": max(scores), "avg": total / len(scores)}
    return whole_if_possible(float(by_mode.get(group.aggregation, total)))
