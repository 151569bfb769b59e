"""What is dear to draw, and the same for all who may see it."""

from functools import partial

from jinja2 import Environment
from markupsafe import Markup

from judge.contest.model import Contest
from judge.files.blob import Blob
from judge.organising.rules import terms_text
from judge.publishing.evidence import task_of
from judge.publishing.statements import published_statements
from judge.report.as_json import public_json
from judge.report.board import Board
from judge.report.site.pages import as_html, values_for
from judge.results import Standing
from judge.server.editions import Edition
from judge.server.live import Kept
from judge.server.offer import Offers
from judge.server.score_plot import score_plot
from judge.server.service import Service


class Views:
    def __init__(self, service: Service, templates: Environment) -> None:
        self._service, self._templates = service, templates
        self._json, self._table = Kept[bytes](), Kept[Markup]()
        self._rows = Kept[tuple[dict[str, Standing], dict[str, object]]]()
        self.offers = Offers(service)
        self._task: tuple[Contest, Markup, dict[str, Blob]] | None = None

    def standings_json(self, edition: Edition) -> bytes:
        board = self._service.board(edition)
        return self._json.get(board, lambda: public_json(board).encode())

    def standings_table(self, edition: Edition) -> Markup:
        board = self._service.board(edition)
        return self._table.get(board, partial(self._draw_table, board, edition))

    def standing_of(self, name: str, edition: Edition) -> dict[str, object]:
        """For a template: the entry's `row`, if it has one."""
        results = (board := self._service.board(edition)).results
        rows, values = self._rows.get(
            board,
            lambda: ({row.entry.name: row for row in results.standings}, values_for(results)),
        )
        return values | {"row": rows.get(name)}

    def task(self, edition: Edition) -> tuple[Markup, dict[str, Blob]]:
        """With the statements that are PDFs, by their paths."""
        contest = self.offers.of(edition).contest
        if (task := self._task) is None or task[0] is not contest:
            statements, pdfs = published_statements(contest)
            drawn = self._templates.get_template("tasks.html.j2").render(
                problems=contest.problem_infos(),
                several=bool(contest.rules.problems),
                tasks={each.id: task_of(each, statements) for each in contest.problems},
            )
            terms = Markup('<div class="prose terms">{}</div>').format(
                as_html(terms_text(contest), 0)
            )
            task = self._task = contest, Markup(drawn) + terms, pdfs
        return task[1:]

    def _draw_table(self, board: Board, edition: Edition) -> Markup:
        plot = score_plot(board.results, self._service.records.scores, edition.live_puzzles)
        template = self._templates.get_template("live_table.html.j2")
        values = values_for(board.results)
        return Markup(template.render(values, board=board, linked=False, plot=plot))
