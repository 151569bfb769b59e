"""Gathering an entry's files within the limits, and undoing what editors and desktops add."""

import codecs
import re
from collections.abc import Callable, Collection, Iterable

from judge.entries.errors import BuildError
from judge.entries.policy import EntryPolicy
from judge.files.tree import File, Tree
from judge.languages.language import Language, language_of

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")  # in the order that make tries them
BINARY_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")  # ELF, and two of Mach-O

_CLUTTER = re.compile(
    r"\..*|.*~|#.*#|.*\.(bak|orig|rej|swp|tmp|dsym)|__macosx|__pycache__|thumbs\.db|desktop\.ini"
    r"|(readme|licen[cs]e)(\.(md|txt|rst|html|pdf))?",
    re.IGNORECASE | re.DOTALL,
)
_LEFTOVER_SUFFIXES = (".o", ".obj", ".class", ".pyc", ".exe")


def is_clutter(name: str) -> bool:
    """Whether a file or folder of this name is never part of a program."""
    return _CLUTTER.fullmatch(name) is not None


class Collector:
    """Takes files one by one, and refuses before it holds more than the limits allow."""

    def __init__(self, policy: EntryPolicy) -> None:
        self._policy = policy
        self._files: dict[str, File] = {}
        self._room = policy.source_kb * 1024

    def add(self, path: str, read: Callable[[int], bytes], *, executable: bool) -> None:
        if path in self._files:
            raise BuildError(f"{path} is there twice", "send one copy")
        # Entries arrive as source, and make would take a stale binary for up to date.
        if path.endswith(_LEFTOVER_SUFFIXES) or read(4) in BINARY_MAGIC:
            return
        content = read(self._room + 1)
        self._room -= len(content)
        if self._room < 0:
            raise BuildError(f"the source is over the limit of {self._policy.source_kb} KB")
        if len(self._files) == self._policy.source_files:
            raise BuildError(f"the source is over the limit of {self._policy.source_files} files")
        self._files[path] = File(content, executable)

    def tree(self, *, unwrap: bool = True) -> Tree:
        """The files; with `unwrap`, without the folders that only wrap them."""
        files = self._files
        refuse_clashes(files)
        while (
            unwrap
            and len({path.partition("/")[0] for path in files}) == 1
            and "/" in next(iter(files))
        ):
            files = {path.partition("/")[2]: file for path, file in files.items()}
        return Tree(dict(sorted(files.items())))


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
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", "replace").encode()
    content = content.removeprefix(codecs.BOM_UTF8)
    # Going by the first line spares a script that carries binary data at its end.
    saved_with_crlf = content.partition(b"\n")[0].endswith(b"\r")
    return content.replace(b"\r\n", b"\n") if saved_with_crlf else content
