"""The leaderboard in 80 columns. Entrants' text goes in as Text, so it is never read as markup."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.text import Text

from judge.report import wording
from judge.results import Results, Standing
from judge.scoring.doubts import some_of

WIDTH = 80
_GAP = "  "
_ROWS_ON_A_SCREEN = 20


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
    scores = wording.score_headings(results)
    timed = any(row.rounds for row in results.standings)
    header = ["Rank", "Entry", *scores, *(("Mean CPU", "95%", "Rounds") if timed else ("", "", ""))]
    rows = [_cells(row, results, len(scores)) for row in results.standings]
    widths = [max(map(cell_len, column)) for column in zip(header, *rows, strict=True)]
    excess = sum(widths) + len(_GAP) * (len(widths) - 1) - WIDTH
    widths[1] = max(1, widths[1] - max(0, excess))
    yield _line(header, widths, "bold")
    for row, cells in zip(results.standings, rows, strict=True):
        yield _line(cells, widths, "green" if row.rank == 1 else "" if row.rank else "dim")
        margin = widths[0] + 2 * len(_GAP)
        if cell_len(row.entry.name) > widths[1]:
            yield Indented(f"in full: {row.entry.name}", margin, "dim")
        for remark in wording.remarks(row, results):
            yield Indented(remark, margin, "yellow" if row.entry.valid else "red")
        for warning in wording.entry_warnings(row.entry):
            yield Indented(f"warning: {warning}", margin, "yellow")
    yield ""
    yield from (Indented(note, 0, "dim") for note in _notes(results))


def _cells(row: Standing, results: Results, score_columns: int) -> list[str]:
    scores = wording.score_cells(row, score_columns)
    if not row.entry.valid:
        passed = wording.passed(row.entry)
        return ["- ", row.entry.name, *scores, f"passed {passed}/{len(results.puzzles)}", "", ""]
    times = wording.duration(row.cpu_seconds), wording.uncertainty(row), str(row.rounds)
    rank = wording.rank(row) + " " * (not row.too_close)
    return [rank, row.entry.name, *scores, *(times if row.rounds else ("", "", ""))]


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
    summary = f"{valid} of {len(results.standings)} entries are valid."
    if winners := [row.entry.name for row in results.standings if row.rank == 1]:
        summary += f" First: {some_of(winners)}."
    return summary
