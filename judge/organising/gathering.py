"""Problem packages from wherever an organiser has them, copied into a new contest."""

import os
import re
import shutil
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from judge.contest.folder import PART_FOLDERS, natural_order
from judge.contest.home import RESULTS
from judge.contest.package.files import METADATA_FILE, is_litter, is_package
from judge.errors import Fault, InputError

_LONGEST_ID = 36  # of the 40 allowed, so that a namesake can be numbered
_NOT_COPIED = (".git", RESULTS.name, "__pycache__")


class Gathered(NamedTuple):
    packages: Mapping[str, Path]  # by the id that each gets, in order
    passed_over: list[Path]  # the folders among them that are no packages


def gather(paths: Iterable[Path]) -> Gathered:
    """Each path is a package, or a folder of them. Raises InputError for all that are neither."""
    found: dict[Path, Path] = {}
    passed_over, faults = list[Path](), list[Fault]()
    for path in paths:
        inside = [path] if is_package(path) else _listed(path)
        if not (packages := list(filter(is_package, inside))):
            faults.append(_no_package(path))
        passed_over += (each for each in inside if each not in packages and each.is_dir())
        for each in packages:
            if found.setdefault(each.resolve(), each) is not each:
                faults.append(Fault(each, None, "is given twice", "name it once"))
    if faults:
        raise InputError(*faults)
    return Gathered(dict(_with_ids(found.values())), passed_over)


def copy_package(package: Path, puzzles: Path, id_: str) -> Path:
    """Returns the copy."""
    if not package.is_dir():
        return Path(shutil.copyfile(package, puzzles / f"{id_}{package.suffix.lower()}"))
    top = package.resolve()
    if puzzles.resolve().is_relative_to(top):
        remedy = "make the contest in a folder outside it"
        raise InputError(Fault(package, None, "would be copied into itself", remedy))
    copy_folder(top, puzzles / id_)
    return puzzles / id_


def copy_folder(source: Path, copy: Path, top: Path | None = None) -> None:
    """The copy can be edited, whatever the modes of the source. No link is followed."""
    top = top or source
    copy.mkdir()
    for path in (each for each in source.iterdir() if each.name not in _NOT_COPIED):
        new = copy / path.name
        if path.is_symlink():
            real = Path(os.path.realpath(path))
            new.symlink_to(os.path.relpath(real, source) if real.is_relative_to(top) else real)
        elif path.is_dir():
            copy_folder(path, new, top)
        elif path.is_file():
            shutil.copyfile(path, new)
            new.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)


def _listed(folder: Path) -> list[Path]:
    names = sorted(os.listdir(folder), key=natural_order) if folder.is_dir() else []
    return [folder / name for name in names if not (name.startswith(".") or is_litter(name))]


def _no_package(path: Path) -> Fault:
    remedy = f"name a folder with a {METADATA_FILE} and data/, a zip of one, or a folder of such"
    if not path.exists():
        return Fault(path, None, "there is no such file or folder", "check the path")
    return Fault(path, None, "is no problem package" + ", and holds none" * path.is_dir(), remedy)


def _with_ids(packages: Iterable[Path]) -> Iterator[tuple[str, Path]]:
    taken = set(PART_FOLDERS.values())
    for path in packages:
        name = Path(os.path.abspath(path)).name if path.is_dir() else path.stem
        words = re.findall(r"\w+", unicodedata.normalize("NFC", name))
        plain = "-".join(words)[:_LONGEST_ID].rstrip("-") or "problem"
        choices = chain([plain], (f"{plain}-{number}" for number in count(2)))
        id_ = next(each for each in choices if each.casefold() not in taken)
        taken.add(id_.casefold())
        yield id_, path
