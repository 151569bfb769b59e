"""The wall chart: one page that needs no other files.

What is open is named by the address's fragment, so links, Back and reloading need no script.
"""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from judge.report.solving.examples import WordIndex
from judge.report.solving.explanation import Argument, explain, summary
from judge.report.solving.refutation import WITNESS_MEANING
from reference_solver.commuting.evidence import ALPHABET, PAIRS, Chart


def chart_page(chart: Chart, source: str, words: Sequence[str]) -> str:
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
        for cited in {row.cites for row in argument.rows if row.cites}:
            citing[cited].append(argument.number)
    return citing
