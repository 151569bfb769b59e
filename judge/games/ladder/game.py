"""Word ladders behind the seam: the puzzle files, and par."""

from collections.abc import Iterator
from typing import Annotated

import msgspec

from judge.errors import Fault, InputError
from judge.files.tree import Tree
from judge.files.yaml import Document
from judge.games.base import Accepted, Rejected
from judge.games.dictionary import WordList, fold, quoted
from judge.games.free import ChainRule, chains_in
from judge.games.ladder.checker import Ladder, check_ladder
from judge.games.wordgame import Posed, Word, WordFile, WordGame
from reference_solver import shortest_ladder

_Steps = Annotated[int, msgspec.Meta(ge=0, description="the fewest steps, or 0 for no ladder")]


class LadderFile(WordFile, frozen=True, kw_only=True):
    start: Word
    end: Word
    par: _Steps | None = None


class LadderGame(WordGame[LadderFile, Ladder]):
    name = "ladder"
    title = "Word ladders"
    starter_settings = (
        "# For homework: true makes a ladder that is longer than the shortest a wrong answer.\n"
        "require_optimal: false\n"
    )
    keys = WordGame.keys | {"require_optimal"}
    unit = "steps"
    scored = True
    schema = LadderFile
    classic = True  # the letters stay in place

    def word_faults(self, document: Document[LadderFile], listed: WordList) -> Iterator[Fault]:
        yield from super().word_faults(document, listed)
        start, end = (fold(document.text(key) or "") for key in ("start", "end"))
        if start and start == end:
            problem = f"start and end are both {quoted(end)}"
            yield document.fault("end", problem=problem, remedy="pick two different words")
        elif len(start) != len(end) and {start, end} <= listed.words:
            problem = f"{quoted(start)} and {quoted(end)} differ in length"
            yield document.fault("end", problem=problem, remedy="pick two words of one length")

    def pose(
        self, fields: LadderFile, words: frozenset[str], document: Document[LadderFile]
    ) -> Posed[Ladder]:
        start, end = fold(fields.start), fold(fields.end)
        par = len(shortest_ladder(words, start, end, classic=self.classic) or [start]) - 1
        if fields.par not in (None, par):
            truth = f"the shortest ladder has {par} steps" if par else "there is no ladder"
            problem = f"par is {fields.par}, but {truth}"
            remedy = f"write 'par: {par}', or leave it out"
            raise InputError(document.fault("par", problem=problem, remedy=remedy))
        most = par if self.settings.require_optimal else None
        ladder = Ladder(words, start, end, exists=par > 0, classic=self.classic, most_steps=most)
        return Posed(f"{start} to {end}", {"start": start, "end": end}, ladder, par)

    def judge(self, question: Ladder, output: bytes) -> Accepted | Rejected:
        return check_ladder(question, output)

    def answers_in(self, question: Ladder, text: str) -> list[str] | Rejected:
        rule = ChainRule(question.words, question.start, question.end, question.is_step)
        return chains_in(text, rule)

    def rules(self) -> str:
        length_rule = (
            "A ladder that is longer than the shortest is a wrong answer."
            if self.settings.require_optimal
            else "A ladder need not be the shortest, but every step counts."
        )
        sizes = msgspec.structs.asdict(self.settings.dictionary)
        return super().rules().format(**sizes, length_rule=length_rule)

    def draw(self, seed: int, words: list[str]) -> Tree:
        from judge.games.ladder.generator import generate  # no run should wait for this import

        return generate(seed, words)
