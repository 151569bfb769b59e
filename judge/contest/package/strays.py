"""Warnings of what a package has under a name that nothing reads, as after a slip of the pen."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from judge.contest.folder import SETTINGS_FILE
from judge.contest.package.data import GROUP_FILES
from judge.contest.package.files import METADATA_FILE, PackageFiles, is_a_note
from judge.contest.package.languages import is_a_code, suggest_code
from judge.contest.package.metadata import Metadata, words
from judge.entries.policy import EntryRules
from judge.errors import Fault, InputError, did_you_mean

_OF_OTHER_JUDGES = (SETTINGS_FILE, "domjudge-problem.ini", ".timelimit")
_DATA_FOLDERS = ("sample", "secret", "invalid_input", "invalid_output", "valid_output")
_SLIPS = {  # by how a name begins, in letters alone
    "outputval": "output_validator",
    "inputval": "input_validators",
    "include": "include",
    "attachment": "attachments",
}
_READ = (*_SLIPS.values(), "output_validators")


def strays(
    files: PackageFiles, metadata: Metadata, rules: EntryRules, *, has_validator: bool
) -> Iterator[Fault]:
    for name in filter(files.has, _OF_OTHER_JUDGES):
        remedy = f"put your settings in a {SETTINGS_FILE} outside it, with 'package:'"
        yield Fault(files.place(name), None, "is no part of the format, and is not read", remedy)
    yield from _at_the_top(files, metadata)
    yield from _in_data(files)
    yield from _in_include(files, rules)
    for name in () if has_validator else ("output_validators", "output_validator"):
        if files.names(name):
            remedy = "add its source, or remove the folder"
            if metadata.is_legacy and not metadata.is_("custom"):
                remedy = f"say 'validation: custom' in {METADATA_FILE}, if you mean it to be"
            yield Fault(files.place(name), None, "is not used", remedy)
    for code in words(metadata.languages):
        if not (is_a_code(code, rules) or words(metadata.languages) == ("all",)):
            problem = f"languages has '{code[:40]}', which is no language, and allows nothing"
            yield from files.error(METADATA_FILE, problem, suggest_code(code)).faults


def _at_the_top(files: PackageFiles, metadata: Metadata) -> Iterator[Fault]:
    for name in files.top_names():
        letters = "".join(filter(str.isalpha, name.lower()))
        meant = next((each for start, each in _SLIPS.items() if letters.startswith(start)), None)
        if meant and not (name in _READ and _is_folder(files, name)):
            meant += "s" * (metadata.is_legacy and meant == "output_validator")
            yield Fault(files.place(name), None, "is not read", f"use a folder called {meant}")


def _in_data(files: PackageFiles) -> Iterator[Fault]:
    """Scripts that make the data often lie there."""
    for name in files.names("data"):
        if name in (*_DATA_FOLDERS, *GROUP_FILES):
            continue
        if name.endswith((".yaml", ".yml")):
            yield _not_read(files, f"data/{name}", GROUP_FILES, "remove it")
        elif name.endswith((".in", ".ans")) or _is_folder(files, f"data/{name}"):
            yield _not_read(files, f"data/{name}", _DATA_FOLDERS, "move it into data/secret")


def _in_include(files: PackageFiles, rules: EntryRules) -> Iterator[Fault]:
    for name in files.names("include"):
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
