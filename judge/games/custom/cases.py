"""Folders of NAME.in and NAME.ans, each pair of which is a puzzle."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from judge.errors import Fault, InputError

OTHER_PARTS = ("sample", "provisional")  # folders beside the secret puzzles


class Case(NamedTuple):
    name: str  # its path without the suffix, with a hyphen for each slash
    folders: tuple[str, ...]  # those that it lies in
    input: Path
    answer: Path | None


def find_cases(top: Path, but: Collection[Path] = ()) -> Iterator[Case]:
    """In `top` and beneath it. `but` has the real paths of files and folders to pass over."""

    def refuse(error: OSError) -> None:
        problem = f"cannot be listed ({error.strerror})"
        raise InputError(Fault(error.filename, None, problem, "check the path and its rights"))

    for parent, folders, files in os.walk(top, onerror=refuse):
        folder, answers = Path(parent), _with_suffix(files, ".ans")
        folders[:] = sorted(name for name in folders if _counts(folder / name, but))
        inside = folder.relative_to(top).parts
        for stem, name in sorted(_with_suffix(files, ".in").items()):
            if _counts(folder / name, but):
                answer = folder / answers[stem] if stem in answers else None
                yield Case("-".join((*inside, stem)), inside, folder / name, answer)


def stray_cases(top: Path, used: Collection[str], but: Collection[Path]) -> Iterator[Fault]:
    """What seems meant to be a case and is none, or is secret and seems not meant to be."""
    for parent, folders, files in os.walk(top):
        folder = Path(parent)
        folders[:] = sorted(name for name in folders if _counts(folder / name, but))
        for name in folders:
            meant = name.lower().removesuffix("s")
            if folder == top and meant in OTHER_PARTS and not (top / meant).exists():
                yield Fault(folder / name, None, f"is not called {meant}", "rename it")
            elif (folder / name).is_symlink():
                files += (f"{name}/{each.name}" for each in (folder / name).glob("*.in"))
        for name in sorted(files):
            is_data = name.lower().endswith((".in", ".ans")) and _counts(folder / name, but)
            if is_data and os.path.realpath(folder / name) not in used:
                remedy = "name its folder as 'cases:' in a puzzle file, with NAME.in and NAME.ans"
                yield Fault(folder / name, None, "is part of no puzzle", remedy)


def _counts(path: Path, but: Collection[Path]) -> bool:
    return not path.name.startswith((".", "#", "~", "__MACOSX")) and path.resolve() not in but


def _with_suffix(names: list[str], suffix: str) -> dict[str, str]:
    return {name[: -len(suffix)]: name for name in names if name.lower().endswith(suffix)}
