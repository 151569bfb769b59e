"""Proofs and witnesses put into words, for the terminal and the page alike."""

from typing import Literal, NamedTuple

from reference_solver.commuting.evidence import (
    Chart,
    Equation,
    Lemma,
    Permutations,
    Projection,
    Proof,
    Weighting,
    Witness,
)

Status = Literal["commuting", "not_commuting", "undecided"]

_RULES_KEEP_IT = "Replacing and cancelling keep that true of equal strings."


class Row(NamedTuple):
    """One string in a chain of equal ones, split around the part that has just changed."""

    before: str
    changed: str
    after: str
    reason: str


class Argument(NamedTuple):
    number: int
    claim: str
    rows: list[Row]
    conclusion: str  # empty where the chain itself is the claim


class Explanation(NamedTuple):
    status: Status
    headline: str
    paragraphs: list[str]
    arguments: list[Argument]


def status_of(chart: Chart, pair: str) -> Status:
    if pair in chart.proofs:
        return "commuting"
    return "not_commuting" if pair in chart.witnesses else "undecided"


def summary(chart: Chart) -> list[str]:
    lines = [f"Center: {chart.center or 'none'}"]
    if chart.in_doubt:
        lines.append(f"In doubt: {chart.in_doubt} (neither proved to be in it, nor outside it)")
    return lines


def explain(chart: Chart, pair: str) -> Explanation:
    letters = f"{pair[0]} and {pair[1]}"
    status = status_of(chart, pair)
    if status == "commuting":
        return Explanation(status, f"{letters} commute", [], _arguments(chart.proofs[pair]))
    if status == "not_commuting":
        paragraphs = _witness_paragraphs(pair, chart.witnesses[pair])
        return Explanation(status, f"{letters} do not commute", paragraphs, [])
    paragraphs = ["The search found neither a proof nor a witness within its bounds."]
    return Explanation(status, f"{letters} are undecided", paragraphs, [])


def _arguments(proof: Proof) -> list[Argument]:
    numbers: dict[Equation, int] = {}
    arguments = []
    for number, lemma in enumerate(proof, 1):
        claim = f"{lemma.left} = {lemma.right}"
        arguments.append(Argument(number, claim, _rows(lemma, numbers), _cancellation(lemma)))
        numbers[lemma.left, lemma.right] = numbers[lemma.right, lemma.left] = number
    return arguments


def _rows(lemma: Lemma, numbers: dict[Equation, int]) -> list[Row]:
    rows = [Row(lemma.start, "", "", "")]
    text = lemma.start
    for old, new, result, anagrams in lemma.steps:
        if anagrams:
            reason = f"{old} and {new} are anagrams"
        else:
            reason = f"{old} = {new}, by {numbers[old, new]}"
        before, after = _context(text, result, old, new)
        rows.append(Row(before, new, after, reason))
        text = result
    return rows


def _cancellation(lemma: Lemma) -> str:
    front, back = _context(lemma.start, lemma.steps[-1].result, lemma.left, lemma.right)
    ends = [f"{part} at the {end}" for part, end in ((front, "front"), (back, "back")) if part]
    return f"Cancel {' and '.join(ends)}." if ends else ""


def _context(text: str, result: str, old: str, new: str) -> tuple[str, str]:
    splits = ((text[:i], text[i + len(old) :]) for i in range(len(text)))
    return next((p, q) for p, q in splits if (p + old + q, p + new + q) == (text, result))


def _witness_paragraphs(pair: str, witness: Witness) -> list[str]:
    both = pair, pair[::-1]
    match witness:
        case Projection(letters):
            return [
                f"Delete every letter but {' and '.join(letters)}.",
                f"Then any two anagrams in the list read the same. {_RULES_KEEP_IT}",
                "But {} and {} read differently.".format(*both),
            ]
        case Weighting(modulus, weights):
            terms = ", ".join(f"{key} {weight}" for key, weight in sorted(weights.items()))
            first, second = (f"{text} scores {weights.get(text, 0)}" for text in both)
            return [
                "Score a string by adding a weight for every two of its letters, in their order, "
                f"side by side or not. The weights are: {terms}; all others 0.",
                f"Then any two anagrams in the list score the same, modulo {modulus}. "
                + _RULES_KEEP_IT,
                f"But {first} and {second}.",
            ]
        case Permutations(places, moves):
            row = "".join(str(place + 1) for place in range(places))
            terms = ", ".join(f"{c} turns {row} into {_shuffled(row, c, witness)}" for c in moves)
            first, second = (f"{text} makes {_shuffled(row, text, witness)}" for text in both)
            return [
                f"Read a string from left to right as shuffles of {places} cards: {terms}; "
                "the other letters do nothing.",
                f"Then any two anagrams in the list shuffle alike. {_RULES_KEEP_IT}",
                f"But {first} and {second}.",
            ]


def _shuffled(cards: str, text: str, witness: Permutations) -> str:
    for letter in text:
        cards = "".join(card for _, card in sorted(zip(witness.moves[letter], cards, strict=True)))
    return cards
