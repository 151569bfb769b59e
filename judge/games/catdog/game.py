"""CAT-DOG behind the seam: ladders whose letters may move, on the dictionaries of 1993."""

from collections.abc import Hashable

from judge.errors import Fault
from judge.files.tree import Tree
from judge.games.base import Puzzle
from judge.games.dictionary import WordList, dictionary_faults
from judge.games.ladder.game import LadderGame


class CatDog(LadderGame):
    name = "catdog"
    title = "CAT-DOG"
    keys = LadderGame.keys | {"dictionary"}
    classic = False
    usual_count = 10

    def list_faults(self, listed: WordList) -> list[Fault]:
        return dictionary_faults(listed, self.settings.dictionary)

    def secrets_of(self, puzzle: Puzzle) -> dict[str, Hashable]:
        if self.settings.dictionary.shared_with_samples:
            return super().secrets_of(puzzle)
        return {"dictionary": tuple(puzzle.files.values())}

    def draw(self, seed: int, words: list[str]) -> Tree:
        from judge.games.catdog.generator import generate  # no run should wait for this import

        return generate(seed, words)
