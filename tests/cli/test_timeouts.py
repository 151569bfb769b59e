"""A timeout on a stalled machine, told from an entry's own by what the host did."""

import contextlib
import os
import signal
import time

import psutil

from tests.harness import c_entry, running, verdicts
from tests.in_process import typed


def test_an_endless_polling_loop_times_out_for_good(arena):
    arena.configure("limits: {cpu_seconds: 0.3, wall_seconds: 1}")
    polls = "while (*argv[2] == 'c') { burn(clock() / 1e6 + 0.001); usleep(15000); }"
    arena.enter({"polls.c": c_entry(polls)})
    [entry] = arena.run()["entries"]
    assert (verdicts(entry), entry["warnings"]) == (["WTL", "AC"], [])
    assert entry["runs"][0]["cpu_seconds"] > 0.03
    assert arena.run()["work"]["checks"] == 0
    typed(arena.folder, "publish", "site")


def test_a_timeout_on_a_frozen_machine_blocks_publishing_until_it_is_run_again(arena):
    name = f"f{os.getpid()}"
    arena.configure("limits: {cpu_seconds: 0.5, wall_seconds: 1}")
    dozes = f"if (*argv[2] == 'c') {{ prctl(PR_SET_NAME, \"{name}\"); usleep(300000); }}"
    arena.enter({"frozen.c": "#include <sys/prctl.h>\n" + c_entry(dozes)})
    with arena.start("run", "entries", "--rounds", "0") as judge:
        while judge.poll() is None:
            if running(name):
                freeze(psutil.Process(judge.pid).children(recursive=True), seconds=1.2)
            time.sleep(0.01)
        assert "not final: a busy machine may have caused" in judge.stderr.read()
    said = typed(arena.folder, "publish", "site", "--reveal", status=2).stderr
    assert "a timeout of frozen; use `judge run` again" in said
    assert "Provisional" in typed(arena.folder, "publish", "site", "--reveal", "--force").stdout
    assert "Audit passed" in typed(arena.folder, "audit", "site").stdout

    results = arena.run("--rounds", "0")
    assert (results["work"]["checks"], results["entries"][0]["valid"]) == (1, True)
    assert "Final standings" in typed(arena.folder, "publish", "site", "--reveal").stdout


def freeze(processes, seconds):
    try:
        send(processes, signal.SIGSTOP)
        time.sleep(seconds)
    finally:
        send(processes, signal.SIGCONT)


def send(processes, number):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.send_signal(number)
