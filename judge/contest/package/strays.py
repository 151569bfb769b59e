"""What a package has under a name that nothing reads, as after a slip of the pen."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import filterfalse
from typing import NamedTuple

from judge.contest.folder import SETTINGS_FILE
from judge.contest.package.data import GROUP_FILES, is_like_a_group_file
from judge.contest.package.files import METADATA_FILE, PackageFiles, is_a_note, is_litter
from judge.contest.package.languages import is_a_code, suggest_code
from judge.contest.package.metadata import Metadata, words
from judge.contest.package.statement import unusable_statements
from judge.entries.policy import EntryRules
from judge.errors import Fault, InputError, did_you_mean

_DATA_FOLDERS = ("sample", "secret", "invalid_input", "invalid_output", "valid_output")
_SLIPS = {  # by how a name begins, in letters alone
    "outputval": "output_validator",
    "inputval": "input_validators",
    "include": "include",
    "attachment": "attachments",
}
_READ = (*_SLIPS.values(), "output_validators")


class Stray(NamedTuple):
    fault: Fault
    is_a_slip: bool = False  # to judge without it would give verdicts that nobody meant


def strays(
    files: PackageFiles, metadata: Metadata, rules: EntryRules, *, has_validator: bool
) -> Iterator[Stray]:
    if files.has(SETTINGS_FILE):
        problem = "is no part of the format, and is not read"
        remedy = f"put your settings in a {SETTINGS_FILE} outside it, with 'package:'"
        yield Stray(Fault(files.place(SETTINGS_FILE), None, problem, remedy))
    yield from _at_the_top(files, metadata, has_validator)
    for name in unusable_statements(files):
        problem = "is not used, since it is a link to no public file of the package"
        yield Stray(Fault(files.place(name), None, problem, "put the file itself there"))
    yield from _in_data(files)
    yield from map(Stray, _in_include(files, rules))
    for name in () if has_validator else ("output_validators", "output_validator"):
        if names := [each for each in files.names(name) if not is_litter(each)]:
            remedy = "add its source, or remove the folder"
            if not metadata.uses_its_validators:
                remedy = f"say 'validation: custom' in {METADATA_FILE}, or else 'default'"
            is_a_slip = not (all(map(is_a_note, names)) or metadata.is_("default"))
            yield Stray(Fault(files.place(name), None, "is not used", remedy), is_a_slip)
    for code in words(metadata.languages):
        if not (is_a_code(code, rules) or words(metadata.languages) == ("all",)):
            problem = f"languages has '{code[:40]}', which is no language, and allows nothing"
            yield from map(Stray, files.error(METADATA_FILE, problem, suggest_code(code)).faults)


def _at_the_top(files: PackageFiles, metadata: Metadata, has_validator: bool) -> Iterator[Stray]:
    for name in files.top_names():
        letters = "".join(filter(str.isalpha, name.lower()))
        meant = next((each for start, each in _SLIPS.items() if letters.startswith(start)), None)
        if meant and not (name in _READ and _is_folder(files, name)):
            is_a_slip = meant == "output_validator" and not (has_validator or is_a_note(name))
            meant += "s" * (metadata.is_legacy and meant == "output_validator")
            remedy = f"use a folder called {meant}"
            yield Stray(Fault(files.place(name), None, "is not read", remedy), is_a_slip)


def _in_data(files: PackageFiles) -> Iterator[Stray]:
    """Scripts that make the data often lie there."""
    for name in files.names("data"):
        if name in (*_DATA_FOLDERS, *GROUP_FILES) or is_litter(name):
            continue
        if name.endswith((".yaml", ".yml")):
            fault = _not_read(files, f"data/{name}", GROUP_FILES, "remove it")
            yield Stray(fault, is_like_a_group_file(name))
        elif name.endswith((".in", ".ans")) or _is_folder(files, f"data/{name}"):
            yield Stray(_not_read(files, f"data/{name}", _DATA_FOLDERS, "move it into data/secret"))


def _in_include(files: PackageFiles, rules: EntryRules) -> Iterator[Fault]:
    for name in filterfalse(is_litter, files.names("include")):
        if not _is_folder(files, path := f"include/{name}"):
            remedy = "move it into include/default, or into a language's folder"
            if not is_a_note(name):
                yield Fault(files.place(path), None, "is added to no entry", remedy)
        elif name != "default" and not is_a_code(name, rules):
            problem = "is added to no entry, since no language has that name"
            remedy = did_you_mean(name, ["default"], suggest_code(name))
            yield Fault(files.place(path), None, problem, remedy)


def _not_read(files: PackageFiles, path: str, known: Collection[str], otherwise: str) -> Fault:
    remedy = did_you_mean(path.rpartition("/")[2], known, otherwise)
    return Fault(files.place(path), None, "is not read", remedy)


def _is_folder(files: PackageFiles, path: str) -> bool:
    """It does not matter where a link leads, if it is never read."""
    with suppress(InputError):
        return files.is_folder(path)
    return False
