"""Turns a View into the steps that the launcher takes: mounts, or Landlock rules."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from judge.sandbox.command import SYSTEM_FOLDERS, View

_SYSTEM = (*SYSTEM_FOLDERS, *map(Path, ("/nix/store", "/etc/alternatives", "/etc/ld.so.cache")))
_DEVICES = [Path("/dev", name) for name in ("null", "zero", "random", "urandom")]
_DEVICE_LINKS = {
    "/dev/fd": "/proc/self/fd",
    "/dev/stdin": "/proc/self/fd/0",
    "/dev/stdout": "/proc/self/fd/1",
    "/dev/stderr": "/proc/self/fd/2",
    "/dev/shm": "/tmp",
}


def system_stamp() -> list[int]:
    """Changes when a package, a header, a library or a program is installed."""
    places = [
        f"{top}/{part}" for top in ("/usr", "/usr/local") for part in ("bin", "include", "lib")
    ]
    places += ["/etc/ld.so.cache", "/var/lib/dpkg/status"]
    return [os.stat(place).st_mtime_ns for place in places if os.path.exists(place)]


class Step(NamedTuple):
    verb: str  # show, hide, link, list or device
    path: str
    target: str = ""


def mount_steps(view: View, secrets: Iterable[Path]) -> list[Step]:
    borders = _borders(view, secrets)
    steps = [Step("show" if shown else "hide", str(path)) for path, shown in borders.items()]
    links = dict(link for path in (*_SYSTEM, *view.visible) for link in _links_on_the_way(path))
    steps += [
        Step("link", str(path), target)
        for path, target in sorted(links.items())
        if not _is_shown(path, borders)
    ]
    steps += [Step("device", str(path)) for path in _DEVICES]
    return steps + [Step("link", path, target) for path, target in _DEVICE_LINKS.items()]


def landlock_steps(view: View, secrets: Iterable[Path]) -> list[Step]:
    """Landlock cannot take back part of a grant, so the neighbours of a hole are granted singly."""
    secrets = _real(secrets)
    borders = _borders(view, secrets)
    secrets -= _real(view.hidden)  # the judge itself may be among a Python's installed packages
    holes = {path for path, shown in borders.items() if not shown}

    def around_holes(path: Path) -> Iterator[Step]:
        inner = {hole for hole in holes if hole.is_relative_to(path)}
        if not inner:
            yield Step("show", str(path))
        elif path not in inner:
            # Python must list the folder that holds site-packages. That right reaches all the way
            # down, so it is withheld above a secret, where even names tell too much.
            if not inner & secrets:
                yield Step("list", str(path))
            with contextlib.suppress(PermissionError):
                for child in sorted(path.iterdir()):
                    if not child.is_symlink():
                        yield from around_holes(child)

    steps = [step for path, shown in borders.items() if shown for step in around_holes(path)]
    return steps + [Step("device", str(path)) for path in _DEVICES]


def _borders(view: View, secrets: Iterable[Path]) -> dict[Path, bool]:
    """The real paths at which visibility changes, parents first. The deepest word holds."""
    wanted = {path: False for path in _real([*view.hidden, *secrets]) if path.is_dir()}
    wanted |= dict.fromkeys(_real([*_SYSTEM, *view.visible]), True)
    borders: dict[Path, bool] = {}
    for path, shown in sorted(wanted.items()):
        if shown != _is_shown(path, borders):
            borders[path] = shown
    return borders


def _is_shown(path: Path, borders: dict[Path, bool]) -> bool:
    return next((borders[above] for above in path.parents if above in borders), False)


def _real(paths: Iterable[Path]) -> set[Path]:
    return {Path(os.path.realpath(path)) for path in paths if os.path.exists(path)}


def _links_on_the_way(path: Path) -> Iterator[tuple[Path, str]]:
    if not os.path.exists(path):  # which is also so for a loop of links
        return
    here = Path("/")
    for part in path.parts[1:]:
        step = here / part
        if step.is_symlink():
            target = os.readlink(step)
            yield step, target
            yield from _links_on_the_way(here / target)
        here = step.resolve()
