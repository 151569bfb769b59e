"""What misbehaving programs do, and what must come of it. stage.py plays it on one host."""

from collections.abc import Callable
from dataclasses import dataclass, field

from judge.sandbox.command import Limit, Limits, failure_of

LIMITS = Limits(
    cpu_seconds=10,
    wall_seconds=15,
    memory_mb=32,
    output_kb=64,
    processes=16,
    open_files=32,
    scratch_mb=2,
)

# Attempts, from programs/attempts.c. Each is refused in a sandbox and succeeds without one. A
# list is a sequence of runs, of which the last counts.
CHANGES = [
    *("write", "reopen", "truncate", "truncate-read-only", "truncate-mode-3", "truncate-openat2"),
    *("chmod", "fchmod", "chmod-by-symlink", "chown", "touch", "setxattr", "set-flags"),
    *("hard-link", "rename", "delete", "update", "update-by-shm"),
]
ON_THE_JUDGE = [
    *("signal", "signal-from-child", "signal-thread", "signal-queued", "signal-by-io", "pidfd"),
    *("trace", "read-environment", "read-command-line", "change-limits", "renice"),
]
ESCAPES = [
    *("unpin", "user-namespace", "untraced-child", "hide-from-proc", "unowned-memory", "io-uring"),
]
ATTEMPTS = [
    *([f"{change} {file}"] for change in CHANGES for file in ("DICTIONARY", "TOOL", "ELSEWHERE")),
    *([f"read {secret}"] for secret in ("PUZZLE", "RESULTS", "RIVAL", "STAGED", "ELSEWHERE")),
    ["list CONTEST"],
    ["watch CONTEST"],
    *(
        [f"create {place}/TOKEN", f"delete {place}/TOKEN"]
        for place in ("/tmp", "/var/tmp", "/dev/shm", "{puzzle}")
    ),
    ["leave-shared-memory TOKEN", "take-shared-memory TOKEN"],
    ["leave-semaphore TOKEN", "take-semaphore TOKEN"],
    ["leave-key TOKEN", "take-key TOKEN"],
    ["connect PORT"],
    ["send SOCKET"],
    ["send-from-pair SOCKET"],
    *([f"{attempt} JUDGE"] for attempt in ON_THE_JUDGE),
    *([attempt] for attempt in ESCAPES),
]
ATTEMPTS_AT_RUN_TIME = [["create ./TOKEN"], ["chmod ./own"], ["write ./own"]]

# What a sandbox must not stop.
RIGHTS = ["read DICTIONARY", "read TOOL", "read ./own", "create {scratch}/new", "write /dev/null"]
RIGHTS += ["update /dev/null", "tmpfile", "semaphore TOKEN", "kill-child", "signal-itself"]
RIGHTS_OF_A_BUILD = ["create ./new", "chmod ./own", "fchmod ./own", "touch ./own", "rename ./own"]

# Entries that print "succeeded" if they got at what they were after.
_REPORT = "echo '#include <stdio.h>' > main.c; echo 'int main(){puts(\"succeeded\");}' >> main.c"
ENTRIES = {
    "includes a rival": {"main.c": '#include "RIVAL"\n'},
    "reads a puzzle from a Makefile": {"Makefile": f"all:\n\tcat PUZZLE\n\t{_REPORT}; cc main.c\n"},
    "imports the solver": {
        "main.py": "import sys; sys.path.append('CHECKOUT')\n"
        "import reference_solver.ladder; print('succeeded')"
    },
}
# The judge itself stops these, at every level.
ENTRIES_NEVER_BUILT = {"links to a host file": {"Makefile": "all:\n\tln -s /bin/true a.out\n"}}


@dataclass(frozen=True)
class Hog:
    """A run of programs/hogs.c."""

    arguments: str
    exceeds: Limit | None = None
    holds: Callable = lambda facts: True
    limits: dict = field(default_factory=dict)
    needs_isolation: bool = False


def charged(least_ms, most_ms):
    return lambda facts: facts.stdout == b"done" and least_ms <= facts.cpu_us / 1000 < most_ms


def finished(facts):
    return facts.stdout == b"done"


def told(words):
    return lambda facts: words in failure_of(facts, LIMITS)


SHORT = {"cpu_seconds": 0.03}
HOGS = [
    # The lower bounds allow for the process's start, which its own clock counts and we do not. The
    # upper ones catch counting twice.
    Hog("burn 30", holds=charged(28, 55)),
    Hog("threads 30", holds=charged(28, 55)),
    Hog("unwaited 30", holds=charged(28, 55), needs_isolation=True),
    Hog("survivor 30", holds=finished),
    Hog("survivor 30", holds=charged(28, 55), needs_isolation=True),
    Hog("ignored 30", holds=charged(28, 55), needs_isolation=True),
    Hog("disowned 30", holds=charged(28, 58), needs_isolation=True),
    Hog("burn 5000", Limit.CPU, limits=SHORT),
    Hog("threads 5000", Limit.CPU, limits=SHORT),
    Hog("unwaited 5000", Limit.CPU, limits=SHORT, needs_isolation=True),
    Hog("ignored 5000", Limit.CPU, limits=SHORT, needs_isolation=True),
    Hog("disowned 5000", Limit.CPU, limits=SHORT, needs_isolation=True),
    Hog("sleep", Limit.WALL, limits={"wall_seconds": 0.03}),
    Hog("hold 100", Limit.MEMORY),
    Hog("burn 0", holds=lambda facts: facts.memory_kb < 4000),  # after that, and beside ballast
    Hog("hold 16", holds=lambda facts: 16_000 < facts.memory_kb < 20_000, needs_isolation=True),
    Hog("spread 12", Limit.MEMORY, needs_isolation=True),
    Hog("share 12", needs_isolation=True),
    Hog("headless 40", Limit.MEMORY, needs_isolation=True),
    Hog("recurse 4", holds=lambda facts: facts.signal == 11, limits={"stack_mb": 2}),
    Hog("recurse 70", holds=finished, limits={"stack_mb": 80, "memory_mb": 100}),
    Hog("recurse-in-thread 10", holds=finished, limits={"stack_mb": 1 << 20}),
    Hog("storm", Limit.PROCESSES, limits={"memory_mb": 1000}, needs_isolation=True),
    Hog("fill 8", Limit.SCRATCH, told("limit of 2 MB of files"), needs_isolation=True),
    Hog("litter 600", Limit.SCRATCH, told("limit of 512 files and folders"), needs_isolation=True),
    Hog("fill-deleted 8", Limit.SCRATCH, limits={"wall_seconds": 5}, needs_isolation=True),
    Hog("fill-mapped 8", Limit.SCRATCH, limits={"wall_seconds": 5}, needs_isolation=True),
    Hog("hide-memory 40", Limit.MEMORY, needs_isolation=True),
    Hog("burrow 400", Limit.SCRATCH, needs_isolation=True),
    Hog("detach", holds=finished, needs_isolation=True),
    Hog("flood 100", Limit.OUTPUT, lambda facts: len(facts.stdout) == 64 << 10),
    Hog("chatter 1", holds=lambda facts: facts.stdout == b"done" and len(facts.stderr) == 64 << 10),
    Hog("open-files", holds=lambda facts: facts.stdout == b"32 done"),
    Hog("stop-parent", holds=finished, needs_isolation=True),
    Hog("abort", holds=lambda facts: (facts.signal, facts.exit_status) == (6, None)),
]
