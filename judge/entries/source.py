"""From an entry on disk to its source files."""

import contextlib
import posixpath
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path

from judge.entries.archive import UNOPENED_SUFFIXES, archive_files, archive_suffix
from judge.entries.collect import collected, members_at, unwrapped
from judge.entries.errors import BuildError
from judge.entries.folder import checked_path
from judge.entries.manifest import MANIFESTS, split_manifest
from judge.entries.members import Member, member_of, roomy_bounds, tight_bounds
from judge.entries.policy import EntryRules
from judge.entries.sift import sifted
from judge.entries.tidy import MAKEFILES, tidied
from judge.errors import HostError
from judge.files.printable import printable
from judge.files.text import without_mark
from judge.files.tree import File, Tree
from judge.files.yaml import MAX_BYTES
from judge.languages.language import language_of

_MOST_ARCHIVES = 8
_DEEPEST_ARCHIVE = 2


def read_source(path: Path, rules: EntryRules) -> Tree:
    """Raises BuildError if the entrant is at fault, and HostError if we are."""
    with reading(path):
        members = sifted(members_at(path, roomy_bounds(rules.policy)), rules)
        files = collected(_opened(members, rules, _DEEPEST_ARCHIVE), rules.policy, rules.provided)
    return tidied(unwrapped(files), rules.known.values())


def refuse_unless_source(path: Path, rules: EntryRules) -> None:
    """Raises BuildError if it has no source or cannot be unpacked. A faulty program passes."""
    members = sifted(members_at(path, roomy_bounds(rules.policy)), rules)
    files = [each for each in _opened(members, rules, _DEEPEST_ARCHIVE) if stat.S_ISREG(each.mode)]
    sources = [each for each in files if _is_source(each, rules)]
    recipes = [f for f in files if posixpath.basename(f.path) in (*MAKEFILES, *MANIFESTS)]
    room, written = rules.policy.source_kb * 1024, set()
    for member in dict.fromkeys((*sources, *recipes, *files)):  # damage shows only on reading
        content = member.read(room + 1)
        if without_mark(content).decode(errors="replace").replace("\0", "").strip():
            written.add(member)
        if (room := room - len(content)) < 0:
            break
    if sources and written.isdisjoint(sources):
        raise BuildError("its source is empty", "save your work, and send it again")
    # With commands of the entrant's own, any file may be the source.
    has_own = bool(recipes) and (bool(written - set(recipes)) or any(map(_has_run, recipes)))
    if not (sources or has_own):
        raise BuildError("there is no source in it", f"send one of {rules.usual_suffixes()}")


def read_unsifted(path: Path, rules: EntryRules) -> Tree:
    """With all but clutter. Raises BuildError or OSError.

    Seals name a checker by what this gives, so it may never change. A language that is added must
    therefore be one that gives way, whose files stay here as they were saved.
    """
    bounds = tight_bounds(rules.policy)
    tree = unwrapped(collected(members_at(path, bounds), rules.policy))
    match list(tree.files.items()):
        case [(name, file)] if archive_suffix(name) and path.is_dir():
            inner = archive_files(name, lambda _: file.content, bounds)
            tree = unwrapped(collected(inner, rules.policy))
    return tidied(tree, (each for each in rules.known.values() if not rules.gives_way(each)))


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """An entry that this host cannot read is not the entrant's fault."""
    try:
        yield
    except OSError as error:
        problem = f"cannot read {path} ({error.strerror})"
        raise HostError(printable(problem), "make it and all in it readable") from None


def _opened(members: Sequence[Member], rules: EntryRules, depth: int) -> list[Member]:
    """With each archive's files in its place, unless it is only data beside a program."""
    has_source = any(_is_source(member, rules) for member in members)
    if not depth or (has_source and not rules.policy.main):
        return list(members)
    opened, room = [], _MOST_ARCHIVES
    for member in members:
        if not (suffix := archive_suffix(member.path)) or not stat.S_ISREG(member.mode):
            opened.append(member)
        elif (room := room - 1) >= 0:
            with contextlib.suppress(*[BuildError] * has_source):
                opened += _inside(member, suffix, rules, depth)
    if not (has_source or any(_is_source(member, rules) for member in opened)):
        for member in opened:
            if member.path.lower().endswith(UNOPENED_SUFFIXES):
                raise BuildError(f"{member.path} cannot be opened", "send a zip or tar archive")
    return opened


def _inside(archive: Member, suffix: str, rules: EntryRules, depth: int) -> list[Member]:
    """They are read at once, so that only one archive is in memory at a time."""
    name, folder = posixpath.basename(archive.path), archive.path[: -len(suffix)]
    members = sifted(archive_files(name, archive.read, roomy_bounds(rules.policy)), rules)
    tree = collected(_opened(members, rules, depth - 1), rules.policy, rules.provided)
    files = unwrapped(tree).files.items()
    return [member_of(checked_path(f"{folder}/{path}"), file) for path, file in files]


def _has_run(recipe: Member) -> bool:
    name = posixpath.basename(recipe.path)
    return split_manifest(Tree({name: File(recipe.read(MAX_BYTES + 1))}))[0].run is not None


def _is_source(member: Member, rules: EntryRules) -> bool:
    if "." in posixpath.basename(member.path):
        return language_of(member.path, rules.known.values()) is not None
    return stat.S_ISREG(member.mode) and member.read(2) == b"#!"
