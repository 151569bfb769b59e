"""`center` behind the seam."""

import re
from collections.abc import Hashable
from itertools import permutations

from judge.errors import InputError
from judge.files.tree import Tree
from judge.files.yaml import Document
from judge.games.base import Accepted, Puzzle, Rejected
from judge.games.center.checker import Center, check_center
from judge.games.free import NONE, says_none
from judge.games.wordgame import Posed, WordFile, WordGame


class CenterGame(WordGame[WordFile, Center]):
    name = "center"
    title = "Commuting letters"
    schema = WordFile
    answer_is_text = True
    answer_labels = ("Letters in the center",)

    def pose(
        self, fields: WordFile, words: frozenset[str], document: Document[WordFile]
    ) -> Posed[Center]:
        # No other game should wait for this import.
        from reference_solver import commuting_letters, verify_chart

        chart = commuting_letters(words)
        problem = ""
        if chart.in_doubt:
            problem = f"the solver cannot settle whether the center has {', '.join(chart.in_doubt)}"
        # The checker cannot find a center afresh, so it takes one only with evidence that holds.
        elif flaws := verify_chart(words, chart):
            problem = f"the solver's evidence for this center is flawed ({flaws[0]})"
        if problem:
            remedy = "use another word list; `judge solve center` shows the open pairs"
            raise InputError(document.fault("dictionary", problem=problem, remedy=remedy))
        pairs = reversed(chart.not_commuting)
        blockers = {letter: other for pair in pairs for letter, other in permutations(pair)}
        return Posed(f"The center of {len(words)} words", {}, Center(blockers))

    def judge(self, question: Center, output: bytes) -> Accepted | Rejected:
        return check_center(question, output)

    def answers_in(self, question: Center, text: str) -> list[str] | Rejected:
        """The letters on the last line, after any colon."""
        line = re.split(r"[\n:=]", text.rstrip())[-1]
        letters = NONE if says_none(line) else " ".join(re.findall(r"[^\W\d_]+", line))
        return [letters] if letters else []

    def secrets_of(self, puzzle: Puzzle) -> dict[str, Hashable]:
        return {"dictionary": puzzle.digest}

    def draw(self, seed: int, words: list[str]) -> Tree:
        from judge.games.center.generator import generate

        return generate(seed, words)
