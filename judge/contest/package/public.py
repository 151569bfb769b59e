"""What entrants may have of a package: the statement, the attachments and the samples."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from judge.contest.package.files import METADATA_FILE
from judge.contest.package.package import Package
from judge.contest.package.statement import public_blob, statement_files, statements
from judge.entries.policy import EntryRules
from judge.errors import InputError
from judge.files.blob import Blob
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
_NAMES_SHOWN = 10
_REPLACED_BY = {
    ".in": (".in.download", ".in.statement"),
    ".ans": (".ans.download", ".ans.statement", ".out"),
}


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
    for case in samples.data.cases():
        checker_args = metadata.validator_args(case.arguments("output").get(None, ()))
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


def kit_lacks(package: Package, rules: EntryRules) -> KitLacks:
    """An included file is in the kit if an attachment is the same."""
    files, metadata = package.files, package.metadata
    samples = [case for case in package.data.cases() if case.name.startswith("sample/")]
    judged = (name for name in _sample_files(package) if name in package.data_files)
    public = _in_kit(package, judged)
    has_dialogue = metadata.is_("interactive") or metadata.is_("multi-pass")
    inputs = (
        case.name
        for case in samples
        for given in [(".in", *(f".files/{name}" for name in case.files))]
        if has_dialogue or any(f"data/{case.name}{each}" not in public for each in given)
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


def omissions(package: Package) -> Iterator[str]:
    """Warnings of what an organiser may expect to be public."""
    files, told = package.files, package.files.warnings()
    list(files.beneath("attachments"))
    yield from (each for each in files.warnings() if each not in told)
    if not statements(files):
        yield f"{files.path} has no statement, so the kit has none; add statement/problem.en.md"
    elif left_out := statement_files(package)[1]:
        more = f" and {len(left_out) - _NAMES_SHOWN} more" * (len(left_out) > _NAMES_SHOWN)
        yield (
            f"{files.path}: the kit leaves out {', '.join(left_out[:_NAMES_SHOWN])}{more}, which "
            "no statement uses; move any that entrants need into attachments"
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


def _yaml(keys: Mapping[str, object]) -> Blob:
    """Written afresh, since the package's own files have comments and notes for its judges."""
    lines = (f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items())
    return Blob.of("".join(lines).encode())
