"""A contest's files written afresh for others, with no comment or ruling."""

from collections.abc import Iterable

import yaml

from judge.contest.checker import Checker
from judge.contest.format_1 import without_later_keys
from judge.contest.settings import Settings
from judge.contest.values import plain_values
from judge.files.versioned import FORMAT
from judge.games.base import Game, Puzzle

SUPPORT_FOLDER = "support"
CHECKER_FOLDER = "checker"


def puzzle_files(game: Game, puzzles: Iterable[Puzzle]) -> dict[str, bytes]:
    trees = map(game.export, puzzles)
    return {name: file.content for tree in trees for name, file in tree.files.items()}


def checker_files(checker: Checker | None) -> dict[str, bytes]:
    files = checker.files.files if checker else {}
    return {f"{CHECKER_FOLDER}/{name}": file.content for name, file in files.items()}


def settings_file(settings: Settings, *, with_support: bool = False) -> bytes:
    """Defaults are spelt out, since another version of the judge may have other ones."""
    keys = plain_values(settings)
    del keys["rulings"], keys["support_files"]
    keys["entries"].pop("name_pattern", None)
    for language in keys["languages"].values():
        for programs in (language.get("programs", []), *language.get("helpers", {}).values()):
            # Entrants' machines need not have a tool where the organiser's does.
            names = [each.rpartition("/")[2] for each in programs]
            programs[:] = dict.fromkeys(programs + names)
    if settings.checker:
        keys["checker"] = CHECKER_FOLDER
    if with_support and settings.support_files:
        keys["support_files"] = [SUPPORT_FOLDER]
    # An entrant with an older judge can use the kit, or else is told to upgrade.
    older = without_later_keys(keys)
    keys = older | {"format": 1} if older else keys | {"format": FORMAT}
    return yaml.safe_dump(keys, allow_unicode=True, sort_keys=False).encode()
