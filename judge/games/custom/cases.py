"""Folders of NAME.in and NAME.ans, each pair of which is a puzzle."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from judge.errors import Fault, InputError
from judge.games.base import MAX_PUZZLES

OTHER_PARTS = ("sample", "provisional")  # folders beside the secret puzzles


class Case(NamedTuple):
    name: str  # its path without the suffix, with a hyphen for each slash
    folders: tuple[str, ...]  # those that it lies in
    input: Path
    answer: Path | None


def find_cases(top: Path, but: Collection[Path] = ()) -> Iterator[Case]:
    """In `top` and beneath it. `but` has the real paths of files and folders to pass over.

    All are listed before the first is given, so that too many are refused before any is read.
    """

    def refuse(error: OSError) -> None:
        problem = f"cannot be listed ({error.strerror})"
        raise InputError(Fault(error.filename, None, problem, "check the path and its rights"))

    left_out, listed, count = set(map(str, but)), [], 0
    for parent, folders, files in os.walk(top, onerror=refuse):
        real = os.path.realpath(parent)
        folders[:] = sorted(name for name in folders if _counts(real, name, left_out))
        inputs = {k: v for k, v in _with_suffix(files, ".in").items() if _counts(real, v, left_out)}
        if (count := count + len(inputs)) > MAX_PUZZLES:
            raise InputError(Fault(top, None, f"has over {MAX_PUZZLES} puzzles", "remove some"))
        listed.append((Path(parent), inputs, _with_suffix(files, ".ans")))
    for folder, inputs, answers in listed:
        inside = folder.relative_to(top).parts
        for stem, name in sorted(inputs.items()):
            answer = folder / answers[stem] if stem in answers else None
            yield Case("-".join((*inside, stem)), inside, folder / name, answer)


def stray_cases(top: Path, used: Collection[str], but: Collection[Path]) -> Iterator[Fault]:
    """What seems meant to be a case and is none, or is secret and seems not meant to be."""
    left_out = set(map(str, but))
    for parent, folders, files in os.walk(top):
        folder, real = Path(parent), os.path.realpath(parent)
        folders[:] = sorted(name for name in folders if _counts(real, name, left_out))
        for name in folders:
            meant = name.lower().removesuffix("s")
            if folder == top and meant in OTHER_PARTS and not (top / meant).exists():
                yield Fault(folder / name, None, f"is not called {meant}", "rename it")
            elif (folder / name).is_symlink():
                files += (f"{name}/{each.name}" for each in (folder / name).glob("*.in"))
        for name in sorted(files):
            is_data = name.lower().endswith((".in", ".ans")) and _counts(real, name, left_out)
            if is_data and os.path.realpath(folder / name) not in used:
                remedy = "name its folder as 'cases:' in a puzzle file, with NAME.in and NAME.ans"
                yield Fault(folder / name, None, "is part of no puzzle", remedy)


def _counts(real_folder: str, name: str, left_out: Collection[str]) -> bool:
    path = os.path.join(real_folder, name)
    real = os.path.realpath(path) if os.path.islink(path) else path
    return not name.startswith((".", "#", "~", "__MACOSX")) and real not in left_out


def _with_suffix(names: list[str], suffix: str) -> dict[str, str]:
    return {name[: -len(suffix)]: name for name in names if name.lower().endswith(suffix)}
