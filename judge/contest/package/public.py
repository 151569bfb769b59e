"""What entrants may have of a package: the statement, the attachments and the samples."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from judge.contest.model import Package
from judge.contest.package.files import METADATA_FILE, STATEMENT_FOLDERS, PackageFiles
from judge.contest.package.metadata import Metadata, with_constants
from judge.contest.package.notes import without_notes
from judge.entries.policy import EntryRules
from judge.errors import InputError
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
_MAX_TEXT_BYTES = 4 << 20

_TEX_CONSTANT = re.compile(rb"\\constant\{([a-zA-Z_]\w*)(?:\.(\w+))?\}")


def public_files(samples: Package, title: str, *, is_judged_by_them: bool) -> dict[str, Blob]:
    """A package less its statements. It gives the same verdicts, or else says that it cannot."""
    files, metadata = samples.files, samples.metadata
    attachments = [f"attachments/{name}" for name in files.beneath("attachments")]
    public = {name: public_blob(files, name) for name in (*attachments, *_sample_files(samples))}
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


def public_text(files: PackageFiles, metadata: Metadata, name: str, form: str) -> bytes:
    """With its constants filled in. It is read as a file whose suffix is `form`.

    LaTeX loses its comments here, and keeps its lines' numbers.
    """
    public_blob(files, name)
    text = without_mark(files.blob(name, max_bytes=_MAX_TEXT_BYTES).read())
    text = re.sub(rb"\r(?!\n)", b"\n", text)
    if form == ".tex":
        text = without_notes(text, keep_lines=True)
        return with_constants(files, metadata, name, text, _TEX_CONSTANT)
    return with_constants(files, metadata, name, text) if form == ".md" else text
