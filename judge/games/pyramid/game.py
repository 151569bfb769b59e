"""`pyramid` behind the seam."""

from judge.files.tree import Tree
from judge.files.yaml import Document
from judge.games.base import Accepted, Rejected
from judge.games.dictionary import fold
from judge.games.free import ChainRule, chains_in
from judge.games.pyramid.checker import Pyramid, check_pyramid, is_step
from judge.games.wordgame import Posed, Word, WordFile, WordGame
from reference_solver import find_pyramid


class PyramidFile(WordFile, frozen=True, kw_only=True):
    start: Word


class PyramidGame(WordGame[PyramidFile, Pyramid]):
    name = "pyramid"
    title = "Word pyramids"
    schema = PyramidFile

    def pose(
        self, fields: PyramidFile, words: frozenset[str], document: Document[PyramidFile]
    ) -> Posed[Pyramid]:
        start = fold(fields.start)
        exists = find_pyramid(words, start) is not None
        return Posed(f"Down from {start}", {"start": start}, Pyramid(words, start, exists))

    def judge(self, question: Pyramid, output: bytes) -> Accepted | Rejected:
        return check_pyramid(question, output)

    def answers_in(self, question: Pyramid, text: str) -> list[str] | Rejected:
        return chains_in(text, ChainRule(question.words, question.start, None, is_step))

    def draw(self, seed: int, words: list[str]) -> Tree:
        from judge.games.pyramid.generator import generate  # no run should wait for this import

        return generate(seed, words)
