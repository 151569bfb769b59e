"""A package's programs: its validators, and the files that it adds to every entry."""

import math
import re
from collections.abc import Sequence
from importlib.resources import files as resources
from posixpath import basename

from msgspec.structs import replace

from judge.building.planning import plan
from judge.contest.checker import CHECKER_LIMITS, Checker, with_scripts
from judge.contest.package.files import PackageFiles, is_a_note, is_litter
from judge.contest.package.languages import (
    codes_in,
    default_entry_point,
    known_among,
    names_for,
    package_rules,
)
from judge.contest.package.metadata import Metadata, with_constants
from judge.entries.errors import BuildError
from judge.entries.manifest import Manifest
from judge.entries.policy import EntryPolicy, EntryRules
from judge.entries.source import LEFTOVER_SUFFIXES, unwrapped
from judge.entries.tidy import BINARY_MAGIC, HEADER_SUFFIXES, MAKEFILES, tidied
from judge.files.blob import Blob
from judge.files.tree import File, Tree

_MAX_PROGRAM_MB, _MAX_ALL_MB, _MAX_FILES = 32, 256, 1000
_SCRIPTS = {"build", "run"}
_GIVES_A_SCORE = re.compile(rb"score\.txt|accept_with_score")  # the second is from validate.h
# The script is translated in the sandbox too, and only once.
_CHECKTESTDATA = Manifest(
    language="python",
    build=(
        "python3 -S -m checktestdata --convert main.py script.ctd && rm -r checktestdata && "
        "python3 -S -m compileall -qb --invalidation-mode unchecked-hash main.py"
    ),
    run=("python3", "-S", "main.pyc"),
)


class UnknownLanguageError(Exception):
    """The program is in a language of the format that we lack. The argument is its code."""


class Programs:
    """`read` has every file that it has used, by its name."""

    def __init__(self, files: PackageFiles, metadata: Metadata) -> None:
        self._files, self._metadata = files, metadata
        self._room = _MAX_ALL_MB << 20
        self.read: dict[str, Blob] = {}

    def tree(self, name: str) -> Tree:
        """Of a file or a folder, with the constants filled in, and with no litter."""
        files = self._files
        paths = {name.rpartition("/")[2]: name}
        if files.is_folder(name):
            paths = {each: f"{name}/{each}" for each in files.beneath(name)}
        if len(paths) > _MAX_FILES:
            raise files.error(name, f"has over {_MAX_FILES} files", "remove some")
        tree = {}
        for own, path in paths.items():
            self.read[path] = files.blob(path, max_bytes=_MAX_PROGRAM_MB << 20)
            if any(map(is_litter, own.split("/"))):
                continue
            tree[own] = File(with_constants(files, self._metadata, path, self.read[path].read()))
            self._room -= len(tree[own].content)
            if self._room < 0:
                problem = f"takes the package's programs over {_MAX_ALL_MB} MB"
                raise files.error(path, problem, "make them smaller")
        return Tree(tree)

    def output_validators(self) -> tuple[Checker, ...]:
        """None if the default one is used."""
        files, metadata = self._files, self._metadata
        if not metadata.uses_its_validators:
            return ()
        names = self.paths_in("output_validators")
        parts = [each for each in names if not (is_a_note(each) or is_litter(basename(each)))]
        if metadata.domjudge and parts[1:] and all(map(files.is_file, parts)):
            names = ["output_validators"]  # such as a source and its header
        if files.is_file("output_validator"):
            raise files.error("output_validator", "is no folder", "put the program in one")
        if files.names("output_validator"):
            if not all(map(is_a_note, names)):
                raise files.error("", "has both output_validator and output_validators", "keep one")
            names = ["output_validator"]
        validators = []
        for name in names:
            try:
                validator = self.validator(name)
            except UnknownLanguageError as error:
                problem = f"a validator in {error} is not supported"
                raise files.error(name, problem, "use C, C++ or Python 3") from None
            if validator is None and name == "output_validator":
                raise files.error(name, "holds no program", "add its source, or remove it")
            validators += [self._limited(validator)] if validator else []
        return tuple(validators)

    def paths_in(self, folder: str) -> list[str]:
        """Of a folder of validators, without backups and without what was built from a source."""
        files, names = self._files, self._files.names(folder)
        built = {"a.out"} | {each.rpartition(".")[0] for each in names}
        paths = []
        for name in names:
            if files.is_file(path := f"{folder}/{name}") and (
                is_litter(name)
                or (name in built and files.blob(path).start(4).startswith(BINARY_MAGIC))
            ):
                continue
            paths.append(path)
        return paths

    def validator(self, name: str) -> Checker | None:
        """None if it is no program, such as a header. It is built as the built-in languages say."""
        tree, rules = self.tree(name), package_rules(EntryPolicy(), {})
        if not tree.files or is_litter(basename(name)):
            return None
        tree = unwrapped(tree)
        source, manifest = tree, with_scripts(Manifest(), tree)
        if is_checktestdata(name):
            [script] = tree.files.values()
            source, manifest = Tree({**_checktestdata(), "script.ctd": script}), _CHECKTESTDATA
        elif not _SCRIPTS & tree.files.keys():
            if not (codes := codes_in(tree)):
                if all(
                    is_a_note(path) or path.endswith(HEADER_SUFFIXES)
                    for path in as_source(tree).files
                ):
                    return None
                remedy = "give it its language's suffix, or a folder with a script called run"
                raise self._files.error(name, "is a validator in no known language", remedy)
            if not known_among(codes, rules):
                raise UnknownLanguageError(codes[0])
            source = as_source(tree)
            manifest = Manifest(main=default_entry_point(source))
        try:
            source, recipe = plan(tidied(source, rules.known.values()), manifest, rules)
        except BuildError as error:
            remedy = "add a script called run" if error.settled_by else error.remedy
            raise self._files.error(name, error.problem, remedy or "mend it") from None
        own = name.rpartition("/")[2]
        return Checker(
            path=str(self._files.place(name)),
            name=own if self._files.is_folder(name) else own.rpartition(".")[0] or own,
            files=tree,
            source=source,
            recipe=recipe,
            limits=replace(CHECKER_LIMITS, stack_mb=CHECKER_LIMITS.memory_mb),
        )

    def includes(self, rules: EntryRules) -> dict[str, Tree]:
        """By the name of our language. Its own files go over the default ones."""
        trees = {
            code: tidied(self.tree(f"include/{code}"), rules.known.values())
            for code in self._files.names("include")
            if self._files.is_folder(f"include/{code}")
        }
        usual = trees.pop("default", Tree({})).files
        own = {name: tree.files for code, tree in trees.items() for name in names_for(code)}
        merged = {name: {**usual, **own.get(name, {})} for name in rules.known}
        return {name: Tree(each) for name, each in merged.items() if each}

    def _limited(self, validator: Checker) -> Checker:
        stated = self._metadata.limits
        limits = replace(
            validator.limits,
            cpu_seconds=stated.validation_time,
            wall_seconds=math.ceil(2 * stated.validation_time),
            memory_mb=stated.validation_memory,
            stack_mb=stated.validation_memory,
            output_kb=stated.validation_output << 10,
            scratch_mb=validator.limits.scratch_mb + stated.validation_output,
        )
        passes = stated.validation_passes if self._metadata.is_("multi-pass") else 1
        return replace(validator, limits=limits, passes=passes)


def gives_scores(metadata: Metadata, validators: Sequence[Checker]) -> bool:
    """A legacy package should say `validation: custom score`, but many leave out the last word.

    It must be known before anything runs, since the problem's highest score depends on it.
    """
    if not (validators and metadata.is_("scoring")):
        return False
    sources = (
        file.content
        for each in validators
        for path, file in each.files.files.items()
        if not (path.endswith(HEADER_SUFFIXES) or is_a_note(path))
    )
    return (
        not metadata.is_legacy or metadata.is_("score") or any(map(_GIVES_A_SCORE.search, sources))
    )


def is_checktestdata(name: str) -> bool:
    return name.endswith(".ctd")


def as_source(program: Tree) -> Tree:
    """The format builds a program by its language alone, whatever else lies beside the source."""
    return Tree(
        {
            path: file
            for path, file in program.files.items()
            if path not in (*MAKEFILES, "entry.yaml") and not path.endswith(LEFTOVER_SUFFIXES)
        }
    )


def _checktestdata() -> dict[str, File]:
    modules = (each for each in resources("checktestdata").iterdir() if each.name.endswith(".py"))
    return {f"checktestdata/{each.name}": File(each.read_bytes()) for each in modules}
