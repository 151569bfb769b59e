"""From an entry on disk to its source files."""

import contextlib
import stat
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from judge.entries.archive import archive_suffix, max_archive_bytes, max_items, unpack
from judge.entries.errors import BuildError
from judge.entries.folder import checked_path, kind_of, walk_folder
from judge.entries.manifest import Manifest, split_manifest
from judge.entries.policy import EntryPolicy, EntryRules
from judge.entries.tidy import Collector, is_clutter, tidied
from judge.errors import HostError
from judge.files.printable import printable
from judge.files.tree import Tree
from judge.files.untrusted import read_start


def read_source(path: Path, rules: EntryRules) -> tuple[Manifest, Tree]:
    """Raises BuildError if the entrant is at fault, and HostError if we are."""
    with reading(path):
        files = files_at(path, rules.policy)
    return split_manifest(tidied(files, rules.known.values()))


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """An entry that this host cannot read is not the entrant's fault."""
    try:
        yield
    except OSError as error:
        problem = f"cannot read {path} ({error.strerror})"
        raise HostError(printable(problem), "make it and all in it readable") from None


def files_at(path: Path, policy: EntryPolicy) -> Tree:
    collector = Collector(policy)
    mode = path.lstat().st_mode
    if stat.S_ISDIR(mode):
        for item in walk_folder(path, skip=is_clutter, max_items=max_items(policy)):
            _refuse_unless_regular(item.path, item.mode)
            collector.add(item.path, item.read, executable=bool(item.mode & stat.S_IXUSR))
        return _unwrapped(collector.tree(), policy)
    _refuse_unless_regular(path.name, mode)
    if archive_suffix(path.name):
        return unpack(read_start(path, max_archive_bytes(policy) + 1), policy)
    collector.add(checked_path(path.name), partial(read_start, path), executable=False)
    return collector.tree()


def _refuse_unless_regular(name: str, mode: int) -> None:
    if not stat.S_ISREG(mode):
        raise BuildError(f"{name} is {kind_of(mode)}", "send ordinary files only")


def _unwrapped(folder: Tree, policy: EntryPolicy) -> Tree:
    """Course sites put each upload into a folder of its own."""
    match list(folder.files.items()):
        case [(name, file)] if archive_suffix(name):
            return unpack(file.content, policy)
    return folder
