"""A submission as it is kept, which is as it came if it can be: one file or folder on top."""

import contextlib
import hashlib
import stat
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from judge.entries.errors import BuildError, SentFault
from judge.entries.folder import checked_path, kind_of, walk_folder
from judge.entries.members import (
    Member,
    SearchBounds,
    archive_members,
    archive_suffix,
    files_among,
    member_on_disk,
    roomy_bounds,
    tight_bounds,
)
from judge.entries.policy import EntryPolicy, EntryRules
from judge.entries.source import fits, sifted, within_limits
from judge.entries.tidy import is_clutter
from judge.errors import Fault, InputError
from judge.files.tree import Digest, Tree, digest_of
from judge.files.untrusted import hash_start
from judge.languages.language import language_of

# More than a contest can take.
_HASHED_BYTES = 1 << 30
_HASHED_ITEMS = 1_000_000

_MOST_OPENED = 32  # archives within a submission


def read_sent(path: Path, policy: EntryPolicy) -> Tree:
    """Only one that is far over the limit is slimmed. Receipts name the others by all of this."""
    with sending(path):
        members = sent_members(path, policy)
        if sum(each.size for each in members) > 4 * tight_bounds(policy).archive_bytes:
            members = slimmed(members, policy)
        return Tree({each.path: each.file() for each in members})


def sent_members(path: Path, policy: EntryPolicy) -> list[Member]:
    """Clutter such as .git is left out, and no link is followed. Raises BuildError or OSError."""
    top, members = checked_path(path.name), []
    if not path.is_dir():
        return [member_on_disk(top, stat.S_IFREG, path.lstat().st_size, path)]
    for item in walk_folder(path, skip=is_clutter, max_items=5 * tight_bounds(policy).items):
        if stat.S_ISREG(item.mode):
            members.append(
                member_on_disk(f"{top}/{item.path}", item.mode, item.size, item.location)
            )
        elif not _is_in_environment(item.location, path):
            raise BuildError(f"{item.path} is {kind_of(item.mode)}")
    if not members:
        raise BuildError("it holds no files")
    return members


def slimmed(
    sent: Sequence[Member], policy: EntryPolicy, provided: Collection[str] = ()
) -> list[Member]:
    """As they are, if they are within the limits both packed and unpacked. Otherwise a folder of
    what a build would get. Raises BuildError or OSError.
    """
    top, bounds = sent[0].path.partition("/")[0], roomy_bounds(policy)
    if top == sent[0].path and archive_suffix(top):
        top, held = _stem(top), _held(sent[0], bounds)
    else:
        held = [replace(each, path=each.path.removeprefix(f"{top}/")) for each in sent]
    if fits(sent, policy) and fits([e for e in held if not stat.S_ISDIR(e.mode)], policy):
        return list(sent)
    kept = sifted(list(files_among(held, bounds)), policy, provided)
    for _ in range(_MOST_OPENED):
        archives = [each for each in kept if archive_suffix(each.path) and stat.S_ISREG(each.mode)]
        if fits(kept, policy) or not archives:
            break
        kept.remove(largest := max(archives, key=lambda each: each.size))
        held = _held(largest, bounds)
        inner = sifted(list(files_among(held, bounds)), policy, provided)
        kept += [replace(e, path=checked_path(f"{_stem(largest.path)}/{e.path}")) for e in inner]
        size = max(largest.size, sum(each.size for each in held))  # they share one allowance
        bounds = SearchBounds(max(1, bounds.items - len(held)), max(0, bounds.archive_bytes - size))
    if not (kept := within_limits(kept, policy, provided)):
        raise BuildError("there is no source in it", "send your program's source files")
    return [replace(each, path=f"{top}/{each.path}") for each in kept]


def _held(archive: Member, bounds: SearchBounds) -> list[Member]:
    """It stops at the first item too many, which `files_among` then refuses."""
    return list(islice(archive_members(archive, bounds), bounds.items + 1))


def _stem(archive: str) -> str:
    return archive[: -len(archive_suffix(archive) or "")].rstrip(".") or archive


@contextlib.contextmanager
def sending(path: Path) -> Iterator[None]:
    """Whatever keeps it from being filed is raised as InputError."""
    try:
        yield
    except BuildError as error:
        problem = f"cannot be filed, since {error.reason}"
        raise InputError(
            SentFault(path, None, problem, "ask for it again", "mend that, and send it again")
        ) from None
    except OSError as error:
        problem = f"cannot be read ({error.strerror})"
        raise InputError(Fault(path, None, problem, "check its permissions")) from None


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
