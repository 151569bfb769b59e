"""The files that a statement may use, which are those in its own folder."""

import base64
import hashlib
import posixpath
import re
import struct
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from judge.contest.package.files import PackageFiles
from judge.contest.package.metadata import Metadata
from judge.contest.package.public import public_blob, public_text
from judge.errors import InputError
from judge.files.text import decode_text

WEB_PICTURES = (".png", ".jpg", ".jpeg", ".svg", ".gif", ".webp")
PICTURE_SUFFIXES = (*WEB_PICTURES, ".pdf", ".eps")

_SIGNATURES = {
    "png": rb"\x89PNG",
    "jpg": rb"\xff\xd8\xff",
    "gif": rb"GIF8",
    "webp": rb"RIFF.{4}WEBP",
}
_MAX_PICTURE_BYTES, _MAX_SVG_BYTES = 32 << 20, 2 << 20
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


class Place(NamedTuple):
    file: str
    line: int | None


class Picture(NamedTuple):
    source: str  # a file's name on the site, or a data URL
    points: float | None  # its own width, if that is known


class Folder:
    """What is missing or not allowed draws a warning, and the rest is still drawn."""

    def __init__(self, files: PackageFiles, metadata: Metadata) -> None:
        self._files, self._metadata = files, metadata
        self._top = ""
        self._names: dict[str, str] = {}
        self._pictures: dict[str, Picture | None] = {}
        self.warnings: dict[tuple[str, str], str] = {}  # of each thing in a file, only the first
        self.copied: dict[str, str] = {}  # pictures in the package, by their names on the site
        self.made: dict[str, bytes] = {}  # and those that were made from PDFs

    def open(self, statement: str) -> str:
        """Returns its text. From now on, names are looked for beside it."""
        self._top = top = posixpath.dirname(statement)
        at_the_top = (n for n in self._files.top_names() if n.lower().endswith(PICTURE_SUFFIXES))
        names = (f"{top}/{name}" for name in self._files.beneath(top)) if top else at_the_top
        self._names = {composed(name): name for name in names}
        return self._text(statement, posixpath.splitext(statement)[1])

    def warn(self, place: Place, problem: str, remedy: str) -> None:
        fault = self._files.fault(place.file, problem, remedy, place.line)
        self.warnings.setdefault((place.file, problem), str(fault))

    def place_of(self, name: str, *spellings: str) -> Place:
        """Where one of these first stands in the file, with its comments."""
        text = decode_text(self._files.blob(name).read(), name=name)
        found = (at for each in spellings if (at := text.find(each)) >= 0)
        return Place(name, next((text.count("\n", 0, at) + 1 for at in found), None))

    def read(self, written: str, place: Place, *, is_tex: bool) -> tuple[str, str] | None:
        """The name of the file that is meant, and its text."""
        try:
            name = self._find(written, [f"{written}.tex"] * is_tex + [written], place)
            return (name, self._text(name, ".tex" if is_tex else ".txt")) if name else None
        except InputError as error:
            self.refuse(error)
            return None

    def picture(self, written: str, place: Place, folders: Iterable[str] = ()) -> Picture | None:
        paths = (
            posixpath.join(folder, written) + each
            for folder in ("", *folders)
            for suffix in ("", *PICTURE_SUFFIXES)
            for each in (suffix, suffix.upper())
        )
        if (name := self._find(written, paths, place)) and name not in self._pictures:
            try:
                self._pictures[name] = self._picture(name)
            except InputError as error:
                self._pictures[name] = None
                self.refuse(error)
        return self._pictures[name] if name else None

    def refuse(self, error: InputError) -> None:
        self.warnings |= {(str(each.path), each.problem): str(each) for each in error.faults}

    def _find(self, written: str, paths: Iterable[str], place: Place) -> str | None:
        for path in paths:
            name = composed(posixpath.normpath(posixpath.join(self._top, path)))
            if name in self._names:
                return self._names[name]
        problem = f"'{written[:100]}' is no file in the statement's folder, so it is left out"
        self.warn(place, problem, "put it there, or mend the name")
        return None

    def _text(self, name: str, form: str) -> str:
        content = public_text(self._files, self._metadata, name, form)
        return _CONTROLS.sub("", decode_text(content, name=self._files.place(name)))

    def _picture(self, name: str) -> Picture:
        """By its content. An SVG file that a host served by itself could run a script."""
        public_blob(self._files, name)
        is_svg = name.lower().endswith(".svg")
        most = _MAX_SVG_BYTES if is_svg else _MAX_PICTURE_BYTES
        content = self._files.blob(name, max_bytes=most).read()
        for suffix, signature in _SIGNATURES.items():
            if re.match(signature, content, re.DOTALL):
                self.copied[source := _named(content, suffix)] = name
                return Picture(source, _pixels_across(content, suffix))
        if is_svg:
            return Picture(f"data:image/svg+xml;base64,{base64.b64encode(content).decode()}", None)
        if content.startswith(b"%PDF"):
            from judge.statements.pdf import first_page  # slow to load, and few need it

            if page := first_page(content):
                self.made[source := _named(page.png, "png")] = page.png
                return Picture(source, page.points)
        raise self._files.error(name, "cannot be drawn", "save it as PNG, JPEG, SVG or PDF")


def composed(name: str) -> str:
    """macOS stores the accents of a name apart from their letters."""
    return unicodedata.normalize("NFC", name)


def _named(content: bytes, suffix: str) -> str:
    return f"{hashlib.sha256(content).hexdigest()}.{suffix}"


def _pixels_across(content: bytes, suffix: str) -> int | None:
    """LaTeX takes each for a point."""
    if suffix == "png":
        return int.from_bytes(content[16:20])
    at = 2
    while suffix == "jpg" and at + 9 <= len(content):
        marker, length, width = struct.unpack_from(">xBH3xH", content, at)
        if marker in (0xC0, 0xC1, 0xC2):  # the start of the frame
            return int(width)
        at += 2 + length
    return None
