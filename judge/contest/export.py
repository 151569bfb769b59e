"""A contest's files written afresh for others, with no comment, ruling or path of the host."""

from collections.abc import Iterable
from typing import Any

import msgspec
import yaml

from judge.contest.settings import Settings
from judge.games.base import Game, Puzzle

SUPPORT_FOLDER = "support"


def puzzle_files(game: Game, puzzles: Iterable[Puzzle]) -> dict[str, bytes]:
    trees = map(game.export, puzzles)
    return {name: file.content for tree in trees for name, file in tree.files.items()}


def settings_file(settings: Settings, *, with_support: bool = False) -> bytes:
    """Defaults are spelt out, since another version of the judge may have other ones."""
    keys = _without_blanks(msgspec.json.decode(msgspec.json.encode(settings)))
    del keys["rulings"], keys["support_files"]
    keys["entries"].pop("name_pattern", None)
    if with_support and settings.support_files:
        keys["support_files"] = [SUPPORT_FOLDER]
    return yaml.safe_dump(keys, allow_unicode=True, sort_keys=False).encode()


def _without_blanks(keys: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _without_blanks(value) if isinstance(value, dict) else value
        for key, value in keys.items()
        if value is not None
    }
