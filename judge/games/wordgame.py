"""What the games that are played on a dictionary have in common."""

import os
import re
from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Generic, TypeVar

import msgspec

from judge.errors import Fault, InputError
from judge.files.blob import Blob, checksums
from judge.files.printable import printable
from judge.files.text import one_line
from judge.files.tree import Tree, digest_of
from judge.files.yaml import Document
from judge.games.base import STDIN, Accepted, Game, Protocol, Puzzle, Rejected
from judge.games.dictionary import WordList, dictionary_bytes, fold, quoted, read_word_list
from judge.games.fields import PuzzleFile, blamed, puzzle_file, read_puzzle_file, stated_points
from judge.games.free import judge_all, readable
from judge.results import Objective
from reference_solver import builtin_words

DICTIONARY = "dictionary.txt"
_FREE = """
You may print prompts, numbering, arrows, brackets and capitals around the answer, and say "no
solution" or the like, in English, for `none`. Print one answer: if you print several, each must be
right.
"""

Word = Annotated[str, msgspec.Meta(min_length=1, description="a word")]


class WordFile(PuzzleFile, frozen=True, kw_only=True):
    dictionary: Annotated[str, msgspec.Meta(min_length=1, description="the path of a word list")]


F = TypeVar("F", bound=WordFile)
Q = TypeVar("Q")


@dataclass(frozen=True)
class Posed(Generic[Q]):
    """What a game makes of a puzzle file."""

    title: str  # unless the file gives one
    given: Mapping[str, str | int]  # the entry's arguments after the dictionary, by their keys
    question: Q  # all that the checker needs
    par: int = 0


class WordPuzzle(Puzzle, Generic[Q], frozen=True, kw_only=True):
    given: Mapping[str, str | int]
    question: Q


class WordGame(Game, Generic[F, Q]):
    """A subclass has its rules in `rules/NAME.md`."""

    schema: type[F]  # the keys of a puzzle file
    objective: Objective = "min"
    unit = "points"
    scored = False
    keys = frozenset({"protocol"})

    @property
    def picks_answers_out(self) -> bool:
        return self.settings.protocol.output == "free"

    @abstractmethod
    def pose(self, fields: F, words: frozenset[str], document: Document[F]) -> Posed[Q]:
        """Solve a puzzle whose words are all listed. Raises `InputError` if it cannot be set."""

    @abstractmethod
    def judge(self, question: Q, output: bytes) -> Accepted | Rejected:
        """The game's checker."""

    @abstractmethod
    def answers_in(self, question: Q, text: str) -> list[str] | Rejected:
        """Each answer that a free output gives, in the form that `judge` takes."""

    @abstractmethod
    def draw(self, seed: int, words: list[str]) -> Tree:
        """The game's generator, on a sorted list."""

    def word_faults(self, document: Document[F], listed: WordList) -> Iterator[Fault]:
        """What keeps the puzzle from being solved, even if its file has other faults too."""
        if not listed.words:
            yield Fault(listed.path, None, "has no words", "write one word a line")
        for field in msgspec.structs.fields(self.schema):
            word = fold(document.text(field.name) or "")
            if field.type is Word and word and listed.words and word not in listed.words:
                problem = f"{field.name} {quoted(word)} is not in {printable(listed.path.name)}"
                remedy = "add it there, or pick another word"
                yield document.fault(field.name, problem=problem, remedy=remedy)

    def list_faults(self, listed: WordList) -> list[Fault]:
        """What the game holds against a word list as such."""
        return []

    def read_puzzles(self, path: Path) -> dict[Path, WordPuzzle[Q]]:
        document = read_puzzle_file(path, self.schema, self.settings)
        faults = list(document.faults)
        if not (stated := document.text("dictionary")):
            raise InputError(*faults)
        try:
            listed = read_word_list(path.parent / stated.replace("\\", "/"))
        except InputError as error:
            raise InputError(*faults, *blamed(document, "dictionary", error)) from None
        unsolvable = list(self.word_faults(document, listed))
        faults += (*unsolvable, *self.list_faults(listed))
        if document.value is None or unsolvable:
            raise InputError(*dict.fromkeys(faults))
        try:
            posed = self.pose(document.value, listed.words, document)
        except InputError as error:
            raise InputError(*faults, *error.faults) from None
        if faults:
            raise InputError(*faults)

        given = {DICTIONARY: Blob.of(dictionary_bytes(listed.words))}
        protocol, words = self.settings.protocol, tuple(map(str, posed.given.values()))
        is_typed, named = protocol.input == "stdin", protocol.dictionary_name
        typed = {STDIN: Blob.of("".join(f"{word}\n" for word in words).encode())}
        puzzle = WordPuzzle(
            id=path.stem,
            title=one_line(document.value.title or posed.title),
            args=() if is_typed else (f"{{puzzle}}/{DICTIONARY}", *words),
            files=given | typed if is_typed else given,
            stdin=STDIN if is_typed else None,
            copies={named: DICTIONARY} if named else {},
            par=posed.par,
            digest=digest_of(posed.given, checksums(given)),
            points=stated_points(document.value),
            group=document.value.group,
            warnings=tuple(_passed_over(listed)),
            visible_files=frozenset({os.path.realpath(listed.path)}),
            given=posed.given,
            question=posed.question,
        )
        return {path: puzzle}

    def export(self, puzzle: Puzzle) -> dict[str, Blob]:
        assert isinstance(puzzle, WordPuzzle)
        words = puzzle.files[DICTIONARY]
        dictionary = f"dictionaries/{words.sha256[:12]}.txt"
        par = {"par": puzzle.par} if self.scored else {}
        fields = {"dictionary": dictionary, **puzzle.given, **par}
        return {f"{puzzle.id}.yaml": puzzle_file(puzzle, fields), dictionary: words}

    def rules(self) -> str:
        text = files("judge.games").joinpath(f"rules/{self.name}.md").read_text("utf-8")
        return _in_protocol(text, self.settings.protocol)

    def check(self, puzzle: Puzzle, output: bytes) -> Accepted | Rejected:
        assert isinstance(puzzle, WordPuzzle)
        if not self.picks_answers_out:
            return self.judge(puzzle.question, output)
        answers = self.answers_in(puzzle.question, readable(output))
        return judge_all(answers, output, partial(self.judge, puzzle.question))

    def secrets_of(self, puzzle: Puzzle) -> dict[str, Hashable]:
        """A class usually has one dictionary, which everybody knows."""
        return {"words": puzzle.digest}

    def generate(self, seed: int, words: Iterable[str] | None = None) -> Tree:
        return self.draw(seed, sorted(set(builtin_words() if words is None else words)))


def _passed_over(listed: WordList) -> Iterator[str]:
    if first := next(listed.other_lines(), None):
        problem = f"{quoted(first[1])} and any lines like it are passed over"
        yield str(Fault(listed.path, first[0], problem, "a word has only the letters a-z"))


def _in_protocol(rules: str, protocol: Protocol) -> str:
    """A game's rules, which are written for the default, as they hold under this protocol."""
    name = protocol.dictionary_name
    if protocol.input == "stdin":
        command = re.search(r"run as\s+PROGRAM DICTIONARY(.*)", rules)
        assert command, "a word game's rules show its command"
        lines = "".join(f"\n    {word}" for word in command[1].split())
        reads = f", and reads from standard input\n{lines}" if lines else "."
        rules = rules.replace(command[0], f"run with no arguments{reads}")
        file = f"`{name or DICTIONARY}` in the working folder is a file"
        rules = re.sub(r"`DICTIONARY` is the absolute path of a read-only file", file, rules)
    elif name:
        rules += f"\nThe dictionary is also in the working folder, as `{name}`.\n"
    return rules + _FREE * (protocol.output == "free")
