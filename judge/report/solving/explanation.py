"""Proofs and witnesses put into words, for the terminal and the page alike."""

from typing import Literal, NamedTuple

from judge.report.solving.examples import WordIndex
from judge.report.solving.refutation import WITNESS_MEANING, Refutation, refute
from reference_solver.commuting.evidence import Chart, Equation, Lemma, Proof

Status = Literal["commuting", "not_commuting", "undecided"]


class Row(NamedTuple):
    """One string in a chain of equal ones, split around the part that has just changed."""

    before: str
    changed: str
    after: str
    reason: str
    cites: int | None = None  # the number of an earlier argument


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
    refutation: Refutation | None = None


def status_of(chart: Chart, pair: str) -> Status:
    if pair in chart.proofs:
        return "commuting"
    return "not_commuting" if pair in chart.witnesses else "undecided"


def summary(chart: Chart) -> list[str]:
    lines = [f"Center: {chart.center or 'none'}"]
    if chart.in_doubt:
        lines.append(f"In doubt: {chart.in_doubt} (neither proved to be in it, nor outside it)")
    return lines


def explain(chart: Chart, pair: str, index: WordIndex) -> Explanation:
    letters = f"{pair[0]} and {pair[1]}"
    status = status_of(chart, pair)
    if status == "commuting":
        return Explanation(status, f"{letters} commute", [], _arguments(chart.proofs[pair]))
    if status == "not_commuting":
        refutation = refute(pair, chart.witnesses[pair], index)
        return Explanation(status, f"{letters} do not commute", [WITNESS_MEANING], [], refutation)
    paragraphs = [
        "The search found neither a proof nor a witness within its bounds.",
        WITNESS_MEANING,
    ]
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
        cites = None if anagrams else numbers[old, new]
        reason = f"{old} and {new} are anagrams" if anagrams else f"{old} = {new}"
        before, after = _context(text, result, old, new)
        rows.append(Row(before, new, after, reason, cites))
        text = result
    return rows


def _cancellation(lemma: Lemma) -> str:
    front, back = _context(lemma.start, lemma.steps[-1].result, lemma.left, lemma.right)
    ends = [f"{part} at the {end}" for part, end in ((front, "front"), (back, "back")) if part]
    return f"Cancel {' and '.join(ends)}." if ends else ""


def _context(text: str, result: str, old: str, new: str) -> tuple[str, str]:
    splits = ((text[:i], text[i + len(old) :]) for i in range(len(text)))
    return next((p, q) for p, q in splits if (p + old + q, p + new + q) == (text, result))
