"""The chart of commuting letters, for a terminal, as JSON and as a page."""

import json
import textwrap
from collections.abc import Iterator, Sequence

import click
from jinja2 import Environment, PackageLoader, StrictUndefined
from msgspec import UNSET, Struct, UnsetType, to_builtins

from judge.report.solving.explanation import (
    WITNESS_MEANING,
    Argument,
    Example,
    Refutation,
    Status,
    WordIndex,
    anagrams_to_check,
    explain,
    status_of,
    summary,
)
from reference_solver.commuting.evidence import ALPHABET, PAIRS, Chart

_MARKS: dict[Status, str] = {"commuting": ".", "not_commuting": "#", "undecided": "?"}
_WIDTH = 79


class _Why(Struct):
    """The solver's own tuples give a lemma and a witness their keys."""

    pair: str
    status: Status
    proof: list[dict[str, object]] | UnsetType = UNSET
    witness: dict[str, object] | UnsetType = UNSET
    anagrams: list[list[str]] | UnsetType = UNSET


class _ChartJson(Struct):
    center: str
    in_doubt: str
    commuting: list[str]
    not_commuting: list[str]
    undecided: list[str]
    why: _Why | UnsetType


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


def chart_json(chart: Chart, why: str | None, words: Sequence[str]) -> str:
    answer = _ChartJson(
        center=chart.center,
        in_doubt=chart.in_doubt,
        commuting=chart.commuting,
        not_commuting=chart.not_commuting,
        undecided=chart.undecided,
        why=_why(chart, why, words) if why else UNSET,
    )
    return json.dumps(to_builtins(answer))


def _why(chart: Chart, pair: str, words: Sequence[str]) -> _Why:
    why = _Why(pair, status_of(chart, pair))
    if proof := chart.proofs.get(pair):
        why.proof = [e._asdict() | {"steps": [step._asdict() for step in e.steps]} for e in proof]
    elif witness := chart.witnesses.get(pair):
        why.witness = {"kind": type(witness).__name__.lower(), **witness._asdict()}
        why.anagrams = anagrams_to_check(pair, witness, WordIndex(words))
    return why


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
    for row in argument.chain:
        text = row.before + click.style(row.changed, underline=True) + row.after
        reason = f"{row.reason}, by {row.cites}" if row.cites else row.reason
        yield f"   = {text}   {reason}" if reason else f"     {text}"
    if argument.conclusion:
        yield f"   {argument.conclusion}"


def chart_page(chart: Chart, source: str, words: Sequence[str]) -> str:
    """It needs no other files. What is open is named by the address's fragment, so links, Back and
    reloading need no script."""
    index = WordIndex(words)
    environment = Environment(
        loader=PackageLoader("judge.report.solving", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html.j2").render(
        alphabet=ALPHABET,
        chart=chart,
        source=source,
        summary=summary(chart),
        explanations={pair: explain(chart, pair, index) for pair in PAIRS},
        citing=_citing,
        witness_meaning=WITNESS_MEANING,
    )


def _citing(arguments: list[Argument]) -> dict[int, list[int]]:
    """For each step of a proof, the later steps that cite it."""
    citing: dict[int, list[int]] = {argument.number: [] for argument in arguments}
    for argument in arguments:
        for cited in {row.cites for row in argument.chain if row.cites}:
            citing[cited].append(argument.number)
    return citing
