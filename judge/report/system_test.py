"""One entry's results in full, as its author needs them."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from judge.report import wording
from judge.report.terminal import Indented
from judge.results import Line, Outcome, PuzzleInfo, Results, Standing

_LOG_LINES = 40


def system_test(
    row: Standing, results: Results, *, log_lines: int | None = _LOG_LINES
) -> Iterator[RenderableType]:
    entry = row.entry
    unit = results.unit if wording.has_scores(results) else None
    yield Text(entry.name + (f" ({entry.language})" if entry.language else ""), "bold")
    if entry.build_log:
        yield from _log("The build said:", entry.build_log, 0, log_lines)
    if wording.failed_before_running(entry):
        yield Indented(wording.first_failure(entry, results), 0, "red")
    else:
        for puzzle, outcome in zip(results.puzzles, entry.outcomes, strict=True):
            yield ""
            yield from _puzzle(puzzle, outcome, unit)
            if outcome.stderr.strip():
                yield from _log("Its standard error:", outcome.stderr, 2, log_lines)
    yield ""
    for warning in wording.entry_warnings(entry):
        yield Text(f"warning: {warning}", "yellow")
    yield _conclusion(row, results)


def _puzzle(puzzle: PuzzleInfo, outcome: Outcome, unit: str | None) -> Iterator[RenderableType]:
    heading = Text(f"{puzzle.id}: ")
    heading.append(outcome.verdict.words, "green" if outcome.accepted else "red")
    if outcome.accepted:
        par = "" if puzzle.par is None else f" (par {wording.number(puzzle.par)})"
        score = f", {wording.number(outcome.score)} {unit}{par}" if unit else ""
        heading.append(f"{score}, {wording.duration(outcome.cpu_seconds)}")
    yield heading
    if outcome.reason:
        yield Indented(outcome.reason, 2, "" if outcome.accepted else "red")
    if outcome.display:
        between = " / " if any(" " in line.text for line in outcome.display) else " "
        yield Indented(Text(between).join(map(_marked, outcome.display)), 2)


def _marked(line: Line) -> Text:
    text = Text(line.text, "red" if line.faulty else "")
    for index in line.marks:
        text.stylize("bold underline", index, index + 1)
    return text


def _log(heading: str, log: str, margin: int, most: int | None) -> Iterator[RenderableType]:
    lines = log.strip("\n").split("\n")
    yield Indented(heading, margin)
    yield Indented("\n".join(lines[:most]), margin + 2, "dim")
    if left_out := len(lines) - len(lines[:most]):
        more = wording.counted(left_out, "more line")
        yield Indented(f"({more}; `judge validate --json` has them)", margin + 2)


def _conclusion(row: Standing, results: Results) -> Text:
    outcomes = row.entry.outcomes
    puzzles = wording.counted(len(outcomes), "sample puzzle" if results.sample else "puzzle")
    if row.entry.valid:
        figures = []
        if wording.has_scores(results):
            figures.append(f"{wording.number(row.score)} {results.unit}")
            if row.over_par is not None:
                figures.append(wording.against_par(row.over_par, results))
        if row.cpu_seconds is not None:
            figures.append(wording.duration(row.cpu_seconds))
        total = f": {', '.join(figures)}" if figures else ""
        return Text(f"Accepted on {puzzles}{total}.", "bold green")
    if not row.entry.has_failed:
        whose = "the checker" if any(each.doubt == "checker" for each in outcomes) else "this host"
        return Text(f"Not judged, through a fault of {whose} and not of the entry.", "bold yellow")
    return Text(f"NOT ACCEPTED: it passed {wording.passed(row.entry)} of {puzzles}.", "bold red")
