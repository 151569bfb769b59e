"""`longest` behind the seam."""

from typing import Annotated

import msgspec

from judge.files.tree import Tree
from judge.files.yaml import Document
from judge.games.base import Accepted, Rejected
from judge.games.longest.checker import Longest, check_longest
from judge.games.wordgame import Posed, WordFile, WordGame


class LongestFile(WordFile, frozen=True, kw_only=True):
    length: Annotated[int, msgspec.Meta(ge=1, le=1000)]


class LongestGame(WordGame[LongestFile, Longest]):
    name = "longest"
    title = "The longest ladder"
    schema = LongestFile

    def pose(
        self, fields: LongestFile, words: frozenset[str], document: Document[LongestFile]
    ) -> Posed[Longest]:
        from reference_solver import longest_ladders  # no other game should wait for this import

        length = fields.length
        record = longest_ladders(words, length, classic=True).steps
        return Posed(f"Length {length}", {"length": length}, Longest(words, length, record))

    def judge(self, question: Longest, output: bytes) -> Accepted | Rejected:
        return check_longest(question, output)

    def draw(self, seed: int, words: list[str]) -> Tree:
        from judge.games.longest.generator import generate

        return generate(seed, words)
