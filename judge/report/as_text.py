"""Plain text in 80 columns, to send by mail: the leaderboard, and one entry's feedback."""

from collections.abc import Iterator, Mapping

from rich.console import RenderableType

from judge.report import wording
from judge.report.board import Board
from judge.report.system_test import Transcript, system_test
from judge.report.terminal import Indented, leaderboard, plain_text
from judge.results import Results, Standing


def as_text(board: Board) -> str:
    return plain_text(_mail(board))


def feedback_text(
    row: Standing,
    results: Results,
    alias: str | None,
    transcripts: Mapping[str, Transcript],
    no_mark: str | None,
) -> str:
    """`no_mark` is why it has none."""
    place = "No rank" if row.rank is None else f"Rank {wording.rank(row)}"
    lines = [
        results.title,
        f"Judged {wording.moment(results.finished)}.",
        f"This entry has no mark yet, since {no_mark}."
        if no_mark
        else f"{place} among {wording.field(results)}.",
        *([f"The published standings call this entry {alias}."] if alias else []),
        *([f"This entry was {wording.LATE}."] if row.entry.late else []),
        *(f"Included in its score: {wording.adjustment(each)}" for each in row.adjustments),
        *([f"This entry is {wording.ruling(row)}"] if row.ruling else []),
    ]
    heading = [Indented(line, 0) for line in lines]
    runs = system_test(row, results, log_lines=None, among_rivals=True, transcripts=transcripts)
    return plain_text([*heading, "", *runs])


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
