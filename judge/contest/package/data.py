"""The folders of data/: their test cases, each with the settings that it inherits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

import msgspec
from msgspec import Meta

from judge.contest.findings import Findings
from judge.contest.package.files import PackageFiles
from judge.contest.package.metadata import Metadata, with_constants, words
from judge.errors import Fault, InputError, did_you_mean
from judge.files.blob import Blob
from judge.files.yaml import MAX_BYTES, Document, parse_document
from judge.games.base import MAX_PUZZLES, MAX_SCORE
from judge.games.custom.puzzles import MAX_ARGUMENTS_BYTES, MAX_FILES

GROUP_FILES = ("testdata.yaml", "test_group.yaml")
# These are never read, so it does not matter where their links lead.
_NOTES = ("desc", "hint", "png", "jpg", "jpeg", "svg")

_Words: TypeAlias = str | tuple[str, ...]
_Arguments: TypeAlias = _Words | dict[str, _Words | None] | None  # a mapping is by validator
_Score = Annotated[float, Meta(ge=-MAX_SCORE, le=MAX_SCORE)]
_MaxScore: TypeAlias = Annotated[int, Meta(ge=0, le=MAX_SCORE)] | Literal["unbounded"] | None
_Aggregation: TypeAlias = Literal["pass-fail", "sum", "min"] | None


class CaseFile(msgspec.Struct, frozen=True, kw_only=True):
    """The keys that a test case may have, and inherits. Each has had two names."""

    args: _Words | None = None
    input_validator_args: _Arguments = None
    input_validator_flags: _Arguments = None
    output_validator_args: _Arguments = None
    output_validator_flags: _Arguments = None
    # These bear on no verdict.
    input_visualizer_args: Any = None
    output_visualizer_args: Any = None
    full_feedback: Any = None
    hint: Any = None
    description: Any = None


class _DraftScoring(msgspec.Struct, frozen=True, kw_only=True):
    score: _MaxScore = None
    aggregation: _Aggregation = None
    require_pass: _Words | None = None


class GroupFile(CaseFile, frozen=True, kw_only=True):
    on_reject: Literal["break", "continue"] | None = None
    grading: Literal["default", "custom"] | None = None
    grader_flags: str | None = None
    accept_score: _Score | None = None
    reject_score: _Score | None = None
    range: str | None = None

    max_score: _MaxScore = None
    score_aggregation: _Aggregation = None
    require_pass: _Words | None = None
    scoring: _DraftScoring | None = None
    static_validation_score: str | None = None
    static_validator_args: _Words | None = None


Stated: TypeAlias = Mapping[str, tuple[Any, Document[Any]]]  # by key, each with its file
_F = TypeVar("_F", bound=CaseFile)


@dataclass(frozen=True)
class DataCase:
    name: str  # its path in data/, without the suffix
    stated: Stated
    given: Sequence[str]  # the names in its folder of files
    read: Mapping[str, Blob]  # its reader's, which is filled once all the cases are listed

    @property
    def input(self) -> Blob:
        return self.read[f"data/{self.name}.in"]

    @property
    def answer(self) -> Blob:
        return self.read[f"data/{self.name}.ans"]

    @property
    def files(self) -> dict[str, Blob]:
        return {each: self.read[f"data/{self.name}.files/{each}"] for each in self.given}

    @property
    def args(self) -> tuple[str, ...]:
        return words(value_of(self.stated, "args"))

    def arguments(self, kind: Literal["input", "output"]) -> Mapping[str | None, tuple[str, ...]]:
        """By the validator that they are for, which is None if they are for all."""
        stated = value_of(self.stated, f"{kind}_validator_args")
        if not isinstance(stated, dict):
            return {None: words(stated)}
        if isinstance(stated.get("name"), str) and stated.keys() <= {"name", "flags"}:
            return {stated["name"]: words(stated.get("flags"))}
        return {name: words(each) for name, each in stated.items()}


@dataclass(frozen=True)
class DataFolder:
    name: str  # its path in data/
    document: Document[GroupFile] | None  # its own
    stated: Stated
    items: list["DataCase | DataFolder"] = field(default_factory=list)  # none is empty

    def cases(self) -> Iterator[DataCase]:
        for item in self.items:
            yield from item.cases() if isinstance(item, DataFolder) else [item]

    def folders(self) -> Iterator["DataFolder"]:
        yield self
        for item in self.items:
            if isinstance(item, DataFolder):
                yield from item.folders()


def value_of(stated: Stated, key: str, default: Any = None) -> Any:
    return stated[key][0] if key in stated else default


def fault_at(stated: Stated, key: str, problem: str, remedy: str) -> Fault:
    """At the line that states the key, under either of its names."""
    document = stated[key][1]
    key = key if document.states(key) else key.replace("_args", "_flags")
    return document.fault(key, problem=problem, remedy=remedy)


def is_like_a_group_file(name: str) -> bool:
    return "".join(filter(str.isalpha, name.lower())).startswith(("testdata", "testgroup"))


class DataReader:
    """Adds its faults to `findings`. `read` has every file that it has used, by its name."""

    def __init__(self, files: PackageFiles, metadata: Metadata, findings: Findings) -> None:
        self._files, self._metadata, self._findings = files, metadata, findings
        self._faults: list[Fault] = []
        self._strays: list[Fault] = []
        self._unread: list[str] = []
        self._count = 0
        self.read: dict[str, Blob] = {}

    def top(self, *parts: str, with_answers: bool = True) -> DataFolder:
        """data/ with only these of its folders. No other is opened.

        All the cases are listed before any is read, so that too much data is refused at once.
        """
        self._faults, self._strays, self._unread, self._count = [], [], [], 0
        top = self._empty("", {})
        folders = (self._folder(part, top.stated, with_answers) for part in parts)
        top.items.extend(each for each in folders if each.items)
        self.read |= {name: self._files.blob(name) for name in self._unread}
        self._findings.refuse_some(self._faults, "files")
        self._findings.warn_of_some(map(str, self._strays))
        return top

    def _empty(self, name: str, inherited: Stated) -> DataFolder:
        files, path = self._files, f"data/{name}".rstrip("/")
        present = [f"{path}/{each}" for each in GROUP_FILES if files.is_file(f"{path}/{each}")]
        if present[1:]:
            raise files.error(path, f"has both {' and '.join(GROUP_FILES)}", "keep one")
        document = self._document(present[0], GroupFile) if present else None
        return DataFolder(name, document, self._over(inherited, document))

    def _folder(self, name: str, inherited: Stated, with_answers: bool) -> DataFolder:
        files, path = self._files, f"data/{name}"
        folder, names = self._empty(name, inherited), files.names(path)
        present = set(names)
        self._count += sum(each.endswith(".in") for each in names)
        if self._count > MAX_PUZZLES:
            raise files.error("", f"has over {MAX_PUZZLES} test cases", "remove some")
        for own in sorted(names, key=lambda each: each.removesuffix(".in")):
            stem, _, suffix = own.rpartition(".")
            if suffix == "in" and stem:
                try:
                    case = self._case(f"{name}/{stem}", folder.stated, present, with_answers)
                    folder.items.append(case)
                except InputError as error:
                    if error.faults[0].path == files.path:  # the whole package is over a bound
                        raise
                    self._faults += error.faults
            elif suffix in ("ans", "files") and stem:
                if f"{stem}.in" not in present:
                    problem, remedy = f"has no {stem}.in beside it", "add that, or remove this"
                    self._faults.append(files.fault(f"{path}/{own}", problem, remedy))
            elif suffix in ("yaml", "yml") and stem:
                is_a_cases = suffix == "yaml" and f"{stem}.in" in present
                if not (is_a_cases or own in GROUP_FILES):
                    remedy = did_you_mean(own, GROUP_FILES, "call it NAME.yaml, beside NAME.in")
                    is_meant = is_like_a_group_file(own) or f"{stem}.in" in present
                    found = self._findings.traps if is_meant else self._strays
                    found.append(files.fault(f"{path}/{own}", "is not read", remedy))
            elif not (stem and suffix in _NOTES) and files.is_folder(f"{path}/{own}"):
                inner = self._folder(f"{name}/{own}", folder.stated, with_answers)
                if inner.items:
                    folder.items.append(inner)
                elif inner.document and not self._faults:
                    problem = "has no test cases, so it is no group"
                    self._strays.append(files.fault(f"{path}/{own}", problem, "add some"))
        return folder

    def _case(self, name: str, stated: Stated, beside: set[str], with_answer: bool) -> DataCase:
        files, path, stem = self._files, f"data/{name}", name.rpartition("/")[2]
        if with_answer and f"{stem}.ans" not in beside:
            raise files.error(f"{path}.in", f"has no {stem}.ans beside it", "add that")
        if f"{stem}.yaml" in beside and f"{stem}.yaml" not in GROUP_FILES:
            stated = self._over(stated, self._document(f"{path}.yaml", CaseFile))
        given = list(files.beneath(f"{path}.files")) if f"{stem}.files" in beside else []
        if len(given) > MAX_FILES:
            raise files.error(f"{path}.files", f"has over {MAX_FILES} files", "give fewer")
        own = (".in", *[".ans"] * with_answer, *(f".files/{each}" for each in given))
        for suffix in own:
            files.weigh(path + suffix)
        self._unread += (path + suffix for suffix in own)
        return DataCase(name, stated, given, self.read)

    def _document(self, name: str, schema: type[_F]) -> Document[_F]:
        self.read[name] = self._files.blob(name, max_bytes=MAX_BYTES)
        content = with_constants(self._files, self._metadata, name, self.read[name].read())
        document = parse_document(content, schema, name=self._files.place(name))
        self._faults += document.faults
        return document

    def _over(self, inherited: Stated, document: Document[_F] | None) -> Stated:
        if document is None or document.value is None:
            return inherited
        own = {
            key.replace("validator_flags", "validator_args"): (value, document)
            for key, value in msgspec.structs.asdict(document.value).items()
            if value is not None
        }
        for key in ("input_validator_flags", "output_validator_flags"):
            if document.states(key) and document.states(other := key.replace("flags", "args")):
                problem = f"{key} is another name for {other}, which is given too"
                self._faults.append(document.fault(key, problem=problem, remedy="keep one"))
        for key, (value, _) in own.items():
            if key.endswith("args") and len(str(value)) > MAX_ARGUMENTS_BYTES:
                problem = f"the arguments are over {MAX_ARGUMENTS_BYTES >> 10} KB"
                self._faults.append(fault_at(own, key, problem, "move the data into a file"))
        return {**inherited, **own}
