"""The leaderboard as CSV, as Markdown and as plain text."""

import csv
import html
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from rich.console import RenderableType

from judge.files.table import inert
from judge.report import wording
from judge.report.board import Board
from judge.report.terminal import Indented, leaderboard, plain_text
from judge.report.wording import Figures
from judge.results import Results, Standing
from judge.scoring.scores import bonus

_MARKUP = re.compile(r"[\\`*_\[\]|~$#@!{]|:(?=\S)|(?<=www)\.", re.IGNORECASE)


def as_csv(
    results: Results,
    remarks: Mapping[str, str] | None = None,
    further: Mapping[str, Callable[[Standing], object]] | None = None,
) -> bytes:
    """A row an entry, and a column a puzzle.

    `remarks` are by the entry's name, and come before its own. `further` are columns, by heading.
    """
    file = io.StringIO()
    writer = csv.writer(file)
    problems = list(results.method.by_problem) * results.method.has_several_problems
    figures = Figures(results)
    own: dict[str, Callable[[Standing], object]] = {
        column.in_csv: column.cell for column in figures.columns if column.in_csv
    }
    if results.method.full_marks:
        own["full_marks"] = lambda _: results.method.full_marks
        own["of_which_bonus"] = lambda row: bonus(row.score, results.method)
    own |= further or {}
    scores = ["passed", "score", "over_par", "cpu_seconds", *problems, *own]
    puzzles = [puzzle.id for puzzle in results.puzzles]
    header = ["rank", "name", "author", "language", *scores, *puzzles, "remarks"]
    has_ids = any(row.entry.student for row in results.standings)
    header += ["id"] * has_ids
    writer.writerow(map(inert, header))
    for row in results.standings:
        entry = row.entry
        said = [(remarks or {}).get(entry.name), *wording.remarks(row, results)]
        cells = [
            *(row.rank, entry.name, entry.author, entry.language),
            *(entry.passed, row.score, row.over_par if entry.valid else None),
            None if row.cpu_seconds is None else f"{row.cpu_seconds:.6f}",
            *(row.problems.get(id_) for id_ in problems),
            *(cell(row) for cell in own.values()),
            *(
                points if figures.has_scores and each.accepted else each.words
                for each, points in zip(entry.outcomes, row.points, strict=True)
            ),
            "; ".join(filter(None, said)),
            *[entry.student and entry.student.id] * has_ids,
        ]
        writer.writerow(map(inert, cells))
    return file.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def as_markdown(board: Board) -> str:
    """For a forum, a wiki or a repository's front page."""
    return "\n".join(_markdown_lines(board)) + "\n"


def escaped(text: str) -> str:
    """Text that no renderer takes for markup, HTML, a template or the end of a cell."""
    return _MARKUP.sub(r"\\\g<0>", html.escape(text, quote=False))


def _markdown_lines(board: Board) -> Iterator[str]:
    results = board.results
    yield f"# {escaped(results.title)}"
    yield ""
    yield f"{board.heading}: {wording.field(results)}. Judged {wording.moment(results.finished)}."
    for notice in board.notices():
        yield f"\n> {notice}"
    yield ""
    figures = Figures(results)
    scores = [column.heading for column in figures.columns]
    yield _markdown_row(["Rank", "Entry", "Language", *map(escaped, scores), "CPU time", "Remarks"])
    yield _markdown_row(["--:", ":--", ":--", *("--:" for _ in scores), "--:", ":--"])
    for row in results.standings:
        yield _markdown_row(map(escaped, _markdown_cells(row, board, figures)))
    yield ""
    if board.gone:
        yield f"{escaped(board.gone)}\n"
    yield escaped(figures.format.who_wins(results.method, results.unit, figures.has_scores))
    if board.fingerprint:
        yield f"\nFingerprint of the secret puzzles: `{board.fingerprint}`"


def _markdown_cells(row: Standing, board: Board, figures: Figures) -> list[str]:
    entry = row.entry
    return [
        wording.rank(row),
        entry.name + (f" ({entry.author})" if entry.author else ""),
        entry.language or "",
        *figures.cells(row),
        f"{wording.duration(row.cpu_seconds)} {wording.uncertainty(row)}".strip(),
        "; ".join(filter(None, (board.movement(row), *wording.remarks(row, board.results)))),
    ]


def _markdown_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def as_text(board: Board) -> str:
    """In 80 columns, to send by mail."""
    return plain_text(_mail(board))


def _mail(board: Board) -> Iterator[RenderableType]:
    results = board.results
    yield f"{board.heading}, judged {wording.moment(results.finished)}"
    yield from (Indented(notice, 0) for notice in board.notices())
    yield ""
    yield from leaderboard(results)
    moves = [(row.entry.name, board.movement(row)) for row in results.standings]
    if board.previous and (board.gone or any(move for _, move in moves)):
        yield ""
        yield f"Since {wording.moment(board.previous.finished)}:"
        yield from (Indented(f"{name}: {move}", 2) for name, move in moves if move)
        yield from [Indented(board.gone, 2)] * bool(board.gone)
    if board.fingerprint:
        yield ""
        yield "Fingerprint of the secret puzzles:"
        yield board.fingerprint
