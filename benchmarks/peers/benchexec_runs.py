"""Runs a command under BenchExec, and prints the mean CPU time and cost of a run in ms."""

import os
import sys
import time

from benchexec import container
from benchexec.runexecutor import RunExecutor

RUNS = 20

modes = {"/": container.DIR_READ_ONLY, "/run": container.DIR_HIDDEN, "/home": container.DIR_HIDDEN}
executor = RunExecutor(dir_modes=modes)
started = time.perf_counter()
results = [executor.execute_run(sys.argv[1:], os.path.abspath("output.log")) for _ in range(RUNS)]
seconds = time.perf_counter() - started
assert all(result["exitcode"].value == 0 for result in results)
print(sum(result["cputime"] for result in results) * 1000 / RUNS, seconds * 1000 / RUNS)
