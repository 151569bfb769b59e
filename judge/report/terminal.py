"""The leaderboard in 80 columns. Entrants' text goes in as Text, so it is never read as markup."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

from judge.report import wording
from judge.results import Results, Standing

WIDTH = 80
_GAP = "  "


def console(*, stderr: bool = False) -> Console:
    """Colour only on a terminal, and the same width everywhere unless that is narrower."""
    probe = Console(stderr=stderr)
    width = min(WIDTH, probe.width) if probe.is_terminal else WIDTH
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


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
    yield Text(_heading(results), "bold")
    yield ""
    header = ["Rank", "Entry", results.unit.capitalize(), "Over par", "Mean CPU", "95%", "Rounds"]
    rows = [_cells(row, results) for row in results.standings]
    widths = [max(map(cell_len, column)) for column in zip(header, *rows, strict=True)]
    widths[1] -= max(0, sum(widths) + len(_GAP) * (len(widths) - 1) - WIDTH)
    yield _line(header, widths, "bold")
    for row, cells in zip(results.standings, rows, strict=True):
        yield _line(cells, widths, "green" if row.rank == 1 else "" if row.rank else "dim")
        margin = widths[0] + 2 * len(_GAP)
        if cell_len(row.entry.name) > widths[1]:
            yield Indented(f"in full: {row.entry.name}", margin, "dim")
        if failure := wording.first_failure(row.entry, results):
            yield Indented(failure, margin, "red")
        for warning in wording.entry_warnings(row.entry):
            yield Indented(f"warning: {warning}", margin, "yellow")
    yield ""
    yield from (Indented(note, 0, "dim") for note in _notes(results))


def _heading(results: Results) -> str:
    entries = wording.counted(len(results.standings), "entry", "entries")
    puzzles = wording.counted(len(results.puzzles), "sample puzzle" if results.sample else "puzzle")
    pars = [puzzle.par for puzzle in results.puzzles if puzzle.par is not None]
    par = f", par {wording.number(sum(pars))}" if len(pars) == len(results.puzzles) else ""
    return f"{results.title}: {entries}, {puzzles}{par}"


def _cells(row: Standing, results: Results) -> list[str]:
    if row.rank is None:
        passed = sum(outcome.accepted for outcome in row.entry.outcomes)
        return ["- ", row.entry.name, "-", "-", f"passed {passed}/{len(results.puzzles)}", "", ""]
    return [
        f"{row.rank}{'=' if row.too_close else ' '}",
        row.entry.name,
        wording.number(row.entry.score),
        wording.over_par(row.over_par),
        wording.duration(row.cpu_seconds),
        wording.uncertainty(row),
        str(row.rounds),
    ]


def _line(cells: list[str], widths: list[int], style: str) -> Text:
    parts = [Text(cell, overflow="ellipsis") for cell in cells]
    for column, (part, width) in enumerate(zip(parts, widths, strict=True)):
        part.align("left" if column == 1 else "right", max(1, width))
    line = Text(_GAP, style).join(parts)
    line.rstrip()
    return line


def _notes(results: Results) -> Iterator[str]:
    if any(row.too_close for row in results.standings):
        margin = f"{results.method.margin * 100:g}%"
        yield f"= {wording.TOO_CLOSE}: not shown to be more than {margin} behind the rank's leader."
    if results.copy_spread is not None:
        yield f"Copies of one program differed by {results.copy_spread:.1%}."
    for name, reason in results.skipped.items():
        yield f"Not an entry: {name} ({reason})"
    yield f"Sandbox: {results.sandbox}. CPU accounting: {results.accounting}."
