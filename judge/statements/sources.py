"""What a kit has of a package's statements: the text that readers see, and the files it uses.

A solution or a draft may lie beside them.
"""

import html
import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from judge.contest.model import Package
from judge.contest.package.files import STATEMENT_FOLDERS
from judge.contest.package.notes import without_notes
from judge.contest.package.public import public_blob, public_text, statements
from judge.errors import some_of
from judge.files.blob import Blob
from judge.statements.bounds import done_apart, job_for
from judge.statements.folder import PICTURE_SUFFIXES, WEB_PICTURES, composed
from judge.statements.pruner import Pruned

_MARKUP = (".md", ".html")
_TEX_FILE = re.compile(
    rb"\\(include(?:graphics|svg|pdf)|lstinputlisting|[vV]erbatim[iI]nput"
    rb"|(?:illustration|inputminted)\s*+(?:\[[^\]]{0,200}\])?\{[^{}]{0,40}\})"
    rb"\*?\s*+(?:\[[^\]]{0,200}\])?\s*+"
    rb"(\{(?:[^{}]|\{[^{}]{0,300}+\}){1,300}+\}|[^\s{}\\%]{1,300}+)"
)
_TEX_PICTURE_FOLDERS = re.compile(rb"\\graphicspath\s*+\{((?:\s*+\{[^{}]{1,99}\}){1,9})")
_TEX_QUOTING = re.compile(r'\\detokenize|\\(?=[_&#%$ ])|[{}"]')
_LINK = re.compile(
    rb"(?:\]\(|^[ ]{0,3}\[[^\]\n]{1,99}\]:)\s*+"
    rb"(?:<([^<>\n]{1,999}+)>|((?:\\.|[^\s()\\]|\([^\s()]{0,99}+\)){1,999}+))"
    rb"|(?:src|href)\s*+=\s*+(?:\"([^\"]{1,999}+)\"|'([^']{1,999}+)'|([^\s\"'>]{1,999}+))",
    re.MULTILINE | re.IGNORECASE,
)


class Sources(NamedTuple):
    files: dict[str, Blob]
    warnings: list[str]  # of what is left out


def sources_of(packages: Sequence[Package]) -> list[Sources]:
    """Raises InputError if one is a link to a file that is not public."""
    jobs = [job_for(each, to_prune(each)) for each in packages]
    found = done_apart("judge.statements.pruner", jobs, Pruned)
    return [sources_with(p, each or Pruned()) for p, each in zip(packages, found, strict=True)]


def to_prune(package: Package) -> list[str]:
    """Its statements, and any other text that they may link to."""
    own = statements(package.files)
    markup = (name for name in {*own, *_beside(package)} if name.endswith(_MARKUP))
    return [name for name in own if name.endswith(".tex")] + sorted(markup)


def _beside(package: Package) -> set[str]:
    return {f"{top}/{name}" for top in STATEMENT_FOLDERS for name in package.files.beneath(top)}


def sources_with(package: Package, pruned: Pruned) -> Sources:
    files, own, beside = package.files, statements(package.files), _beside(package)
    public = {name: Blob.of(text.encode()) for name, text in pruned.sources.items()}
    unread = []

    at_the_top = {name for name in files.top_names() if name.lower().endswith(WEB_PICTURES)}
    others = {composed(name): name for name in (beside | at_the_top) - {*own, *public}}
    for name in (to_read := list(own)):
        if not (blob := public.get(name) or _public(package, name, pruned, is_own=name in own)):
            unread.append(name)
            continue
        public[name] = blob
        if name.endswith(".tex"):
            named = _named_in_tex(pruned.expanded.get(name, "").encode())
        else:
            named = _linked(blob.read() if name.endswith(_MARKUP) else b"")
        top = name.partition("/")[0] if "/" in name else ""
        for written in sorted(named):
            if used := others.pop(composed(posixpath.normpath(posixpath.join(top, written))), None):
                to_read.append(used)

    problem = "cannot be worked out, so the kit lacks it"
    warnings = [str(files.fault(name, problem, "`judge verify` says why")) for name in unread]
    if left_out := sorted(beside.intersection(others.values())):
        warnings.append(
            f"{files.path}: the kit leaves out {some_of(left_out)}, which no statement uses; "
            "move any that entrants need into attachments"
        )
    return Sources(public, pruned.warnings + warnings)


def _public(package: Package, name: str, pruned: Pruned, *, is_own: bool) -> Blob | None:
    """None if it cannot be worked out."""
    if (form := posixpath.splitext(name)[1]) not in (".tex", *_MARKUP):
        return public_blob(package.files, name)
    text = public_text(package.files, package.metadata, name, form)  # which says if it is refused
    if form == ".tex":
        return None if is_own else Blob.of(without_notes(text, keep_lines=False))
    if (kept := pruned.markup.get(name)) is None:
        return None
    is_marked = form == ".html" and not kept.isascii()  # it may declare the encoding that it had
    return Blob.of(kept.encode("utf-8-sig" if is_marked else "utf-8"))


def _named_in_tex(text: bytes) -> Iterator[str]:
    """LaTeX may leave out the suffix, and the folders that \\graphicspath names."""
    stated = _TEX_PICTURE_FOLDERS.search(text)
    folders = {"", *map(_from_tex, re.findall(rb"\{[^{}]+", stated[1] if stated else b""))}
    for command, name in set(_TEX_FILE.findall(text)):
        is_text = b"input" in command.lower()
        for folder in ("",) if is_text else folders:
            path = posixpath.join(folder, _from_tex(name))
            for suffix in ("", *((".tex",) if is_text else PICTURE_SUFFIXES)):
                yield from (path + suffix, path + suffix.upper())


def _from_tex(name: bytes) -> str:
    return _TEX_QUOTING.sub("", name.decode(errors="replace")).strip()


def _linked(text: bytes) -> Iterator[str]:
    """In Markdown or HTML. A name may be written as it is, or as a URL."""
    for spellings in set(_LINK.findall(text)):
        written = b"".join(spellings).decode(errors="replace")
        name = html.unescape(re.sub(r"\\(\W|_)", r"\1", written))
        yield from (name, unquote(re.split(r"[?#]", name)[0]))
