"""The site's files. Templates escape everything, so an entrant's text stays text."""

from collections.abc import Iterator
from functools import cache, partial
from importlib.resources import files
from itertools import groupby

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from judge.report import wording
from judge.report.board import Board
from judge.report.site import names, plot
from judge.report.site.comparisons import Marks, head_to_heads
from judge.report.site.tasks import TaskPages
from judge.report.wording import Figures
from judge.results import Line, Outcome, ProblemInfo, Results, Standing
from judge.scoring.formats import format_named
from judge.scoring.numbers import heading, points

ASSETS = ("site.css", "site.js", "task.css", "task.js")
_PAGES = ("task.html", "puzzles.html", "times.html", "judging.html", "index.html")


def site_files(board: Board) -> dict[str, str]:
    """index.html comes last, so that it appears only after all that it links to."""
    templates, rows = _site_environment(), board.results.standings
    problems = board.results.problems
    tasks = TaskPages(problems, board.tasks, board.limits, "task.html", names.task_path)
    shared = values_for(board.results) | {
        "board": board,
        "tasks": tasks,
        "linked": True,
        "open_puzzles": board.revealed or board.results.sample,
    }
    texts = {name: asset(name) for name in ASSETS}
    entry_page = templates.get_template("entry.html.j2")
    for place, (before, row, after) in enumerate(
        zip((None, *rows), rows, (*rows[1:], None), strict=False)
    ):
        texts[names.entry_path(row.entry.name)] = entry_page.render(
            shared, root="../", page="", place=place, row=row, before=before, after=after
        )
    for name, shown in tasks.own_pages.items():
        texts[names.task_path(name)] = templates.get_template("problem.html.j2").render(
            shared, root="../", page="task.html", shown=shown
        )
    for name in _PAGES:
        texts[name] = templates.get_template(f"{name}.j2").render(shared, root="", page=name)
    return texts


def asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def environment(*packages: str) -> Environment:
    """With the site's templates, and those of these packages."""
    made = Environment(
        loader=ChoiceLoader([PackageLoader(each) for each in (*packages, __package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    made.globals.update(
        wording=wording,
        format_named=format_named,
        heading=heading,
        names=names,
        points=points,
        as_html=as_html,
        labelled=_labelled,
        pieces=_pieces,
    )
    return made


@cache
def _site_environment() -> Environment:
    """Compiling the templates takes far longer than filling them in."""
    return environment()


def values_for(results: Results) -> dict[str, object]:
    """What the templates need of any results.

    They also need to know if pages are `linked` to those of entries, and if `open_puzzles`.
    """
    figures = Figures(results)
    marks = Marks(results, figures)
    has_pars = any(puzzle.par is not None for puzzle in results.puzzles)
    return {
        "results": results,
        "field": wording.field(results),
        "scored": figures.has_scores,
        "figures": figures,
        "marks": marks,
        "format": figures.format,
        "several": results.method.has_several_problems,
        "among_rivals": True,
        "any_par": figures.has_scores and has_pars and figures.format.has_par,
        "infos": {info.id: info for info in results.problems},
        "problems": results.problems,
        "tallies": list(marks.tallies()),
        "timed": plot.timed(results.standings),
        "axis": plot.logarithmic_axis(results.standings),
        "close_ups": plot.close_ups(results.standings, results.method.margin),
        "head_to_heads": partial(head_to_heads, results, figures),
        "failure_anchors": partial(_failure_anchors, results),
    }


def _failure_anchors(results: Results, row: Standing) -> dict[str, str]:
    """For each failure that a table names, where on the entry's page it is."""
    anchors, before = {}, 0
    for runs in wording.by_problem(row.entry, results).values():
        failed = ((n, run) for n, (_, run) in enumerate(runs, before + 1) if not run.accepted)
        if (first := next(failed, None)) and not wording.failed_before_running(runs):
            lines = (f"-line-{line.number}" for line in first[1].display if line.faulty)
            anchors[wording.first_failure(runs)] = f"puzzle-{first[0]}{next(lines, '')}"
        before += len(runs)
    return anchors


def _labelled(outcome: Outcome, info: ProblemInfo) -> list[tuple[str, str]]:
    """The parts of an answer, if it has the form that the game asks for."""
    labels = info.answer_labels
    if not labels or len(outcome.display) != 1:
        return []
    parts = outcome.display[0].text.split(maxsplit=len(labels) - 1)
    is_in_form = len(parts) == len(labels) and (len(labels) == 1 or parts[-1].isdigit())
    return list(zip(labels, parts, strict=True)) if is_in_form else []


def _pieces(line: Line) -> Iterator[tuple[str, bool]]:
    """The line in runs of characters, each with whether it is marked."""
    if not line.marks:
        yield line.text, False
        return
    for marked, run in groupby(enumerate(line.text), key=lambda item: item[0] in line.marks):
        yield "".join(character for _, character in run), marked


class _Renderer(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.startswith(("https://", "http://"))


def as_html(markdown: str, levels_above: int = 2) -> Markup:
    """A task, with its headings beneath so many levels of the page's own.

    It may be a stranger's, so no HTML, picture or odd link passes.
    """
    renderer = _Renderer("commonmark", {"html": False}).enable("table").disable("image")
    tokens = renderer.parse(markdown)
    for token in tokens:
        if token.type.startswith("heading"):
            token.tag = f"h{min(6, int(token.tag[1]) + levels_above)}"
        if style := token.attrs.pop("style", None):  # a strict policy allows none inline
            token.attrs["class"] = str(style).replace("text-align:", "to-")
    return Markup(renderer.renderer.render(tokens, renderer.options, {}))
