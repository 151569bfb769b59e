"""What entrants may have of a package: the statement, the attachments and the samples."""

import hashlib
import html
import posixpath
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from urllib.parse import unquote

from judge.contest.model import Package
from judge.contest.package.files import METADATA_FILE, STATEMENT_FOLDERS, PackageFiles
from judge.contest.package.metadata import Metadata, with_constants
from judge.contest.package.notes import without_notes
from judge.entries.policy import EntryRules
from judge.errors import InputError, some_of
from judge.files.blob import Blob
from judge.files.text import without_mark
from judge.games.fields import yaml_file
from judge.results import KitLacks

NOT_JUDGED_FILE = "NOT-JUDGED-HERE.txt"
NOT_JUDGED = "cannot be judged with this kit, since that takes files that are secret"

_NOTICE = b"""Entries for this problem are judged with files that stay with the organiser.
So `judge validate` cannot try one with this kit.
"""
_SHOWN = (
    *(".interaction", ".out"),
    *(".in.statement", ".ans.statement", ".in.download", ".ans.download"),
)
_SAMPLE_SUFFIX = re.compile(r"\.(in|ans|out|interaction)(\.statement|\.download)?$")
_REPLACED_BY = {
    ".in": (".in.download", ".in.statement"),
    ".ans": (".ans.download", ".ans.statement", ".out"),
}
_ON_A_PAGE = {
    "interaction": (".interaction",),
    "input": (".in.statement", ".in", ".in.download"),
    "output": (".ans.statement", ".out", ".ans", ".ans.download"),
}

_STATEMENT = re.compile(r"problem(\.[\w-]+)?\.(tex|md|pdf)")
_AT_THE_TOP = ("problem.pdf", "problem.html", "problem.txt")  # as DOMjudge has them
_PUBLIC = re.compile(
    rf"(attachments|data/sample|{'|'.join(STATEMENT_FOLDERS)})/(?!solution\.)"
    r"|problem\.(pdf|html|txt)\Z"
)
_TEXT_SUFFIXES, _MAX_TEXT_BYTES = (".tex", ".md", ".html"), 4 << 20

_TEX_CONSTANT = re.compile(rb"\\constant\{([a-zA-Z_]\w*)(?:\.(\w+))?\}")
_TEX_FILE = re.compile(
    rb"\\(include(?:graphics|svg|pdf)?|input|lstinputlisting|verbatiminput"
    rb"|illustration\s*+\{[^{}]{0,40}\})"
    rb"\*?\s*+(?:\[[^\]]{0,200}\])?\s*+"
    rb"(\{(?:[^{}]|\{[^{}]{0,300}+\}){1,300}+\}|[^\s{}\\%]{1,300}+)"
)
_TEX_PICTURE_FOLDERS = re.compile(rb"\\graphicspath\s*+\{((?:\s*+\{[^{}]{1,99}\}){1,9})")
_TEX_QUOTING = re.compile(r'\\detokenize|\\(?=[_&#%$ ])|[{}"]')
_WEB_PICTURES = (".png", ".jpg", ".jpeg", ".svg", ".gif", ".webp")
PICTURE_SUFFIXES = (*_WEB_PICTURES, ".pdf", ".eps")
_LINK = re.compile(
    rb"(?:\]\(|^[ ]{0,3}\[[^\]\n]{1,99}\]:)\s*+"
    rb"(?:<([^<>\n]{1,999}+)>|((?:\\.|[^\s()\\]|\([^\s()]{0,99}+\)){1,999}+))"
    rb"|(?:src|href)\s*+=\s*+(?:\"([^\"]{1,999}+)\"|'([^']{1,999}+)'|([^\s\"'>]{1,999}+))",
    re.MULTILINE | re.IGNORECASE,
)


def public_files(samples: Package, title: str, *, is_judged_by_them: bool) -> dict[str, Blob]:
    """A package again. It gives the same verdicts on the samples, or else says that it cannot."""
    files, metadata = samples.files, samples.metadata
    attachments = [f"attachments/{name}" for name in files.beneath("attachments")]
    public, _ = statement_files(samples)
    public |= {name: public_blob(files, name) for name in (*attachments, *_sample_files(samples))}
    needed = (name for name in samples.data_files if not name.endswith(".yaml"))
    has_samples = samples.data.items or count_samples(samples)
    if has_samples and not (is_judged_by_them and public.keys() >= set(needed)):
        public[NOT_JUDGED_FILE] = Blob.of(_NOTICE)
    # The YAML is written afresh, since the package's own has comments and notes for its judges.
    for case in samples.data.cases():
        checker_args = metadata.validator_args(case.arguments("output").get(None, ()))
        keys = {"args": case.args, "output_validator_args": checker_args * is_judged_by_them}
        if any(keys.values()) and f"data/{case.name}.in" in public:
            public[f"data/{case.name}.yaml"] = yaml_file({k: v for k, v in keys.items() if v})
    public[METADATA_FILE] = yaml_file(
        {
            "problem_format_version": metadata.problem_format_version,
            "name": title,
            "allow_file_writing": metadata.may_write_files,
        }
    )
    return public


def kit_lacks(package: Package, rules: EntryRules) -> KitLacks:
    """An included file is in the kit if an attachment is the same."""
    files, metadata = package.files, package.metadata
    samples = [case for case in package.data.cases() if case.name.startswith("sample/")]
    judged = (name for name in _sample_files(package) if name in package.data_files)
    public = _in_kit(package, judged)
    has_interaction = metadata.is_("interactive") or metadata.is_("multi-pass")
    inputs = (
        case.name
        for case in samples
        for given in [(".in", *(f".files/{name}" for name in case.files))]
        if has_interaction or any(f"data/{case.name}{each}" not in public for each in given)
    )
    answers = (case.name for case in samples if f"data/{case.name}.ans" not in public)
    attachments = (f"attachments/{name}" for name in files.beneath("attachments"))
    attached = _in_kit(package, attachments if rules.includes else ())
    known = {blob.sha256 for blob in attached.values()}
    languages = (
        each.title
        for name, tree in rules.includes.items()
        if any(hashlib.sha256(f.content).hexdigest() not in known for f in tree.files.values())
        for each in (rules.known[name], rules.runner_of(rules.known[name], "pypy"))
    )
    return KitLacks(
        inputs=tuple(inputs), answers=tuple(answers), languages=tuple(dict.fromkeys(languages))
    )


def _in_kit(package: Package, names: Iterable[str]) -> dict[str, Blob]:
    """What a kit would be refused for is not in it."""
    public = {}
    with suppress(InputError):
        for name in names:
            with suppress(InputError):
                public[name] = public_blob(package.files, name)
    return public


def count_samples(package: Package) -> int:
    """Those of which entrants get anything."""
    names = (name for name in _sample_files(package) if ".files/" not in name)
    return len({_SAMPLE_SUFFIX.sub("", name) for name in names})


def shown_samples(package: Package) -> list[dict[str, str]]:
    """For each, the file that a page shows as its `interaction`, or its `input` and `output`."""
    public = {name for name in _sample_files(package) if name.startswith("data/sample/")}
    samples = []
    for path in sorted({_SAMPLE_SUFFIX.sub("", name) for name in public if ".files/" not in name}):
        shown = {
            part: found[0]
            for part, suffixes in _ON_A_PAGE.items()
            if (found := [path + each for each in suffixes if path + each in public])
        }
        samples.append({"interaction": shown["interaction"]} if "interaction" in shown else shown)
    return samples


def omissions(package: Package) -> Iterator[str]:
    """Warnings of what an organiser may expect to be public."""
    files, told = package.files, package.files.warnings()
    list(files.beneath("attachments"))
    yield from (each for each in files.warnings() if each not in told)
    if not statements(files):
        yield f"{files.path} has no statement, so the kit has none; add statement/problem.en.md"
    elif left_out := statement_files(package)[1]:
        yield (
            f"{files.path}: the kit leaves out {some_of(left_out)}, which no statement uses; "
            "move any that entrants need into attachments"
        )


def _sample_files(package: Package) -> Iterator[str]:
    present = {f"data/sample/{name}" for name in package.files.beneath("data/sample")}
    yield from (name for name in present if name.endswith(_SHOWN))
    for case in package.data.cases():
        path = f"data/{case.name}"
        yield from (f"{path}.files/{name}" for name in case.files)
        if not (package.metadata.is_("interactive") or f"{path}.interaction" in present):
            for suffix, others in _REPLACED_BY.items():
                if present.isdisjoint(path + other for other in others):
                    yield path + suffix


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


def public_text(
    files: PackageFiles, metadata: Metadata, name: str, form: str, *, keep_lines: bool = False
) -> bytes:
    """With its constants filled in, and without its notes, which are for the judges.

    It is read as a file whose suffix is `form`.
    """
    public_blob(files, name)
    text = without_mark(files.blob(name, max_bytes=_MAX_TEXT_BYTES).read())
    text = without_notes(text, form, keep_lines=keep_lines)
    if form == ".tex":
        return with_constants(files, metadata, name, text, _TEX_CONSTANT)
    return with_constants(files, metadata, name, text) if form == ".md" else text


def statement_files(package: Package) -> tuple[dict[str, Blob], list[str]]:
    """With only the files that they use, since a solution or a draft may lie beside them.

    Also gives the names of those that are left out.
    """
    files, wanted = package.files, statements(package.files)
    beside = {f"{folder}/{name}" for folder in STATEMENT_FOLDERS for name in files.beneath(folder)}
    at_the_top = {name for name in files.top_names() if name.lower().endswith(_WEB_PICTURES)}
    others = {composed(name): name for name in (beside | at_the_top) - set(wanted)}
    public, picture_folders, forms = {}, {""}, dict[str, str]()
    for name in wanted:
        if (form := forms.get(name) or posixpath.splitext(name)[1]) not in _TEXT_SUFFIXES:
            public[name] = public_blob(files, name)
            continue
        public[name] = Blob.of(text := public_text(files, package.metadata, name, form))
        if stated := _TEX_PICTURE_FOLDERS.search(text):
            picture_folders = {"", *map(_from_tex, re.findall(rb"\{[^{}]+", stated[1]))}
        top = name.partition("/")[0] if "/" in name else ""
        named = _named_in_tex(text, picture_folders) if form == ".tex" else _linked(text)
        for written, its_form in sorted(named):
            path = composed(posixpath.normpath(posixpath.join(top, written)))
            if used := others.pop(path, None):
                wanted.append(used)
                forms[used] = its_form
    return public, sorted(beside.intersection(others.values()))


def composed(name: str) -> str:
    """macOS stores the accents of a name apart from their letters."""
    return unicodedata.normalize("NFC", name)


def _named_in_tex(text: bytes, picture_folders: Collection[str]) -> Iterator[tuple[str, str]]:
    """LaTeX may leave out the suffix, and the folders that \\graphicspath names.

    Each name comes with ".tex" if it is read as LaTeX, whatever its suffix.
    """
    for command, name in set(_TEX_FILE.findall(text)):
        is_text = command == b"include" or b"input" in command
        form = ".tex" * (command in (b"input", b"include"))
        for folder in ("",) if is_text else picture_folders:
            path = posixpath.join(folder, _from_tex(name))
            for suffix in ("", *((".tex",) if is_text else PICTURE_SUFFIXES)):
                yield from ((path + each, form) for each in (suffix, suffix.upper()))


def _from_tex(name: bytes) -> str:
    return _TEX_QUOTING.sub("", name.decode(errors="replace")).strip()


def _linked(text: bytes) -> Iterator[tuple[str, str]]:
    """In Markdown or HTML. A name may be written as it is, or as a URL."""
    for spellings in set(_LINK.findall(text)):
        written = b"".join(spellings).decode(errors="replace")
        name = html.unescape(re.sub(r"\\(\W|_)", r"\1", written))
        yield from ((each, "") for each in (name, unquote(re.split(r"[?#]", name)[0])))
