"""The leaderboard for a forum, a wiki or a repository's front page."""

import html
import re
from collections.abc import Iterable, Iterator

from judge.report import wording
from judge.report.board import Board
from judge.report.wording import Figures
from judge.results import Standing

_MARKUP = re.compile(r"[\\`*_\[\]|~$#@!{]|:(?=\S)|(?<=www)\.", re.IGNORECASE)


def as_markdown(board: Board) -> str:
    return "\n".join(_lines(board)) + "\n"


def escaped(text: str) -> str:
    """Text that no renderer takes for markup, HTML, a template or the end of a cell."""
    return _MARKUP.sub(r"\\\g<0>", html.escape(text, quote=False))


def _lines(board: Board) -> Iterator[str]:
    results = board.results
    yield f"# {escaped(results.title)}"
    yield ""
    yield f"{board.heading}: {wording.field(results)}. Judged {wording.moment(results.finished)}."
    for notice in board.notices():
        yield f"\n> {notice}"
    yield ""
    figures = Figures(results)
    scores = [column.heading for column in figures.columns]
    yield _row(["Rank", "Entry", "Language", *map(escaped, scores), "CPU time", "Remarks"])
    yield _row(["--:", ":--", ":--", *("--:" for _ in scores), "--:", ":--"])
    for row in results.standings:
        yield _row(map(escaped, _cells(row, board, figures)))
    yield ""
    if board.gone:
        yield f"{escaped(board.gone)}\n"
    yield escaped(figures.format.who_wins(results.method, results.unit, figures.has_scores))
    if board.fingerprint:
        yield f"\nFingerprint of the secret puzzles: `{board.fingerprint}`"


def _cells(row: Standing, board: Board, figures: Figures) -> list[str]:
    entry = row.entry
    return [
        wording.rank(row),
        entry.name + (f" ({entry.author})" if entry.author else ""),
        entry.language or "",
        *figures.cells(row),
        f"{wording.duration(row.cpu_seconds)} {wording.uncertainty(row)}".strip(),
        "; ".join(filter(None, (board.movement(row), *wording.remarks(row, board.results)))),
    ]


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
