"""The ways in which a contest's own files could give its secrets away."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from judge.contest.settings import Settings
from judge.errors import Fault
from judge.files.printable import printable
from judge.games.base import Game, Puzzle


def leaks(
    game: Game,
    samples: Mapping[Path, Puzzle],
    secrets: Mapping[Path, Puzzle],
    folder: Path,
    settings: Settings,
) -> Iterator[Fault]:
    """What the kit would tell of the secret puzzles."""
    for path, sample in samples.items():
        for secret_path, secret in secrets.items():
            if (shared := game.leak(sample, secret)) is not None:
                problem = f"this sample has the same {shared} as the secret {secret_path.name}"
                yield Fault(path, None, problem, "change one of them, since samples are public")
                break
    routes = _handed_out(folder, settings)
    public = {file for sample in samples.values() for file in sample.visible_files}
    for path, secret in secrets.items():
        # A puzzle's secret files are a fault of their own: see `exposures`.
        files = ({os.path.realpath(path)} | secret.visible_files) - public - secret.secret_files
        for file, route in _on_routes(files, routes):
            problem = printable(f"the kit would give {file.name} away, through {route}")
            yield Fault(path, None, problem, "keep secret files apart from what entrants get")


def exposures(puzzles: Mapping[Path, Puzzle], folder: Path, settings: Settings) -> Iterator[Fault]:
    """A puzzle's secret files that entrants would get by another route."""
    routes = _handed_out(folder, settings)
    routes |= {file: path.name for path, puzzle in puzzles.items() for file in puzzle.visible_files}
    for path, puzzle in puzzles.items():
        for file, route in _on_routes(puzzle.secret_files, routes):
            problem = printable(f"entrants could read {file.name}, through {route}")
            yield Fault(path, None, problem, "keep puzzles and answers apart from what they get")


def _handed_out(folder: Path, settings: Settings) -> dict[str, str]:
    """The real paths that go into the kit whole, each with the key that names it."""
    return {
        os.path.realpath(folder / name): key
        for key, names in (
            ("support_files", settings.support_files),
            ("checker", [settings.checker]),
        )
        for name in names
        if name
    }


def _on_routes(files: Iterable[str], routes: Mapping[str, str]) -> Iterator[tuple[Path, str]]:
    for file in map(Path, sorted(files)):
        places = map(str, (file, *file.parents))
        if route := next((routes[place] for place in places if place in routes), None):
            yield file, route
