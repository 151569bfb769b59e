"""The jury's submissions as entries, and what their folders, tags and submissions.yaml expect."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any, Literal, TypeAlias, TypeVar

import msgspec
from msgspec.structs import replace

from judge.building.entry import Entry, planned_entry, restored
from judge.contest.findings import Findings
from judge.contest.model import Package, PackageProblem
from judge.contest.package.domjudge import Tags, tags_in, verdict_named
from judge.contest.package.files import PackageFiles, is_a_note
from judge.contest.package.languages import (
    codes_in,
    default_entry_point,
    is_a_code,
    known_among,
    leaves_python_open,
    suggest_code,
)
from judge.contest.package.programs import Programs, as_source
from judge.entries.errors import BuildError
from judge.entries.manifest import Manifest
from judge.entries.members import member_of
from judge.entries.policy import EntryRules
from judge.entries.source import collected, unwrapped
from judge.entries.tidy import BINARY_MAGIC, tidied
from judge.errors import InputError, InvalidValueError, did_you_mean
from judge.files.printable import printable
from judge.files.text import as_utf_8
from judge.files.tree import Tree
from judge.files.yaml import MAX_BYTES, parse_document
from judge.languages.language import language_of

_MOST_SUBMISSIONS = 1000

Code: TypeAlias = Literal["AC", "WA", "TLE", "RTE"]  # the format knows no other verdict of a run

_T = TypeVar("_T", bound=msgspec.Struct)

_FILE = "submissions/submissions.yaml"
_DETAILS_FILE = "submissions.json"
_ALL: tuple[Code, ...] = ("AC", "WA", "TLE", "RTE")
_BOOLEANS = {"yes": "true", "on": "true", "no": "false", "off": "false"}
_VERDICT_LIST = f"a list of verdicts, of {', '.join(_ALL)}"
_WANTED = {
    "permitted": _VERDICT_LIST,
    "required": _VERDICT_LIST,
    "score": "a number, or a list of the lowest and the highest",
    "use_for_time_limit": "true, false, lower or upper",
}
_MOST_SPELLINGS = 256
_BRACES = re.compile(r"\{([^{}]*)\}")


class Terms(msgspec.Struct, frozen=True, kw_only=True):
    permitted: tuple[Code, ...] = _ALL
    required: tuple[Code, ...] | None = None
    score: float | tuple[float, float] | None = None
    message: str | None = None
    use_for_time_limit: Literal["true", "false", "lower", "upper"] = "true"


class About(msgspec.Struct, frozen=True, kw_only=True):
    language: str | None = None
    entrypoint: str | None = None
    authors: Any = None
    model_solution: Any = None


_BY_FOLDER = {
    "accepted": Terms(permitted=("AC",)),
    "rejected": Terms(required=("WA", "TLE", "RTE")),
    "wrong_answer": Terms(permitted=("AC", "WA"), required=("WA",)),
    "time_limit_exceeded": Terms(permitted=("AC", "TLE"), required=("TLE",)),
    "run_time_error": Terms(permitted=("AC", "RTE"), required=("RTE",)),
    "brute_force": Terms(permitted=("AC", "TLE", "RTE"), required=("TLE", "RTE")),
    "partially_accepted": Terms(),
}
_BY_LEGACY_FOLDER = _BY_FOLDER | {
    "wrong_answer": Terms(permitted=("AC", "WA"), required=("WA",), use_for_time_limit="false"),
    "time_limit_exceeded": Terms(permitted=("AC", "WA", "TLE"), required=("TLE",)),
    "run_time_error": Terms(required=("RTE",)),
}


@dataclass(frozen=True)
class Requirement:
    terms: Terms
    submissions: str  # the folder or the pattern that it is stated for
    pattern: str | None  # for the groups and test cases that it is about; None is all
    positions: tuple[int, ...]  # of those test cases
    is_the_folders: bool = False  # and submissions.yaml has not changed it
    verdicts: tuple[str, ...] = ()  # one of which is to be that of the whole, as DOMjudge has it

    @property
    def must_be_in_time(self) -> bool:
        """And so sets a lower bound on the time limit."""
        return "TLE" not in self.terms.permitted and self.terms.use_for_time_limit != "false"

    @property
    def must_be_too_slow(self) -> bool:
        return self.terms.required == ("TLE",) and self.terms.use_for_time_limit != "false"


@dataclass(frozen=True)
class JurySubmission:
    path: str  # in submissions/
    requirements: list[Requirement]
    language: str  # the format's code for it
    entry: Entry | BuildError | None  # None if the judge has no such language
    may_be_python_2: bool = False

    @property
    def folder(self) -> str:
        return self.path.partition("/")[0]


def read_submissions(problem: PackageProblem, findings: Findings) -> list[JurySubmission]:
    """Of a package, with its secret part. Raises InputError if they cannot be read."""
    package = problem.package
    files, requirements = package.files, Requirements(package, problem.rules)
    programs, rules = Programs(files, package.metadata), rules_for_the_jury(problem.rules)
    names = files.names("submissions")
    folders = [name for name in names if files.is_folder(f"submissions/{name}")]
    paths = [f"{each}/{name}" for each in folders for name in files.names(f"submissions/{each}")]
    if len(paths) > _MOST_SUBMISSIONS:
        raise files.error("submissions", f"has over {_MOST_SUBMISSIONS}", "remove some")
    requirements.warn_of_idle_patterns(paths, findings)
    submissions, passed_over = [], list(_loose(files, sorted(set(names) - set(folders))))
    for path in sorted(paths, key=lambda each: not each.startswith("accepted/")):
        place = files.place(f"submissions/{path}")
        try:
            tree = programs.tree(f"submissions/{path}")
            tags = tags_in(file.content for file in tree.files.values())
        except InputError as error:
            findings.faults += error.faults if requirements.of(path, Tags()) else ()
            continue
        except InvalidValueError as error:
            passed_over.append(f"{place}: no tag is obeyed, since {error}")
            tags = Tags()
        if _is_no_program(tree):
            continue
        if not (own := requirements.of(path, tags)):
            passed_over.append(f"{place} is not judged, since nothing is expected of it")
            continue
        about = requirements.about(path)
        if package.metadata.domjudge and not about.language and codes_in(tree) == ["prolog"]:
            about = replace(about, language="perl")  # which is what DOMjudge takes .pl for
        if not (codes := [about.language] if about.language else _codes(tree, rules)):
            passed_over.append(f"{place} is not judged, since it is no source in any language")
            continue
        entry = _entry(path, tree, about, rules) if known_among(codes, rules) else None
        is_open = package.metadata.is_legacy and not about.language and leaves_python_open(tree)
        submissions.append(JurySubmission(path, own, codes[0], entry, is_open))
    findings.warn_of_some(passed_over)
    return submissions


def _is_no_program(tree: Tree) -> bool:
    """It is a note, or what a compiler has left."""
    files = as_source(tree).files.items()
    return all(is_a_note(path) or file.content.startswith(BINARY_MAGIC) for path, file in files)


def _loose(files: PackageFiles, names: Iterable[str]) -> Iterator[str]:
    for name in names:
        place = files.place(f"submissions/{name}")
        if name.endswith((".yaml", ".yml")):
            if name != "submissions.yaml":
                yield f"{place} is not read; call it submissions.yaml"
        elif not is_a_note(name):
            yield f"{place} is not judged; move it into a folder such as accepted"


def rules_for_the_jury(rules: EntryRules) -> EntryRules:
    """Whatever a contest forbids its entrants, but with the Python that they get."""
    runner = rules.runner_of(rules.known["python"]).name
    languages = {n: each for n, each in rules.known.items() if n != "python" or n == runner}
    return replace(rules, policy=replace(rules.policy, main=None), languages=languages)


def _codes(tree: Tree, rules: EntryRules) -> list[str]:
    """By the format's table, or else by a language that the contest has added."""
    added = (language_of(path, rules.known.values()) for path in tree.files)
    return codes_in(tree) or [match[0].name for match in added if match]


def _entry(path: str, tree: Tree, about: About, rules: EntryRules) -> Entry | BuildError:
    members = [member_of(name, file) for name, file in as_source(tree).files.items()]
    try:
        source = unwrapped(collected(members, rules.policy))
        source = restored(tidied(source, rules.known.values()), rules)
        language = known_among([about.language], rules)[0] if about.language else None
        main = about.entrypoint or default_entry_point(source)
        if language is None and codes_in(source) == ["python2"]:
            language = "python2"  # the contest has added it
        return planned_entry(path, Manifest(language=language, main=main), source, rules)
    except BuildError as error:
        return error


class Requirements:
    """Raises InputError if submissions.yaml is at fault."""

    def __init__(self, package: Package, rules: EntryRules) -> None:
        files = package.files
        content = files.blob(_FILE, max_bytes=MAX_BYTES).read() if files.is_file(_FILE) else b""
        schema = dict[str, dict[str, Any] | None]
        self._document = parse_document(content, schema, name=files.place(_FILE))
        self._cases = [case.name for case in package.data.cases()]
        self._defaults = _BY_LEGACY_FOLDER if package.metadata.is_legacy else _BY_FOLDER
        self._rules = rules
        self._about: dict[str, About] = {}
        self._details = _details(files, rules)
        self._stated: dict[str, list[Requirement]] = {}
        self._faults = list(self._document.faults)
        for pattern, keys in (self._document.value or {}).items():
            try:
                self._read(pattern, dict(keys or {}))
            except InvalidValueError as error:
                within = InvalidValueError(error.problem, error.remedy, (pattern, *error.keys))
                self._faults.append(self._document.fault_of(within))
        if self._faults:
            raise InputError(*self._faults)

    def of(self, path: str, tags: Tags) -> list[Requirement]:
        found = [each for p, stated in self._stated.items() if matches(p, path) for each in stated]
        folder, everything = path.partition("/")[0], tuple(range(len(self._cases)))
        if folder in self._defaults and folder not in self._stated:
            found.insert(0, Requirement(self._defaults[folder], folder, None, everything, True))
        named = verdict_named(folder)
        if named and folder in self._defaults:
            verdicts: tuple[str, ...] = ()  # in the format's four folders a tag has no say
        else:
            verdicts = tags.verdicts or ((named,) if named else ())
        if verdicts or tags.score is not None:
            terms = Terms(score=tags.score, use_for_time_limit="false")
            found.append(Requirement(terms, folder, None, everything, True, verdicts))
        return found

    def about(self, path: str) -> About:
        found = [self._details.get(path, About())]
        found += (each for pattern, each in self._about.items() if matches(pattern, path))
        return About(
            language=next((each.language for each in found[::-1] if each.language), None),
            entrypoint=next((each.entrypoint for each in found[::-1] if each.entrypoint), None),
        )

    def warn_of_idle_patterns(self, paths: Sequence[str], findings: Findings) -> None:
        for pattern in self._stated:
            if not any(matches(pattern, path) for path in paths):
                problem = printable(f"'{pattern[:60]}' matches no submission")
                remedy = "begin it with a folder, as in accepted/*"
                fault = self._document.fault(pattern, problem=problem, remedy=remedy)
                findings.warnings.append(str(fault))

    def _read(self, pattern: str, keys: dict[str, Any]) -> None:
        _spellings(pattern)
        about = {key: keys.pop(key) for key in About.__struct_fields__ if key in keys}
        own = {key: keys.pop(key) for key in Terms.__struct_fields__ if key in keys}
        self._about[pattern] = _converted(about, About, ())
        if (code := self._about[pattern].language) and not is_a_code(code, self._rules):
            problem = f"there is no language '{code[:40]}'"
            raise InvalidValueError(problem, suggest_code(code), ("language",))
        # A folder's bare name changes its usual terms, where any other pattern adds to them.
        usual = self._defaults.get(pattern, Terms())
        terms = _terms(msgspec.to_builtins(usual) | own, ())
        everything = tuple(range(len(self._cases)))
        self._stated[pattern] = [
            Requirement(terms, pattern, None, everything, terms == self._defaults.get(pattern))
        ]
        for cases, stated in keys.items():
            positions = tuple(n for n, name in enumerate(self._cases) if matches(cases, name))
            if not positions:
                problem = f"'{cases[:60]}' is no key, and matches no test case"
                groups = {name.rpartition("/")[0] for name in self._cases}
                known = (*Terms.__struct_fields__, *About.__struct_fields__, *groups)
                remedy = did_you_mean(cases, known, "give a path such as secret/group1")
                raise InvalidValueError(problem, remedy, (cases,))
            terms = _terms(stated or {}, (cases,))
            self._stated[pattern].append(Requirement(terms, pattern, cases, positions))


class _Details(msgspec.Struct, frozen=True):
    entry_point: str | None = None
    langid: str | None = None


def _details(files: PackageFiles, rules: EntryRules) -> dict[str, About]:
    """By submission, what DOMjudge's own file says. A server has its own names for languages."""
    if not files.has(_DETAILS_FILE):
        return {}
    content = files.blob(_DETAILS_FILE, max_bytes=MAX_BYTES).read()
    try:
        stated = msgspec.json.decode(as_utf_8(content), type=dict[str, _Details])
    except (msgspec.DecodeError, RecursionError) as error:
        raise files.error(_DETAILS_FILE, f"cannot be read ({error})", "mend it") from None
    return {
        path.removeprefix("submissions/").rstrip("/"): About(
            language=each.langid if is_a_code(each.langid or "", rules) else None,
            entrypoint=each.entry_point,
        )
        for path, each in stated.items()
    }


def matches(pattern: str, path: str, *, exactly: bool = False) -> bool:
    """The path, or unless `exactly` a folder above it. Only `*` and braces are special."""
    parts = path.split("/")
    for spelling in _spellings(pattern):
        wanted = [re.sub(r"[?[]", r"[\g<0>]", each) for each in spelling.strip("/").split("/")]
        fits = len(wanted) == len(parts) or (len(wanted) < len(parts) and not exactly)
        if fits and all(map(fnmatchcase, parts, wanted)):
            return True
    return False


@lru_cache(maxsize=256)
def _spellings(pattern: str) -> tuple[str, ...]:
    done, waiting = [], [pattern]
    while waiting:
        if match := _BRACES.search(each := waiting.pop()):
            start, end = each[: match.start()], each[match.end() :]
            waiting += (
                start + choice + end for choice in match[1].split(",")[: _MOST_SPELLINGS + 1]
            )
        else:
            done.append(each)
        if len(done) + len(waiting) > _MOST_SPELLINGS or len(pattern) > 1000:
            raise InvalidValueError("the pattern is too long, or has too many braces", "split it")
    return tuple(done)


def _terms(stated: Any, keys: tuple[str, ...]) -> Terms:
    if isinstance(stated, dict) and isinstance(use := stated.get("use_for_time_limit"), str):
        stated = stated | {"use_for_time_limit": _BOOLEANS.get(use.lower(), use.lower())}
    terms = _converted(stated, Terms, keys)
    if terms.use_for_time_limit == "lower":
        permitted = tuple(each for each in terms.permitted if each != "TLE")
        terms = msgspec.structs.replace(terms, permitted=permitted)
    elif terms.use_for_time_limit == "upper":
        terms = msgspec.structs.replace(terms, required=("TLE",))
    if not set(terms.permitted) & set(terms.required or _ALL):
        raise InvalidValueError("no required verdict is permitted", "mend either", keys)
    return terms


def _converted(stated: Any, kind: type[_T], keys: tuple[str, ...]) -> _T:
    """Key by key, so that a fault has its own line."""
    known = kind.__struct_fields__
    listed = f"the keys here are {', '.join(known)}"
    if not isinstance(stated, dict):
        raise InvalidValueError("this holds no keys", listed, keys)
    for key, value in stated.items():
        if key not in known:
            remedy = did_you_mean(key, known, listed)
            raise InvalidValueError(f"unknown key '{key[:60]}'", remedy, (*keys, key))
        try:
            msgspec.convert({key: value}, kind, strict=False)
        except msgspec.ValidationError:
            problem, remedy = f"{key} is wrong", f"give {_WANTED.get(key, 'some text')}"
            raise InvalidValueError(problem, remedy, (*keys, key)) from None
    return msgspec.convert(stated, kind, strict=False)
