"""The equations that have been proved, each with the lemma that proves it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from reference_solver.commuting.commutation import Commutation, swaps
from reference_solver.commuting.evidence import Equation, Lemma, Proof, Step


class Rewrite(NamedTuple):
    """One use of an equation, in context."""

    before: str
    old: str
    new: str
    after: str
    anagrams: bool = False

    @classmethod
    def of_anagrams(cls, words: Equation) -> "Rewrite":
        return cls("", *words, "", anagrams=True)

    @property
    def source(self) -> str:
        return self.before + self.old + self.after

    @property
    def result(self) -> str:
        return self.before + self.new + self.after


class Ledger:
    def __init__(self) -> None:
        self.commutation = Commutation()
        self.pairs: set[str] = set()  # those that commute
        self._lemmas: dict[Equation, Lemma] = {}
        self._listed: set[Equation] = set()  # those that are just two anagrams, and need no lemma
        self._supports: dict[Equation, int] = {}  # a bit for each lemma of its proof

    def derive(self, rewrites: Sequence[Rewrite]) -> Lemma:
        """Join the rewrites by swaps, and then cancel all that can be cancelled."""
        front, (left, right), back = self.commutation.cancel_neatly(
            rewrites[0].source, rewrites[-1].result
        )
        start = text = front + left + back
        steps: list[Step] = []
        for rewrite in rewrites:
            steps += self._swap_steps(text, rewrite.source)
            text = rewrite.result
            steps.append(self._step(rewrite.old, rewrite.new, text, rewrite.anagrams))
        steps += self._swap_steps(text, front + right + back)
        return Lemma(start, tuple(steps), left, right)

    def proof_size(self, equations: Iterable[Equation]) -> int:
        """How many lemmas it takes to prove all of these, each given as `record` gave it."""
        return self._support(equations).bit_count()

    def record(self, lemma: Lemma) -> Equation:
        """The first proof of an equation stays, so that no proof can come to rest on itself."""
        equation = _either_way(lemma.left, lemma.right)
        if equation not in self._lemmas:
            if lemma.steps == (Step(lemma.left, lemma.right, lemma.right, anagrams=True),):
                self._listed.add(equation)
                self._supports[equation] = 0
            else:
                self._supports[equation] = self._support(_needs(lemma)) | 1 << len(self._lemmas)
            self._lemmas[equation] = lemma
            if len(lemma.left) == 2:
                self.pairs.add(equation[0])
                self.commutation.add(equation[0])
        return equation

    def proof(self, pair: str) -> Proof:
        ordered: dict[Equation, Lemma] = {}
        stack = [(pair, pair[::-1])]
        while stack:
            lemma = self._lemmas[stack[-1]]
            if missing := [need for need in _needs(lemma) if need not in ordered]:
                stack.append(missing[0])
            else:
                ordered[stack.pop()] = lemma
        return tuple(ordered.values())

    def _support(self, equations: Iterable[Equation]) -> int:
        lemmas = 0
        for equation in equations:
            lemmas |= self._supports[equation]
        return lemmas

    def _step(self, old: str, new: str, result: str, anagrams: bool = False) -> Step:
        return Step(old, new, result, anagrams or _either_way(old, new) in self._listed)

    def _swap_steps(self, text: str, goal: str) -> list[Step]:
        return [self._step(two, two[::-1], result) for two, result in swaps(text, goal)]


def _needs(lemma: Lemma) -> Iterator[Equation]:
    return (_either_way(step.old, step.new) for step in lemma.steps if not step.anagrams)


def _either_way(left: str, right: str) -> Equation:
    return (left, right) if left < right else (right, left)
