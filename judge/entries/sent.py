"""A submission as it came, neither unpacked nor tidied: a tree with one file or folder on top."""

import hashlib
import stat
from collections.abc import Callable
from functools import partial
from pathlib import Path

from judge.entries.errors import BuildError, SentFault
from judge.entries.folder import checked_path, kind_of, walk_folder
from judge.entries.members import archive_suffix, roomy_bounds
from judge.entries.policy import EntryPolicy, EntryRules
from judge.entries.tidy import is_clutter
from judge.errors import Fault, InputError
from judge.files.tree import Digest, File, Tree, digest_of
from judge.files.untrusted import hash_start, read_start
from judge.languages.language import language_of

# More than a contest can take.
_HASHED_BYTES = 1 << 30
_HASHED_ITEMS = 1_000_000


def read_sent(path: Path, policy: EntryPolicy, *, may_be_empty: bool = False) -> Tree:
    """Clutter such as .git is left out, and no link is followed."""
    (most_items, room), files = roomy_bounds(policy), {}
    try:
        top = checked_path(path.name)
        if path.is_dir():
            for item in walk_folder(path, skip=is_clutter, max_items=most_items):
                if not stat.S_ISREG(item.mode):
                    if _is_in_environment(item.location, path):
                        continue
                    raise BuildError(f"{item.path} is {kind_of(item.mode)}")
                content = item.read(max(0, room + 1))
                files[f"{top}/{item.path}"] = File(content, bool(item.mode & stat.S_IXUSR))
                room -= len(content)
        else:
            files[top] = File(read_start(path, room + 1))
            room -= len(files[top].content)
        if room < 0:
            raise BuildError(f"it is far over the limit of {policy.source_kb} KB")
        if not (files or may_be_empty):
            raise BuildError("it holds no files")
    except BuildError as error:
        problem = f"cannot be filed, since {error.reason}"
        raise InputError(
            SentFault(path, None, problem, "ask for it again", "mend that, and send it again")
        ) from None
    except OSError as error:
        problem = f"cannot be read ({error.strerror})"
        raise InputError(Fault(path, None, problem, "check its permissions")) from None
    return Tree(files)


def _is_in_environment(location: Path, top: Path) -> bool:
    """A virtual environment has links, and is left out of every build."""
    folders = (each for each in location.parents if each.is_relative_to(top))
    return any((each / "pyvenv.cfg").exists() for each in folders)


def top_name(tree: Tree) -> str:
    return next(iter(tree.files)).partition("/")[0]


def under_name(sent: Tree, name: str, rules: EntryRules) -> Tree:
    top = top_name(sent)
    if top not in sent.files:
        return Tree({name + path.removeprefix(top): file for path, file in sent.files.items()})
    language = language_of(top, rules.known.values())
    suffix = archive_suffix(top) or (language and language[1])
    # A script with no suffix goes in a folder, or a dot in its new name would pass for one.
    return Tree({name + suffix if suffix else f"{name}/script": sent.files[top]})


def sha256_of(sent: Tree) -> str:
    """Of the content alone, so that renaming the entry does not change it."""
    sums = {
        path.partition("/")[2]: hashlib.sha256(file.content).hexdigest()
        for path, file in sent.files.items()
    }
    if len(sums) == 1:
        return next(iter(sums.values()))
    listing = "".join(f"{sums[path]}  {path}\n" for path in sorted(sums))
    return hashlib.sha256(listing.encode()).hexdigest()


def sent_digest(path: Path) -> Digest:
    """Names an entry on disk by its files' names and bytes, however faulty it is.

    Stored runs hold this, so it may never change, and depends on no setting or rule for tidying.
    """
    listing: list[tuple[str, str]] = []
    room = _HASHED_BYTES

    def note(name: str, mode: int, hash_: Callable[[int], tuple[str, int]]) -> None:
        nonlocal room
        checksum, length = hash_(room) if stat.S_ISREG(mode) else ("", 0)
        room -= length
        listing.append((name, checksum))

    try:
        if stat.S_ISDIR(mode := path.lstat().st_mode):
            for item in walk_folder(path, skip=_comes_by_itself, max_items=_HASHED_ITEMS):
                note(f"/{item.path}", item.mode, item.hash)
        else:
            note(checked_path(path.suffix), mode, partial(hash_start, path))
    except (BuildError, OSError):
        listing.append(("", "the rest cannot be read"))
    return digest_of(listing)


def _comes_by_itself(name: str) -> bool:
    """What a desktop, an editor or Python leaves in a folder that someone only looked at."""
    known = ("__pycache__", "thumbs.db", "desktop.ini")
    return name.startswith(".") or name.endswith("~") or name.lower() in known
