"""A folder of files in the sandbox's workspace, which lasts for one build or one command."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from judge.errors import HostError
from judge.files.blob import Blob, write_blobs
from judge.files.tree import Tree
from judge.sandbox.base import Sandbox
from judge.sandbox.workspace import new_path, remove_tree


@contextmanager
def staged_folder(files: Tree | Mapping[str, Blob], sandbox: Sandbox) -> Iterator[Path]:
    folder = new_path(sandbox.workspace)
    try:
        try:
            if isinstance(files, Tree):
                files.write(folder)
            else:
                write_blobs(files, folder)
        except OSError as error:
            problem = f"cannot write a build's files in {sandbox.workspace} ({error.strerror})"
            raise HostError(problem, "make room there") from None
        yield folder
    finally:
        with suppress(OSError):  # what stays goes with the workspace
            remove_tree(folder)


def staged_if_any(files: Tree | None, sandbox: Sandbox) -> AbstractContextManager[Path | None]:
    return nullcontext() if files is None else staged_folder(files, sandbox)
