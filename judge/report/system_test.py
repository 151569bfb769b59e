"""One entry's results in full, as its author needs them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import RenderableType
from rich.text import Text

from judge.report import wording
from judge.report.terminal import WIDTH, Indented, plain_text
from judge.report.transcripts import Transcript
from judge.report.wording import Figures
from judge.results import Line, Outcome, PuzzleInfo, Results, Score, Standing
from judge.scoring.formats import format_named
from judge.scoring.numbers import points

_LOG_LINES = 40


def system_test(
    row: Standing,
    results: Results,
    *,
    log_lines: int | None = _LOG_LINES,
    among_rivals: bool = False,
    transcripts: Mapping[str, Transcript] | None = None,
) -> Iterator[RenderableType]:
    """A relative score is shown only `among_rivals`, since alone every right answer earns 100."""
    entry, earnings = row.entry, iter(row.points)
    yield Text(entry.name + (f" ({entry.language})" if entry.language else ""), "bold")
    for info, runs in zip(
        results.problems, wording.by_problem(entry, results).values(), strict=True
    ):
        method = results.method.by_problem[info.id]
        format_ = format_named(method.scoring)
        shows_points = format_.shows_earnings(among_rivals=among_rivals)
        shows_points &= not wording.earns_nothing(method, results)
        earned = [next(earnings) for _ in runs]
        if info.id:
            score = row.problems.get(info.id)
            mark = f": {points(score)} of {wording.number(method.worth)}" * (score is not None)
            yield ""
            yield Text(f"Problem {info.id}{mark * shows_points}", "bold")
        if log := entry.build_logs.get(info.id, entry.build_log):
            yield from _log("The build said:", log, 0, log_lines)
        if wording.failed_before_running(runs):
            yield Indented(wording.first_failure(runs), 0, "red")
            continue
        unit = format_.puzzle_unit(info, results)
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


def feedback_text(
    row: Standing,
    results: Results,
    alias: str | None,
    transcripts: Mapping[str, Transcript],
    no_mark: str | None,
    marking: Iterable[str] = (),
    *,
    is_frozen: bool = False,
) -> str:
    """`no_mark` is why it has none. `marking` are the lines about its mark."""
    place = "No rank" if row.rank is None else f"Rank {wording.rank(row)}"
    place += f" among {wording.field(results)}."
    if is_frozen:
        place = "The standings are frozen, so no rank is told until the reveal."
    lines = [
        results.title,
        f"Judged {wording.moment(results.finished)}.",
        f"This entry has no mark yet, since {no_mark}." if no_mark else place,
        *_what_counted(row.entry.counted),
        *([f"The published standings call this entry {alias}."] if alias else []),
        *([f"This entry was {wording.LATE}."] if row.entry.late else []),
        *(f"Included in its score: {wording.adjustment(each)}" for each in row.adjustments),
        *([f"This entry is {wording.ruling(row)}"] if row.ruling else []),
        *marking,
    ]
    heading = [Indented(line, 0) for line in lines]
    runs = system_test(
        row, results, log_lines=None, among_rivals=not is_frozen, transcripts=transcripts
    )
    return plain_text([*heading, "", *runs])


def _what_counted(counted: Mapping[str, tuple[int, ...]]) -> Iterator[str]:
    """Nothing, where all of it lay in a folder or a download, and so has no number."""
    if any(map(any, counted.values())):
        for id_, numbers in counted.items():
            names = (f"submission {each}" if each else "the organiser's copy" for each in numbers)
            yield f"What counted{f' for {id_}' * bool(id_)}: {' and '.join(names)}."


def _puzzle(
    puzzle: PuzzleInfo, outcome: Outcome, unit: str | None, earned: Score | None
) -> Iterator[RenderableType]:
    heading = Text(f"{puzzle.id}: ")
    heading.append(wording.verdict(outcome), "green" if outcome.accepted else "red")
    if outcome.accepted:
        par = "" if puzzle.par is None else f" (par {wording.number(puzzle.par)})"
        score = f", {wording.number(outcome.score)} {unit}{par}" if unit else ""
        earns = "" if earned is None else f", earns {points(earned)}"
        time = "" if outcome.cpu_seconds is None else f", {wording.duration(outcome.cpu_seconds)}"
        heading.append(f"{score}{earns}{time}")
    if puzzle.group:
        heading.append(f" (group {puzzle.group})")
    yield heading
    if outcome.reason:
        yield Indented(wording.reason(outcome), 2, "" if outcome.accepted else "red")


def _answer(outcome: Outcome, run: Transcript | None, most: int | None) -> Iterator[RenderableType]:
    between = " / " if any(" " in line.text for line in outcome.display) else " "
    answer = Text(between).join(map(_marked, outcome.display))
    if outcome.display and not (run and run.expected):
        yield Indented(
            Text("Read from its output: " * bool(run and run.was_picked_out)) + answer, 2
        )
    if run:
        texts = {"arguments": run.arguments, "input": run.input, "output": run.output}
        for what, text in texts.items():
            if text.strip():
                yield from _log(f"Its {what}:", text, 2, most)
        if run.expected:
            yield from _compared(run.expected, run.printed)


def _compared(expected: Sequence[Line], printed: Sequence[Line]) -> Iterator[RenderableType]:
    """Side by side, if they fit."""
    left, right = _numbered("Expected:", expected), _numbered("It printed:", printed)
    width = max(line.cell_len for line in left) + 4
    if 2 + width + max(line.cell_len for line in right) > WIDTH:
        return (Indented(line, 2) for line in (*left, *right))
    pairs = zip_longest(left, right, fillvalue=Text())
    return (Indented(one + " " * (width - one.cell_len) + other, 2) for one, other in pairs)


def _numbered(heading: str, lines: Sequence[Line]) -> list[Text]:
    """The marks are drawn beneath it too, since a mail has no colours."""
    rows, digits = [Text(heading)], max(len(str(line.number)) for line in lines)
    for line in lines:
        margin = f"  {line.number or '':>{digits}} | "
        rows.append(Text.assemble((margin, "dim"), _marked(line)))
        if line.faulty:
            start, end = (line.marks[0], line.marks[-1] + 1) if line.marks else (0, len(line.text))
            indent = " " * cell_len(margin + line.text[:start])
            rows.append(Text(indent + "^" * max(1, cell_len(line.text[start:end])), "red"))
    return rows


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
    entry, figures, said = row.entry, Figures(results), []
    format_, puzzles = figures.format, wording.puzzles_counted(len(entry.outcomes), results)
    is_idle = all(wording.earns_nothing(each, results) for each in results.method.problems)
    has_score = row.score is not None and figures.has_scores and not is_idle
    if has_score and (among_rivals or not format_.needs_rivals):
        said.append(format_.score_phrase(figures.score(row.score), results.unit))
        if row.over_par is not None:
            said.append(wording.against_par(row.over_par, results))
    if row.cpu_seconds is not None:
        said.append(wording.duration(row.cpu_seconds))
    total = f": {', '.join(said)}" if said else ""
    if entry.valid:
        return Text(f"Accepted on {puzzles}{total}.", "bold green")
    if not entry.has_failed and not all(outcome.is_final for outcome in entry.outcomes):
        whose = "the checker" if any(o.doubt == "checker" for o in entry.outcomes) else "this host"
        return Text(f"Not judged, through a fault of {whose} and not of the entry.", "bold yellow")
    passed = f"{entry.passed} of {puzzles}"
    if format_.partial_credit:
        return Text(f"Passed {passed}{total}.", "bold yellow")
    return Text(f"NOT ACCEPTED: it passed {passed}.", "bold red")
