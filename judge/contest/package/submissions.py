"""A package's own submissions, read as entries."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from judge.building.entry import Entry, planned_entry, restored
from judge.contest.findings import Findings
from judge.contest.model import Problem
from judge.contest.package.domjudge import Tags, tags_in
from judge.contest.package.files import PackageFiles, is_a_note
from judge.contest.package.languages import (
    codes_in,
    default_entry_point,
    known_among,
    leaves_python_open,
    names_for,
)
from judge.contest.package.metadata import words
from judge.contest.package.programs import Programs, as_source
from judge.contest.package.requirements import About, Requirement, Requirements
from judge.entries.collect import collected, unwrapped
from judge.entries.errors import BuildError
from judge.entries.manifest import Manifest
from judge.entries.members import member_of
from judge.entries.policy import EntryRules
from judge.entries.tidy import BINARY_MAGIC, tidied
from judge.errors import InputError, InvalidValueError
from judge.files.tree import Tree
from judge.languages.language import language_of

_MOST_SUBMISSIONS = 1000


@dataclass(frozen=True)
class Submission:
    path: str  # in submissions/
    requirements: list[Requirement]
    language: str  # the format's code for it
    entry: Entry | BuildError | None  # None if the judge has no such language
    may_be_python_2: bool = False

    @property
    def folder(self) -> str:
        return self.path.partition("/")[0]


def read_submissions(problem: Problem, findings: Findings) -> list[Submission]:
    """Of a package, with its secret part. Raises InputError if they cannot be read."""
    package = problem.package
    assert package is not None
    files, requirements = package.files, Requirements(package, problem.rules)
    programs, rules = Programs(files, package.metadata), _rules_for_the_jury(problem.rules)
    names = files.names("submissions")
    folders = [name for name in names if files.is_folder(f"submissions/{name}")]
    paths = [f"{each}/{name}" for each in folders for name in files.names(f"submissions/{each}")]
    if len(paths) > _MOST_SUBMISSIONS:
        raise files.error("submissions", f"has over {_MOST_SUBMISSIONS}", "remove some")
    requirements.warn_of_idle_patterns(paths, findings)
    submissions, passed_over = [], list(_loose(files, sorted(set(names) - set(folders))))
    allowed, not_allowed = words(package.metadata.languages), []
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
        if allowed != ("all",) and not _is_among(codes, allowed):
            not_allowed.append(
                f"{place} is in {codes[0]}, which is not among the package's languages"
            )
        entry = _entry(path, tree, about, rules) if known_among(codes, rules) else None
        is_open = package.metadata.is_legacy and not about.language and leaves_python_open(tree)
        submissions.append(Submission(path, own, codes[0], entry, is_open))
    findings.warn_of_some(passed_over)
    findings.warn_of_some(not_allowed)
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


def _is_among(codes: Iterable[str], allowed: Iterable[str]) -> bool:
    ours = {name for code in allowed for name in names_for(code)}
    return any(name in ours for code in codes for name in names_for(code))


def _rules_for_the_jury(rules: EntryRules) -> EntryRules:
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
