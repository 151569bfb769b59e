"""Filling a folder in which people write too. Their own files are never touched.

A manifest lists what is ours, with digests. A file that someone has changed is copied to a shelf
before it is replaced or removed, and into an `Editable` one their changes are carried over. All
new files are written in full beside the old ones, and only then renamed over them, so a failure
leaves the old set, and no reader ever sees half a file.
"""

import contextlib
import fcntl
import hashlib
import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from difflib import SequenceMatcher
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple, Protocol, TypeAlias, get_args, runtime_checkable

from msgspec.structs import replace

from judge.errors import Fault, InputError, some_of
from judge.files.interrupts import uninterrupted
from judge.files.records import Record, encode_record, read_record
from judge.files.text import decode_text, read_bytes

Purpose: TypeAlias = Literal["site", "kit", "feedback"]


@runtime_checkable
class Writable(Protocol):
    def write(self, path: Path) -> None: ...


class Edit(NamedTuple):
    """A file of ours that someone has changed."""

    path: Path
    parts: Sequence[str] | None  # of what we wrote, if they are on record

    def lines(self) -> list[str]:
        content = read_bytes(self.path, max_bytes=_MOST_EDITED_BYTES)
        return decode_text(content, name=self.path).splitlines()


class Editable(NamedTuple):
    """A file that people may write in."""

    content: bytes  # with what they wrote
    own: bytes  # without it
    parts: Sequence[str]  # of our lines or cells, by which the next version tells theirs
    is_clean: bool = True  # all that they wrote has an evident place in it


# The last two are held one at a time.
Content: TypeAlias = bytes | Editable | Writable | Callable[[], bytes]

SHELF = "replaced"

_STAGING = ".judge-staging"
_MOST_EDITED_BYTES = 64 << 20


class _Manifest(Record, frozen=True, kw_only=True):
    files: tuple[str, ...]
    digests: Mapping[str, str] = {}  # of our own content; without one, a file may have been changed
    parts: Mapping[str, tuple[str, ...]] = {}  # of each `Editable`

    def __post_init__(self) -> None:
        for name in self.files:
            if {"", ".", ".."} & set(name.split("/")) or "\0" in name:
                raise ValueError(f"{name!r} is not a path inside the folder")


def manifest_name(purpose: Purpose) -> str:
    return f".judge-{purpose}.json"


def is_written(folder: Path) -> bool:
    """Is it a site, a kit or feedback?"""
    return any(os.path.exists(folder / manifest_name(each)) for each in get_args(Purpose))


def write_folder(
    folder: Path,
    files: Mapping[str, Content],
    purpose: Purpose,
    *,
    shelf: Path,
    private: bool = False,
    keep: Collection[str] = (),
) -> list[str]:
    """Replace what was written for that purpose before, but for `keep`. Returns warnings.

    Files appear in the order given. The `shelf` must be private, since what is taken out of a
    public folder may be a secret.
    """
    try:
        folder.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        problem = f"cannot be made a folder ({error.strerror})"
        raise InputError(Fault(folder, None, problem, "name another")) from None
    manifest, staging = folder / manifest_name(purpose), folder / _STAGING
    with locked(folder):
        old = _read(manifest)
        _refuse_to_overwrite(folder, files, set(old.files))
        shutil.rmtree(staging, ignore_errors=True)  # of a judge that was killed
        staging.mkdir(0o700)
        try:
            drafts = {
                name: _stage(staging / str(number), content, private)
                for number, (name, content) in enumerate(files.items())
            }
            digests = {name: _digest_of(draft) for name, draft in drafts.items()}
            kept = set(keep) & set(old.files) - set(files)
            new = _next_manifest(old, kept, files, digests)
            # The first manifest claims both sets, so that after a kill the next run owns them all.
            both = replace(old, files=tuple(sorted({*old.files, *files})))
            first = _stage(staging / "first", encode_record(both), private)
            last = _stage(staging / "last", encode_record(new), private)
            changed = [
                name
                for name in old.files
                if name not in kept and (folder / name).is_file()
                if _digest_of(folder / name) not in (old.digests.get(name), digests.get(name))
            ]
            warnings = _shelve(folder, changed, shelf, old, files)
            with uninterrupted():
                os.replace(first, manifest)
                for name, draft in drafts.items():
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    os.replace(draft, folder / name)
                _remove(folder, set(old.files) - set(new.files))
                os.replace(last, manifest)
            return warnings
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def write_content(content: Content, path: Path) -> None:
    if isinstance(content, Editable):
        path.write_bytes(content.content)
    elif isinstance(content, Writable):
        content.write(path)
    else:
        path.write_bytes(content() if callable(content) else content)


def files_of_others(folder: Path, purpose: Purpose, names: Iterable[str]) -> set[str]:
    """Those of the names that are there, and were not written for that purpose."""
    ours = listed_files(folder / manifest_name(purpose))
    return {name for name in names if name not in ours and os.path.lexists(folder / name)}


def refuse_overlap(out: Path, private: Iterable[Path]) -> None:
    """A folder that will be handed out must neither hold a private one nor lie in it."""
    for each in private:
        ours, theirs = out.resolve(), each.resolve()
        if theirs.is_relative_to(ours) or ours.is_relative_to(theirs):
            problem = f"overlaps {each}, which must stay private"
            raise InputError(Fault(out, None, problem, "name a folder of its own"))


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Waits for any other judge that is changing the folder."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def listed_files(manifest: Path) -> set[str]:
    """Those that a folder's manifest says were written."""
    return set(_read(manifest).files)


def edits_in(folder: Path, purpose: Purpose, names: Iterable[str]) -> dict[str, Edit]:
    """Of those files that we wrote, the ones that have been changed."""
    manifest = folder / manifest_name(purpose)
    old, edits = _read(manifest), {}
    for name in set(names) & set(old.files):
        if not (path := folder / name).is_file():
            continue
        if known := old.digests.get(name):
            is_changed = _digest_of(path) != known
        else:  # the manifest is written last
            is_changed = path.stat().st_mtime_ns > manifest.stat().st_mtime_ns
        if is_changed:
            edits[name] = Edit(path, old.parts.get(name))
    return edits


def part_digest(part: str) -> str:
    return hashlib.sha256(part.rstrip().encode()).hexdigest()[:12]


def with_edits(text: str, edit: Edit | None) -> Editable:
    """A three-way merge by lines. Where both have changed a line, both versions are kept."""
    own, ours = text.encode(), text.splitlines()
    parts = list(map(part_digest, ours))
    if edit is None or edit.parts is None:
        return Editable(own, own, parts, is_clean=edit is None)
    our_kept, our_added = _changes(edit.parts, ours)
    their_kept, their_added = _changes(edit.parts, edit.lines())
    lines = []
    for n in range(len(edit.parts) + 1):
        lines += our_added[n] + (their_added[n] if their_added[n] != our_added[n] else [])
        lines += [our_kept[n]] if n in our_kept and n in their_kept else []
    is_clean = all(n in our_kept or n in their_kept for n in range(len(edit.parts)))
    return Editable("".join(f"{line}\n" for line in lines).encode(), own, parts, is_clean)


def _changes(
    base: Sequence[str], lines: list[str]
) -> tuple[dict[int, str], defaultdict[int, list[str]]]:
    """The lines of the base that are kept, and those added before each, by its position."""
    kept: dict[int, str] = {}
    added: defaultdict[int, list[str]] = defaultdict(list)
    matcher = SequenceMatcher(None, base, list(map(part_digest, lines)), autojunk=False)
    for kind, start, end, first, last in matcher.get_opcodes():
        if kind == "equal":
            kept |= zip(range(start, end), lines[first:last], strict=True)
        else:
            added[start] += lines[first:last]
    return kept, added


def _read(manifest: Path) -> _Manifest:
    if not manifest.exists():
        return _Manifest(files=())
    return read_record(manifest, _Manifest, remedy="write to a new folder")


def _digest_of(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _next_manifest(
    old: _Manifest, keep: set[str], files: Mapping[str, Content], digests: Mapping[str, str]
) -> _Manifest:
    editable = {name: each for name, each in files.items() if isinstance(each, Editable)}
    return _Manifest(
        files=tuple(sorted({*files, *keep})),
        digests={name: each for name, each in old.digests.items() if name in keep}
        | dict(digests)
        | {name: hashlib.sha256(each.own).hexdigest() for name, each in editable.items()},
        parts={name: each for name, each in old.parts.items() if name in keep}
        | {name: tuple(each.parts) for name, each in editable.items()},
    )


def _shelve(
    folder: Path, names: list[str], shelf: Path, old: _Manifest, files: Mapping[str, Content]
) -> list[str]:
    """Returns warnings, of the changes that the new files may lack."""
    if not names:
        return []
    shelf.mkdir(0o700, parents=True, exist_ok=True)
    place = shelf / Path(tempfile.mkdtemp(prefix=f"{date.today()}-", dir=shelf)).name
    told = defaultdict(list)
    for name in names:
        (place / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(folder / name, place / name)
        new = files.get(name)
        if not isinstance(new, Editable) or new.content == new.own:
            whose = "your changes" if name in old.digests else "any changes of yours"
            told[whose + " to {} are not in the new files"].append(name)
        elif not new.is_clean:
            told["both you and the judge have changed {}, so read it"].append(name)
    return [f"{text.format(some_of(each))}; yours is in {place}" for text, each in told.items()]


def _refuse_to_overwrite(folder: Path, new: Iterable[str], old: set[str]) -> None:
    in_the_way = [
        path
        for name in new
        if os.path.lexists(path := folder / name) and (name not in old or path.is_dir())
    ]
    parents = {folder / parent for name in (*new, *old) for parent in _parents(name)}
    in_the_way += (p for p in parents if p.is_symlink() or (p.exists() and not p.is_dir()))
    if in_the_way:
        problem = "is in the way, and this command did not write it"
        remedy = "move it, or name another folder"
        raise InputError(*(Fault(path, None, problem, remedy) for path in sorted(in_the_way)[:5]))


def _stage(draft: Path, content: Content, private: bool) -> Path:
    draft.touch(0o600 if private else 0o666)
    write_content(content, draft)
    return draft


def _remove(folder: Path, names: set[str]) -> None:
    for name in names:
        if not (folder / name).is_dir():
            (folder / name).unlink(missing_ok=True)
    for parent in sorted({parent for name in names for parent in _parents(name)}, reverse=True):
        with contextlib.suppress(OSError):  # it still holds something
            (folder / parent).rmdir()


def _parents(name: str) -> Iterable[PurePosixPath]:
    return PurePosixPath(name).parents[:-1]
