"""One entry's results in full, as its author needs them."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from rich.console import RenderableType
from rich.text import Text

from judge.report import columns, wording
from judge.report.columns import Figures
from judge.report.terminal import Indented
from judge.results import Line, Outcome, ProblemInfo, PuzzleInfo, Results, Score, Standing

_LOG_LINES = 40


class Transcript(NamedTuple):
    """A run that failed. All its text is safe to print."""

    arguments: str
    input: str
    output: str
    was_picked_out: bool  # the answer was found in a free output


def system_test(
    row: Standing,
    results: Results,
    *,
    log_lines: int | None = _LOG_LINES,
    among_rivals: bool = False,
    transcripts: Mapping[str, Transcript] | None = None,
) -> Iterator[RenderableType]:
    """A relative score is shown only `among_rivals`, since alone every right answer earns 100."""
    entry, points = row.entry, iter(row.points)
    yield Text(entry.name + (f" ({entry.language})" if entry.language else ""), "bold")
    for info, runs in zip(
        results.problems, wording.by_problem(entry, results).values(), strict=True
    ):
        method = results.method.by_problem[info.id]
        shows_points = method.scoring == "points" or (method.scoring == "relative" and among_rivals)
        earned = [next(points) for _ in runs]
        if info.id:
            score = row.problems.get(info.id)
            mark = f": {columns.points(score)} of {wording.number(method.worth)}" * (
                score is not None
            )
            yield ""
            yield Text(f"Problem {info.id}{mark * shows_points}", "bold")
        if log := entry.build_logs.get(info.id, entry.build_log):
            yield from _log("The build said:", log, 0, log_lines)
        if wording.failed_before_running(runs):
            yield Indented(wording.first_failure(runs), 0, "red")
            continue
        unit = _unit(info, results)
        for (puzzle, outcome), each in zip(runs, earned, strict=True):
            yield ""
            yield from _puzzle(puzzle, outcome, unit, each if shows_points else None)
            yield from _answer(outcome, (transcripts or {}).get(puzzle.id), log_lines)
            if outcome.stderr.strip():
                yield from _log("Its standard error:", outcome.stderr, 2, log_lines)
    yield ""
    for warning in wording.entry_warnings(entry):
        yield Text(f"warning: {warning}", "yellow")
    yield _conclusion(row, results, among_rivals)


def _unit(info: ProblemInfo, results: Results) -> str | None:
    """None where a puzzle's own score says nothing."""
    scoring = results.method.by_problem[info.id].scoring
    if scoring == "total":
        return info.unit if wording.has_scores(results) else None
    return info.unit if info.scored and not (scoring == "points" and info.has_checker) else None


def _puzzle(
    puzzle: PuzzleInfo, outcome: Outcome, unit: str | None, earned: Score | None
) -> Iterator[RenderableType]:
    heading = Text(f"{puzzle.id}: ")
    heading.append(wording.verdict(outcome), "green" if outcome.accepted else "red")
    if outcome.accepted:
        par = "" if puzzle.par is None else f" (par {wording.number(puzzle.par)})"
        score = f", {wording.number(outcome.score)} {unit}{par}" if unit else ""
        earns = "" if earned is None else f", earns {columns.points(earned)}"
        time = "" if outcome.cpu_seconds is None else f", {wording.duration(outcome.cpu_seconds)}"
        heading.append(f"{score}{earns}{time}")
    if puzzle.group:
        heading.append(f" (group {puzzle.group})")
    yield heading
    if outcome.reason:
        yield Indented(outcome.reason, 2, "" if outcome.accepted else "red")


def _answer(outcome: Outcome, run: Transcript | None, most: int | None) -> Iterator[RenderableType]:
    between = " / " if any(" " in line.text for line in outcome.display) else " "
    answer = Text(between).join(map(_marked, outcome.display))
    if outcome.display:
        yield Indented(
            Text("Read from its output: " * bool(run and run.was_picked_out)) + answer, 2
        )
    if run:
        texts = {"arguments": run.arguments, "input": run.input, "output": run.output}
        for what, text in texts.items():
            if text.strip():
                yield from _log(f"Its {what}:", text, 2, most)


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


def _conclusion(row: Standing, results: Results, among_rivals: bool) -> Text:
    entry, figures = row.entry, []
    puzzles = wording.puzzles_counted(len(entry.outcomes), results)
    if results.method.has_partial_credit:
        if row.score is not None and (among_rivals or not columns.has_relative(results)):
            figures.append(f"score {Figures(results).score(row.score)}")
    elif row.score is not None and wording.has_scores(results):
        figures.append(f"{wording.number(row.score)} {results.unit}")
        if row.over_par is not None:
            figures.append(wording.against_par(row.over_par, results))
    if row.cpu_seconds is not None:
        figures.append(wording.duration(row.cpu_seconds))
    total = f": {', '.join(figures)}" if figures else ""
    if entry.valid:
        return Text(f"Accepted on {puzzles}{total}.", "bold green")
    if not entry.has_failed and not all(outcome.is_final for outcome in entry.outcomes):
        whose = "the checker" if any(o.doubt == "checker" for o in entry.outcomes) else "this host"
        return Text(f"Not judged, through a fault of {whose} and not of the entry.", "bold yellow")
    passed = f"{wording.passed(entry)} of {puzzles}"
    if results.method.has_partial_credit:
        return Text(f"Passed {passed}{total}.", "bold yellow")
    return Text(f"NOT ACCEPTED: it passed {passed}.", "bold red")
