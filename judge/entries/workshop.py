"""A folder that lasts for one build."""

import os
import shutil
import subprocess
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from judge.errors import HostError
from judge.files.tree import Tree
from judge.sandbox.base import Sandbox


@contextmanager
def workshop(files: Tree, sandbox: Sandbox) -> Iterator[Path]:
    folder = sandbox.workspace / f"build-{uuid.uuid4().hex}"
    try:
        try:
            files.write(folder)
        except OSError as error:
            problem = f"cannot write a build's files in {sandbox.workspace} ({error.strerror})"
            raise HostError(problem, "make room there") from None
        yield folder
    finally:
        _remove(folder)


def _remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        # A build can lock its folders, or nest them deeper than rmtree goes. Neither of these
        # follows the links that it meets.
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, folder], capture_output=True, env={"PATH": os.defpath})
