"""The files of a folder or an archive, listed but not yet read."""

import stat
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from judge.entries.errors import BuildError
from judge.entries.folder import checked_path
from judge.entries.policy import EntryPolicy
from judge.entries.tidy import is_clutter
from judge.files.tree import File
from judge.files.zipped import leads_out, path_parts


@dataclass(frozen=True)
class Member:
    path: str
    mode: int
    size: int  # as an archive claims
    read: Callable[[int], bytes]  # up to so many bytes; it may raise BuildError or OSError


def member_of(path: str, file: File) -> Member:
    mode = stat.S_IFREG | stat.S_IXUSR * file.executable
    return Member(path, mode, len(file.content), lambda size: file.content[:size])


class SearchBounds(NamedTuple):
    """On what is looked through to find the source."""

    items: int
    archive_bytes: int  # packed or unpacked


def tight_bounds(policy: EntryPolicy) -> SearchBounds:
    """With room for folders, an archive's headers, and clutter such as a .git."""
    items = 10 * policy.source_files + 100
    return SearchBounds(items, 4 * policy.source_kb * 1024 + 2048 * items)


def roomy_bounds(policy: EntryPolicy) -> SearchBounds:
    """With room for a virtual environment or an IDE's build too."""
    tight = tight_bounds(policy)
    return SearchBounds(5 * tight.items, 4 * tight.archive_bytes)


def files_among(members: Iterable[Member], bounds: SearchBounds) -> Iterator[Member]:
    """Of an archive: without folders and clutter, and under paths that stay inside it."""
    for count, member in enumerate(members, 1):
        if count > bounds.items:
            raise BuildError(f"the archive has more than {bounds.items} files and folders")
        name = member.path
        parts = path_parts(name)
        if leads_out(name):
            raise BuildError(f"{name[:60]} leads out of the archive", "pack it with relative paths")
        if parts and not stat.S_ISDIR(member.mode) and not any(map(is_clutter, parts)):
            yield replace(member, path=checked_path("/".join(parts)))
