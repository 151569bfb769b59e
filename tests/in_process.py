"""The commands that run no entry, called without the cost of starting Python."""

import contextlib

from click.testing import CliRunner

from judge.cli import judge


def typed(folder, *arguments, status=0):
    with contextlib.chdir(folder):
        done = CliRunner().invoke(judge, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def contents(folder):
    """Every file beneath the folder, by its path there."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def append(path, text):
    path.write_text(path.read_text() + text)
