"""A cgroup beneath the judge's own, which counts a launcher's CPU time and kills what is left."""

import contextlib
import errno
import os
import re
import signal
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from judge.sandbox.workspace import claimed_folder, sweep

_UNITS = (".service", ".scope", ".slice", ".socket", ".mount", ".swap")


@dataclass(frozen=True)
class Cgroup:
    folder: Path
    version: int

    @property
    def usage_file(self) -> Path:
        return self.folder / ("cpu.stat" if self.version == 2 else "cpuacct.usage")

    def admit(self, pid: int) -> None:
        (self.folder / "cgroup.procs").write_text(str(pid))

    @contextlib.contextmanager
    def child(self) -> Iterator["Cgroup"]:
        with claimed_folder(self.folder, 0o755, _remove) as folder:
            yield Cgroup(folder, self.version)

    def sweep(self) -> None:
        sweep(self.folder, _remove)


def own_cgroups() -> list[Cgroup]:
    """Those of this process that count CPU time and are ours to use, version 2 first."""
    found = {
        version: folder
        for version, folder in own_folders("cpuacct")
        if os.access(folder, os.W_OK) and _may_make_cgroups_in(folder)
    }
    return [Cgroup(found[version], version) for version in (2, 1) if version in found]


def own_folders(controller: str) -> Iterator[tuple[int, Path]]:
    """Where this process's cgroups are mounted: that of version 2, and a controller's of 1."""
    try:
        memberships = os.fsdecode(Path("/proc/self/cgroup").read_bytes()).splitlines()
        mounts = os.fsdecode(Path("/proc/self/mountinfo").read_bytes()).splitlines()
    except OSError:
        return
    for membership in memberships:
        _, controllers, name = membership.split(":", 2)
        path = Path(name)
        if (controllers and controller not in controllers.split(",")) or ".." in path.parts:
            continue
        for root, mount_point in _hierarchies(mounts, controller if controllers else None):
            if path.is_relative_to(root):
                folder = mount_point / path.relative_to(root)
                if os.path.exists(folder / "cgroup.procs"):
                    yield 1 if controllers else 2, folder


def _hierarchies(mounts: list[str], controller: str | None) -> Iterator[tuple[Path, Path]]:
    for line in mounts:
        place, _, source = line.partition(" - ")
        kind, options = source.split(" ")[0], source.split(" ")[-1].split(",")
        if (kind == "cgroup" and controller in options) or (kind == "cgroup2" and not controller):
            root, mount_point = map(_unescape, place.split(" ")[3:5])
            yield root, mount_point


def _unescape(field: str) -> Path:
    return Path(re.sub(r"\\([0-7]{3})", lambda octal: chr(int(octal[1], 8)), field))


def _remove(folder: Path) -> None:
    for _ in range(200):
        try:
            folder.rmdir()
            return
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
        _kill_members(folder)
        time.sleep(0.005)


def _kill_members(folder: Path) -> None:
    if (folder / "cgroup.kill").exists():
        (folder / "cgroup.kill").write_text("1")
        return
    for pid in map(int, (folder / "cgroup.procs").read_text().split()):
        if pid > 0:  # a member that our PID namespace cannot see is listed as 0
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


def _may_make_cgroups_in(folder: Path) -> bool:
    """Whether systemd allows it. That the folder is writable says nothing: root can write to all,
    and a user owns every cgroup of their own service manager.

    The nearest unit decides, since a delegated tree may hold another systemd. Units are looked for
    even where systemd seems absent: a chroot or a container can hide /run.
    """
    for cgroup in (folder, *folder.parents):
        if not os.path.exists(cgroup.parent / "cgroup.procs"):
            break  # a mark on the top that we can see is meant for whoever runs this container
        if cgroup.suffix in _UNITS:
            # What user@.service is given belongs to that user's service manager.
            return _is_marked(cgroup) and not cgroup.name.startswith("user@")
    return not os.path.isdir("/run/systemd/system")


def _is_marked(cgroup: Path) -> bool:
    """Only root can read the first. The second needs systemd 251 and Linux 5.7."""
    for name in ("trusted.delegate", "user.delegate"):
        with contextlib.suppress(OSError):
            return os.getxattr(cgroup, name) == b"1"
    return False
