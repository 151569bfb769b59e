"""Whether systemd allows cgroups to be made in a cgroup. That it is writable says nothing: root
can write to all, and a user owns every cgroup of their own service manager."""

import contextlib
import os
from pathlib import Path

_UNITS = (".service", ".scope", ".slice", ".socket", ".mount", ".swap")


def may_make_cgroups_in(folder: Path) -> bool:
    """The nearest unit decides, since a delegated tree may hold another systemd.

    Units are looked for even where systemd seems absent: a chroot or a container can hide /run.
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
