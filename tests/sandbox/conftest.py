import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from judge.sandbox.cgroup import own_cgroups
from judge.sandbox.host import launcher_program

HERE = Path(__file__).parent
ORDINARY_USER = 54321


@pytest.fixture(scope="session")
def public(host):
    """A folder that any user can read, with the test programs and a compiled launcher."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for source in (HERE / "programs").glob("*.c"):
            flags = "-O1", "-static", "-s", "-pthread"
            if subprocess.run(["cc", *flags, "-o", folder / source.stem, source]).returncode:
                pytest.skip("cc cannot link statically")
        (folder / "catdog-judge").mkdir()
        shutil.copy(launcher_program(host.workspace), folder / "catdog-judge")
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o755)
        yield folder


class RestrictedHost:
    """Options for restricted.py, with a temporary folder and cgroups that nothing else uses."""

    def __init__(self, folder, public):
        self.folder = folder
        self.temporary = folder / "tmp"
        self.temporary.mkdir()
        self.env = {
            "TMPDIR": str(self.temporary),
            "HOME": str(folder),
            "XDG_CACHE_HOME": str(public),
            "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
        }
        self.options = []
        self.cgroups = []
        self._mounts = psutil.disk_partitions(all=True)

    @property
    def prefix(self):
        return sys.executable, HERE / "restricted.py", *map(str, self.options), "--"

    def restrict(self, *options, needs_root=False):
        if needs_root and os.geteuid() != 0:
            pytest.skip("only root can imitate this host")
        self.options += options

    def with_cgroup(self, version):
        """Of that version only, or with None no cgroup at all."""
        own = {cgroup.version: cgroup.folder for cgroup in own_cgroups()}
        for other in own.keys() - {version}:
            self.restrict("--cover", own[other], needs_root=True)
        if version is None:
            return
        if version not in own:
            pytest.skip(f"this host grants no cgroup of version {version}")
        self.cgroups.append(own[version] / f"test-{secrets.token_hex(8)}")
        self.cgroups[-1].mkdir()
        self.restrict("--join", self.cgroups[-1])

    def as_user(self, user, uid=ORDINARY_USER):
        """Call this last: an ordinary user is given what has been made so far."""
        if user == "root":
            self.restrict(needs_root=True)
        elif os.geteuid() == 0:
            self.restrict("--user", uid)
            for top in (self.folder, *self.cgroups):
                for path in (top, *top.rglob("*")):
                    os.chown(path, uid, uid)

    def leftovers(self):
        mounts = [m for m in psutil.disk_partitions(all=True) if m not in self._mounts]
        cgroups = [path for top in self.cgroups for path in top.iterdir() if path.is_dir()]
        return [*self.temporary.iterdir(), *cgroups, *mounts]


@pytest.fixture
def restricted(public):
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        host = RestrictedHost(Path(name), public)
        yield host
        for top in host.cgroups:
            for folder, _, _ in os.walk(top, topdown=False):
                os.rmdir(folder)
