"""What an outcome's verdict does not tell."""

import signal

import pytest

from judge.judging.workers.verdicts import outcome_of
from judge.languages.toolchain import PROBE_LIMITS
from judge.sandbox.command import Facts, Limit
from judge.upgrade.runs import upgrade_outcome

MEASURED = {"cpu_us": 1, "wall_us": 1, "stdout": b"", "stderr": b""}


@pytest.mark.parametrize(
    ("ending", "code"),
    [
        ({"exceeded": Limit.PROCESSES}, "machine"),
        ({"signal": int(signal.SIGILL)}, "machine"),
        ({"signal": int(signal.SIGSEGV)}, None),
    ],
)
def test_a_crash_that_the_host_may_explain_has_a_code_now_and_once_upgraded(ending, code):
    facts = Facts(**{**dict.fromkeys(Facts.__struct_fields__), **MEASURED, **ending})
    outcome = outcome_of(facts, PROBE_LIMITS, None, require_exit_zero=False)
    upgrade_outcome(stored := {"verdict": "RTE", "reason": outcome.reason})
    assert outcome.code == stored.get("code") == code
