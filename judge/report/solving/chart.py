"""The chart of commuting letters, for a terminal and as JSON."""

import textwrap
from collections.abc import Iterator, Sequence

import click

from judge.report.solving.examples import WordIndex, anagrams_to_check
from judge.report.solving.explanation import Argument, Status, explain, status_of, summary
from judge.report.solving.refutation import Example, Refutation
from reference_solver.commuting.evidence import ALPHABET, Chart

_MARKS: dict[Status, str] = {"commuting": ".", "not_commuting": "#", "undecided": "?"}
_WIDTH = 79


def chart_lines(chart: Chart) -> Iterator[str]:
    yield from summary(chart)
    yield ""
    yield "   " + " ".join(ALPHABET)
    for a in ALPHABET:
        marks = (" " if a == b else _MARKS[status_of(chart, min(a + b, b + a))] for b in ALPHABET)
        yield f"{a}  {' '.join(marks)}".rstrip()
    yield ""
    yield f"{_MARKS['commuting']} commute: {len(chart.commuting)}"
    yield f"{_MARKS['not_commuting']} do not: {len(chart.not_commuting)}"
    yield f"{_MARKS['undecided']} undecided: {len(chart.undecided)}"
    yield "A proof shows that a pair commutes, and a witness that no proof can exist."
    yield "Every proof and witness is verified. To read one, add --why and two letters."


def why_lines(chart: Chart, pair: str, words: Sequence[str]) -> Iterator[str]:
    explanation = explain(chart, pair, WordIndex(words))
    yield f"{explanation.headline}."
    for paragraph in explanation.paragraphs:
        yield from _paragraph_lines(paragraph)
    if explanation.refutation:
        yield from _refutation_lines(explanation.refutation)
    for argument in explanation.arguments:
        yield ""
        yield from _argument_lines(argument)


def chart_json(chart: Chart, why: str | None, words: Sequence[str]) -> dict[str, object]:
    answer: dict[str, object] = {
        "center": chart.center,
        "in_doubt": chart.in_doubt,
        "commuting": chart.commuting,
        "not_commuting": chart.not_commuting,
        "undecided": chart.undecided,
    }
    if why:
        evidence = _evidence(chart, why, words)
        answer["why"] = {"pair": why, "status": status_of(chart, why), **evidence}
    return answer


def _evidence(chart: Chart, pair: str, words: Sequence[str]) -> dict[str, object]:
    if proof := chart.proofs.get(pair):
        lemmas = [each._asdict() | {"steps": [s._asdict() for s in each.steps]} for each in proof]
        return {"proof": lemmas}
    if witness := chart.witnesses.get(pair):
        return {
            "witness": {"kind": type(witness).__name__.lower(), **witness._asdict()},
            "anagrams": anagrams_to_check(pair, witness, WordIndex(words)),
        }
    return {}


def _paragraph_lines(paragraph: str) -> list[str]:
    return ["", *textwrap.wrap(paragraph, _WIDTH, break_on_hyphens=False)] if paragraph else []


def _refutation_lines(refutation: Refutation) -> Iterator[str]:
    yield from _paragraph_lines(f"The witness: {refutation.method}")
    yield from _paragraph_lines(refutation.caption)
    for example in refutation.examples:
        yield ""
        yield from _example_lines(example, refutation.letters)
    yield from _paragraph_lines(refutation.left_out)
    yield from _paragraph_lines(refutation.conclusion)


def _example_lines(example: Example, letters: str) -> Iterator[str]:
    for text, value, working in example.readings:
        word = "".join(click.style(c, underline=True) if c in letters else c for c in text)
        yield f"   {word} -> {value}   {working}".rstrip()
    if example.words_left_out:
        yield f"   and {example.words_left_out:,} more"


def _argument_lines(argument: Argument) -> Iterator[str]:
    yield click.style(f"{argument.number}. {argument.claim}", bold=True)
    for row in argument.rows:
        text = row.before + click.style(row.changed, underline=True) + row.after
        reason = f"{row.reason}, by {row.cites}" if row.cites else row.reason
        yield f"   = {text}   {reason}" if reason else f"     {text}"
    if argument.conclusion:
        yield f"   {argument.conclusion}"
