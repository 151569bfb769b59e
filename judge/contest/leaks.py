"""The ways in which a contest's own files could give its secrets away."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeAlias

from judge.errors import Fault
from judge.files.printable import printable
from judge.games.base import Game, Puzzle
from judge.results import Part

Puzzles: TypeAlias = Mapping[Path, Puzzle]
Parts: TypeAlias = Mapping[Part, Puzzles]
Routes: TypeAlias = Mapping[str, str]  # real paths that entrants get whole, each with how

_CALLED = {"sample": "sample", "provisional": "provisional puzzle"}
_WHY = {"sample": "samples are public", "provisional": "its scores are published early"}


def repeats(game: Game, early: Parts, late: Parts) -> Iterator[Fault]:
    """Samples that repeat a hidden puzzle, and provisional puzzles that repeat a secret one.

    The one given away is among `late`, which is `early` again or another problem's.
    """
    pairs: list[tuple[Part, Part]] = [
        ("sample", "secret"),
        ("sample", "provisional"),
        ("provisional", "secret"),
    ]
    for sooner, later in pairs:
        hidden = reversed(list(late.get(later, {}).items()))
        secrets = {s: path for path, puzzle in hidden for s in game.secrets_of(puzzle).items()}
        for path, puzzle in early.get(sooner, {}).items():
            if shared := next((s for s in game.secrets_of(puzzle).items() if s in secrets), None):
                other = secrets[shared].name if early is late else secrets[shared]
                problem = f"this {_CALLED[sooner]} has the same {shared[0]} as the {later} {other}"
                yield Fault(path, None, problem, f"change one of them, since {_WHY[sooner]}")


def kit_leaks(hidden: Puzzles, samples: Puzzles, routes: Routes) -> Iterator[Fault]:
    """Files of hidden puzzles that would go into the kit."""
    public = {file for sample in samples.values() for file in sample.visible_files}
    for path, puzzle in hidden.items():
        # A puzzle's secret files are a fault of their own: see `exposures`.
        files = ({os.path.realpath(path)} | puzzle.visible_files) - public - puzzle.secret_files
        for file, route in _on_routes(files, routes):
            problem = printable(f"the kit would give {file.name} away, through {route}")
            yield Fault(path, None, problem, "keep secret files apart from what entrants get")


def exposures(puzzles: Puzzles, routes: Routes) -> Iterator[Fault]:
    """A puzzle's secret files that entrants would get by another route."""
    visible = {file: path.name for path, puzzle in puzzles.items() for file in puzzle.visible_files}
    routes = {**routes, **visible}
    for path, puzzle in puzzles.items():
        for file, route in _on_routes(puzzle.secret_files, routes):
            problem = printable(f"entrants could read {file.name}, through {route}")
            yield Fault(path, None, problem, "keep puzzles and answers apart from what they get")


def route_to(path: Path, routes: Routes) -> str | None:
    """How entrants would get the file or folder, or a part of it."""
    real = os.path.realpath(path)
    inside = (route for place, route in routes.items() if Path(place).is_relative_to(real))
    return next((route for _, route in _on_routes([real], routes)), next(inside, None))


def _on_routes(files: Iterable[str], routes: Routes) -> Iterator[tuple[Path, str]]:
    for file in map(Path, sorted(files)):
        places = map(str, (file, *file.parents))
        if route := next((routes[place] for place in places if place in routes), None):
            yield file, route
