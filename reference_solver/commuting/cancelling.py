"""Proving pairs by cancelling alone, which settles most of them.

Turning a word into its anagram takes certain swaps of neighbours. If all but one of those are known
to be allowed, cancelling leaves just that one, and it is proved. Pairs are taken in the order of
the size of their proofs, as in Knuth's generalisation of Dijkstra's search, to keep proofs short.
"""

import heapq
from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise

from reference_solver.commuting.evidence import ALPHABET, PAIRS, Equation
from reference_solver.commuting.ledger import Ledger, Rewrite

_MAX_CLASS_FOR_ALL_PAIRS = 16
_PAIR = {a: {b: min(a + b, b + a) for b in ALPHABET} for a in ALPHABET}


def anagram_facts(classes: Iterable[list[str]]) -> list[Equation]:
    """Equations between words that imply all the others, shortest first."""
    ordered = sorted((sorted(set(group)) for group in classes if len(group) > 1), key=_shortest)
    return [couple for group in ordered for couple in _couples(group)]


def cancel_to_the_end(ledger: Ledger, facts: list[Equation]) -> dict[Equation, Equation]:
    """Record every pair that cancelling gives.

    Returns the residues, which are what is left of the facts, each with a fact that leaves it.
    """
    swaps = [_swapped_pairs(*fact) for fact in facts]
    unknown = [len(pairs) for pairs in swaps]
    users: dict[str, list[int]] = {pair: [] for pair in PAIRS}
    for number, pairs in enumerate(swaps):
        for pair in pairs:
            users[pair].append(number)
    ready: list[tuple[int, int, int, str]] = []

    def offer(number: int) -> None:
        for pair in swaps[number]:
            if pair not in ledger.pairs:
                size = ledger.proof_size((p, p[::-1]) for p in swaps[number] if p != pair)
                heapq.heappush(ready, (size, len(swaps[number]), number, pair))

    def learn(pair: str) -> None:
        for number in users[pair]:
            unknown[number] -= 1

    for pair in ledger.pairs:
        learn(pair)
    for number, count in enumerate(unknown):
        if count == 1:
            offer(number)
    while ready:
        *_, number, pair = heapq.heappop(ready)
        if pair not in ledger.pairs:
            ledger.record(ledger.derive([Rewrite.of_anagrams(facts[number])]))
            learn(pair)
            for number in users[pair]:
                if unknown[number] == 1:
                    offer(number)
    residues: dict[Equation, Equation] = {}
    for fact, count in zip(facts, unknown, strict=True):
        if count:
            residues.setdefault(ledger.commutation.cancel(*fact)[1], fact)
    return residues


def _swapped_pairs(word: str, goal: str) -> list[str]:
    """The pair of each of the fewest swaps that turn `word` into `goal`."""
    pairs: list[str] = []
    for letter in goal:
        head, _, tail = word.partition(letter)
        word = head + tail
        if head:
            pairs += map(_PAIR[letter].__getitem__, head)
    return pairs


def _couples(group: list[str]) -> Iterator[Equation]:
    if len(group) <= _MAX_CLASS_FOR_ALL_PAIRS:
        yield from combinations(group, 2)
    else:  # the words that share the longest fronts, and the longest backs
        yield from pairwise(group)
        yield from pairwise(sorted(group, key=lambda word: word[::-1]))


def _shortest(group: list[str]) -> tuple[int, str]:
    return len(group[0]), group[0]
