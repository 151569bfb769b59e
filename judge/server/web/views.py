"""What is dear to draw, and is asked for again and again."""

import threading
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from jinja2 import Environment
from markupsafe import Markup

from judge.contest.model import Contest
from judge.errors import JudgeError
from judge.files.blob import Blob
from judge.organising.rules import terms_text
from judge.publishing.evidence import task_of
from judge.publishing.statements import published_statements
from judge.report.as_json import public_json
from judge.report.board import Board
from judge.report.site.pages import as_html, values_for
from judge.report.site.tasks import TaskPages
from judge.server.editions import Edition
from judge.server.live import Kept, Live
from judge.server.offer import Offers
from judge.server.plot import ScorePlot, score_plot
from judge.server.service import Service


class _Drawn(NamedTuple):
    live: Live
    json: Mapping[bool, Kept[bytes]]  # these two by whether the board is frozen
    table: Mapping[bool, Kept[Markup]]
    own_rows: Mapping[str, Kept[Markup]]  # by entrant


class DrawnTasks(NamedTuple):
    front: Markup
    pages: dict[str, tuple[str, Markup]]  # each with its title
    files: dict[str, Blob]  # by their paths


class Views:
    def __init__(self, service: Service, templates: Environment) -> None:
        self._templates = templates
        self._drawn: _Drawn | None = None
        self.offers = Offers(service)
        self._drawing = threading.Lock()
        self._task: tuple[Contest, DrawnTasks] | None = None

    def standings_json(self, live: Live, board: Board) -> bytes:
        kept = self._kept_for(live).json[board.is_frozen]
        return kept.get(board, lambda: public_json(board).encode())

    def standings_table(self, live: Live, board: Board) -> Markup:
        def draw() -> Markup:
            has_plot = not (board.is_frozen or live.edition.live.format.counts_tries)
            return self._table(board, score_plot(live, datetime.now(UTC)) if has_plot else None)

        return self._kept_for(live).table[board.is_frozen].get(board, draw)

    def own_table(self, live: Live, name: str, board: Board) -> Markup:
        kept = self._kept_for(live).own_rows[name]
        return kept.get(board.results.standings, lambda: self._table(board, is_own=True))

    def _table(
        self, board: Board, plot: ScorePlot | None = None, *, is_own: bool = False
    ) -> Markup:
        template = self._templates.get_template("live_table.html.j2")
        values = values_for(board.results)
        return Markup(template.render(values, board=board, linked=False, plot=plot, is_own=is_own))

    def _kept_for(self, live: Live) -> _Drawn:
        """No view is out of date by a whole edition."""
        if (drawn := self._drawn) is None or drawn.live is not live:
            drawn = self._drawn = _Drawn(
                live, defaultdict(Kept), defaultdict(Kept), defaultdict(Kept)
            )
        return drawn

    def task(self, edition: Edition) -> DrawnTasks:
        contest = self.offers.of(edition).contest
        with self._drawing:
            if self._task is None or self._task[0] is not contest:
                self._task = contest, self._drawn_tasks(contest, edition.samples)
            return self._task[1]

    def prepare_task(self, edition: Edition) -> None:
        """So that nobody waits for it at the start. Any fault is told when it is asked for."""
        if not self._drawing.locked():
            with suppress(JudgeError, OSError):
                self.task(edition)

    def _drawn_tasks(self, contest: Contest, samples: Contest) -> DrawnTasks:
        statements, files = published_statements(contest, samples)
        tasks = TaskPages(
            contest.problem_infos(),
            {each.id: task_of(each, statements) for each in contest.problems},
            {each.id: each.settings.limits for each in contest.problems},
            "task",
            "task/{}".format,
        )
        index = self._templates.get_template("tasks.html.j2").render(tasks=tasks, root="./")
        own = self._templates.get_template("own_task.html.j2")
        pages = {
            name: (shown.heading, Markup(own.render(tasks=tasks, shown=shown, root="../")))
            for name, shown in tasks.own_pages.items()
        }
        terms = Markup('<div class="prose terms">{}</div>').format(as_html(terms_text(contest), 0))
        return DrawnTasks(Markup(index) + terms, pages, files)
