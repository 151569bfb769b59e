"""In a contest of several problems: which of an entrant's files is the entry for which."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from judge.entries.errors import BuildError
from judge.entries.excerpt import temporary_folder
from judge.entries.listing import entry_stem
from judge.entries.manifest import MANIFESTS, split_manifest
from judge.entries.members import archive_suffix, roomy_bounds, write_members
from judge.entries.policy import EntryPolicy, EntryRules
from judge.entries.source import is_document, members_at, reading, sifted, within_limits
from judge.entries.tidy import is_clutter, without_copy_number
from judge.errors import InputError
from judge.files.printable import printable
from judge.files.tree import File, Tree
from judge.files.untrusted import read_start
from judge.files.yaml import MAX_BYTES

_MOST_WRAPPERS = 8


def policy_for_all(contests: EntryPolicy, policies: Sequence[EntryPolicy]) -> EntryPolicy:
    """Bounds an entrant's files together. Each entry is then held to its own problem's."""
    return replace(
        contests,
        source_kb=sum(each.source_kb for each in policies),
        source_files=sum(each.source_files for each in policies),
    )


@contextlib.contextmanager
def entrant_folder(path: Path, rules: EntryRules) -> Iterator[Path]:
    """The folder that has the entries, inside any archive and any folders that only wrap it.

    An entrant that is one source file is given as it is.

    Raises BuildError if the entrant is at fault, and HostError if we are.
    """
    with contextlib.ExitStack() as stack:
        with reading(path):
            for _ in range(_MOST_WRAPPERS):
                if not _is_folder(path):
                    if not archive_suffix(path.name):
                        break
                    archive, path = path, stack.enter_context(temporary_folder()) / "entrant"
                    _unpack(archive, path, rules)
                inside = _visible(path)
                if len(inside) != 1 or not _only_wraps(inside[0], rules):
                    break
                path = inside[0]
        yield path


def _unpack(archive: Path, folder: Path, rules: EntryRules) -> None:
    policy, provided = rules.policy, rules.provided
    members = sifted(members_at(archive, roomy_bounds(policy)), policy, provided)
    write_members(within_limits(members, policy, provided), folder)


def entry_for(problem: str, folder: Path, rules: EntryRules) -> Path | None:
    """The file, folder or archive that is named after the problem, in any case of letters."""
    with reading(folder):
        found = named_after(problem, folder, rules)
    if len(found) > 1:
        names = " and ".join(path.name[:60] for path in found[:2])
        raise BuildError(f"both {names} are named after this problem", "keep one")
    return found[0] if found else None


def author_in(folder: Path) -> str | None:
    """From an entry.yaml beside the entries, which has no other use there."""
    for name in MANIFESTS:
        with contextlib.suppress(OSError, BuildError):
            manifest, _ = split_manifest(Tree({name: File(read_start(folder / name, MAX_BYTES))}))
            return manifest.author and printable(manifest.author)
    return None


def named_after(problem: str, folder: Path, rules: EntryRules) -> list[Path]:
    """`rules` are the problem's. A report or a test file of that name is no entry."""
    inside = _visible(folder) if _is_folder(folder) else []
    names = rules.names_for(problem)
    alike = (path for path in inside if path.name.casefold().startswith(names))
    stems = {path: stem for path in alike if (stem := _stem(path, rules))}
    exact = [path for path, stem in stems.items() if stem in names]
    return exact or [p for p, s in stems.items() if without_copy_number(s)[0] in names]


def _stem(path: Path, rules: EntryRules) -> str | None:
    try:
        return entry_stem(path, rules).casefold()
    except InputError:
        # So that a link, or a file that cannot be read, is reported and not passed over.
        return path.stem.casefold() if path.is_symlink() or not os.access(path, os.R_OK) else None


def _only_wraps(path: Path, rules: EntryRules) -> bool:
    if path.is_symlink() or not (path.is_dir() or archive_suffix(path.name)):
        return False
    stem = without_copy_number(_stem(path, rules) or "")[0]
    return not any(stem in rules.names_for(problem) for problem in rules.problems)


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _visible(folder: Path) -> list[Path]:
    return sorted(
        path for path in folder.iterdir() if not (is_clutter(path.name) or is_document(path.name))
    )
