"""An earlier release, installed from the repository's history."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.harness import ROOT, Shell


def installed(commit, home):
    """Gives a function that types a command of that release in a folder."""
    archive = ["git", "archive", "--output", home / "source.tar", commit]
    if not shutil.which("git") or subprocess.run(archive, cwd=ROOT).returncode:
        pytest.skip(f"this checkout has no history back to {commit}")
    shutil.unpack_archive(home / "source.tar", home / "source")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", home]
    subprocess.run(build, cwd=home / "source", check=True, capture_output=True)
    with zipfile.ZipFile(next(home.glob("*.whl"))) as wheel:
        wheel.extractall(home / "installed")

    def judge(folder, *arguments):
        done = Shell(folder).judge(*arguments, env={"PYTHONPATH": str(home / "installed")})
        assert done.returncode in (0, 1), done.stderr
        return done.stdout

    return judge


# No later judge draws an earlier one's pages, but it holds the standings to the evidence.
ONLY_THE_PAGES_UNCHECKED = "ranks, scores and times in leaderboard.json passed the audit"
