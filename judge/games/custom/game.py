"""The custom game behind the seam. It reads puzzles, and leaves each output to the checker."""

import hashlib
import os
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import msgspec

from judge.errors import Fault, InputError
from judge.files.printable import printable
from judge.files.text import one_line
from judge.files.tree import File, Tree, digest_of
from judge.files.versioned import load_versioned
from judge.files.yaml import Document
from judge.games.answer import display
from judge.games.base import MAX_SCORE, Game, Puzzle, Referral
from judge.games.custom import knapsack
from judge.games.custom.material import Material
from judge.games.fields import PuzzleFile, puzzle_file
from judge.results import Objective, Score

_STDIN = ".input"  # no name in `files` begins with a dot
_MAX_ARGUMENTS_BYTES = 32 * 1024

_Source = Annotated[str, msgspec.Meta(min_length=1, description="a path, or text below a '|'")]


class CustomFile(PuzzleFile, frozen=True, kw_only=True):
    args: str | tuple[str, ...] = ()
    files: str | tuple[str, ...] = ()
    input: _Source | None = None
    answer: _Source | None = None
    checker_args: str | tuple[str, ...] = ()
    par: Annotated[float, msgspec.Meta(ge=-MAX_SCORE, le=MAX_SCORE)] | None = None


class CustomPuzzle(Puzzle, frozen=True, kw_only=True):
    answer: bytes
    checker_args: tuple[str, ...]

    @property
    def input(self) -> bytes:
        return self.files.files[self.stdin].content if self.stdin else b""


class CustomGame(Game):
    name = "custom"
    title = "A contest"
    starter_settings = knapsack.SETTINGS
    keys = frozenset({"checker", "objective", "unit", "task"})

    @property
    def starter_title(self) -> str:
        return knapsack.TITLE

    @property
    def objective(self) -> Objective:
        return self.settings.objective or "min"

    @property
    def unit(self) -> str:
        return one_line(self.settings.unit or "") or "points"

    def read_puzzle(self, path: Path) -> CustomPuzzle:
        document = load_versioned(path, CustomFile)
        faults = list(document.faults)
        if (fields := document.value) is None:
            raise InputError(*faults)
        material = Material(path.parent)
        for stated in (fields.files,) if isinstance(fields.files, str) else fields.files:
            with _faults_at(document, "files", faults):
                material.add(stated)
        args = _arguments(document, "args", fields.args, material, faults)
        checker_args = _arguments(document, "checker_args", fields.checker_args, material, faults)
        files, answer = dict(material.files), b""
        with _faults_at(document, "input", faults):
            if fields.input:
                files[_STDIN] = File(material.text(fields.input, visible=True))
        with _faults_at(document, "answer", faults):
            if fields.answer:
                answer = material.text(fields.answer, visible=False)
        if faults:
            raise InputError(*faults)

        tree = Tree(files)
        return CustomPuzzle(
            id=path.stem,
            title=one_line(fields.title or "") or path.stem,
            args=args,
            files=tree,
            stdin=_STDIN if fields.input else None,
            par=_whole_if_possible(fields.par),
            digest=digest_of(
                args, tree.checksums(), hashlib.sha256(answer).hexdigest(), checker_args
            ),
            visible_files=frozenset(material.visible_files),
            secret_files=frozenset({os.path.realpath(path), *material.secret_files}),
            answer=answer,
            checker_args=checker_args,
        )

    def export(self, puzzle: Puzzle) -> Tree:
        assert isinstance(puzzle, CustomPuzzle)
        given = {name: file for name, file in puzzle.files.files.items() if name != _STDIN}
        sums = "".join(f"{_hash(given[name].content)} {name}\n" for name in sorted(given))
        folder = f"files/{_hash(sums.encode())}"
        files = {f"{folder}/{name}": file for name, file in given.items()}
        fields: dict[str, object] = {
            "title": puzzle.title,
            "args": puzzle.args,
            "files": sorted({f"{folder}/{name.partition('/')[0]}" for name in given}),
            "checker_args": puzzle.checker_args,
        }
        for key, content, is_given in (
            ("input", puzzle.input, puzzle.stdin),
            ("answer", puzzle.answer, puzzle.answer),
        ):
            if is_given:
                fields[key] = name = f"{key}s/{_hash(content)}.txt"
                files[name] = File(content)
        if puzzle.par is not None:
            fields["par"] = puzzle.par
        return Tree({f"{puzzle.id}.yaml": puzzle_file(fields), **files})

    def rules(self) -> str:
        task = (self.settings.task or "The organiser states the task separately.").strip()
        return (
            f"{task}\n\nThe program in `puzzles/checker/` judges and scores what you print on "
            "standard output.\n"
        )

    def check(self, puzzle: Puzzle, output: bytes) -> Referral:
        assert isinstance(puzzle, CustomPuzzle)
        return Referral(
            input=puzzle.input,
            answer=puzzle.answer,
            args=puzzle.checker_args,
            display=display(output.rstrip().splitlines(), lambda _: ()),
        )

    def leak(self, sample: Puzzle, secret: Puzzle) -> str | None:
        same = (sample.args, sample.files.digest) == (secret.args, secret.files.digest)
        return "input" if same else None

    def generate(self, seed: int, words: Iterable[str] | None = None) -> Tree:
        return knapsack.generate(seed)


@contextmanager
def _faults_at(document: Document[CustomFile], key: str, faults: list[Fault]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        for fault in error.faults:
            problem = printable(f"{key}: {fault.path}: {fault.problem}")
            faults.append(document.fault(key, problem=problem, remedy=fault.remedy))


def _arguments(
    document: Document[CustomFile],
    key: str,
    stated: str | tuple[str, ...],
    material: Material,
    faults: list[Fault],
) -> tuple[str, ...]:
    """An argument that names one of `files` becomes its path in the sandbox."""
    try:
        words = shlex.split(stated) if isinstance(stated, str) else stated
    except ValueError:
        faults.append(document.fault(key, problem=f"{key} ends in a quotation", remedy="close it"))
        return ()
    if len(" ".join(words).encode()) > _MAX_ARGUMENTS_BYTES:
        problem = f"{key} is over {_MAX_ARGUMENTS_BYTES >> 10} KB"
        faults.append(document.fault(key, problem=problem, remedy="move the data into a file"))
    own = (*material.files, *material.names.values())
    names = material.names | {name: name for name in own}
    return tuple(f"{{puzzle}}/{names[word]}" if word in names else word for word in words)


def _whole_if_possible(number: float | None) -> Score | None:
    return int(number) if number is not None and number.is_integer() else number


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
