"""A real scheduler and real workers, on loopback."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import time

import distributed
import psutil
import pytest

from judge.contest.load import load_contest
from judge.judging.cluster.connection import open_cluster
from judge.judging.progress import Progress
from tests.harness import LONGER, ROOT, SHORTEST, Shell, c_entry, running, verdicts, write
from tests.problems import ENTRANTS, PUZZLES, STANDINGS, standings

DASK = (sys.executable, "-m", "dask")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


class Cluster:
    def __init__(self, folder, stack):
        self._folder, self._stack = folder, stack
        self._file = folder / "scheduler.json"
        self.scheduler = self._start(
            "scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0"
        )

    def _start(self, *arguments, prefix=(), env=None):
        common = "--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", self._file
        env = os.environ | {"TMPDIR": str(self._folder)} | (env or {})
        process = subprocess.Popen([*prefix, *DASK, *arguments, *common], env=env, **QUIET)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def add_worker(self, **options):
        flags = "--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0"
        return self._start("worker", *flags, **options)

    def address(self, workers):
        with distributed.Client(scheduler_file=self._file, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=60)
        return json.loads(self._file.read_text())["address"]


@pytest.fixture
def cluster(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("cluster"), stack)


def essence(results):
    return {name: (verdicts(entry), entry["steps"]) for name, entry in results["by_name"].items()}


def is_running_an_entry(worker, name):
    return set(running(name)) & {p.pid for p in psutil.Process(worker.pid).children(recursive=True)}


def test_with_one_of_two_workers_killed_the_verdicts_are_those_of_a_local_run(arena, cluster):
    workers = cluster.add_worker(), cluster.add_worker()
    arena.configure("limits: {cpu_seconds: 0.2}")
    dozes = 'prctl(PR_SET_NAME, "dozes-on-a-node"); usleep(%d);'
    arena.enter(
        {
            f"dozes-{n}.c": "#include <sys/prctl.h>\n" + c_entry(dozes % (80_000 + n))
            for n in range(4)
        }
        | {"longer.sh": LONGER, "wrong.sh": "echo none", "broken.c": "int main( {"}
        | {"endless.c": c_entry("burn(9);"), "crashes.sh": "kill -SEGV $$"}
    )
    local = arena.run("--rounds", "0", "--results", "local")

    flags = "--rounds", "1", "--cluster", cluster.address(workers=2)
    with arena.start("run", "entries", "--json", *flags) as judge:
        while not (busy := [w for w in workers if is_running_an_entry(w, "dozes-on-a-node")]):
            assert judge.poll() is None, judge.stderr.read()
            time.sleep(0.005)
        busy[0].kill()
        stdout, stderr = judge.communicate()
    assert judge.returncode == 0, stderr
    assert stderr.count("gets no more work") == 1
    entries = json.loads(stdout)["entries"]
    assert essence({"by_name": {entry["name"]: entry for entry in entries}}) == essence(local)
    assert {entry["rounds"] for entry in entries if entry["valid"]} == {1}

    # The five valid entries were built here too, to be timed. A local run reuses those builds,
    # but no verdict from another machine.
    work = arena.run("--rounds", "0")["work"]
    assert (work["builds_reused"], work["checks_reused"]) == (5, 0)


def test_a_worker_without_a_sandbox_or_a_compiler_gets_no_such_work(
    arena, cluster, tmp_path_factory
):
    tmp_path = tmp_path_factory.mktemp("tools")
    restricted = sys.executable, ROOT / "tests/sandbox/restricted.py"
    cluster.add_worker(prefix=(*restricted, "--deny", "namespaces", "--deny", "landlock", "--"))
    cluster.add_worker()
    (tmp_path / "bin").mkdir()
    shutil.copy("/bin/sh", tmp_path / "bin/only-here")
    rare = "suffixes: [.rare], programs: [only-here], run: '{program} {main}'"
    arena.configure(f"languages: {{rare: {{{rare}, version: '/bin/true'}}}}")
    arena.enter({"common.sh": SHORTEST, "unusual.rare": SHORTEST})

    flags = "run", "entries", "--json", "--rounds", "0", "--cluster", cluster.address(workers=2)
    env = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
    done = arena.judge(*flags, env=env)
    assert "gets no more work: `namespaces` does not work here" in done.stderr
    assert "gets no rare: " in done.stderr
    assert [entry["steps"] for entry in json.loads(done.stdout)["entries"]] == [3, 3]
    assert "Done: nothing new" in arena.judge(*flags, env=env).stderr


def test_when_the_scheduler_is_lost_every_call_is_still_answered(arena, cluster):
    cluster.add_worker()
    contest = load_contest(arena.folder / "puzzles", part="secret")
    with open_cluster(cluster.address(workers=1), contest, Progress()) as connection:
        [worker] = connection.threads
        connection.send(worker, "under way", time.sleep, 60)
        cluster.scheduler.kill()
        replies = list(connection.replies())
        connection._client.close()  # as Dask does, when it gives up on the scheduler
        connection.send(worker, "too late", time.sleep, 0)
        replies += connection.replies()
    assert [reply.tag for reply in replies if reply.failure] == ["under way", "too late"]


def test_an_unreachable_scheduler_gets_a_clear_error(arena):
    arena.enter({"right.sh": SHORTEST})
    with socket.socket() as never_listens:
        never_listens.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{never_listens.getsockname()[1]}"
        done = arena.judge("run", "entries", "--cluster", address)
    assert (done.returncode, done.stdout) == (3, "")
    assert f"cannot reach a Dask scheduler at {address}" in done.stderr


def test_workers_judge_several_problems_and_get_the_data_with_each_job(tmp_path, host, cluster):
    write(tmp_path, PUZZLES | ENTRANTS)
    cluster.add_worker()
    shell = Shell(tmp_path)
    assert standings(shell.run("--cluster", cluster.address(workers=1))) == STANDINGS
    assert shell.run()["work"]["checks"] >= 6  # so the verdicts were the worker's
