"""The evidence of a site that an earlier judge published, completed from the rest of that site."""

import contextlib
from pathlib import Path
from typing import Any

from judge.errors import InputError
from judge.files.output import listed_files, manifest_name
from judge.files.records import read_json
from judge.files.text import as_utf_8
from judge.games.base import Game, Puzzle
from judge.games.custom.puzzles import CustomPuzzle
from judge.upgrade.runs import before_orders, recorded_rank, upgrade_method, upgrade_outcome

EVIDENCE_FORMAT = 4


def upgrade_evidence(evidence: dict[str, Any], path: Path) -> None:
    """In place. It is a stranger's, so the audit holds all that is taken here to the contest."""
    site, stated = path.parent, evidence["format"]
    if stated < 2:
        shown = read_json(site / "leaderboard.json")
        evidence["method"] = {
            "objective": shown.get("objective", "min"),
            "tie_break": shown["tie_break"],
            "margin": shown["margin"],
            "sequential": evidence["sequential"],
        }
    if stated < 3:
        with contextlib.suppress(InputError):
            listed = sorted(listed_files(site / manifest_name("site")))
            in_puzzles = (name for name in listed if name.startswith("puzzles/"))
            evidence["sealed_files"] = [name.removeprefix("puzzles/") for name in in_puzzles]
    if stated < 4:
        for entry in evidence["entries"]:
            for run in entry["runs"]:
                upgrade_outcome(run)
    if not upgrade_method(evidence["method"], path):
        for entry in evidence["entries"]:
            entry.pop("recorded", None)  # every rank can be worked out
    elif stated < 4:
        rows = {row["name"]: row for row in read_json(site / "leaderboard.json")["entries"]}
        orders = (each["entries"] for each in evidence["rulings"] if each["kind"] == "order")
        ranks = before_orders({name: row["rank"] for name, row in rows.items()}, orders)
        for entry in evidence["entries"]:
            if row := rows.get(name := entry["name"]):
                entry["recorded"] = recorded_rank(row.get("score", row["steps"]), ranks[name])
    evidence["format"] = EVIDENCE_FORMAT


def may_have_read_otherwise(game: Game, puzzle: Puzzle, output: bytes) -> bool:
    """Up to 0.3 other words meant "none" in a free output, and texts were compared as bytes."""
    if isinstance(puzzle, CustomPuzzle):
        texts = output, puzzle.answer.read()
        return bool(puzzle.unmarked) or any(as_utf_8(each) != each for each in texts)
    return game.picks_answers_out and bool(output.strip())
