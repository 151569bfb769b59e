"""The commands that run no entry, called without the cost of starting Python."""

import contextlib
import io
import zipfile

from click.testing import CliRunner

from judge.cli import judge


def typed(folder, *arguments, status=0):
    with contextlib.chdir(folder):
        done = CliRunner().invoke(judge, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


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
