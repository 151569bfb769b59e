"""CAT-DOG behind the seam: ladders whose letters may move, on the dictionaries of 1993."""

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

    def list_faults(self, listed: WordList) -> list[Fault]:
        return dictionary_faults(listed, self.settings.dictionary)

    def leak(self, sample: Puzzle, secret: Puzzle) -> str | None:
        if self.settings.dictionary.shared_with_samples:
            return super().leak(sample, secret)
        return "dictionary" if sample.files.digest == secret.files.digest else None

    def draw(self, seed: int, words: list[str]) -> Tree:
        from judge.games.catdog.generator import generate  # no run should wait for this import

        return generate(seed, words)
