"""The ways in which a contest's own files could give its secrets away."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from judge.contest.settings import Settings
from judge.errors import Fault
from judge.files.printable import printable
from judge.games.base import Game, Puzzle


def leaks(
    game: Game, samples: Mapping[Path, Puzzle], secrets: Mapping[Path, Puzzle]
) -> Iterator[Fault]:
    for path, sample in samples.items():
        for secret_path, secret in secrets.items():
            if (shared := game.leak(sample, secret)) is not None:
                problem = f"this sample has the same {shared} as the secret {secret_path.name}"
                yield Fault(path, None, problem, "change one of them, since samples are public")
                break


def exposures(puzzles: Mapping[Path, Puzzle], folder: Path, settings: Settings) -> Iterator[Fault]:
    """Files that a puzzle withholds, and that entrants would get by another route."""
    routes = {
        os.path.realpath(folder / name): key
        for key, names in (
            ("support_files", settings.support_files),
            ("checker", [settings.checker]),
        )
        for name in names
        if name
    }
    routes |= {lent: path.name for path, puzzle in puzzles.items() for lent in puzzle.lent}
    for path, puzzle in puzzles.items():
        for withheld in map(Path, sorted(puzzle.withheld)):
            places = map(str, (withheld, *withheld.parents))
            if route := next((routes[place] for place in places if place in routes), None):
                problem = printable(f"entrants could read {withheld.name}, through {route}")
                yield Fault(
                    path, None, problem, "keep puzzles and answers apart from what they get"
                )
