"""The commands, called without the cost of starting Python."""

import contextlib
import io
import subprocess
import zipfile

from click.testing import CliRunner

from judge.cli import judge
from tests.harness import Arena


def _invoke(folder, arguments):
    with contextlib.chdir(folder):
        return CliRunner().invoke(judge, list(map(str, arguments)), catch_exceptions=False)


def typed(folder, *arguments, status=0):
    done = _invoke(folder, arguments)
    assert done.exit_code == status, done.output
    return done


class InProcessArena(Arena):
    """Only `start`, or an option for the process, gives a command a process of its own."""

    def judge(self, *arguments, **options):
        if options:
            return super().judge(*arguments, **options)
        done = _invoke(self.folder, arguments)
        return subprocess.CompletedProcess(arguments, done.exit_code, done.stdout, done.stderr)


def contents(folder):
    """Every file beneath the folder, by its path there. A site's archive counts as a folder."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    if packed := files.pop("evidence.zip", None):
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            files |= {f"evidence.zip/{name}": archive.read(name) for name in archive.namelist()}
    return files


def append(path, text):
    path.write_text(path.read_text() + text)
