"""The files that every publication has."""

from judge.publishing.clics import clics_files
from judge.report.as_json import public_json
from judge.report.board import Board
from judge.report.exports import as_csv, as_markdown, as_text
from judge.report.site.pages import site_files

LEADERBOARD_JSON = "leaderboard.json"


def rendered(board: Board) -> dict[str, bytes]:
    texts = {
        LEADERBOARD_JSON: public_json(board),
        "leaderboard.md": as_markdown(board),
        "leaderboard.txt": as_text(board),
        **clics_files(board),
        **site_files(board),
    }
    sheet = {"leaderboard.csv": as_csv(board.results)}
    return sheet | {name: text.encode() for name, text in texts.items()}
