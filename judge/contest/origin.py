"""Noting what a run judged, and telling later whether the contest is still that."""

import os
from pathlib import Path

from judge.contest.folder import builtin_folder
from judge.contest.model import Contest
from judge.errors import Fault, InputError
from judge.files.tree import digest_of
from judge.results import Origin

# These decide no verdict and no time, so they may change between a run and its publication.
_FREE_KEYS = ("format", "title", "practice", "deadline", "rulings", "task", "unit")


def origin_of(contest: Contest, store: Path | None) -> Origin:
    folder = contest.folder.resolve()
    # Relative first: a contest that was copied with its results must not read the original.
    places = [*([os.path.relpath(folder, store.resolve())] if store else []), str(folder)]
    settings = {key: getattr(contest.settings, key) for key in contest.settings.__struct_fields__}
    settings["support_files"] = contest.support and contest.support.digest
    settings["checker"] = contest.checker and contest.checker.digest
    return Origin(
        folders=() if contest.builtin else tuple(map(os.fsencode, places)),
        puzzles={puzzle.id: puzzle.key for puzzle in contest.puzzles},
        settings={key: digest_of(settings[key]) for key in settings if key not in _FREE_KEYS},
    )


def recorded_folder(origin: Origin, store: Path) -> Path:
    if not origin.folders:
        return builtin_folder()
    places = [(store / os.fsdecode(each)).resolve() for each in origin.folders]
    for place in places:
        if place.is_dir():
            return place.relative_to(Path.cwd()) if place.is_relative_to(Path.cwd()) else place
    problem = "the contest that was judged is no longer here"
    raise InputError(Fault(places[-1], None, problem, "say where it is with --puzzles"))


def changes_since(origin: Origin, contest: Contest) -> list[str]:
    now = origin_of(contest, None)
    keys = [key for key, was in origin.settings.items() if now.settings.get(key, was) != was]
    ids = [
        id_
        for id_ in {**origin.puzzles, **now.puzzles}
        if origin.puzzles.get(id_) != now.puzzles.get(id_)
    ]
    # A key of contest.yaml can change what every puzzle asks, and is then the better thing to name.
    return keys or [f"puzzle {id_}" for id_ in ids]
