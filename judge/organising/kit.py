"""What entrants get: the rules as they are set, the samples, and a fingerprint of the rest."""

from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from judge.contest.export import (
    PACKAGE_FOLDER,
    checker_files,
    public_package_files,
    puzzle_files,
    settings_files,
    support_files,
)
from judge.contest.folder import DEFAULT_FOLDER, SAMPLE_FOLDER
from judge.contest.model import Contest
from judge.contest.package.public import NOT_JUDGED_FILE, count_samples, omissions
from judge.contest.seal import (
    Seal,
    changed_since_sealed,
    has_sealed_puzzles,
    new_salt,
    read_seal,
    sealed,
    settings_to_seal,
    write_seal,
)
from judge.errors import Fault, InputError
from judge.files.output import SHELF, Content, edits_in, with_edits, write_folder
from judge.organising.privacy import refuse_private
from judge.organising.rules import rules_text
from judge.statements.sources import sources_of

RULES_FILE = "RULES.md"


class Kit(NamedTuple):
    files: dict[str, Content]
    warnings: list[str]  # of what it lacks


class WrittenKit(NamedTuple):
    fingerprint: str
    warnings: list[str]
    also_valid: str | None = None  # the last kit's, if that sealed the same puzzles alone


def sample_counts(samples: Contest) -> dict[str, int]:
    """By problem, how many the kit has."""
    return {
        each.id: count_samples(each.package) if each.package else len(each.puzzles)
        for each in samples.problems
    }


def next_seal(contest: Contest, last: Seal | None) -> Seal:
    salt = last.salt if last else new_salt(contest)
    seal = sealed(contest, salt, settings_to_seal(contest, last))
    return last if last and replace(seal, stated=last.stated) == last else seal


def needs_new_promise(contest: Contest) -> bool:
    """If so, the values that only the last kit's promise holds in force do not pass to the next."""
    if not (contest.held and (last := read_seal(contest))):
        return False
    return bool(contest.held.intersection(last.stated) or _changes_since(last, contest))


def _changes_since(last: Seal, contest: Contest) -> list[str]:
    changes = changed_since_sealed(last.settings, contest)
    return changes if has_sealed_puzzles(contest, last) else [*changes, "the secret puzzles"]


def kit_of(contest: Contest, samples: Contest, fingerprint: str) -> Kit:
    packages = [problem.package for problem in samples.packages]
    warnings = [warning for each in packages for warning in omissions(each)]
    puzzles = {
        **settings_files(contest, with_support=True),
        **puzzle_files(samples, f"{SAMPLE_FOLDER}/"),
        **support_files(contest),
        **checker_files(contest),
        **public_package_files(samples),
    }
    for problem, sources in zip(samples.packages, sources_of(packages), strict=True):
        puzzles |= {problem.within(f"{PACKAGE_FOLDER}/{k}"): v for k, v in sources.files.items()}
        warnings += sources.warnings
    files: dict[str, Content] = {f"{DEFAULT_FOLDER}/{name}": blob for name, blob in puzzles.items()}
    files["fingerprint.txt"] = f"{fingerprint}\n".encode()
    marker = f"{PACKAGE_FOLDER}/{NOT_JUDGED_FILE}"
    not_judged = [each.id for each in samples.problems if each.within(marker) in puzzles]
    files[RULES_FILE] = rules_text(contest, sample_counts(samples), fingerprint, not_judged)
    return Kit(files, warnings)


def write_kit(contest: Contest, samples: Contest, out: Path) -> WrittenKit:
    if not (samples.puzzles or samples.packages):
        remedy = "add some, so that entrants can try their programs"
        raise InputError(
            Fault(contest.problems[0].folder / SAMPLE_FOLDER, None, "has no puzzles", remedy)
        )
    refuse_private(out, contest)
    seal = next_seal(contest, last := read_seal(contest))
    files, warnings = kit_of(contest, samples, seal.fingerprint)
    if isinstance(rules := files[RULES_FILE], bytes):
        edit = edits_in(out, "kit", [RULES_FILE]).get(RULES_FILE)
        files[RULES_FILE] = with_edits(rules.decode(), edit)
    results = (Path() if contest.builtin else contest.folder.parent) / ".judge"

    # No kit may exist whose salt is lost; and a new fingerprint counts only once a kit has it.
    if last is None and not contest.builtin:
        write_seal(contest, seal)
    warnings += write_folder(out, files, "kit", shelf=results / SHELF)
    if last is None or last == seal:
        return WrittenKit(seal.fingerprint, warnings)
    write_seal(contest, seal)
    if changes := _changes_since(last, contest):
        warnings.append(
            f"the puzzles or rules have changed since the last kit ({', '.join(changes)}); "
            "give every entrant this one"
        )
    if seal.warns_of_sources and not last.warns_of_sources:
        warnings.append(
            "unlike the last kit, this one says that sources may be published; give it to every "
            "entrant, or set 'private_sources: true'"
        )
    is_also_valid = not changes and last.fingerprint != seal.fingerprint
    return WrittenKit(seal.fingerprint, warnings, last.fingerprint if is_also_valid else None)
