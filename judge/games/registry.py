"""The games by name. Adding a game adds one line here."""

from collections.abc import Mapping

from judge.games.base import Game
from judge.games.catdog.game import CatDog

GAMES: Mapping[str, type[Game]] = {
    "catdog": CatDog,
}
DEFAULT_GAME = "catdog"
