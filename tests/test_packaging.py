import json
import shutil
import subprocess
import sys
import zipfile

from tests.harness import ROOT, Shell


def test_the_wheel_judges_outside_the_checkout(tmp_path, host):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "installed")
        assert "reference_solver/data/words.txt" in archive.namelist()
        assert "judge/server/web/templates/home.html.j2" in archive.namelist()
    (tmp_path / "entries").mkdir()
    shutil.copy(ROOT / "entries/tuned.c", tmp_path / "entries")

    env = {"PYTHONPATH": str(tmp_path / "installed"), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    done = Shell(tmp_path).judge("run", "entries", "--rounds", "0", "--json", env=env)
    assert "built in" in done.stderr
    results = json.loads(done.stdout)
    assert len(results["puzzles"]) == 10
    assert results["entries"][0]["over_par"] == 0
