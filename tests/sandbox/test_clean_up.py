"""However the judge ends, it leaves nothing behind."""

import os
import random
import secrets
import signal
import time

import psutil
import pytest

from judge.errors import HostError
from judge.files.tree import Tree
from judge.sandbox.command import Command
from judge.sandbox.workspace import claimed_folder, new_path, remove_tree, sweep
from tests.harness import Arena, c_entry, running
from tests.sandbox.catalogue import LIMITS


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def helpers_in(folder):
    """A launcher's command line names its workspace."""
    return [
        process
        for process in psutil.process_iter(["cmdline"])
        if any(str(folder) in word for word in process.info["cmdline"] or ())
    ]


@pytest.mark.parametrize(
    ("level", "cgroup"),
    [("namespaces", 2), ("namespaces", None), ("landlock", None)],
)
def test_a_judge_that_is_stopped_at_a_random_moment_leaves_nothing(restricted, level, cgroup):
    restricted.with_cgroup(cgroup)
    name = f"e{secrets.token_hex(6)}"
    lingers = f'prctl(PR_SET_NAME, "{name}"); if (!fork()) {{ setsid(); fork(); sleep(30); }}'
    arena = Arena(restricted.folder)
    arena.enter({"lingers.c": "#include <sys/prctl.h>\n" + c_entry(f"{lingers} usleep(20000);")})
    flags = "run", "entries", "--sandbox", level, "--rounds"
    options = {"prefix": restricted.prefix, "env": restricted.env, "start_new_session": True}

    dice = random.Random(level)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        for while_it_runs in (False, True):
            before = restricted.leftovers()
            with arena.start(*flags, "10000", **options) as judge:
                judge.stderr.readline()
                if while_it_runs:
                    eventually(lambda: running(name))
                time.sleep(dice.uniform(0, 0.05 if while_it_runs else 0.3))
                os.killpg(judge.pid, number)  # as a terminal does
                said = judge.stderr.read()
            eventually(lambda: not running(name) and not helpers_in(restricted.temporary))
            if number != signal.SIGKILL:
                assert (judge.returncode, said.splitlines()[-1]) == (130, "judge: interrupted")
                assert "Traceback" not in said
                assert restricted.leftovers() == before == []

    assert restricted.leftovers() != []
    assert arena.judge(*flags, "0", **options).returncode == 0
    assert restricted.leftovers() == []


def test_a_launcher_is_replaced_before_a_hard_limit_on_cpu_time_kills_it(host, monkeypatch):
    monkeypatch.setattr("judge.sandbox.isolated.hard_limit", lambda _: 0.001)
    Tree({}).write(folder := new_path(host.workspace))
    before, launchers = set(psutil.Process().children()), set()

    def is_replaced():
        assert sandbox.run(Command(("/bin/echo", "fine"), LIMITS, folder)).stdout == b"fine\n"
        launchers.update(set(psutil.Process().children()) - before)
        return len(launchers) > 1

    with host.sandbox() as sandbox:
        eventually(is_replaced)


def test_a_sweep_spares_what_a_living_judge_holds_and_what_is_not_a_judges(tmp_path):
    stale, other = tmp_path / f"judge-{'0' * 16}.tmp", tmp_path / "judge-notes"
    stale.mkdir()
    other.mkdir()
    with claimed_folder(tmp_path, 0o700, remove_tree) as held:
        sweep(tmp_path, remove_tree)
        assert set(tmp_path.iterdir()) == {held, other}
    assert list(tmp_path.iterdir()) == [other]


def test_removal_copes_with_depth_and_locks_and_follows_no_link(tmp_path):
    (tmp_path / "kept").mkdir()
    (tmp_path / "kept/file").touch()
    folder = os.open(tmp_path, os.O_RDONLY)
    for _ in range(3000):
        os.mkdir("deep", dir_fd=folder)
        folder, outer = os.open("deep", os.O_RDONLY, dir_fd=folder), folder
        os.close(outer)
    os.symlink(tmp_path / "kept", "link", dir_fd=folder)
    os.fchmod(folder, 0)
    os.close(folder)
    remove_tree(tmp_path / "deep")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["file", "kept"]


def test_a_launcher_that_is_killed_is_the_hosts_fault_and_the_next_run_works(host):
    Tree({}).write(folder := new_path(host.workspace))
    command = Command(("/bin/echo", "fine"), LIMITS, folder)
    with host.sandbox() as sandbox:
        before = set(psutil.Process().children())
        sandbox.run(command)
        [launcher] = set(psutil.Process().children()) - before
        os.killpg(launcher.pid, signal.SIGKILL)
        with pytest.raises(HostError, match="the sandbox failed"):
            sandbox.run(command)
        assert sandbox.run(command).stdout == b"fine\n"
