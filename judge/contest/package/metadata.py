"""problem.yaml, in each version of the format."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from judge.contest.package.domjudge import sign_of_domjudge
from judge.contest.package.files import METADATA_FILE, PackageFiles, is_a_note, is_litter
from judge.errors import InputError, InvalidValueError, did_you_mean
from judge.files.blob import Blob
from judge.files.printable import printable
from judge.files.yaml import MAX_BYTES, Document, parse_document
from judge.games.custom.tokens import comparison_of

_LEGACY = ("legacy", "legacy-icpc")
HYBRID_VERSIONS = ("2023-07", "2023-07-draft")  # they may still grade by the legacy keys
_VERSIONS = (*_LEGACY, "2025-09", "2025-09-draft", *HYBRID_VERSIONS, "draft")
_TYPES = ("pass-fail", "scoring", "interactive", "multi-pass", "submit-answer")
_VALIDATION = ("default", "custom", "score", "interactive", "multi-pass")
_CONSTANT = re.compile(rb"\{\{([a-zA-Z_]\w*)(?:\.(\w+))?\}\}")

_MOST_USES = 10_000

_Seconds = Annotated[float, Meta(ge=0.001, le=3600)]
_Factor = Annotated[float, Meta(ge=1, le=100)]
_Count = Annotated[int, Meta(ge=1, le=1_000_000)]
_Output = Annotated[int, Meta(ge=1, le=256)]
_Value = Annotated[str, Meta(max_length=1000)]


class _Multipliers(msgspec.Struct, frozen=True, kw_only=True):
    ac_to_time_limit: _Factor | None = None
    time_limit_to_tle: _Factor | None = None


class PackageLimits(msgspec.Struct, frozen=True, kw_only=True):
    time_limit: _Seconds | None = None
    time_resolution: _Seconds = 1.0
    time_multipliers: _Multipliers = _Multipliers()
    time_multiplier: _Factor | None = None
    time_safety_margin: _Factor | None = None
    memory: _Count | None = None
    output: _Output | None = None
    code: _Count | None = None
    compilation_time: _Seconds | None = None
    compilation_memory: _Count | None = None
    validation_time: _Seconds = 60
    validation_memory: _Count = 2048
    validation_output: _Output = 8
    validation_passes: Annotated[int, Meta(ge=2, le=100)] = 2


class _Grading(msgspec.Struct, frozen=True, kw_only=True):
    objective: Literal["min", "max"] = "max"
    show_test_data_groups: bool = False


class _Stated(msgspec.Struct, frozen=True, kw_only=True):
    problem_format_version: str = "legacy"
    type: str | tuple[str, ...] = "pass-fail"
    name: str | dict[str, str] | None = None
    limits: PackageLimits = PackageLimits()
    validation: str | None = None
    validator_flags: str | None = None
    grading: _Grading = _Grading()
    scoring: _Grading = _Grading()
    languages: str | tuple[str, ...] = "all"
    allow_file_writing: bool | None = None
    constants: dict[str, _Value | dict[str, _Value]] = msgspec.field(default_factory=dict)
    # These bear on no verdict.
    uuid: Any = None
    version: Any = None
    author: Any = None
    credits: Any = None
    source: Any = None
    source_url: Any = None
    license: Any = None
    rights_owner: Any = None
    embargo_until: Any = None
    keywords: Any = None


class Metadata(_Stated, frozen=True, kw_only=True):
    domjudge: bool = False  # is it read as DOMjudge would read it?
    sign_of_domjudge: str | None = None  # what showed that, unless contest.yaml said so

    @property
    def is_legacy(self) -> bool:
        return self.problem_format_version in _LEGACY

    def is_(self, word: str) -> bool:
        """Does `type` or `validation` say so?"""
        return word in (*words(self.type), *words(self.validation))

    @property
    def may_write_files(self) -> bool:
        usual = self.is_legacy and not self.domjudge
        return usual if self.allow_file_writing is None else self.allow_file_writing

    @property
    def uses_its_validators(self) -> bool:
        return self.domjudge or not self.is_legacy or self.is_("custom")

    def validator_args(self, of_case: tuple[str, ...]) -> tuple[str, ...]:
        """Those of a case or its group follow the problem's, or for DOMjudge replace them."""
        return of_case if of_case and self.domjudge else (*words(self.validator_flags), *of_case)

    @property
    def accepted_factor(self) -> float:
        """The time limit is at least so many times the slowest run that must be in time."""
        stated = self.limits.time_multipliers.ac_to_time_limit or self.limits.time_multiplier
        return stated or (5 if self.is_legacy else 2)

    @property
    def too_slow_factor(self) -> float:
        """A submission that must be too slow takes at least so many times the limit."""
        stated = self.limits.time_multipliers.time_limit_to_tle or self.limits.time_safety_margin
        return stated or (2 if self.is_legacy else 1.5)


def with_constants(
    files: PackageFiles,
    metadata: Metadata,
    name: str,
    text: bytes,
    sequence: re.Pattern[bytes] = _CONSTANT,
) -> bytes:
    """`text` is of the file with that name. A sequence that names no constant stays as it is."""
    uses = count(1)

    def value_of(match: re.Match[bytes]) -> bytes:
        stated = metadata.constants.get(match[1].decode(), {})
        variants = stated if isinstance(stated, dict) else {"value": stated}
        if (value := variants.get((match[2] or b"value").decode())) is None:
            return match[0]
        if next(uses) > _MOST_USES:
            raise files.error(name, f"uses constants over {_MOST_USES} times", "use fewer")
        return value.encode()

    return sequence.sub(value_of, text) if metadata.constants else text


def words(stated: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return tuple(stated.split()) if isinstance(stated, str) else stated or ()


def metadata_blob(files: PackageFiles) -> Blob:
    """A package that was made for DOMjudge need have none, but what a reveal publishes must."""
    if files.has(METADATA_FILE):
        return files.blob(METADATA_FILE, max_bytes=MAX_BYTES)
    return Blob.of(b"{}\n")


def read_metadata(files: PackageFiles, domjudge: bool | None) -> Metadata:
    """Raises InputError with every fault, and for all that we do not do.

    `domjudge` is contest.yaml's word on whether to follow DOMjudge.
    """
    content = metadata_blob(files).read()
    document = parse_document(content, _Stated, name=files.place(METADATA_FILE))
    metadata = Metadata(**msgspec.structs.asdict(document.value or _Stated()))
    if domjudge is None:
        is_scored_by_tags = metadata.is_legacy and metadata.is_("scoring")
        sign = sign_of_domjudge(files, is_scoring=is_scored_by_tags)
        metadata = msgspec.structs.replace(metadata, domjudge=bool(sign), sign_of_domjudge=sign)
    else:
        metadata = msgspec.structs.replace(metadata, domjudge=domjudge)
    faults = [
        document.fault(*key.split("."), problem=printable(problem), remedy=remedy)
        for key, problem, remedy in _refusals(metadata, files)
    ]
    if metadata.problem_format_version not in _VERSIONS:
        raise InputError(faults[0])  # its other faults may be keys of that version
    if document.faults or faults:
        raise InputError(*document.faults, *faults)
    return msgspec.structs.replace(metadata, constants=_as_yaml_means(metadata, document))


def _as_yaml_means(metadata: Metadata, document: Document[_Stated]) -> dict[str, Any]:
    """Constants are kept as they were written, but 1_000 without quotes is the number 1000."""

    def meant(value: str | dict[str, str], *keys: str) -> Any:
        if isinstance(value, dict):
            return {key: meant(each, *keys, key) for key, each in value.items()}
        is_number = re.fullmatch(r"-?\d+(_\d+)+", value) and not document.is_quoted(*keys)
        return value.replace("_", "") if is_number else value

    return {name: meant(each, "constants", name) for name, each in metadata.constants.items()}


def _refusals(metadata: Metadata, files: PackageFiles) -> Iterator[tuple[str, str, str]]:
    if (version := metadata.problem_format_version) not in _VERSIONS:
        problem = f"version '{version[:40]}' of the format is not supported"
        yield "problem_format_version", problem, f"use one of {', '.join(_VERSIONS)}"
    for key, known in (("type", _TYPES), ("validation", _VALIDATION)):
        for word in words(getattr(metadata, key)):
            if word not in known:
                remedy = did_you_mean(
                    word, known, f"use {', '.join(w for w in known if w != 'submit-answer')}"
                )
                yield key, f"{key} '{word[:40]}' is not supported", remedy
    if metadata.is_("submit-answer"):
        yield "type", "submit-answer problems are not supported", "this judge runs programs"
    for key, one, other in (("type", "pass-fail", "scoring"), ("validation", "default", "custom")):
        if metadata.is_(one) and metadata.is_(other):
            yield key, f"{key} is both {one} and {other}", "keep one"
    if metadata.validator_flags and not (metadata.is_legacy or metadata.domjudge):
        problem = "validator_flags is only for the legacy version"
        yield "validator_flags", problem, "give output_validator_args in test_group.yaml"
    elif not (metadata.is_("custom") or (metadata.domjudge and _has_a_validator(files))):
        try:
            comparison_of(words(metadata.validator_flags), legacy=metadata.is_legacy)
        except InvalidValueError as error:
            yield "validator_flags", f"validator_flags is wrong: {error.problem}", error.remedy
    limits = metadata.limits
    for old, new in (
        ("time_multiplier", "ac_to_time_limit"),
        ("time_safety_margin", "time_limit_to_tle"),
    ):
        if getattr(limits, old) and getattr(limits.time_multipliers, new):
            yield (
                f"limits.{old}",
                f"{old} is another name for {new}, which is given too",
                "keep one",
            )
    if metadata.is_("score") and not metadata.is_("scoring"):
        yield "validation", "the validator gives scores, but the type is pass-fail", "mend either"
    for key in ("grading", "scoring"):
        if getattr(metadata, key).objective == "min":
            problem = "'objective: min' is not supported"
            yield f"{key}.objective", problem, "have the validator score better answers higher"
    for name, stated in metadata.constants.items():
        if isinstance(stated, dict) and "value" not in stated:
            yield "constants", f"the constant {name[:40]} has no value", "add 'value:'"


def _has_a_validator(files: PackageFiles) -> bool:
    names = (*files.names("output_validator"), *files.names("output_validators"))
    return not all(is_a_note(name) or is_litter(name) for name in names)
