"""A package's statements as entrants may see them, and the files that they need."""

import posixpath
import re
from collections.abc import Collection, Iterator

from judge.contest.package.files import STATEMENT_FOLDERS, PackageFiles
from judge.contest.package.metadata import with_constants
from judge.contest.package.package import Package
from judge.files.blob import Blob

_STATEMENT = re.compile(r"problem(\.[\w-]+)?\.(tex|md|pdf)")
_PUBLIC = re.compile(rf"(attachments|data/sample|{'|'.join(STATEMENT_FOLDERS)})/(?!solution\.)")
_TEXT_SUFFIXES, _MAX_TEXT_BYTES = (".tex", ".md"), 4 << 20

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
_TEX_FILE = re.compile(
    rb"\\(include(?:graphics|svg|pdf)?|input|lstinputlisting|verbatiminput"
    rb"|illustration\s*+\{[^{}]{0,40}\})"
    rb"\*?\s*+(?:\[[^\]]{0,200}\])?\s*+\{?\s*+([\w./-]+)"
)
_TEX_PICTURE_FOLDERS = re.compile(rb"\\graphicspath\s*+\{((?:\s*+\{[\w./-]{1,99}\}){1,9})")
_PICTURE_SUFFIXES = (".pdf", ".png", ".jpg", ".jpeg", ".eps", ".svg")
_MARKDOWN_FILE = re.compile(
    rb"(?:\]\(\s*+<?|^[ ]{0,3}\[[^\]\n]{1,99}\]:\s*+<?|(?:src|href)=[\"']?)([\w./-]+)", re.M
)


def statements(files: PackageFiles) -> list[str]:
    """One for each language and form, with English first."""
    paths = [
        f"{folder}/{name}"
        for folder in STATEMENT_FOLDERS
        for name in files.names(folder)
        if _STATEMENT.fullmatch(name)
    ]
    return sorted(paths, key=lambda path: path.split(".")[1] not in ("en", "tex", "md", "pdf"))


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
    others, public, picture_folders = beside - set(wanted), {}, {""}
    for name in wanted:
        if not name.endswith(_TEXT_SUFFIXES):
            public[name] = public_blob(files, name)
            continue
        public[name] = Blob.of(text := statement_text(package, name))
        if stated := _TEX_PICTURE_FOLDERS.search(text):
            picture_folders = {"", *re.findall(r"[\w./-]+", stated[1].decode())}
        top = name.partition("/")[0]
        named = _named_in_tex(text, picture_folders) if name.endswith(".tex") else _linked(text)
        used = others.intersection(posixpath.normpath(f"{top}/{each}") for each in named)
        wanted += sorted(used)
        others -= used
    return public, sorted(others)


def _named_in_tex(text: bytes, picture_folders: Collection[str]) -> Iterator[str]:
    """LaTeX may leave out the suffix, and the folders that \\graphicspath names."""
    for command, name in set(_TEX_FILE.findall(text)):
        is_text = command == b"include" or b"input" in command
        for folder in ("",) if is_text else picture_folders:
            for suffix in ("", *((".tex",) if is_text else _PICTURE_SUFFIXES)):
                yield posixpath.join(folder, name.decode() + suffix)


def _linked(markdown: bytes) -> Iterator[str]:
    return (each.decode() for each in _MARKDOWN_FILE.findall(markdown))
