import json
import os
import subprocess
import sys

import pytest

from tests.harness import ROOT

USERS = ("root", "ordinary")


def play(restricted, public, user, *arguments):
    restricted.as_user(user)
    done = subprocess.run(
        [
            *restricted.prefix,
            sys.executable,
            "-m",
            "tests.sandbox.stage",
            public,
            *map(str, arguments),
        ],
        cwd=restricted.folder,
        env=os.environ | restricted.env | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    played = json.loads(done.stdout)
    assert not played["amiss"], "\n".join(played["amiss"])
    assert restricted.leftovers() == []
    return played["accounting"]


@pytest.mark.parametrize("user", USERS)
@pytest.mark.parametrize("cgroup", [2, 1, None])
def test_the_catalogue_at_namespaces(restricted, public, user, cgroup):
    restricted.with_cgroup(cgroup)
    assert play(restricted, public, user, "namespaces") == ("cgroup" if cgroup else "trace")


# The newest Landlock in every setting, and each older one with each user and each accounting.
@pytest.mark.parametrize(
    ("version", "user", "cgroup"),
    [
        *(("", user, cgroup) for user in USERS for cgroup in (2, None)),
        *((version, *each) for version in (1, 4) for each in (("root", None), ("ordinary", 2))),
        *((2, *each) for each in (("root", 2), ("ordinary", None))),
    ],
)
def test_the_catalogue_at_landlock(restricted, public, user, cgroup, version):
    restricted.with_cgroup(cgroup)
    accounting = "cgroup" if cgroup else "trace"
    assert play(restricted, public, user, "landlock", accounting, version) == accounting


@pytest.mark.parametrize("user", USERS)
def test_without_isolation_every_attempt_succeeds_and_the_limits_still_hold(
    restricted, public, user
):
    assert play(restricted, public, user, "none") == "wait"
