"""A real scheduler and real workers, on loopback."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import distributed
import psutil
import pytest

from judge.judging.cluster import connection
from judge.judging.cluster.connection import ClusterConnection, connected_client
from judge.judging.progress import Progress
from judge.judging.timing.cores import physical_cores, timing_cores
from tests.harness import LONGER, ROOT, SHORTEST, Shell, c_entry, running, verdicts, write
from tests.in_process import InProcessArena, typed
from tests.problems import ENTRANTS, PUZZLES, STANDINGS, standings
from tests.server.serving import Server, arena_at

DASK = (sys.executable, "-m", "dask")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
# By default Dask samples its own stacks a hundred times a second, for a dashboard.
UNPROFILED = {"DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False"}


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self._stack = folder, stack
        self._file = folder / "scheduler.json"
        self.scheduler = self._start(
            "scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0"
        )

    def _start(self, *arguments, prefix=(), env=None):
        common = "--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", self._file
        env = os.environ | UNPROFILED | {"TMPDIR": str(self.folder)} | (env or {})
        process = subprocess.Popen([*prefix, *DASK, *arguments, *common], env=env, **QUIET)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def add_worker(self, **options):
        flags = "--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0"
        return self._start("worker", *flags, **options)

    def client(self):
        return distributed.Client(scheduler_file=self._file, set_as_default=False)

    def address(self, workers):
        with self.client() as client:
            client.wait_for_workers(workers, timeout=60)
        return json.loads(self._file.read_text())["address"]


@pytest.fixture
def arena(tmp_path, host):
    return InProcessArena(tmp_path)


@pytest.fixture
def cluster(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("cluster"), stack)


def machines(results):
    return {each["machine"] for each in results["timed_on"]}


def essence(results):
    return {name: (verdicts(entry), entry["steps"]) for name, entry in results["by_name"].items()}


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return met


def is_running_an_entry(worker, name):
    for pid in running(name):
        with contextlib.suppress(psutil.NoSuchProcess):
            if any(each.pid == worker.pid for each in psutil.Process(pid).parents()):
                return True
    return False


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
            time.sleep(0.02)
        busy[0].kill()
        stdout, stderr = judge.communicate()
    assert judge.returncode == 0, stderr
    assert stderr.count("gets no more work") == 1
    entries = json.loads(stdout)["entries"]
    assert essence({"by_name": {entry["name"]: entry for entry in entries}}) == essence(local)
    assert {entry["rounds"] for entry in entries if entry["valid"]} == {1}
    assert wait_until(lambda: not list(cluster.folder.glob("judge-*")))  # with the secret puzzles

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


def test_when_the_scheduler_is_lost_every_call_is_still_answered(cluster):
    cluster.add_worker()
    with connected_client(cluster.address(workers=1)) as client:
        calls = ClusterConnection(client, Progress())
        workers = list(calls.threads)
        under_way = calls.call(workers, partial(time.sleep, 60))
        cluster.scheduler.kill()
        assert under_way.result(timeout=60).failure
        assert calls.call(workers, partial(time.sleep, 0)).result(timeout=60).failure
        calls.close(int)


def dozing(name, seconds):
    start = f'prctl(PR_SET_NAME, "{name}"); usleep({round(seconds * 1e6)});'
    return "#include <sys/prctl.h>\n" + c_entry(start)


def test_a_worker_that_hangs_is_left_behind_in_checking_and_in_timing(arena, cluster, monkeypatch):
    monkeypatch.setattr(connection, "_SILENT_SECONDS", 4)
    workers, stopped, stops = [cluster.add_worker(), cluster.add_worker()], [], []
    arena.enter({"dozes.c": dozing("dozes-then-hung", 0.1)})
    flags = "--rounds", 4, "--timing-cores", 1, "--cluster", cluster.address(workers=2)

    def stop_the_busy_one(stage, steps):
        def stop():
            busy = wait_until(
                lambda: [w for w in workers if is_running_an_entry(w, "dozes-then-hung")]
            )
            workers.remove(busy[0])
            stopped.append(busy[0])
            busy[0].send_signal(signal.SIGSTOP)

        if stage in ("Checking", "Timing"):
            stops.append(threads.submit(stop))

    with ThreadPoolExecutor() as threads:
        monkeypatch.setattr(Progress, "begin", staticmethod(stop_the_busy_one))
        done = typed(arena.folder, "run", "entries", "--json", *flags)
    assert [each.result() for each in stops] == [None, None]
    assert done.stderr.count("has been silent") == 2
    results = json.loads(done.stdout)
    assert [(entry["valid"], entry["rounds"]) for entry in results["entries"]] == [(True, 4)]
    assert results["timed_on"][-1]["machine"] == 0

    assert done.stderr.count("may still hold the puzzles") == 2
    for worker in stopped:
        worker.send_signal(signal.SIGCONT)
    assert wait_until(lambda: not list(cluster.folder.glob("judge-*")))


@pytest.fixture
def pause(cluster, monkeypatch):
    """Gives workers a memory limit that they are over, or lifts it, and waits for Dask."""
    monkeypatch.setattr(connection, "_ROLL_CALL_SECONDS", 0.1)
    monkeypatch.setattr(connection, "_PAUSED_SECONDS", 0.3)

    def limit(workers, limit=1):
        def set_limit(dask_worker):
            dask_worker.memory_manager.memory_limit = limit

        def statuses():
            return {client.scheduler_info()["workers"][each]["status"] for each in addresses}

        pids = [each.pid for each in workers]
        addresses = [address for address, pid in client.run(os.getpid).items() if pid in pids]
        client.run(set_limit, workers=addresses)
        assert wait_until(lambda: statuses() == {"paused" if limit == 1 else "running"})

    with cluster.client() as client:
        yield limit


def test_a_worker_that_pauses_is_left_behind_at_any_stage(arena, cluster, pause, monkeypatch):
    workers, pauses = [cluster.add_worker(), cluster.add_worker()], []
    arena.enter({"dozes.c": dozing("dozes-then-full", 0.1)})
    flags = "--json", "--rounds", 4, "--timing-cores", 1, "--cluster", cluster.address(workers=2)

    def run(results):
        done = typed(arena.folder, "run", "entries", "--results", results, *flags)
        [entry] = (results := json.loads(done.stdout))["entries"]
        assert (entry["valid"], entry["rounds"], results["timed_on"][-1]["machine"]) == (True, 4, 0)
        assert done.stderr.count("paused for want of memory") == 2
        assert "may still hold" not in done.stderr
        assert not list(cluster.folder.glob("judge-*"))  # though both are paused to the end
        return done.stderr

    def pause_one(stage, steps):
        def pause_when_busy(worker):
            assert wait_until(lambda: is_running_an_entry(worker, "dozes-then-full"))
            pause([worker])

        if stage == "Checking":  # the program is built on one of them by now
            pause(workers[:1])
        elif stage == "Timing":
            pauses.append(threads.submit(pause_when_busy, workers[1]))

    pause(workers)
    assert "has no usable worker" in run("before")
    pause(workers, limit=1 << 40)
    with ThreadPoolExecutor() as threads:
        monkeypatch.setattr(Progress, "begin", staticmethod(pause_one))
        run("during")
    assert [each.result() for each in pauses] == [None]


def test_a_short_pause_is_waited_out_and_a_closing_worker_is_not(cluster, pause, monkeypatch):
    def begin_to_close(dask_worker):
        dask_worker.status = distributed.Status.closing_gracefully

    monkeypatch.setattr(connection, "_PAUSED_SECONDS", 60)
    workers, notes = [cluster.add_worker(), cluster.add_worker()], []
    monkeypatch.setattr(Progress, "note", staticmethod(notes.append))
    with connected_client(cluster.address(workers=2)) as client:
        calls = ClusterConnection(client, Progress())
        first, second = calls.threads
        pause(workers)
        waiting = calls.call([first], partial(abs, -1))
        time.sleep(0.3)
        pause(workers, limit=1 << 40)
        assert (waiting.result(timeout=60).value, notes) == (1, [])

        client.run(begin_to_close, workers=[first])
        assert calls.call([first], partial(abs, -1)).result(timeout=60).failure
        client.retire_workers([second], close_workers=True)  # with no roll call after it
        assert wait_until(lambda: any(each.poll() is not None for each in workers))
        monkeypatch.setattr(connection, "_CONNECT_SECONDS", 2)
        calls.close(int)
    assert notes[0] == f"worker {first} gets no more work: it is closing"
    assert [each for each in notes[1:] if second not in each] == []


def test_rounds_run_on_idle_workers_and_the_evidence_says_where(arena, cluster, host):
    cores = timing_cores(physical_cores(host.cores), 2)
    cluster.add_worker(), cluster.add_worker()
    arena.enter({"quick.c": c_entry(""), "dozes.c": dozing("dozes", 0.07)})
    address = cluster.address(workers=2)
    flags = "--rounds", "6", "--timing-cores", "2", "--cluster", address
    results = arena.run(*flags)
    assert {(each["machine"], each["core"]) for each in results["timed_on"]} == {
        (1, core) for core in cores
    }
    typed(arena.folder, "publish", "site", "--reveal")
    evidence = json.loads((arena.folder / "site/evidence.json").read_text())
    assert [place["machine"] for place in evidence["places"]] == [1] * 6
    assert evidence["cluster_machines"] == [results["machine"]]
    assert "Audit passed" in typed(arena.folder, "audit", "site").stdout

    with distributed.Client(address, set_as_default=False) as client:
        # It leaves its thread to others, so the judge's own calls are still answered.
        _task = client.submit(lambda: (distributed.secede(), time.sleep(60)))
        assert wait_until(lambda: any(client.processing().values()))
        done = arena.judge("run", "entries", "--json", *flags)
    assert "timed on this machine, since no machine of the cluster is idle" in done.stderr
    assert machines(json.loads(done.stdout)) == {0}


def test_what_a_worker_lacks_is_not_held_against_a_timed_entry(arena, cluster):
    cluster.add_worker(prefix=("nice", "-n", "7"))
    only_here = f"if (getpriority(PRIO_PROCESS, 0) != {os.nice(0)}) return 1;"
    arena.enter({"needs-this-host.c": "#include <sys/resource.h>\n" + c_entry(only_here)})
    results = arena.run("--timing-cores", "1", "--cluster", cluster.address(workers=1))
    assert [(entry["valid"], entry["rounds"]) for entry in results["entries"]] == [(True, 5)]
    assert (len(results["cluster_machines"]), machines(results)) == (1, {0})


def test_a_worker_of_another_kind_checks_but_does_not_time(arena, cluster):
    restricted = sys.executable, ROOT / "tests/sandbox/restricted.py"
    cluster.add_worker(prefix=(*restricted, "--deny", "namespaces", "--"))
    arena.enter({"right.sh": SHORTEST})
    flags = "--sandbox", "namespaces", "--cluster", cluster.address(workers=1)
    done = arena.judge("run", "entries", "--json", *flags)
    assert "timed on this machine, since no idle worker has its" in done.stderr
    assert machines(json.loads(done.stdout)) == {0}


def test_an_unreachable_scheduler_gets_a_clear_error(arena, monkeypatch):
    monkeypatch.setattr(connection, "_CONNECT_SECONDS", 0.5)
    arena.enter({"right.sh": SHORTEST})
    with socket.socket() as never_listens:
        never_listens.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{never_listens.getsockname()[1]}"
        done = typed(arena.folder, "run", "entries", "--cluster", address, status=3)
    assert done.stdout == ""
    assert f"cannot reach a Dask scheduler at {address}" in done.stderr


def test_workers_judge_several_problems_and_get_the_data_with_each_job(tmp_path, host, cluster):
    write(tmp_path, PUZZLES | ENTRANTS)
    cluster.add_worker()
    shell = Shell(tmp_path)
    results = shell.run("--rounds", "1", "--timing-cores", "1", "--cluster", cluster.address(1))
    assert (standings(results), machines(results)) == (STANDINGS, {1})
    assert shell.run()["work"]["checks"] >= 6  # so the verdicts were the worker's


def test_the_server_judges_on_the_cluster_until_that_pauses(tmp_path, host, cluster, pause):
    worker = cluster.add_worker()
    address = cluster.address(1)
    with Server(arena_at(tmp_path), "--cluster", address) as server:
        right, wrong = server.invite("right", "wrong")
        assert verdicts(right.judged({"a.c": c_entry()})["entry"]) == ["AC"]
        assert verdicts(wrong.judged({"a.sh": LONGER})["entry"]) == ["WA"]
        with distributed.Client(address, set_as_default=False) as client:
            tasks = client.run_on_scheduler(lambda dask_scheduler: [*dask_scheduler.task_prefixes])
        pause([worker])
        assert verdicts(wrong.judged({"a.sh": SHORTEST})["entry"]) == ["AC"]
        assert "paused for want of memory" in server.organiser().get("queue").text
    assert {"judge_build", "judge_run"} <= set(tasks)
