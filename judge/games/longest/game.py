"""`longest` behind the seam."""

from typing import Annotated

import msgspec

from judge.files.tree import Tree
from judge.files.yaml import Document
from judge.games.base import Accepted, Rejected
from judge.games.free import MOST_ANSWERS, NONE, claims_in, says_none, too_many
from judge.games.longest.checker import Longest, check_longest
from judge.games.wordgame import Posed, WordFile, WordGame


class LongestFile(WordFile, frozen=True, kw_only=True):
    length: Annotated[int, msgspec.Meta(ge=1, le=1000)]


class LongestGame(WordGame[LongestFile, Longest]):
    name = "longest"
    title = "The longest ladder"
    schema = LongestFile
    answer_is_text = True
    answer_labels = ("From", "To", "Steps apart")

    def pose(
        self, fields: LongestFile, words: frozenset[str], document: Document[LongestFile]
    ) -> Posed[Longest]:
        from reference_solver import longest_ladders  # no other game should wait for this import

        length = fields.length
        record = longest_ladders(words, length, classic=True).steps
        return Posed(f"Length {length}", {"length": length}, Longest(words, length, record))

    def judge(self, question: Longest, output: bytes) -> Accepted | Rejected:
        return check_longest(question, output)

    def answers_in(self, question: Longest, text: str) -> list[str] | Rejected:
        """A program may print each record as it finds it. All must be true, and the best counts."""
        claims = claims_in(text, lambda w: len(w) == question.length and w in question.words)
        if len(claims := list(dict.fromkeys(claims))) > MOST_ANSWERS:
            return too_many(f"over {MOST_ANSWERS} pairs of words")
        if not claims:
            return [NONE] * says_none(text)
        measured = [(claim, question.steps_between(claim.start, claim.end)) for claim in claims]
        false = [(claim, steps) for claim, steps in measured if steps not in claim.steps]
        claim, steps = false[0] if false else max(measured, key=lambda each: each[1] or 0)
        return [claim.line(steps)]

    def draw(self, seed: int, words: list[str]) -> Tree:
        from judge.games.longest.generator import generate

        return generate(seed, words)
