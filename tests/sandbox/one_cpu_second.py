"""one_cpu_second.py HOGS: stands for a judge under `ulimit -t 1`, which a real one exceeds."""

import os
import resource
import sys

import pytest

from judge.building.toolchains import Toolchains
from judge.entries.policy import EntryPolicy, rules_for
from judge.errors import HostError
from judge.judging.workers.host_faults import HostFaults
from judge.sandbox.command import Command
from judge.sandbox.host import open_host
from tests.sandbox.catalogue import LIMITS

shell = rules_for(EntryPolicy(), {}).languages["shell"]
if os.fork():  # a child's count starts afresh, without the imports
    sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
resource.setrlimit(resource.RLIMIT_CPU, (1, 1))

with open_host("none") as host, host.sandbox() as sandbox:

    def run(*arguments):
        return sandbox.run(Command((sys.argv[1], *arguments), LIMITS, host.workspace))

    faults = HostFaults(Toolchains())
    faults.rule_out(shell, LIMITS, sandbox, run("abort"))
    with pytest.raises(HostError, match=r"CPU time is 1 s.*ulimit -Ht"):
        faults.rule_out(shell, LIMITS, sandbox, run("burn", "2000"))
