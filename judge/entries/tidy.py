"""Undoing what editors and desktops add."""

import codecs
import re
from collections.abc import Collection, Iterable

from judge.entries.errors import BuildError
from judge.files.text import without_mark
from judge.files.tree import File, Tree
from judge.languages.language import Language, language_of

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")  # in the order that make tries them
HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx")
BINARY_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")  # ELF, and two of Mach-O

_CLUTTER = re.compile(
    r"\..*|.*~|#.*#|.*\.(bak|orig|rej|swp|tmp|dsym)|__macosx|__pycache__|thumbs\.db|desktop\.ini"
    r"|(readme|licen[cs]e)(\.(md|txt|rst|html|pdf))?",
    re.IGNORECASE | re.DOTALL,
)
_COPY_NUMBER = re.compile(r"(.+?)(?:-(\d{1,3})| ?\((\d{1,3})\))((?:\.[^./]*)?)", re.DOTALL)


def is_clutter(name: str) -> bool:
    """Whether a file or folder of this name is never part of a program."""
    return _CLUTTER.fullmatch(name) is not None


def without_copy_number(name: str) -> tuple[str, int]:
    """A course site makes `a-1.c` of a second `a.c`, and a browser `a (1).c`. 0 is the first."""
    match = _COPY_NUMBER.fullmatch(name)
    return (match[1] + match[4], int(match[2] or match[3])) if match else (name, 0)


def refuse_clashes(paths: Collection[str]) -> None:
    """Archives allow them, and names that are not Unicode can come to clash once mended."""
    for path in paths:
        parent = path
        while parent := parent.rpartition("/")[0]:
            if parent in paths:
                raise BuildError(f"{parent} is both a file and a folder", "rename one")


def tidied(source: Tree, languages: Iterable[Language]) -> Tree:
    """Programs as Unix tools expect them. Data files stay as they are."""
    known = tuple(languages)
    files = dict(source.files)
    for path, file in source.files.items():
        script = file.content.removeprefix(codecs.BOM_UTF8).startswith(b"#!")
        if script or language_of(path, known):
            files[path] = File(_unix_text(file.content), executable=script)
        elif path.rpartition("/")[2] in MAKEFILES or path.endswith(".mk"):
            files[path] = File(_unix_text(file.content))
    return Tree(files)


def _unix_text(content: bytes) -> bytes:
    # The mark of UTF-8 goes even if what follows is something else: seals name checkers so.
    content = without_mark(content).removeprefix(codecs.BOM_UTF8)
    # Going by the first line spares a script that carries binary data at its end.
    saved_with_crlf = content.partition(b"\n")[0].endswith(b"\r")
    return content.replace(b"\r\n", b"\n") if saved_with_crlf else content
