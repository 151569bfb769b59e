"""Cgroups are made, and swept, only where systemd would allow it."""

import os
import subprocess
import sys

import pytest

SHOW_ACCOUNTING = """
from judge.sandbox.host import open_host
with open_host("namespaces") as host:
    print(host.accounting)"""
USER, TRUSTED = "user.delegate", "trusted.delegate"
MANAGER = "user@1000.service"


@pytest.mark.parametrize(
    ("version", "systemd", "user", "path", "marks", "accounting"),
    [
        (2, True, "root", ".", {}, "trace"),
        (1, True, "root", ".", {}, "trace"),
        (2, True, "root", "session-1.scope", {}, "trace"),
        (2, False, "root", "session-1.scope", {}, "trace"),
        (2, True, "ordinary", f"{MANAGER}/app.slice/terminal.scope", {MANAGER: USER}, "trace"),
        (2, True, "ordinary", MANAGER, {MANAGER: USER}, "trace"),
        (2, True, "ordinary", "judge.service", {"judge.service": USER}, "cgroup"),
        (2, True, "root", "judge.service/main", {"judge.service": TRUSTED}, "cgroup"),
    ],
    ids=[
        "outside any unit",
        "version 1",
        "a login session",
        "a session in a chroot",
        "a desktop's terminal",
        "a user's manager",
        "a delegated service",
        "beneath a delegated service",
    ],
)
def test_a_writable_cgroup_is_used_only_if_systemd_has_delegated_it(
    restricted, version, systemd, user, path, marks, accounting
):
    restricted.with_cgroup(version)
    [top] = restricted.cgroups
    left_behind = top / path / f"judge-{'0' * 16}.tmp"
    left_behind.mkdir(parents=True)
    restricted.restrict("--join", top / path, *["--systemd"] * systemd, needs_root=True)
    for unit, name in marks.items():
        os.setxattr(top / unit, name, b"1")
    restricted.as_user(user)
    said = subprocess.check_output(
        [*restricted.prefix, sys.executable, "-c", SHOW_ACCOUNTING],
        cwd=restricted.folder,
        env=os.environ | restricted.env,
        text=True,
    )
    assert (said.strip(), left_behind.exists()) == (accounting, accounting == "trace")
