"""Tables and the leaderboard in 80 columns. Users' text goes in as Text, never as markup."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from rich.align import Align
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from judge.errors import some_of
from judge.report import wording
from judge.report.wording import Figures
from judge.results import EntryReport, Results, Standing, Verdict
from judge.scoring.formats.base import about_full_marks

WIDTH = 80
MARGIN = 8  # of what is said beneath a row
_ANY_WIDTH = 10_000
_ROWS_ON_A_SCREEN = 20
_NAME_COLUMNS = 16  # that a name gets, at least, before other columns do
_TIME_HEADINGS = ("Mean CPU", "95%", "Rounds")
_ERROR = re.compile(r"\berror\b|Error:|undefined reference|multiple definition|\*\*\* (?!Error)")
_ERROR_LENGTH = 200


def console(*, stderr: bool = False) -> Console:
    """Colour only on a terminal, and the same width everywhere unless that is narrower."""
    probe = Console(stderr=stderr)
    width = min(WIDTH, probe.width) if probe.is_terminal else WIDTH
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def plain_text(parts: Iterable[RenderableType]) -> str:
    """For a file or a mail: the same bytes whatever the terminal and the environment."""
    file = io.StringIO()
    page = Console(file=file, width=WIDTH, color_system=None, markup=False, emoji=False)
    page.print(Group(*parts))
    return "".join(f"{line.rstrip()}\n" for line in file.getvalue().split("\n")[:-1])


@dataclass(frozen=True)
class Indented:
    """Wrapped text with a left margin. Rich's Padding would fill each line with spaces."""

    text: Text | str
    columns: int
    style: str = ""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        text = self.text if isinstance(self.text, Text) else Text(self.text, self.style)
        for line in text.wrap(console, max(1, options.max_width - self.columns), overflow="fold"):
            shifted = Text(" " * self.columns) + line
            shifted.rstrip()
            yield shifted


def lines_of(table: Table, width: int = _ANY_WIDTH) -> list[Text]:
    """Laid out, without the spaces that Rich fills each line with."""
    page = Console(width=width, height=1, legacy_windows=False)
    lines = [
        Text.assemble(*((part.text, part.style or "") for part in line))
        for line in page.render_lines(table, pad=False)
    ]
    for line in lines:
        line.rstrip()
    return lines


class TableRow(NamedTuple):
    cells: Sequence[str]
    style: str = ""
    notes: Sequence[RenderableType] = ()  # beneath it, across all the columns


@dataclass(frozen=True)
class NamedRows:
    """A table in which one column has names. Only they are ever cut to make it fit."""

    rows: Sequence[TableRow]
    name_column: int
    justify: Literal["left", "right"] = "left"  # the columns after it

    def least_width(self, longest_name: int = _NAME_COLUMNS) -> int:
        columns = zip(*(row.cells for row in self.rows), strict=True)
        widest = TableRow([max(column, key=cell_len) for column in columns])
        return Console(width=_ANY_WIDTH).measure(self._table([widest], longest_name)).maximum

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        lines = lines_of(self._table(self.rows), max(WIDTH, self.least_width()))
        for row, line in zip(self.rows, lines, strict=True):
            yield line
            if (name := row.cells[self.name_column].strip()) not in line.plain:
                yield Indented(f"in full: {name}", MARGIN, "dim")
            yield from row.notes

    def _table(self, rows: Sequence[TableRow], longest_name: int | None = None) -> Table:
        table = Table.grid(padding=(0, 2))
        for column in range(len(rows[0].cells)):
            if column == self.name_column:
                table.add_column(max_width=longest_name)
            else:
                table.add_column(no_wrap=True, justify=self.justify if column else "left")
        for row in rows:
            cells = [Text(cell, no_wrap=True, overflow="ellipsis") for cell in row.cells]
            # `justify` would drop the space that stands in for a rank's "=".
            ranks = map(Align.right, cells[: self.name_column])
            table.add_row(*ranks, *cells[self.name_column :], style=row.style)
        return table


def leaderboard(results: Results) -> Iterator[RenderableType]:
    yield Text(f"{results.title}: {wording.field(results)}", "bold")
    yield ""
    figures = Figures(results)
    every = len(figures.columns)
    # To leave the names room, the details of the times go first, and then all but the score.
    for scores, times in ((every, 3), (every, 1), (figures.format.main_columns, 3)):
        table = NamedRows(list(_rows(results, figures, scores, times)), 1, "right")
        if not figures.format.partial_credit or table.least_width() <= WIDTH:
            break
    yield table
    yield ""
    yield from (Indented(note, 0, "dim") for note in _notes(results, figures))


def _rows(results: Results, figures: Figures, scores: int, times: int) -> Iterator[TableRow]:
    """With so many columns of each kind."""
    is_timed = any(row.rounds for row in results.standings)
    timed = _TIME_HEADINGS[:times] if is_timed else ("",)
    headings = [column.heading for column in figures.columns]
    yield TableRow(["Rank", "Entry", *headings[:scores], *timed], "bold")
    for row in results.standings:
        rank = wording.rank(row) + " " * (not row.too_close)
        cells = [
            rank,
            row.entry.name,
            *figures.cells(row)[:scores],
            *_times(row, results)[: len(timed)],
        ]
        notes = [Indented(figures.breakdown(row), MARGIN)] if headings[scores:] else []
        failures = wording.failures(row.entry, results)
        for remark in wording.remarks(row, results):
            notes.append(Indented(remark, MARGIN, "red" if remark in failures else "yellow"))
        errors = () if figures.format.counts_tries else _first_errors(row.entry, results)
        notes += (Indented(error, MARGIN + 2, "dim") for error in errors)
        for warning in wording.entry_warnings(row.entry):
            notes.append(Indented(f"warning: {warning}", MARGIN, "yellow"))
        yield TableRow(cells, "green" if row.rank == 1 else "" if row.rank else "dim", notes)


def _times(row: Standing, results: Results) -> list[str]:
    if row.score is None:
        return [f"passed {row.entry.passed}/{len(results.puzzles)}", "", ""]
    times = [wording.duration(row.cpu_seconds), wording.uncertainty(row), str(row.rounds)]
    return times if row.rounds else ["", "", ""]


def _notes(results: Results, figures: Figures) -> Iterator[str]:
    if len(results.standings) > _ROWS_ON_A_SCREEN:
        yield _summary(results, figures)
    if any(row.too_close for row in results.standings):
        margin = wording.percent(results.method.margin)
        yield f"= {wording.TOO_CLOSE}: neighbours were not shown to be over {margin} apart."
    if results.method.full_marks:
        yield about_full_marks(results.method)
    if figures.format.short_legend:
        yield figures.format.short_legend
    if results.copy_spread is not None:
        yield f"Copies of one program differed by {results.copy_spread:.1%}."
    yield from _identical(results)
    for name, reason in results.skipped.items():
        yield f"Not an entry: {name} ({reason})"
    yield f"Sandbox: {results.sandbox}. CPU accounting: {results.accounting}."


def _identical(results: Results) -> Iterator[str]:
    authors: dict[tuple[str, str], set[str]] = {}  # by problem and source
    for row in results.standings:
        for source in row.entry.sources.items():
            authors.setdefault(source, set()).add(row.entry.name)
    for names in results.identical:
        shared = {problem for (problem, _), each in authors.items() if each == set(names)}
        problems = ", ".join(id_ for id_ in results.method.by_problem if id_ in shared)
        yield f"Identical source{f' for {problems}' * bool(problems)}: {', '.join(names)}"


def _summary(results: Results, figures: Figures) -> str:
    """For when the top of the table has scrolled away."""
    valid = sum(row.entry.valid for row in results.standings)
    what = "passed every puzzle" if figures.format.partial_credit else "are valid"
    summary = f"{valid} of {len(results.standings)} entries {what}."
    if winners := [row.entry.name for row in results.standings if row.rank == 1]:
        summary += f" First: {some_of(winners)}."
    return summary


def _first_errors(entry: EntryReport, results: Results) -> Iterator[str]:
    """The line of each build's log that says why it failed. A published table has no logs."""
    if not (entry.sources or entry.source):
        return
    for problem, runs in wording.by_problem(entry, results).items():
        log = entry.build_logs.get(problem, entry.build_log)
        lines = [" ".join(line.split()) for line in log.split("\n") if line.strip()]
        if lines and runs[0][1].verdict is Verdict.BUILD_FAILED:
            error = next(filter(_ERROR.search, lines), lines[0]).removeprefix("./")[:_ERROR_LENGTH]
            yield f"{problem}: {error}" if problem else error
