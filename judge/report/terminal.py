"""The leaderboard in 80 columns. Entrants' text goes in as Text, so it is never read as markup."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.text import Text

from judge.report import wording
from judge.report.build_errors import first_errors
from judge.report.columns import Figures, has_relative
from judge.results import Results, Standing
from judge.scoring.doubts import some_of

WIDTH = 80
_GAP = "  "
_ROWS_ON_A_SCREEN = 20
_NAME_COLUMNS = 16  # that a name gets, at least, before other columns do
_TIME_HEADINGS = ("Mean CPU", "95%", "Rounds")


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


def leaderboard(results: Results) -> Iterator[RenderableType]:
    yield Text(f"{results.title}: {wording.field(results)}", "bold")
    yield ""
    figures = Figures(results)
    header, *rows = table = _fitting_table(results, figures)
    widths = _widths(table)
    widths[1] = max(1, widths[1] - max(0, _width(widths) - WIDTH))
    is_cut = any(column.heading not in header[2:] for column in figures.columns)
    yield _line(header, widths, "bold")
    for row, cells in zip(results.standings, rows, strict=True):
        yield _line(cells, widths, "green" if row.rank == 1 else "" if row.rank else "dim")
        margin = widths[0] + 2 * len(_GAP)
        if cell_len(row.entry.name) > widths[1]:
            yield Indented(f"in full: {row.entry.name}", margin, "dim")
        if is_cut:
            yield Indented(figures.breakdown(row), margin)
        failures = wording.failures(row.entry, results)
        for remark in wording.remarks(row, results):
            yield Indented(remark, margin, "red" if remark in failures else "yellow")
        for error in first_errors(row.entry, results):
            yield Indented(error, margin + 2, "dim")
        for warning in wording.entry_warnings(row.entry):
            yield Indented(f"warning: {warning}", margin, "yellow")
    yield ""
    yield from (Indented(note, 0, "dim") for note in _notes(results))


def _fitting_table(results: Results, figures: Figures) -> list[list[str]]:
    """To leave the names room, the details of the times go first, and then all but the score."""
    every = len(figures.columns)
    for scores, times in ((every, 3), (every, 1), (1, 3)):
        header = _TIME_HEADINGS if any(row.rounds for row in results.standings) else ("", "", "")
        table = [["Rank", "Entry", *(c.heading for c in figures.columns[:scores]), *header[:times]]]
        for row in results.standings:
            start = [wording.rank(row) + " " * (not row.too_close), row.entry.name]
            table.append([*start, *figures.cells(row)[:scores], *_times(row, results)[:times]])
        widths = _widths(table)
        needed = _width(widths) - max(0, widths[1] - _NAME_COLUMNS)
        if needed <= WIDTH or not results.method.has_partial_credit:
            break
    return table


def _times(row: Standing, results: Results) -> list[str]:
    if row.score is None:
        return [f"passed {wording.passed(row.entry)}/{len(results.puzzles)}", "", ""]
    times = [wording.duration(row.cpu_seconds), wording.uncertainty(row), str(row.rounds)]
    return times if row.rounds else ["", "", ""]


def _widths(table: list[list[str]]) -> list[int]:
    return [max(map(cell_len, column)) for column in zip(*table, strict=True)]


def _width(widths: list[int]) -> int:
    return sum(widths) + len(_GAP) * (len(widths) - 1)


def _line(cells: list[str], widths: list[int], style: str) -> Text:
    parts = [Text(cell, overflow="ellipsis") for cell in cells]
    for column, (part, width) in enumerate(zip(parts, widths, strict=True)):
        part.align("left" if column == 1 else "right", width)
    line = Text(_GAP, style).join(parts)
    line.rstrip()
    return line


def _notes(results: Results) -> Iterator[str]:
    if len(results.standings) > _ROWS_ON_A_SCREEN:
        yield _summary(results)
    if any(row.too_close for row in results.standings):
        margin = wording.percent(results.method.margin)
        yield f"= {wording.TOO_CLOSE}: not shown to be more than {margin} behind the rank's leader."
    if has_relative(results):
        yield "Best: puzzles on which no entry did better. Sole best: none did as well."
    if results.copy_spread is not None:
        yield f"Copies of one program differed by {results.copy_spread:.1%}."
    for names in results.identical:
        yield f"Identical source: {', '.join(names)}"
    for name, reason in results.skipped.items():
        yield f"Not an entry: {name} ({reason})"
    yield f"Sandbox: {results.sandbox}. CPU accounting: {results.accounting}."


def _summary(results: Results) -> str:
    """For when the top of the table has scrolled away."""
    valid = sum(row.entry.valid for row in results.standings)
    what = "passed every puzzle" if results.method.has_partial_credit else "are valid"
    summary = f"{valid} of {len(results.standings)} entries {what}."
    if winners := [row.entry.name for row in results.standings if row.rank == 1]:
        summary += f" First: {some_of(winners)}."
    return summary
