"""The wall chart: one page that needs no scripts and no other files."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from judge.report.solving.explanation import explain, summary
from reference_solver.commuting.evidence import ALPHABET, PAIRS, Chart


def chart_page(chart: Chart, source: str) -> str:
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
        explanations={pair: explain(chart, pair) for pair in PAIRS},
    )
