"""Built checkers in the user's cache folder, where commands that have no store find them too."""

import contextlib
import os
import tempfile
from pathlib import Path

import msgspec
import platformdirs

from judge.building.program import Program
from judge.files.tree import Digest, digest_of

_MOST_KEPT = 32


def kept_checker(key: Digest) -> Program | None:
    """None if it is not there, or is not whole."""
    path = _folder() / key
    with contextlib.suppress(OSError, ValueError):
        digest, program = msgspec.msgpack.decode(path.read_bytes(), type=tuple[str, Program])
        if digest == digest_of(key, program):
            os.utime(path)
            return program
    return None


def keep_checker(key: Digest, program: Program) -> None:
    """A cache that cannot be written only costs a build."""
    folder = _folder()
    with contextlib.suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
            draft.write(msgspec.msgpack.encode((digest_of(key, program), program)))
        os.replace(draft.name, folder / key)
        for old in sorted(folder.iterdir(), key=os.path.getmtime)[:-_MOST_KEPT]:
            old.unlink()


def _folder() -> Path:
    return platformdirs.user_cache_path("catdog-judge") / "checkers"
