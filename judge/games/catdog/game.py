"""CAT-DOG behind the seam: its puzzle files, an entry's arguments, and par."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import msgspec

from judge.errors import Fault, InputError
from judge.files.printable import printable
from judge.files.text import one_line
from judge.files.tree import Digest, File, Tree, digest_of
from judge.files.versioned import FORMAT, Format, load_versioned
from judge.files.yaml import Document
from judge.games.base import Accepted, Game, Puzzle, Rejected
from judge.games.catdog.checker import Ladder, check_ladder
from judge.games.dictionary import (
    WordList,
    dictionary_bytes,
    dictionary_faults,
    fold,
    quoted,
    read_word_list,
)
from judge.results import Objective
from reference_solver import builtin_words, shortest_ladder

_DICTIONARY = "dictionary.txt"

_Path = Annotated[str, msgspec.Meta(min_length=1, description="the path of a word list")]
_Word = Annotated[str, msgspec.Meta(min_length=1, description="a word")]
_Steps = Annotated[int, msgspec.Meta(ge=0, description="the fewest steps, or 0 for no ladder")]


class PuzzleFile(msgspec.Struct, frozen=True, kw_only=True):
    format: Format = FORMAT
    title: Annotated[str, msgspec.Meta(max_length=200)] | None = None
    dictionary: _Path
    start: _Word
    end: _Word
    par: _Steps | None = None


class LadderPuzzle(Puzzle, frozen=True, kw_only=True):
    words: frozenset[str]
    start: str
    end: str


class CatDog(Game):
    name = "catdog"
    title = "CAT-DOG"
    starter_settings = (
        "# For homework: true makes a ladder that is longer than the shortest a wrong answer.\n"
        "require_optimal: false\n"
    )
    objective: Objective = "min"
    unit = "steps"

    def read_puzzle(self, path: Path) -> LadderPuzzle:
        document = load_versioned(path, PuzzleFile)
        faults = list(document.faults)
        if (listed := _read_dictionary(document, path.parent, faults)) is not None:
            faults += _end_faults(document, listed)
            faults += dictionary_faults(listed, self.settings.dictionary)
        fields = document.value
        if fields is None or listed is None:
            raise InputError(*faults)

        start, end = fold(fields.start), fold(fields.end)
        par = 0
        if start != end and len(start) == len(end) and {start, end} <= listed.words:
            par = len(shortest_ladder(listed.words, start, end) or [start]) - 1
            if fields.par not in (None, par):
                truth = f"the shortest ladder has {par} steps" if par else "there is no ladder"
                problem = f"par is {fields.par}, but {truth}"
                remedy = f"write 'par: {par}', or leave it out"
                faults.append(document.fault("par", problem=problem, remedy=remedy))
        if faults:
            raise InputError(*faults)

        tree = Tree({_DICTIONARY: File(dictionary_bytes(listed.words))})
        checker = _checker_digest(), self.settings.require_optimal
        return LadderPuzzle(
            id=path.stem,
            title=one_line(fields.title or f"{start} to {end}"),
            args=(f"{{puzzle}}/{_DICTIONARY}", start, end),
            files=tree,
            par=par,
            key=digest_of(self.name, checker, tree.digest, start, end, par),
            words=listed.words,
            start=start,
            end=end,
        )

    def export(self, puzzle: Puzzle) -> Tree:
        assert isinstance(puzzle, LadderPuzzle)
        words = puzzle.files.files[_DICTIONARY]
        dictionary = f"dictionaries/{hashlib.sha256(words.content).hexdigest()[:12]}.txt"
        fields = {
            "format": 1,
            "title": puzzle.title,
            "dictionary": dictionary,
            "start": puzzle.start,
            "end": puzzle.end,
            "par": puzzle.par,
        }
        # JSON's scalars are YAML too, and no new version of a library will spell them otherwise.
        lines = (f"{key}: {json.dumps(each, ensure_ascii=False)}\n" for key, each in fields.items())
        return Tree({f"{puzzle.id}.yaml": File("".join(lines).encode()), dictionary: words})

    def rules(self) -> str:
        length_rule = (
            "A ladder that is longer than the shortest is a wrong answer."
            if self.settings.require_optimal
            else "A ladder need not be the shortest, but every step counts."
        )
        text = files("judge.games.catdog").joinpath("rules.md").read_text("utf-8")
        sizes = msgspec.structs.asdict(self.settings.dictionary)
        return text.format(**sizes, length_rule=length_rule)

    def check(self, puzzle: Puzzle, output: bytes) -> Accepted | Rejected:
        assert isinstance(puzzle, LadderPuzzle)
        most_steps = puzzle.par if self.settings.require_optimal else None
        ladder = Ladder(
            puzzle.words, puzzle.start, puzzle.end, exists=puzzle.par != 0, most_steps=most_steps
        )
        return check_ladder(ladder, output)

    def leak(self, sample: Puzzle, secret: Puzzle) -> str | None:
        if self.settings.dictionary.shared_with_samples:
            return "words" if sample.key == secret.key else None
        return "dictionary" if sample.files.digest == secret.files.digest else None

    def generate(self, seed: int, words: Iterable[str] | None = None) -> Tree:
        from judge.games.catdog.generator import generate  # no run should wait for this import

        return generate(seed, builtin_words() if words is None else words)


def _read_dictionary(
    document: Document[PuzzleFile], folder: Path, faults: list[Fault]
) -> WordList | None:
    if not (named := document.text("dictionary")):
        return None
    path = folder / named.replace("\\", "/")
    try:
        return read_word_list(path)
    except InputError as error:
        for fault in error.faults:
            if fault.line is None:
                problem = f"the dictionary {printable(str(path))}: {fault.problem}"
                fault = document.fault("dictionary", problem=problem, remedy=fault.remedy)
            faults.append(fault)
        return None


def _end_faults(document: Document[PuzzleFile], listed: WordList) -> Iterator[Fault]:
    ends = {key: fold(text) for key in ("start", "end") if (text := document.text(key))}
    for key, word in ends.items():
        if listed.words and word not in listed.words:
            problem = f"{key} {quoted(word)} is not in {printable(listed.path.name)}"
            yield document.fault(key, problem=problem, remedy="add it there, or pick another word")
    if len(ends) == 2 and ends["start"] == ends["end"]:
        problem = f"start and end are both {quoted(ends['end'])}"
        yield document.fault("end", problem=problem, remedy="pick two different words")


@cache
def _checker_digest() -> Digest:
    """Stored verdicts lapse when the checker changes, with no version number to forget."""
    package = files("judge.games")
    return digest_of([(package / name).read_bytes() for name in ("answer.py", "catdog/checker.py")])
