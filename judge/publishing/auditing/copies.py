"""A site as one folder, whether it was given as a folder, as its archive or by its URL.

What a visitor sees is what is audited. The archive supplies what a host or a copy has lost,
and the first form of a file that a host has rewritten to the same effect.
"""

import contextlib
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from judge.entries.excerpt import temporary_folder
from judge.errors import Fault, InputError
from judge.files.output import listed_files, manifest_name
from judge.files.printable import printable
from judge.files.text import read_bytes
from judge.files.zipped import (
    ArchiveError,
    TooLargeError,
    ZipMember,
    leads_out,
    open_zip,
    path_parts,
)
from judge.publishing.auditing.pages import FRONT_PAGE, Likeness, likeness
from judge.publishing.auditing.web import Bounds, WebSite, is_url, too_large
from judge.publishing.formats import LEADERBOARD_JSON
from judge.report.site.names import ARCHIVE_FILE, EVIDENCE_FILE, PUZZLES_FOLDER
from judge.sandbox.command import LEAST_FILE_BYTES

_MOST_FILES = 500_000


class _DamagedArchiveError(InputError):
    pass


@dataclass
class Copy:
    folder: Path
    name: str  # as the auditor gave it
    unlike_the_archive: list[str] = field(default_factory=list)
    only_in_the_archive: list[str] = field(default_factory=list)
    rewritten: dict[str, Likeness] = field(default_factory=dict)  # those that say the same
    is_from_the_archive: bool = False
    has_damaged_archive: bool = False
    has_other_front_page: bool = False  # its URL shows something else than its index.html

    def in_its_own_words(self, text: str) -> str:
        return text.replace(str(self.folder), self.name.rstrip("/") or "/")


@contextlib.contextmanager
def open_copy(place: str, bounds: Bounds) -> Iterator[Copy]:
    with temporary_folder() as scratch:
        copy = Copy(scratch / "site", printable(place), is_from_the_archive=True)
        if is_url(place):
            copy = _fetched(site := WebSite(place, bounds), scratch, copy, bounds)
            copy.has_other_front_page = _shows_another_page(site, scratch / FRONT_PAGE, copy)
        elif Path(place).is_file() and place.endswith((".html", ".json")):
            copy.name = str(Path(copy.name).parent)
            copy = _completed(Path(place).parent, copy, bounds)
        elif Path(place).is_file():
            _unpack(Path(place), copy.folder, bounds)
        else:
            copy = _completed(Path(place), copy, bounds)
        try:
            yield copy
        except InputError as error:
            faults = (
                Fault(copy.in_its_own_words(str(each.path)), each.line, each.problem, each.remedy)
                for each in error.faults
            )
            raise InputError(*faults) from None


def _completed(loose: Path, copy: Copy, bounds: Bounds) -> Copy:
    if not (loose / ARCHIVE_FILE).is_file():
        return Copy(loose, copy.name)
    try:
        names = _unpack(loose / ARCHIVE_FILE, copy.folder, bounds)
    except _DamagedArchiveError:
        return Copy(loose, copy.name, has_damaged_archive=True)
    puzzles = (path for path in (loose / PUZZLES_FOLDER).rglob("*") if not path.is_dir())
    added = {path.relative_to(loose).as_posix() for path in puzzles} - names
    _lay_over(loose, [*names, *(each for each in added if "/." not in each)], copy, bounds)
    return copy


def _fetched(site: WebSite, scratch: Path, copy: Copy, bounds: Bounds) -> Copy:
    loose, manifest = scratch / "fetched", manifest_name("site")
    archive = site.named if site.named.endswith(".zip") else ARCHIVE_FILE
    loose.mkdir()
    if site.fetch({archive: scratch / ARCHIVE_FILE}):
        try:
            names = _unpack(scratch / ARCHIVE_FILE, copy.folder, bounds)
        except InputError as error:
            raise InputError(*(replace(f, path=site.url + archive) for f in error.faults)) from None
        if archive != site.named:
            site.fetch({name: loose / name for name in names})
            _lay_over(loose, names, copy, bounds)
        return copy
    site.fetch({manifest: loose / manifest})  # a host may refuse an archive
    names = {EVIDENCE_FILE, LEADERBOARD_JSON, *listed_files(loose / manifest)} - {ARCHIVE_FILE}
    site.fetch({name: loose / name for name in sorted(names)[:_MOST_FILES]})
    return Copy(loose, copy.name)


def _shows_another_page(site: WebSite, path: Path, copy: Copy) -> bool:
    """A host may answer for the folder with another file, such as index.htm or README.md."""
    audited = copy.folder / FRONT_PAGE
    if site.named or not (audited.is_file() and site.fetch({"": path})):
        return False
    return not _says_the_same(FRONT_PAGE, path.read_bytes(), audited.read_bytes(), copy)


def _says_the_same(name: str, seen: bytes, expected: bytes, copy: Copy) -> bool:
    if (found := likeness(name, seen, expected)) and found != Likeness():
        copy.rewritten[name] = found
    return found is not None


def _lay_over(loose: Path, names: Iterable[str], copy: Copy, bounds: Bounds) -> None:
    for name in sorted(names):
        if not (loose / name).is_file():
            copy.only_in_the_archive.append(name)
            continue
        seen, path = read_bytes(loose / name, max_bytes=bounds.megabytes << 20), copy.folder / name
        packed = path.read_bytes() if path.is_file() else None
        if packed is None or not _says_the_same(name, seen, packed, copy):
            copy.unlike_the_archive.append(name)
            # Where one has a file and the other a folder, the archive's stays.
            with contextlib.suppress(FileExistsError, IsADirectoryError, NotADirectoryError):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(seen)


def _unpack(path: Path, folder: Path, bounds: Bounds) -> set[str]:
    """Returns the names of its files, less any folder that someone packed the site in again."""
    try:
        members = open_zip(path, max_items=_MOST_FILES, max_mb=bounds.megabytes)
        files = [each for each in members if not stat.S_ISDIR(each.mode)]
        if sum(max(each.size, LEAST_FILE_BYTES) for each in files) > bounds.megabytes << 20:
            raise too_large(path, bounds)
        named = _by_name(files)
        folder.mkdir()
        for name, member in named.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with open(folder / name, "xb") as target:
                target.writelines(member.chunks(member.size))
    except TooLargeError:
        raise too_large(path, bounds) from None
    except (ArchiveError, OSError, RecursionError) as error:
        cause = error.detail or error.problem if isinstance(error, ArchiveError) else error
        problem = printable(f"cannot be unpacked ({str(cause)[:200]})")
        raise _DamagedArchiveError(Fault(path, None, problem, "download it again")) from None
    return set(named)


def _by_name(members: list[ZipMember]) -> dict[str, ZipMember]:
    parted = [(path_parts(each.name), each) for each in members]
    top = min(
        (parts[:-1] for parts, _ in parted if parts[-1:] == [EVIDENCE_FILE]), key=len, default=[]
    )
    named: dict[str, ZipMember] = {}
    for parts, member in parted:
        if leads_out(member.name) or not stat.S_ISREG(member.mode):
            raise ArchiveError(f"{member.name[:60]} is no ordinary file of a site", "leave it out")
        name = "/".join(parts[len(top) :]) if parts[: len(top)] == top else ""
        if name and named.setdefault(name, member) is not member:
            raise ArchiveError(f"{name[:60]} is there twice", "pack it once")
    return named
