"""A package's statements as entrants may see them, and the files that they need."""

import html
import posixpath
import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import suppress
from urllib.parse import unquote

from judge.contest.package.files import STATEMENT_FOLDERS, PackageFiles
from judge.contest.package.metadata import with_constants
from judge.contest.package.package import Package
from judge.errors import InputError
from judge.files.blob import Blob

_STATEMENT = re.compile(r"problem(\.[\w-]+)?\.(tex|md|pdf)")
_AT_THE_TOP = ("problem.pdf", "problem.html", "problem.txt")  # as DOMjudge has them
_PUBLIC = re.compile(
    rf"(attachments|data/sample|{'|'.join(STATEMENT_FOLDERS)})/(?!solution\.)"
    r"|problem\.(pdf|html|txt)\Z"
)
_TEXT_SUFFIXES, _MAX_TEXT_BYTES = (".tex", ".md", ".html"), 4 << 20

_TEX_CONSTANT = re.compile(rb"\\constant\{([a-zA-Z_]\w*)(?:\.(\w+))?\}")
# Each matches a comment, or else in its first group what only looks as if it held one. The % that
# follows text is kept, since it joins two lines.
_TEX_COMMENT = re.compile(
    rb"\\begin\{comment\}.*?(?:\\end\{comment\}|\Z)|^[ \t]*+%[^\n]*\n?"
    rb"|(\\begin\{([vV]erbatim\*?|lstlisting|minted)\}.*?(?:\\end\{\2\}|\Z)"
    rb"|\\(?:verb\*?|lstinline)([^\w\s\[{])[^\n]{0,999}?\3|\\(?:url|href)\{[^}\n]{0,999}|\\.)"
    rb"|(%)[^\n]*",
    re.DOTALL | re.MULTILINE,
)
_MARKDOWN_COMMENT = re.compile(
    rb"(^[ ]{0,3}(?:(`{3,99}+)[^`\n]*+$.*?(?:^[ ]{0,3}\2|\Z)|(~{3,99}+).*?(?:^[ ]{0,3}\3|\Z))"
    rb"|(`{1,9}+)[^\n]{1,999}?\4)|<!--.*?(?:-->|\Z)",
    re.DOTALL | re.MULTILINE,
)
_HTML_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.DOTALL)
_TEX_FILE = re.compile(
    rb"\\(include(?:graphics|svg|pdf)?|input|lstinputlisting|verbatiminput"
    rb"|illustration\s*+\{[^{}]{0,40}\})"
    rb"\*?\s*+(?:\[[^\]]{0,200}\])?\s*+"
    rb"(\{(?:[^{}]|\{[^{}]{0,300}+\}){1,300}+\}|[^\s{}\\%]{1,300}+)"
)
_TEX_PICTURE_FOLDERS = re.compile(rb"\\graphicspath\s*+\{((?:\s*+\{[^{}]{1,99}\}){1,9})")
_TEX_QUOTING = re.compile(r'\\detokenize|\\(?=[_&#%$ ])|[{}"]')
_WEB_PICTURES = (".png", ".jpg", ".jpeg", ".svg", ".gif")
_PICTURE_SUFFIXES = (*_WEB_PICTURES, ".pdf", ".eps")
_LINK = re.compile(
    rb"(?:\]\(|^[ ]{0,3}\[[^\]\n]{1,99}\]:)\s*+"
    rb"(?:<([^<>\n]{1,999}+)>|((?:\\.|[^\s()\\]|\([^\s()]{0,99}+\)){1,999}+))"
    rb"|(?:src|href)\s*+=\s*+(?:\"([^\"]{1,999}+)\"|'([^']{1,999}+)'|([^\s\"'>]{1,999}+))",
    re.MULTILINE | re.IGNORECASE,
)


def statements(files: PackageFiles) -> list[str]:
    """One for each language and form, with English first."""
    paths = [
        f"{folder}/{name}"
        for folder in STATEMENT_FOLDERS
        for name in files.names(folder)
        if _STATEMENT.fullmatch(name)
    ]
    paths.sort(key=lambda path: path.split(".")[1] not in ("en", "tex", "md", "pdf"))
    # Beside a statement of the format's, a text with such a name may be the setter's notes.
    forms = () if any(each.endswith(".pdf") for each in paths) else _AT_THE_TOP[: 1 if paths else 3]
    others = (f"{folder}{name}" for folder in ("problem_statement/", "") for name in forms)
    return paths + [each for each in others if _is_public(files, each)]


def unusable_statements(files: PackageFiles) -> list[str]:
    return [name for name in _AT_THE_TOP if files.has(name) and not _is_public(files, name)]


def _is_public(files: PackageFiles, name: str) -> bool:
    with suppress(InputError):
        return files.is_file(name) and _PUBLIC.match(files.real(name)) is not None
    return False


def public_blob(files: PackageFiles, name: str) -> Blob:
    """Raises InputError if it is a link to a file that is not public itself."""
    if (real := files.real(name)) != name and not _PUBLIC.match(real):
        problem = f"would give away {real}, to which it is a link"
        raise files.error(name, problem, "remove it, or make it a copy if you mean to")
    return files.blob(name)


def statement_text(package: Package, name: str) -> bytes:
    """With its constants filled in, and without its comments, which are for the judges."""
    public_blob(package.files, name)
    text = package.files.blob(name, max_bytes=_MAX_TEXT_BYTES).read()
    if name.endswith((".html", ".txt")):
        return _HTML_COMMENT.sub(b"", text) if name.endswith(".html") else text
    if name.endswith(".tex"):
        text = _TEX_COMMENT.sub(rb"\1\4", text)
        return with_constants(package.files, package.metadata, name, text, _TEX_CONSTANT)
    return with_constants(
        package.files, package.metadata, name, _MARKDOWN_COMMENT.sub(rb"\1", text)
    )


def statement_files(package: Package) -> tuple[dict[str, Blob], list[str]]:
    """With only the files that they use, since a solution or a draft may lie beside them.

    Also gives the names of those that are left out.
    """
    files, wanted = package.files, statements(package.files)
    beside = {f"{folder}/{name}" for folder in STATEMENT_FOLDERS for name in files.beneath(folder)}
    at_the_top = {name for name in files.top_names() if name.lower().endswith(_WEB_PICTURES)}
    others = {_composed(name): name for name in (beside | at_the_top) - set(wanted)}
    public, picture_folders = {}, {""}
    for name in wanted:
        if not name.endswith(_TEXT_SUFFIXES):
            public[name] = public_blob(files, name)
            continue
        public[name] = Blob.of(text := statement_text(package, name))
        if stated := _TEX_PICTURE_FOLDERS.search(text):
            picture_folders = {"", *map(_from_tex, re.findall(rb"\{[^{}]+", stated[1]))}
        top = name.partition("/")[0] if "/" in name else ""
        named = _named_in_tex(text, picture_folders) if name.endswith(".tex") else _linked(text)
        paths = {_composed(posixpath.normpath(posixpath.join(top, each))) for each in named}
        wanted += (others.pop(each) for each in sorted(paths & others.keys()))
    return public, sorted(beside.intersection(others.values()))


def _composed(name: str) -> str:
    """macOS stores the accents of a name apart from their letters."""
    return unicodedata.normalize("NFC", name)


def _named_in_tex(text: bytes, picture_folders: Collection[str]) -> Iterator[str]:
    """LaTeX may leave out the suffix, and the folders that \\graphicspath names."""
    for command, name in set(_TEX_FILE.findall(text)):
        is_text = command == b"include" or b"input" in command
        for folder in ("",) if is_text else picture_folders:
            path = posixpath.join(folder, _from_tex(name))
            for suffix in ("", *((".tex",) if is_text else _PICTURE_SUFFIXES)):
                yield from (path + suffix, path + suffix.upper())


def _from_tex(name: bytes) -> str:
    return _TEX_QUOTING.sub("", name.decode(errors="replace")).strip()


def _linked(text: bytes) -> Iterator[str]:
    """In Markdown or HTML. A name may be written as it is, or as a URL."""
    for spellings in set(_LINK.findall(text)):
        written = b"".join(spellings).decode(errors="replace")
        name = html.unescape(re.sub(r"\\(\W|_)", r"\1", written))
        yield from (name, unquote(re.split(r"[?#]", name)[0]))
