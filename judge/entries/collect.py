"""Reading an entry's files, and refusing before they are more than the limits allow."""

import stat
from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from judge.entries.archive import archive_files, archive_suffix
from judge.entries.errors import BuildError
from judge.entries.folder import checked_path, kind_of, walk_folder
from judge.entries.members import Member, SearchBounds
from judge.entries.policy import EntryPolicy
from judge.entries.tidy import BINARY_MAGIC, is_clutter, refuse_clashes
from judge.files.tree import File, Tree
from judge.files.untrusted import read_start

LEFTOVER_SUFFIXES = (".o", ".obj", ".class", ".pyc", ".exe")

_SMALL_BYTES = 64 * 1024


def members_at(path: Path, bounds: SearchBounds) -> list[Member]:
    """Of a folder or an archive. Any other file is its own one member."""
    if archive_suffix(path.name) and stat.S_ISREG(path.lstat().st_mode):
        return archive_files(path.name, partial(read_start, path), bounds)
    return files_on_disk(path, bounds)


def files_on_disk(path: Path, bounds: SearchBounds) -> list[Member]:
    if stat.S_ISDIR((facts := path.lstat()).st_mode):
        items = walk_folder(path, skip=is_clutter, max_items=bounds.items)
        return [Member(i.path, i.mode, i.size, partial(read_start, i.location)) for i in items]
    mode = facts.st_mode & ~stat.S_IXUSR
    return [Member(checked_path(path.name), mode, facts.st_size, partial(read_start, path))]


def collected(
    members: Sequence[Member], policy: EntryPolicy, provided: Collection[str] = ()
) -> Tree:
    """A large copy of a `provided` file is kept empty, to mark where a run gets the puzzle's."""
    files: dict[str, File] = {}
    room = policy.source_kb * 1024
    for member in members:
        refuse_unless_regular(member)
        if (path := member.path) in files:
            raise BuildError(f"{path} is there twice", "send one copy")
        # Entries arrive as source, and make would take a stale binary for up to date.
        if path.endswith(LEFTOVER_SUFFIXES) or member.read(4) in BINARY_MAGIC:
            continue
        content = b"" if is_a_large_copy(member, provided) else member.read(room + 1)
        if (room := room - len(content)) < 0:
            counted = (m for m in members if not m.path.endswith(LEFTOVER_SUFFIXES))
            largest = max(counted, key=lambda each: each.size)
            raise BuildError(
                f"the source is over the limit of {policy.source_kb} KB",
                f"the largest file is {largest.path}, with {largest.size >> 10} KB",
            )
        if len(files) == policy.source_files:
            [(fullest, count)] = Counter(m.path.rpartition("/")[0] for m in members).most_common(1)
            raise BuildError(
                f"the source is over the limit of {policy.source_files} files",
                f"{fullest or 'the top folder'} has {count}",
            )
        files[path] = File(content, bool(member.mode & stat.S_IXUSR))
    refuse_clashes(files)
    return Tree(dict(sorted(files.items())))


def is_a_large_copy(member: Member, provided: Collection[str]) -> bool:
    """A small one costs little to keep, and may be a file that the build needs."""
    return member.size > _SMALL_BYTES and member.path.rpartition("/")[2].casefold() in provided


def unwrapped(tree: Tree) -> Tree:
    """Without the folders that only wrap the files."""
    files = tree.files
    while len({path.partition("/")[0] for path in files}) == 1 and "/" in next(iter(files)):
        files = {path.partition("/")[2]: file for path, file in files.items()}
    return Tree(files)


def refuse_unless_regular(member: Member) -> None:
    if not stat.S_ISREG(member.mode):
        raise BuildError(f"{member.path} is {kind_of(member.mode)}", "send ordinary files only")
