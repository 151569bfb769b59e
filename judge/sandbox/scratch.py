"""A launcher's scratch folder at the `landlock` level, where it lies on disk."""

import contextlib
import os
from pathlib import Path

from judge.sandbox.workspace import new_path, remove_tree

_MOST_RUNS = 32  # launcher/work.c says why


class DiskScratch:
    """It is removed after each run, unless the launcher reports that the run left it as new."""

    def __init__(self, workspace: Path, user: int | None) -> None:
        self.path = new_path(workspace)
        self._user = user
        self._runs = 0  # that it has served; with none, it does not exist

    def prepare(self, *, may_reuse: bool) -> None:
        if not may_reuse or self._runs == _MOST_RUNS:
            self.remove()
        self._runs += 1
        if self._runs == 1:
            self.path.mkdir(0o700)
            if self._user is not None:
                os.chown(self.path, self._user, self._user)

    def remove(self) -> None:
        if self._runs:
            self._runs = 0
            remove_tree(self.path)

    def close(self) -> None:
        with contextlib.suppress(OSError):  # what stays goes with the workspace
            self.remove()
