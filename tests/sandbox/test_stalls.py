"""`held_up_us`: the time that the host took from a program, and none that the program gave away."""

import contextlib
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from msgspec.structs import replace

from judge.files.tree import File, Tree
from judge.sandbox.base import Accounting
from judge.sandbox.command import Command, Limit
from judge.sandbox.host import open_host
from judge.sandbox.workspace import staged_folder
from tests.harness import running
from tests.sandbox.catalogue import LIMITS

WALL_SECONDS = 0.25


class Bench:
    def __init__(self, sandbox, core, folder, name):
        self.sandbox, self.core, self.folder, self.name = sandbox, core, folder, name

    def run(self, arguments, seconds=WALL_SECONDS):
        limits = replace(LIMITS, wall_seconds=seconds, processes=32, memory_mb=200)
        argv = f"./{self.name}", *arguments.split()
        facts = self.sandbox.run(Command(argv, limits, self.folder))
        assert facts.exceeded is Limit.WALL
        return facts

    def idle_us(self):
        times = psutil.cpu_times(percpu=True)[self.core]
        return (times.idle + times.iowait) * 1e6


@pytest.fixture(
    scope="module",
    params=[
        ("namespaces", None),
        ("landlock", None),
        ("namespaces", Accounting.WALL),
    ],
    ids=["namespaces", "landlock", "charged wall time"],
)
def bench(request, public):
    level, accounting = request.param
    name = f"hogs{psutil.Process().pid}"
    files = Tree({name: File((public / "hogs").read_bytes(), executable=True)})
    with (
        open_host(level, accounting=accounting) as host,
        host.sandbox() as sandbox,
        staged_folder(files, sandbox) as folder,
    ):
        sandbox.run(Command((f"./{name}", "burn", "0"), LIMITS, folder))  # starts the helper
        yield Bench(sandbox, host.cores[-1], folder, name)


@pytest.fixture
def spinners(bench, public):
    with contextlib.ExitStack() as stack:
        for _ in range(2):
            spinner = stack.enter_context(subprocess.Popen([public / "hogs", "burn", "20000"]))
            stack.callback(spinner.kill)
            psutil.Process(spinner.pid).cpu_affinity([bench.core])
        yield


def test_a_crowded_core_holds_up_only_a_program_that_wants_it(bench, spinners):
    computing = bench.run("threads 9000")
    assert 0.15 * computing.wall_us < computing.held_up_us < computing.wall_us
    stopped = bench.run("stop", seconds=1)
    assert stopped.held_up_us < 0.5 * stopped.wall_us


@pytest.mark.parametrize("arguments", ["crowd 9000", "poll"])
def test_a_program_is_held_up_no_longer_than_others_used_its_core(bench, arguments):
    """On a quiet machine that is next to no time, and on a loaded one the bound still holds."""
    started, idle_before_us = time.monotonic(), bench.idle_us()
    facts = bench.run(arguments)
    busy_us = (time.monotonic() - started) * 1e6 - (bench.idle_us() - idle_before_us)
    own_us = facts.cpu_us if facts.cpu_us < 0.99 * facts.wall_us else 0  # else it may be wall time
    assert facts.held_up_us < busy_us - own_us + 0.3 * facts.wall_us


def test_a_frozen_sandbox_holds_up_its_program(bench):
    """Even one that ends as soon as it is thawed, before the sandbox has had another look."""
    command = Command((f"./{bench.name}", "burn", "9000"), LIMITS, bench.folder)
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(bench.sandbox.run, command)
        while not (found := running(bench.name)):
            assert not run.done()
            time.sleep(0.005)
        program = psutil.Process(found[0])
        watcher = program.parent()
        watcher.suspend()
        program.suspend()
        time.sleep(0.3)
        program.kill()
        watcher.resume()
    assert 0.2e6 < run.result().held_up_us < run.result().wall_us
