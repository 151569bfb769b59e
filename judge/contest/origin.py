"""Noting what a run judged, and telling later whether the contest is still that."""

import os
from collections.abc import Sequence
from pathlib import Path

from judge.contest.folder import builtin_folder
from judge.contest.model import Contest
from judge.contest.package.data import GROUP_FILES
from judge.contest.values import changed_keys, deciding_values
from judge.errors import Fault, InputError
from judge.files.tree import Digest, digest_of
from judge.games.base import Puzzle
from judge.results import Origin


def origin_of(contest: Contest, entries: Path | None, store: Path | None) -> Origin:
    return Origin(
        folders=() if contest.builtin else places_of(contest.folder, store),
        entry_folders=places_of(entries, store) if entries else (),
        puzzles={
            problem.within(puzzle.id): _name_of(puzzle)
            for problem, puzzle in contest.puzzles_by_problem()
        }
        | _grading_files(contest),
        settings=deciding_values(contest),
    )


def changes_since(origin: Origin, contest: Contest) -> list[str]:
    now = origin_of(contest, None, None)
    keys, puzzles = changed_keys(origin.settings, now.settings), now.puzzles
    ids = [
        id_ for id_ in {**origin.puzzles, **puzzles} if origin.puzzles.get(id_) != puzzles.get(id_)
    ]
    # A key of contest.yaml can change what every puzzle asks, and is then the better thing to name.
    return keys or [f"puzzle {id_}" for id_ in ids]


def recorded_folder(origin: Origin, store: Path) -> Path:
    if not origin.folders:
        return builtin_folder()
    if (folder := find_again(origin.folders, store)).exists():
        return folder
    problem = "the contest that was judged is no longer here"
    raise InputError(Fault(folder, None, problem, "say where it is with --puzzles"))


def find_again(places: Sequence[bytes], store: Path) -> Path:
    """The first of these that is there, or else the last."""
    paths = [(store / os.fsdecode(each)).resolve() for each in places]
    path = next((each for each in paths if each.exists()), paths[-1])
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _name_of(puzzle: Puzzle) -> Digest:
    """Its points decide no verdict, but they do decide who ties, and so who was timed."""
    if puzzle.points is None and puzzle.group is None:
        return puzzle.digest
    return digest_of(puzzle.digest, puzzle.points, puzzle.group)


def _grading_files(contest: Contest) -> dict[str, str]:
    """Those of a package, which say what its test cases earn."""
    return {
        problem.within(name): blob.sha256
        for problem in contest.packages
        for name, blob in problem.package.data_files.items()
        if name.endswith(GROUP_FILES)
    }


def places_of(folder: Path, store: Path | None) -> tuple[bytes, ...]:
    """Relative first: a contest that was copied with its results must not read the original."""
    folder = folder.resolve()
    relative = [os.path.relpath(folder, store.resolve())] if store else []
    return tuple(map(os.fsencode, (*relative, str(folder))))
