"""What entrants may have of a package: the statement, the attachments and the samples."""

import json
import re
from collections.abc import Iterator, Mapping

from judge.contest.package.files import METADATA_FILE, STATEMENT_FOLDERS, PackageFiles
from judge.contest.package.metadata import words
from judge.contest.package.package import Package
from judge.files.blob import Blob

NOT_JUDGED_FILE = "NOT-JUDGED-HERE.txt"
NOT_JUDGED = "cannot be judged with this kit, since that takes files that are secret"

_NOTICE = b"""Entries for this problem are judged with files that stay with the organiser.
So `judge validate` cannot try one with this kit.
"""
_STATEMENT = re.compile(r"problem(\.[\w-]+)?\.(tex|md|pdf)")
_TEXT_SUFFIXES, _MAX_TEXT_BYTES = (".tex", ".md"), 4 << 20
_TEX_CONSTANT = re.compile(rb"\\constant\{([a-zA-Z_]\w*)(?:\.(\w+))?\}")
_TEX_COMMENT = re.compile(rb"(?m)^[ \t]*%(?!%).*\n")
_SHOWN = (
    ".interaction",
    ".out",
    ".in.statement",
    ".ans.statement",
    ".in.download",
    ".ans.download",
)
_REPLACED_BY = {".in": (".in.download",), ".ans": (".ans.download", ".out")}
_SECRET = re.compile(r"(data/(?!sample/)|(submissions|solution|\w+_validators?|include)/)")


def statements(files: PackageFiles) -> list[str]:
    """One for each language, with English first."""
    paths = [
        f"{folder}/{name}"
        for folder in STATEMENT_FOLDERS
        for name in files.names(folder)
        if _STATEMENT.fullmatch(name)
    ]
    return sorted(paths, key=lambda path: path.split(".")[1] not in ("en", "tex", "md"))


def public_files(samples: Package, title: str, *, is_judged_by_them: bool) -> dict[str, Blob]:
    """A package again. It gives the same verdicts on the samples, or else says that it cannot."""
    files, metadata = samples.files, samples.metadata
    attachments = [f"attachments/{name}" for name in files.beneath("attachments")]
    public = {**_statement_files(samples), **{name: files.blob(name) for name in attachments}}
    for name in public:
        if _SECRET.match(files.real(name)):
            problem = f"would give away {files.real(name)}, to which it is a link"
            raise files.error(name, problem, "remove it, or make it a copy if you mean to")
    public |= {name: files.blob(name) for name in _sample_files(samples)}
    needed = (name for name in samples.data_files if not name.endswith(".yaml"))
    if not (is_judged_by_them and samples.data.items and public.keys() >= set(needed)):
        public[NOT_JUDGED_FILE] = Blob.of(_NOTICE)
    flags = words(metadata.validator_flags)
    for case in samples.data.cases():
        checker_args = (*flags, *case.arguments("output").get(None, ()))
        keys = {"args": case.args, "output_validator_args": checker_args * is_judged_by_them}
        if any(keys.values()) and f"data/{case.name}.in" in public:
            public[f"data/{case.name}.yaml"] = _yaml({k: v for k, v in keys.items() if v})
    public[METADATA_FILE] = _yaml(
        {
            "problem_format_version": metadata.problem_format_version,
            "name": title,
            "allow_file_writing": metadata.may_write_files,
        }
    )
    return public


def _statement_files(package: Package) -> dict[str, Blob]:
    """With only the files that it names, since a solution or a draft may lie beside it."""
    files, wanted = package.files, statements(package.files)
    others = [
        f"{folder}/{name}"
        for folder in STATEMENT_FOLDERS
        for name in files.beneath(folder)
        if f"{folder}/{name}" not in wanted and not name.lower().startswith("solution")
    ]
    public = {}
    for name in wanted:
        if not name.endswith(_TEXT_SUFFIXES):
            public[name] = files.blob(name)
            continue
        text = files.blob(name, max_bytes=_MAX_TEXT_BYTES).read()
        if name.endswith(".tex"):
            text = package.metadata.with_constants(_TEX_COMMENT.sub(b"", text), _TEX_CONSTANT)
        else:
            text = package.metadata.with_constants(text)
        public[name] = Blob.of(text)
        named = set(re.findall(rb"[{(\"'=:]\s*(?:\./)?([\w./-]+)", text))
        for other in [each for each in others if named & _spellings(each)]:
            others.remove(other)
            wanted.append(other)
    return public


def _spellings(path: str) -> set[bytes]:
    """LaTeX may leave a suffix out."""
    inner = path.partition("/")[2]
    return {inner.encode(), inner.rpartition(".")[0].encode()}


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


def _yaml(keys: Mapping[str, object]) -> Blob:
    """Written afresh, since the package's own files have comments and notes for its judges."""
    lines = (f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items())
    return Blob.of("".join(lines).encode())
