"""The chart of commuting letters, for a terminal and as JSON."""

import textwrap
from collections.abc import Iterator

import click

from judge.report.solving.explanation import Argument, Status, explain, status_of, summary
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
    yield "Every proof and witness is verified. To read one, add --why and two letters."


def why_lines(chart: Chart, pair: str) -> Iterator[str]:
    explanation = explain(chart, pair)
    yield f"{explanation.headline}."
    for paragraph in explanation.paragraphs:
        yield ""
        yield from textwrap.wrap(paragraph, _WIDTH)
    for argument in explanation.arguments:
        yield ""
        yield from _argument_lines(argument)


def chart_json(chart: Chart, why: str | None) -> dict[str, object]:
    answer: dict[str, object] = {
        "center": chart.center,
        "in_doubt": chart.in_doubt,
        "commuting": chart.commuting,
        "not_commuting": chart.not_commuting,
        "undecided": chart.undecided,
    }
    if why:
        answer["why"] = {"pair": why, "status": status_of(chart, why), **_evidence(chart, why)}
    return answer


def _evidence(chart: Chart, pair: str) -> dict[str, object]:
    if proof := chart.proofs.get(pair):
        lemmas = [each._asdict() | {"steps": [s._asdict() for s in each.steps]} for each in proof]
        return {"proof": lemmas}
    if witness := chart.witnesses.get(pair):
        return {"witness": {"kind": type(witness).__name__.lower(), **witness._asdict()}}
    return {}


def _argument_lines(argument: Argument) -> Iterator[str]:
    yield click.style(f"{argument.number}. {argument.claim}", bold=True)
    for row in argument.rows:
        text = row.before + click.style(row.changed, underline=True) + row.after
        yield f"   = {text}   {row.reason}" if row.reason else f"     {text}"
    if argument.conclusion:
        yield f"   {argument.conclusion}"
