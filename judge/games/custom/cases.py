"""Folders of NAME.in and NAME.ans, each pair of which is a puzzle."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from judge.errors import Fault, InputError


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

    def counts(path: Path) -> bool:
        return not path.name.startswith((".", "#", "~", "__MACOSX")) and path.resolve() not in but

    for parent, folders, files in os.walk(top, onerror=refuse):
        folder, answers = Path(parent), _with_suffix(files, ".ans")
        folders[:] = sorted(name for name in folders if counts(folder / name))
        inside = folder.relative_to(top).parts
        for stem, name in sorted(_with_suffix(files, ".in").items()):
            if counts(folder / name):
                answer = folder / answers[stem] if stem in answers else None
                yield Case("-".join((*inside, stem)), inside, folder / name, answer)


def _with_suffix(names: list[str], suffix: str) -> dict[str, str]:
    return {name[: -len(suffix)]: name for name in names if name.lower().endswith(suffix)}
