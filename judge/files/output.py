"""Filling a folder that may also hold someone else's files, which are never touched.

A manifest lists what is ours. All new files are written in full beside the old ones, and only then
renamed over them, so a failure leaves the old set, and no reader ever sees half a file.
"""

import contextlib
import fcntl
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Literal, Protocol, TypeAlias, get_args, runtime_checkable

from judge.errors import Fault, InputError
from judge.files.interrupts import uninterrupted
from judge.files.records import Record, encode_record, read_record

Purpose: TypeAlias = Literal["site", "kit", "feedback"]


@runtime_checkable
class Writable(Protocol):
    def write(self, path: Path) -> None: ...


Content: TypeAlias = bytes | Writable | Callable[[], bytes]  # the last two are held one at a time

_STAGING = ".judge-staging"


class _Manifest(Record, frozen=True, kw_only=True):
    files: tuple[str, ...]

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
    folder: Path, files: Mapping[str, Content], purpose: Purpose, *, private: bool = False
) -> None:
    """Replace what was written for that purpose before. Files appear in the order given."""
    try:
        folder.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        problem = f"cannot be made a folder ({error.strerror})"
        raise InputError(Fault(folder, None, problem, "name another")) from None
    manifest, staging = folder / manifest_name(purpose), folder / _STAGING
    with locked(folder):
        old = listed_files(manifest)
        _refuse_to_overwrite(folder, files, old)
        shutil.rmtree(staging, ignore_errors=True)  # of a judge that was killed
        staging.mkdir(0o700)
        try:
            # The first manifest claims both sets, so that after a kill the next run owns them all.
            claims = (old | set(files), set(files))
            listings = [encode_record(_Manifest(files=tuple(sorted(each)))) for each in claims]
            drafts = _stage(staging, [listings[0], *files.values(), listings[1]], private)
            with uninterrupted():
                os.replace(drafts[0], manifest)
                for draft, name in zip(drafts[1:-1], files, strict=True):
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    os.replace(draft, folder / name)
                _remove(folder, old - set(files))
                os.replace(drafts[-1], manifest)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def write_content(content: Content, path: Path) -> None:
    if isinstance(content, Writable):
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
    if not manifest.exists():
        return set()
    return set(read_record(manifest, _Manifest, remedy="write to a new folder").files)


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


def _stage(staging: Path, contents: Iterable[Content], private: bool) -> list[Path]:
    drafts = []
    for number, content in enumerate(contents):
        drafts.append(draft := staging / str(number))
        draft.touch(0o600 if private else 0o666)
        write_content(content, draft)
    return drafts


def _remove(folder: Path, names: set[str]) -> None:
    for name in names:
        if not (folder / name).is_dir():
            (folder / name).unlink(missing_ok=True)
    for parent in sorted({parent for name in names for parent in _parents(name)}, reverse=True):
        with contextlib.suppress(OSError):  # it still holds something
            (folder / parent).rmdir()


def _parents(name: str) -> Iterable[PurePosixPath]:
    return PurePosixPath(name).parents[:-1]
