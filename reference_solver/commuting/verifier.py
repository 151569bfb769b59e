"""Checking a chart against the word list. This file is all that a doubter has to read.

A proof may use the three rules and nothing else: listed anagrams are equal, equals replace each
other, and equal ends cancel. A witness is a reading of strings under which listed anagrams agree.
Each kind of reading goes on agreeing when equals are replaced or cancelled, so if it tells ab from
ba, no proof can join them.
"""

from collections.abc import Callable, Iterable
from itertools import combinations

from reference_solver.commuting.evidence import (
    ALPHABET,
    PAIRS,
    Chart,
    Lemma,
    Permutations,
    Projection,
    Proof,
    Weighting,
    Witness,
)


class _Flaw(Exception):
    pass


def verify_chart(words: Iterable[str], chart: Chart) -> list[str]:
    """The flaws in the chart's proofs and witnesses, one for each pair at most."""
    words = list(words)
    anagrams = _anagrams(words)
    listed = set(" ".join(anagrams).split())  # a word without an anagram proves nothing
    flaws = []
    for pair in sorted({*chart.proofs, *chart.witnesses}):
        try:
            _require(pair in PAIRS, "it is not a pair of letters in alphabetical order")
            if pair in chart.proofs:
                _check_proof(pair, chart.proofs[pair], listed)
            if pair in chart.witnesses:
                _check_witness(pair, chart.witnesses[pair], anagrams)
        except _Flaw as flaw:
            flaws.append(f"{pair}: {flaw}")
    return flaws


def _anagrams(words: list[str]) -> tuple[str, str]:
    """Two texts whose lines, taken side by side, link every word to all of its anagrams."""
    firsts: dict[str, str] = {}
    links = [
        (first, word)
        for word in words
        if (first := firsts.setdefault("".join(sorted(word)), word)) != word
    ]
    return "\n".join(first for first, _ in links), "\n".join(word for _, word in links)


def _check_proof(pair: str, proof: Proof, listed: set[str]) -> None:
    proved: set[tuple[str, str]] = set()
    for lemma in proof:
        _check_lemma(lemma, proved, listed)
        proved |= {(lemma.left, lemma.right), (lemma.right, lemma.left)}
    _require((pair, pair[::-1]) in proved, f"the proof does not reach {pair} = {pair[::-1]}")


def _check_lemma(lemma: Lemma, proved: set[tuple[str, str]], listed: set[str]) -> None:
    text = lemma.start
    for old, new, result, anagrams in lemma.steps:
        if anagrams:
            equal = old in listed and new in listed and sorted(old) == sorted(new)
            _require(equal, f"{old} and {new} are not anagrams in the word list")
        else:
            _require((old, new) in proved, f"{old} = {new} is used before it is proved")
        _require(_differ_by(text, result, old, new), f"{old} = {new} does not make {result}")
        text = result
    _require(
        _differ_by(lemma.start, text, lemma.left, lemma.right),
        f"{lemma.start} = {text} does not cancel to {lemma.left} = {lemma.right}",
    )


def _differ_by(text: str, other: str, old: str, new: str) -> bool:
    """Are they the same, but for one `old` in the first where the second has `new`?"""
    return any(
        text.startswith(old, i) and text[:i] + new + text[i + len(old) :] == other
        for i in range(len(text))
    )


def _check_witness(pair: str, witness: Witness, anagrams: tuple[str, str]) -> None:
    letters, read = _reading(witness)
    _require(read(pair) != read(pair[::-1]), f"the witness does not tell {pair} from {pair[::-1]}")
    others = str.maketrans("", "", "".join(set(ALPHABET) - set(letters)))
    lefts, rights = (text.translate(others) for text in anagrams)
    if lefts == rights:
        return
    for line, (left, right) in enumerate(zip(lefts.split("\n"), rights.split("\n"), strict=True)):
        if left != right and read(left) != read(right):
            word, other = (text.split("\n")[line] for text in anagrams)
            raise _Flaw(f"the witness tells {word} from {other}")


def _reading(witness: Witness) -> tuple[str, Callable[[str], object]]:
    """The letters that matter to a witness, and how it reads a string."""
    match witness:
        case Projection(letters):
            return letters, lambda text: [letter for letter in text if letter in letters]
        case Weighting(modulus, weights):
            _require(modulus > 0, "the modulus is not positive")
            return "".join(
                weights
            ), lambda text: sum(weights.get(x + y, 0) for x, y in combinations(text, 2)) % modulus
        case Permutations(places, moves):
            sound = all(sorted(move) == list(range(places)) for move in moves.values())
            _require(sound, "a move is not a permutation")
            return "".join(moves), lambda text: _destinations(text, witness)
    raise _Flaw("the witness is of no known kind")


def _destinations(text: str, witness: Permutations) -> list[int]:
    places = list(range(witness.places))
    for letter in text:
        if letter in witness.moves:
            places = [witness.moves[letter][place] for place in places]
    return places


def _require(condition: bool, flaw: str) -> None:
    if not condition:
        raise _Flaw(flaw)
