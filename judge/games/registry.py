"""The games by name. Adding a game adds one line here."""

from collections.abc import Mapping

from judge.games.base import Game
from judge.games.catdog import CatDog
from judge.games.center import CenterGame
from judge.games.custom.game import CustomGame
from judge.games.ladder import LadderGame
from judge.games.longest import LongestGame
from judge.games.pyramid import PyramidGame

GAMES: Mapping[str, type[Game]] = {
    "catdog": CatDog,
    "ladder": LadderGame,
    "longest": LongestGame,
    "pyramid": PyramidGame,
    "center": CenterGame,
    "custom": CustomGame,
}
DEFAULT_GAME = "catdog"
