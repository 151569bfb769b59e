"""Reading a custom game's puzzles: a YAML file for each, one for many, or NAME.in and NAME.ans."""

import codecs
import copy
import os
import shlex
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Annotated, ClassVar, NamedTuple, get_args

import msgspec

from judge.errors import Fault, InputError, InvalidValueError
from judge.files.blob import Blob, checksums
from judge.files.printable import printable
from judge.files.text import one_line, without_mark
from judge.files.tree import digest_of
from judge.files.yaml import Document, parse_document
from judge.games.answer import display
from judge.games.base import MAX_PUZZLES, MAX_SCORE, STDIN, CheckRequest, GameSettings, Puzzle
from judge.games.custom.tokens import comparison_of
from judge.games.fields import PuzzleFile, blamed, read_puzzle_file, stated_points
from judge.results import Part, whole_if_possible

MAX_MB = 1024  # of one puzzle's files together
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
MAX_FILES = 1000

_OTHER_PARTS = set(get_args(Part)) - {"secret"}  # folders beside the secret puzzles

_NOTHING = Blob.of(b"")

MAX_ARGUMENTS_BYTES = 32 * 1024
_CASES_REPORTED = 5

_Source = Annotated[str, msgspec.Meta(min_length=1, description="a path, or text below a '|'")]


class Material:
    """Reads for one puzzle, within its limits. The bytes are left exactly as they are."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._room = MAX_MB << 20
        self.files: dict[str, Blob] = {}
        self.names: dict[str, str] = {}  # what `files` calls the things that the puzzle listed
        self.visible_files: set[str] = set()
        self.secret_files: set[str] = set()

    def copy(self) -> "Material":
        """For one of several puzzles that share what has been added so far."""
        other = copy.copy(self)
        other.visible_files, other.secret_files = set(self.visible_files), set(self.secret_files)
        return other

    def text(self, stated: str, *, visible: bool) -> Blob:
        """What has a line break is the content itself, and anything else names a file."""
        if "\n" in stated:
            return Blob.of(stated.encode())
        path = self.path(stated)
        if not os.path.lexists(path):
            remedy = "check the path, or to give the text itself, write it below a '|'"
            raise InputError(Fault(path, None, "there is no such file", remedy))
        return self.text_at(path, visible=visible)

    def text_at(self, path: Path, *, visible: bool) -> Blob:
        """An input, or if it is not `visible` an answer."""
        return self._read(path, self.visible_files if visible else self.secret_files)

    def add(self, stated: str) -> None:
        """A file or a folder goes in under its own name."""
        path = self.path(stated)
        if path.name[:1] in ("", "."):
            raise InputError(Fault(path, None, "cannot be given to entries", "use a plain name"))
        if path.name in self.names.values():
            raise InputError(Fault(path, None, "has a namesake among them", "rename one"))
        self.names[stated] = path.name
        for each in files_at(path):
            name = each.relative_to(path.parent).as_posix()
            if not name.isprintable() or "\\" in name:
                raise InputError(Fault(each, None, "its name cannot be passed on", "rename it"))
            if len(self.files) == MAX_FILES:
                raise InputError(Fault(path, None, f"makes over {MAX_FILES} files", "give fewer"))
            self.files[name] = self._read(each, self.visible_files)

    def path(self, stated: str) -> Path:
        return self._folder / stated.replace("\\", "/")

    def _read(self, path: Path, record: set[str]) -> Blob:
        blob = Blob.at(path, max_bytes=MAX_MB << 20)
        self._room -= blob.size
        if self._room < 0:
            problem = f"takes this puzzle's files over {MAX_MB} MB"
            raise InputError(Fault(path, None, problem, "make them smaller"))
        record.add(os.path.realpath(path))
        return blob


def _unmarked(*blobs: Blob | None) -> dict[Blob, Blob]:
    """Those that have a byte-order mark, on which right entries would stumble, each as UTF-8."""
    plain = {
        blob: Blob.read_by(partial(_unmarked_start, blob), sys.maxsize)
        for blob in blobs
        if blob and blob.start(3).startswith(_MARKS)  # other data may be too large to decode
    }
    return {blob: each for blob, each in plain.items() if each != blob}


def _unmarked_start(blob: Blob, size: int) -> Iterator[bytes]:
    yield without_mark(blob.read())[:size]


def files_at(path: Path) -> list[Path]:
    """The file itself, or those beneath the folder that are not hidden."""
    if not os.path.isdir(path):
        return [path]
    inside = [
        each
        for each in sorted(path.rglob("*"))
        if not each.is_dir() and not any(p.startswith(".") for p in each.relative_to(path).parts)
    ]
    if not inside:
        raise InputError(Fault(path, None, "is an empty folder", "fill it, or leave it out"))
    return inside


class _CaseFiles(NamedTuple):
    name: str  # its path without the suffix, with a hyphen for each slash
    folders: tuple[str, ...]  # those that it lies in
    input: Path
    answer: Path | None


def _find_cases(top: Path, but: Collection[Path] = ()) -> Iterator[_CaseFiles]:
    """In `top` and beneath it. `but` has the real paths of files and folders to pass over.

    All are listed before the first is given, so that too many are refused before any is read.
    """

    def refuse(error: OSError) -> None:
        problem = f"cannot be listed ({error.strerror})"
        raise InputError(Fault(error.filename, None, problem, "check the path and its rights"))

    left_out, listed, count = set(map(str, but)), [], 0
    for parent, folders, files in os.walk(top, onerror=refuse):
        real = os.path.realpath(parent)
        folders[:] = sorted(name for name in folders if _counts(real, name, left_out))
        inputs = {k: v for k, v in _with_suffix(files, ".in").items() if _counts(real, v, left_out)}
        if (count := count + len(inputs)) > MAX_PUZZLES:
            raise InputError(Fault(top, None, f"has over {MAX_PUZZLES} puzzles", "remove some"))
        listed.append((Path(parent), inputs, _with_suffix(files, ".ans")))
    for folder, inputs, answers in listed:
        inside = folder.relative_to(top).parts
        for stem, name in sorted(inputs.items()):
            answer = folder / answers[stem] if stem in answers else None
            yield _CaseFiles("-".join((*inside, stem)), inside, folder / name, answer)


def stray_cases(top: Path, used: Collection[str], but: Collection[Path]) -> Iterator[Fault]:
    """What seems meant to be a case and is none, or is secret and seems not meant to be."""
    left_out = set(map(str, but))
    for parent, folders, files in os.walk(top):
        folder, real = Path(parent), os.path.realpath(parent)
        folders[:] = sorted(name for name in folders if _counts(real, name, left_out))
        for name in folders:
            meant = name.lower().removesuffix("s")
            if folder == top and meant in _OTHER_PARTS and not (top / meant).exists():
                yield Fault(folder / name, None, f"is not called {meant}", "rename it")
            elif (folder / name).is_symlink():
                files += (f"{name}/{each.name}" for each in (folder / name).glob("*.in"))
        for name in sorted(files):
            is_data = name.lower().endswith((".in", ".ans")) and _counts(real, name, left_out)
            if is_data and os.path.realpath(folder / name) not in used:
                remedy = "name its folder as 'cases:' in a puzzle file, with NAME.in and NAME.ans"
                yield Fault(folder / name, None, "is part of no puzzle", remedy)


def _counts(real_folder: str, name: str, left_out: Collection[str]) -> bool:
    path = os.path.join(real_folder, name)
    real = os.path.realpath(path) if os.path.islink(path) else path
    return not name.startswith((".", "#", "~", "__MACOSX")) and real not in left_out


def _with_suffix(names: list[str], suffix: str) -> dict[str, str]:
    return {name[: -len(suffix)]: name for name in names if name.lower().endswith(suffix)}


class CustomFile(PuzzleFile, frozen=True, kw_only=True):
    args: str | tuple[str, ...] = ()
    files: str | tuple[str, ...] = ()
    input: _Source | None = None
    answer: _Source | None = None
    cases: Annotated[str, msgspec.Meta(min_length=1, description="a folder")] | None = None
    checker_args: str | tuple[str, ...] | None = None  # None means the contest's
    par: Annotated[float, msgspec.Meta(ge=-MAX_SCORE, le=MAX_SCORE)] | None = None


class CustomPuzzle(Puzzle, frozen=True, kw_only=True):
    streamed: ClassVar[bool] = True

    input: Blob | None  # among `files` too, unless it is only for an interactive checker
    answer: Blob
    checker_args: tuple[str, ...]
    is_case: bool = False  # one of a folder of them
    answer_file: str | None = None  # a case's NAME.ans, if a model answer may write that
    # What programs get in place of the input or the answer. The puzzle is named by those as saved.
    unmarked: Mapping[Blob, Blob] = {}

    @property
    def staged(self) -> Mapping[str, Blob]:
        if self.stdin and self.input and self.input in self.unmarked:
            return {**self.files, self.stdin: self.unmarked[self.input]}
        return self.files

    @property
    def size(self) -> int:
        hidden = self.input.size if self.input and not self.stdin else 0
        return super().size + hidden + self.answer.size

    def check_request(self, output: bytes) -> CheckRequest:
        given = self.input or _NOTHING
        return CheckRequest(
            input=self.unmarked.get(given, given),
            answer=self.unmarked.get(self.answer, self.answer),
            args=self.checker_args,
            display=display(output.rstrip().splitlines()),
        )


def read_puzzles(path: Path, settings: GameSettings) -> dict[Path, CustomPuzzle]:
    document = read_puzzle_file(path, CustomFile, settings)
    if document.value is None:
        raise InputError(*document.faults)
    reader = _Reader(document, document.value, path.parent, settings)
    reader.material.secret_files.add(os.path.realpath(path))
    if document.value.cases is None:
        return {path: reader.single(path.stem)}
    return reader.folder(document.value.cases, path.stem)


def bare_puzzles(
    folder: Path, settings: GameSettings, but: Collection[Path]
) -> dict[Path, CustomPuzzle]:
    document = parse_document(b"", CustomFile, name=folder)
    return _Reader(document, CustomFile(), folder, settings).cases(_find_cases(folder, but), "")


def words_of(stated: str | tuple[str, ...]) -> tuple[str, ...]:
    try:
        words = shlex.split(stated) if isinstance(stated, str) else stated
    except ValueError:
        raise InvalidValueError("ends in a quotation", "close it") from None
    if len(" ".join(words).encode()) > MAX_ARGUMENTS_BYTES:
        problem = f"is over {MAX_ARGUMENTS_BYTES >> 10} KB"
        raise InvalidValueError(problem, "move the data into a file")
    return tuple(words)


def checker_words(stated: str | tuple[str, ...], settings: GameSettings) -> tuple[str, ...]:
    """Without a checker, they must be flags for comparing tokens."""
    words = words_of(stated)
    if settings.checker is None:
        try:
            comparison_of(words)
        except InvalidValueError as error:
            raise InvalidValueError(f"is wrong: {error.problem}", error.remedy) from None
    return words


class _Reader:
    """Reads once what all the puzzles of one YAML file share."""

    def __init__(
        self, document: Document[CustomFile], fields: CustomFile, top: Path, settings: GameSettings
    ) -> None:
        self._document, self._fields, self._settings = document, fields, settings
        self._faults = list(document.faults)
        self.material = Material(top)
        for stated in (fields.files,) if isinstance(fields.files, str) else fields.files:
            with self._faults_at("files"):
                self.material.add(stated)
        self._args = self._checker_args = tuple[str, ...]()
        with self._faults_at("args"):
            self._args = self._with_paths(words_of(fields.args))
        if fields.checker_args is not None:
            with self._faults_at("checker_args"):
                self._checker_args = self._with_paths(checker_words(fields.checker_args, settings))
        else:
            with suppress(InvalidValueError):  # it is reported at its line in contest.yaml
                self._checker_args = self._with_paths(words_of(settings.checker_args))

    def single(self, id_: str) -> CustomPuzzle:
        fields, material = self._fields, self.material
        given, answer = None, _NOTHING
        with self._faults_at("input"):
            if fields.input:
                given = material.text(fields.input, visible=not self._settings.interactive)
        with self._faults_at("answer"):
            if fields.answer:
                answer = material.text(fields.answer, visible=False)
        if not (fields.answer or self._settings.checker):
            remedy = "add 'answer:', or name a checker in contest.yaml"
            self._faults.append(Fault(self._document.name, None, "has no answer", remedy))
        self._raise_faults()
        title = one_line(fields.title or "") or id_
        return self._puzzle(id_, title, fields.group, material, given, answer)

    def folder(self, stated: str, prefix: str) -> dict[Path, CustomPuzzle]:
        for key in ("input", "answer", "par"):
            if getattr(self._fields, key) is not None:
                problem, remedy = f"{key} is for one puzzle, but cases sets many", "remove either"
                self._faults.append(self._document.fault(key, problem=problem, remedy=remedy))
        found: list[_CaseFiles] = []
        with self._faults_at("cases"):
            parts = {self.material.path(name).resolve() for name in _OTHER_PARTS}
            if not (found := list(_find_cases(path := self.material.path(stated), parts))):
                raise InputError(Fault(path, None, "has no NAME.in", "add a file for each case"))
        return self.cases(found, f"{prefix}-")

    def cases(self, cases: Iterable[_CaseFiles], prefix: str) -> dict[Path, CustomPuzzle]:
        puzzles, faults = {}, list[Fault]()
        for case in cases:
            try:
                puzzles[case.input] = self._case(case, prefix + case.name)
            except InputError as error:
                faults += error.faults
        self._faults += faults[:_CASES_REPORTED]
        if rest := faults[_CASES_REPORTED:]:
            problem = f"this and {len(rest) - 1} more cases have faults too"
            self._faults.append(Fault(rest[0].path, None, problem, "mend them all"))
        self._raise_faults()
        return puzzles

    def _case(self, case: _CaseFiles, id_: str) -> CustomPuzzle:
        fields, material = self._fields, self.material.copy()
        is_modelled = self._settings.model_answer and not self._settings.checker
        if not (case.answer or self._settings.checker or is_modelled):
            name, other = case.input.with_suffix(".ans").name, case.input.with_suffix(".out")
            remedy = f"rename {other.name}" if other.exists() else "add it, or name a checker"
            raise InputError(Fault(case.input, None, f"has no {name} beside it", remedy))
        given = material.text_at(case.input, visible=not self._settings.interactive)
        answer = material.text_at(case.answer, visible=False) if case.answer else _NOTHING
        by_folder = (name for name in case.folders if name in self._settings.groups)
        group = fields.group or (next(by_folder, None) if fields.points is None else None)
        title = f"{one_line(fields.title)} {case.name}" if fields.title else id_
        puzzle = self._puzzle(id_, one_line(title)[:200].strip(), group, material, given, answer)
        answer_file = str(case.answer or case.input.with_suffix(".ans")) if is_modelled else None
        return msgspec.structs.replace(puzzle, is_case=True, answer_file=answer_file)

    def _puzzle(
        self,
        id_: str,
        title: str,
        group: str | None,
        material: Material,
        given: Blob | None,
        answer: Blob,
    ) -> CustomPuzzle:
        files = material.files | ({STDIN: given} if given else {})
        par, is_piped = self._fields.par, given and not self._settings.interactive
        return CustomPuzzle(
            id=id_,
            title=title,
            args=self._args,
            files=files if is_piped else material.files,
            stdin=STDIN if is_piped else None,
            par=None if par is None else whole_if_possible(par),
            digest=digest_of(self._args, checksums(files), answer.sha256, self._checker_args),
            points=stated_points(self._fields),
            group=group,
            answer_bytes=0 if self._settings.checker else answer.size,
            visible_files=frozenset(material.visible_files),
            secret_files=frozenset(material.secret_files),
            input=given,
            answer=answer,
            unmarked=_unmarked(given, answer),
            checker_args=self._checker_args,
        )

    def _with_paths(self, words: Iterable[str]) -> tuple[str, ...]:
        """An argument that names one of `files` becomes its path in the sandbox."""
        own = (*self.material.files, *self.material.names.values())
        names = self.material.names | {name: name for name in own}
        return tuple(f"{{puzzle}}/{names[word]}" if word in names else word for word in words)

    def _raise_faults(self) -> None:
        if self._faults:
            raise InputError(*self._faults)

    @contextmanager
    def _faults_at(self, key: str) -> Iterator[None]:
        try:
            yield
        except InvalidValueError as error:
            problem = printable(f"{key} {error.problem}")
            self._faults.append(self._document.fault(key, problem=problem, remedy=error.remedy))
        except InputError as error:
            self._faults += blamed(self._document, key, error)
