"""A package's files, in a folder or a zip. No link leads out, and all that is read is bounded."""

import os
import posixpath
import re
import stat
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from judge.entries.tidy import is_clutter
from judge.errors import Fault, InputError
from judge.files.blob import Blob
from judge.files.printable import printable
from judge.files.text import check_size
from judge.files.yaml import load_document
from judge.files.zipped import ArchiveError, ZipMember, leads_out, open_zip, path_parts

METADATA_FILE = "problem.yaml"
INI_FILE = "domjudge-problem.ini"  # DOMjudge lets a package have this in its place
ZIP_SUFFIXES = (".zip", ".kpp")
STATEMENT_FOLDERS = ("statement", "problem_statement")

MAX_FILE_MB = 512
MAX_TOTAL_MB = 8192
MAX_NAMES = 200_000
MAX_DEPTH = 16

_MOST_LINKS = 40
_LINK_BYTES = 4096
_START_BYTES = 1 << 16
# The format ignores any other name, although its own table of languages has `.c++`.
_NAME = re.compile(r"[a-zA-Z0-9_][a-zA-Z0-9_.-]{0,254}(\.c\+\+)?")
_BACKUP = re.compile(r".*\.(old|save|backup|bk|sw[a-o])(\.\d+)?", re.I)
_NOTE = re.compile(r"(readme|licen[cs]e|copying|notes)(\.(md|txt|rst))?|[^.]+\.(md|txt|rst)", re.I)
_FOR_PEOPLE = re.compile(r"(readme|licen[cs]e)(\.(md|txt|rst|html|pdf))?", re.I)
_SPACES_AND_JOINERS = "\u00a0\u202f\u3000\u200c\u200d"  # as in the name of a screenshot
_KEYS_OF_A_PUZZLE = ("dictionary", "cases", "input", "answer", "args", "files")


class _Foreign(NamedTuple):
    """Another judge's format, which is known only so that a refusal can name it."""

    what: str
    content: bytes  # a pattern, since a puzzle of ours may have a file of the same name
    remedy: str


_BY_HAND = (
    "we know of no converter, so copy its tests to data/secret as NAME.in and NAME.ans, and state "
    "its limits in a problem.yaml; any checker must exit with 42 to accept and 43 to reject"
)
_FOREIGN_FILES = {
    "problem.xml": _Foreign(
        "a Polygon package",
        rb"<problem\b",
        "download its full package for Linux, and convert that: `pipx install p2d`, then "
        "`p2d --code A -o converted.zip PACKAGE`",
    ),
    "task.yaml": _Foreign(
        "a CMS task",
        rb"^(time_limit|memory_limit|n_input|infile|token_mode|timeout|nome_breve) *:",
        _BY_HAND,
    ),
    "problem.json": _Foreign("a CMS task in the form of TPS", rb'"time_limit"', _BY_HAND),
    "init.yml": _Foreign("a DMOJ problem", rb"^(archive|test_cases) *:", _BY_HAND),
}
_MARKERS = (METADATA_FILE, INI_FILE, *_FOREIGN_FILES)  # of a package's top


def is_package(path: Path) -> bool:
    """Of any judge's format. A contest's folder may have a puzzle that is called `problem`."""
    if not os.path.isdir(path):
        return path.suffix.lower() in ZIP_SUFFIXES and os.path.exists(path)
    folders = ("data/secret", "data/sample", "submissions", *STATEMENT_FOLDERS)
    is_marked = any(os.path.lexists(path / name) for name in (METADATA_FILE, INI_FILE))
    if not (is_marked and any((path / each).is_dir() for each in folders)):
        return _foreign_format(_Folder(path)) is not None
    with suppress(InputError):
        return not any(map(load_document(path / METADATA_FILE, Any).states, _KEYS_OF_A_PUZZLE))
    return True


def is_zipped_package(path: Path) -> bool:
    """By the names in it, since a zip may as well hold entries."""
    with suppress(ArchiveError):
        members = open_zip(path, max_items=MAX_NAMES, max_mb=None) if is_package(path) else []
        return any({METADATA_FILE, INI_FILE} & {*path_parts(each.name)[:2]} for each in members)
    return False


def is_a_note(path: str) -> bool:
    """Such as a README, which may lie anywhere and is for people."""
    return _NOTE.fullmatch(posixpath.basename(path)) is not None


def is_litter(name: str) -> bool:
    """What an editor, a desktop or an interpreter leaves behind."""
    return (is_clutter(name) and not _FOR_PEOPLE.fullmatch(name)) or bool(_BACKUP.fullmatch(name))


def open_package(path: Path) -> "PackageFiles":
    files = _Folder(path) if os.path.isdir(path) else _Zip(path)
    if files.is_file(METADATA_FILE) or files.is_file(INI_FILE):
        return files
    if other := _foreign_format(files):
        raise files.error("", f"is {other.what}, which this judge does not read", other.remedy)
    remedy = "name one problem package, and unpack a zip that holds several"
    raise files.error("", f"has no {METADATA_FILE}", remedy)


def _foreign_format(files: "PackageFiles") -> _Foreign | None:
    """By the files at its top. Any other YAML file there may be a puzzle made from them."""
    with suppress(InputError):
        names = files.top_names()
        ours = {name for name in names if name.lower().endswith((".yaml", ".yml"))}
        for name, each in _FOREIGN_FILES.items():
            is_alone = name in names and ours <= {name}
            if is_alone and re.search(each.content, files.blob(name).start(_START_BYTES), re.M):
                return each
    return None


class PackageFiles(ABC):
    """A file is named by its path from the package's top. Every method may raise InputError."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # In these folders any name will do that is no litter, and in the rest only the format's.
        self.free_folders = {"attachments", "submissions", *STATEMENT_FOLDERS}
        self.ignored: set[str] = set()  # what was passed over for its name, and may be missed
        self._blobs: dict[str, Blob] = {}
        self._listed: set[str] = set()
        self._weighed: set[str] = set()
        self._real: dict[str, str] = {"": ""}
        self._bytes_left, self._names_left = MAX_TOTAL_MB << 20, MAX_NAMES

    def fault(self, name: str, problem: str, remedy: str, line: int | None = None) -> Fault:
        return Fault(self.place(name), line, printable(problem), remedy)

    def error(self, name: str, problem: str, remedy: str) -> InputError:
        return InputError(self.fault(name, problem, remedy))

    def warnings(self) -> list[str]:
        """Of what has been listed so far."""
        problem = "is ignored for its name; rename it, if it is needed"
        return [f"{self.place(name)} {problem}" for name in sorted(self.ignored)]

    def place(self, name: str) -> Path:
        """For messages."""
        return self.path / printable(name)

    def real(self, name: str) -> str:
        """The name that its links lead to."""
        if name not in self._real:
            real = self._follow(name)
            if real is None or (real != name and any(p.startswith(".") for p in real.split("/"))):
                problem = "is a link that leads out of the package, or to a hidden file"
                raise self.error(name, problem, "put the file itself there")
            self._real[name] = real
        return self._real[name]

    def has(self, name: str) -> bool:
        """At its top, and whatever the format thinks of the name."""
        return name in self._list("")

    def top_names(self) -> list[str]:
        return sorted(filter(_is_a_free_name, self._list("")))

    def is_file(self, name: str) -> bool:
        return self._size(self.real(name)) is not None

    def is_folder(self, name: str) -> bool:
        return self._is_folder(self.real(name))

    def names(self, folder: str) -> list[str]:
        """In order. None if there is no such folder."""
        if not self.is_folder(folder):
            return []
        if folder.count("/") >= MAX_DEPTH:
            problem = f"is over {MAX_DEPTH} folders deep"
            raise self.error(folder, problem, "look for a link that leads in a circle")
        names = sorted(self._list(self.real(folder)))
        self._names_left -= len(names) * (folder not in self._listed)
        self._listed.add(folder)
        if self._names_left < 0:
            raise self.error("", f"has over {MAX_NAMES} files and folders", "remove some")
        top = folder.partition("/")[0]
        is_read = _is_a_free_name if top in self.free_folders else _NAME.fullmatch
        odd = {name for name in names if not is_read(name)}
        self.ignored |= {
            f"{folder}/{name}"
            for name in odd
            if not (name.startswith(".") if top == "attachments" else is_litter(name))
        }
        return [name for name in names if name not in odd]

    def beneath(self, folder: str) -> Iterator[str]:
        """The paths of all its files, from the folder."""
        for name in self.names(folder):
            if self.is_folder(f"{folder}/{name}"):
                yield from (f"{name}/{inner}" for inner in self.beneath(f"{folder}/{name}"))
            else:
                yield name

    def weigh(self, name: str, *, max_bytes: int = MAX_FILE_MB << 20) -> int:
        """Its size, which counts towards the package's from now on. It is not read."""
        if (size := self._size(real := self.real(name))) is None:
            raise self.error(name, "is no file, or a link to none", "put a file there")
        if size > max_bytes:
            check_size(size, max_bytes=max_bytes, name=self.place(name))
        self._bytes_left -= size * (real not in self._weighed)
        self._weighed.add(real)
        if self._bytes_left < 0:
            raise self.error("", f"holds over {MAX_TOTAL_MB} MB", "make it smaller")
        return size

    def blob(self, name: str, *, max_bytes: int = MAX_FILE_MB << 20) -> Blob:
        size, real = self.weigh(name, max_bytes=max_bytes), self.real(name)
        if real not in self._blobs:
            self._blobs[real] = self._read(real, size)
        return self._blobs[real]

    @abstractmethod
    def _follow(self, name: str) -> str | None:
        """None if it leads out."""

    @abstractmethod
    def _size(self, real: str) -> int | None:
        """None unless it is an ordinary file."""

    @abstractmethod
    def _is_folder(self, real: str) -> bool: ...

    @abstractmethod
    def _list(self, real: str) -> list[str]: ...

    @abstractmethod
    def _read(self, real: str, size: int) -> Blob: ...


def _is_a_free_name(name: str) -> bool:
    """It must also be a name on the disks that a kit is unpacked to."""
    is_fit = (
        printable(name, keep=_SPACES_AND_JOINERS) == name
        and "\\" not in name
        and len(name.encode()) <= 255
    )
    return is_fit and not is_litter(name)


class _Folder(PackageFiles):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._top = os.path.join(os.path.realpath(path), "")

    def _follow(self, name: str) -> str | None:
        folder, own = posixpath.split(name)
        plain = posixpath.join(self.real(folder), own)
        if not os.path.islink(self._top + plain):
            return plain
        real = os.path.realpath(self._top + plain) + "/"
        return real[len(self._top) : -1] if real.startswith(self._top) else None

    def _size(self, real: str) -> int | None:
        with suppress(OSError):
            facts = os.lstat(self._top + real)
            return facts.st_size if stat.S_ISREG(facts.st_mode) else None
        return None

    def _is_folder(self, real: str) -> bool:
        return os.path.isdir(self._top + real)

    def _list(self, real: str) -> list[str]:
        try:
            return os.listdir(self._top + real)
        except OSError as error:
            problem = f"cannot be listed ({error.strerror})"
            raise self.error(real, problem, "check its rights") from None

    def _read(self, real: str, size: int) -> Blob:
        return Blob.at(self.path / real, max_bytes=size)


def _wrapper(paths: list[list[str]]) -> list[str]:
    """The folder of an archive that the package is in, or none if it is at the top."""
    for marker in _MARKERS:
        tops = {p[0] for p in paths if p[1:] == [marker] and not p[0].startswith(".")}
        if [marker] in paths or tops:
            return [] if [marker] in paths or len(tops) > 1 else list(tops)
    return []


class _Zip(PackageFiles):
    """It stays open for as long as any of its blobs is in use, and nothing is unpacked."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        if not os.path.isfile(path):
            raise self.error("", "is no folder or zip file", "name a problem package")
        with self._refusing(""):
            members = open_zip(path, max_items=MAX_NAMES, max_mb=MAX_TOTAL_MB)
        named = [(self._parts(each.name), each) for each in members]
        wrapper = _wrapper([parts for parts, _ in named])
        self._members: dict[str, ZipMember] = {}
        self._folders = defaultdict[str, set[str]](set)
        for parts, member in named:
            if parts[: len(wrapper)] == wrapper:
                self._add(parts[len(wrapper) :], member)

    def __reduce__(self) -> tuple[type["_Zip"], tuple[Path]]:
        return _Zip, (self.path,)

    def _parts(self, name: str) -> list[str]:
        parts = path_parts(name)
        if leads_out(name) or len(parts) > 4 * MAX_DEPTH:
            problem = f"{name[:60]} leads out of the archive, or is nested too deeply"
            raise self.error("", problem, "pack it with relative paths")
        return parts

    def _add(self, parts: list[str], member: ZipMember) -> None:
        if parts and not stat.S_ISDIR(member.mode):
            if self._members.setdefault("/".join(parts), member) is not member:
                raise self.error("/".join(parts), "is there twice", "pack it once")
            for depth, part in enumerate(parts):
                self._folders["/".join(parts[:depth])].add(part)

    def _follow(self, name: str) -> str | None:
        here: list[str] = []
        rest, links = name.split("/")[::-1], 0
        while rest:
            if (part := rest.pop()) == "..":
                if not here:
                    return None
                here.pop()
                continue
            here.append(part)
            member = self._members.get(path := "/".join(here))
            if member and stat.S_ISLNK(member.mode):
                target = b"".join(self._chunks(path, _LINK_BYTES)).decode(errors="replace")
                if (links := links + 1) > _MOST_LINKS or target.startswith("/"):
                    return None
                here.pop()
                rest += reversed(path_parts(target))
        return "/".join(here)

    def _size(self, real: str) -> int | None:
        member = self._members.get(real)
        return member.size if member and stat.S_ISREG(member.mode) else None

    def _is_folder(self, real: str) -> bool:
        return real in self._folders

    def _list(self, real: str) -> list[str]:
        return list(self._folders[real])

    def _read(self, real: str, size: int) -> Blob:
        return Blob.read_by(partial(self._chunks, real), size)

    def _chunks(self, real: str, size: int) -> Iterator[bytes]:
        with self._refusing(real):
            yield from self._members[real].chunks(size)

    @contextmanager
    def _refusing(self, name: str) -> Iterator[None]:
        try:
            yield
        except ArchiveError as error:
            raise self.error(name, error.problem, error.remedy) from None
