"""The `none` level. The catalogue has the limits that it shares with the others."""

import os
import secrets
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from msgspec.structs import replace

from judge.sandbox.base import Cancelled
from judge.sandbox.command import Command, Limit
from judge.sandbox.host import open_host
from tests.harness import Arena, running
from tests.sandbox.catalogue import LIMITS
from tests.sandbox.test_clean_up import eventually


@pytest.fixture
def plain():
    with open_host("none") as host, host.sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def hogs(public, tmp_path):
    """Under a name that no other process has."""
    return shutil.copy(public / "hogs", tmp_path / f"h{secrets.token_hex(6)}")


def shell(sandbox, script, **limits):
    argv = "/bin/sh", "-c", script
    return sandbox.run(Command(argv, replace(LIMITS, **limits), sandbox.workspace))


def test_a_child_is_held_to_the_limit_on_cpu_time(plain, hogs):
    assert shell(plain, f"{hogs} burn 60000; echo", cpu_seconds=0.1).exceeded is Limit.CPU


def test_a_program_runs_on_its_core_and_the_judge_stays_where_it_was(plain):
    cores = os.sched_getaffinity(0)
    said = shell(plain, "grep Cpus_allowed_list /proc/self/status").stdout
    assert (int(said.split()[1]), os.sched_getaffinity(0)) == (max(cores), cores)


def test_a_program_that_is_not_there_does_not_start(plain):
    facts = plain.run(Command(("./absent",), LIMITS, plain.workspace))
    assert facts.start_error == "No such file or directory"


def test_a_crowded_core_holds_up_only_a_program_that_wants_it(plain, hogs):
    with subprocess.Popen([hogs, "burn", "20000"]) as spinner:
        psutil.Process(spinner.pid).cpu_affinity([max(os.sched_getaffinity(0))])
        computing = shell(plain, f"exec {hogs} burn 9000", wall_seconds=0.3)
        sleeping = shell(plain, f"exec {hogs} sleep", wall_seconds=1)
        spinner.kill()
    assert computing.held_up_us > 0.15 * computing.wall_us
    assert sleeping.held_up_us < 0.5 * sleeping.wall_us


def test_cancelling_kills_the_whole_group(plain, hogs):
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(shell, plain, f"{hogs} sleep & {hogs} sleep")
        eventually(lambda: len(running(hogs.name)) == 2)
        plain.cancel()
    assert isinstance(run.exception(), Cancelled)
    eventually(lambda: not running(hogs.name))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_judge_leaves_no_process(tmp_path, hogs, number):
    arena = Arena(tmp_path / "contest")
    arena.enter({"lingers.sh": f"{hogs} sleep & {hogs} sleep"})
    with arena.start("run", "entries", "--sandbox", "none") as judge:
        eventually(lambda: running(hogs.name))
        judge.send_signal(number)
        judge.communicate()
    assert judge.returncode == 130
    eventually(lambda: not running(hogs.name))
