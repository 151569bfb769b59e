"""The seam between the judge and a game. Nothing above it knows of words, or that low wins."""

import msgspec

from judge.files.tree import Digest, Tree
from judge.results import Line, Objective, Score


class Puzzle(msgspec.Struct, frozen=True, kw_only=True):
    """One task for an entry. A game's subclass adds what its checker needs."""

    id: str
    title: str
    args: tuple[str, ...]  # `{puzzle}` stands for the folder that holds `files`
    files: Tree  # all that an entry may read
    stdin: str | None = None  # one of `files`
    par: Score | None  # the best possible score, where the game knows it
    key: Digest  # covers all that decides a verdict here, the checker and its options included


class Accepted(msgspec.Struct, frozen=True):
    score: Score
    display: tuple[Line, ...]


class Rejected(msgspec.Struct, frozen=True):
    reason: str  # in an entrant's words, and safe to print
    display: tuple[Line, ...]
