"""Finds, by real probes, the best sandbox that this machine allows."""

import contextlib
import os
import platform
import shutil
import site
import stat
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from judge.errors import HostError
from judge.files.durable import write_whole
from judge.files.printable import printable
from judge.files.tree import Tree, digest_of
from judge.sandbox import identity
from judge.sandbox.base import Accounting, Level, Sandbox, SandboxError
from judge.sandbox.cgroup import own_cgroups
from judge.sandbox.command import Command, Limits
from judge.sandbox.isolated import IsolatedSandbox, Isolation
from judge.sandbox.rlimits import raise_soft_limits, with_shortfalls
from judge.sandbox.unisolated import UnisolatedSandbox
from judge.sandbox.workspace import new_path, open_workspace, remove_tree

# Tracing also holds up a storm of forks. That matters where parallel runs share one user's
# allowance of processes, as they do without a user namespace.
_PREFERRED = {
    Level.NAMESPACES: (Accounting.CGROUP, Accounting.TRACE, Accounting.WALL),
    Level.LANDLOCK: (Accounting.TRACE, Accounting.CGROUP, Accounting.WALL),
}
_REMEDIES = {
    Level.NAMESPACES: (
        "allow user namespaces (Ubuntu: sysctl kernel.apparmor_restrict_unprivileged_userns=0; "
        "others: sysctl user.max_user_namespaces=10000)"
    ),
    Level.LANDLOCK: "use Linux 5.13 or newer with `landlock` among the `lsm=` boot parameters",
}
_LAST_RESORT = "for entries that you trust, pass `--sandbox none`"
_PROBE_LIMITS = Limits(
    cpu_seconds=10,
    wall_seconds=10,
    memory_mb=64,
    output_kb=1,
    processes=8,
    open_files=64,
    scratch_mb=1,
)

_SOURCE = Path(__file__).with_name("launcher")


@dataclass(frozen=True)
class Host:
    """A level that has been seen to work here, and a workspace that its sandboxes share."""

    level: Level
    accounting: Accounting
    workspace: Path
    cores: tuple[int, ...]
    isolation: Isolation | None = None
    passed_over: tuple[str, ...] = ()  # why no better level is in use

    def sandbox(self, core: int | None = None) -> Sandbox:
        core = self.cores[-1] if core is None else core
        if self.isolation is None:
            return UnisolatedSandbox(self.workspace, core)
        return IsolatedSandbox(self.isolation, core)


@contextlib.contextmanager
def open_host(
    level: str = "auto",
    *,
    hidden: Iterable[Path] = (),
    accounting: Accounting | None = None,
    landlock_version: int | None = None,
) -> Iterator[Host]:
    """No program sees into `hidden`, even where it lies inside a toolchain's folder.

    `accounting` and `landlock_version` make this host behave like one that offers less. The soft
    resource limits of this process are raised, and stay so.
    """
    raise_soft_limits()
    with open_workspace() as workspace:
        if level == Level.NONE:
            yield Host(Level.NONE, Accounting.WAIT, workspace, _cores())
            return
        if not sys.platform.startswith("linux"):
            raise HostError("only Linux can isolate entries", _LAST_RESORT)
        secrets = (*hidden, *_own_environment(), workspace)
        levels = list(_PREFERRED) if level == "auto" else [Level(level)]
        yield _first_that_works(levels, accounting, landlock_version, workspace, secrets)


def _first_that_works(
    levels: list[Level],
    wanted: Accounting | None,
    landlock_version: int | None,
    workspace: Path,
    secrets: tuple[Path, ...],
) -> Host:
    launcher = launcher_program(workspace)
    user = identity.stand_in()
    if user is not None:
        os.chown(workspace, -1, user)
        workspace.chmod(0o710)
    cgroups = own_cgroups()
    for own in cgroups:
        own.sweep()
    failures: list[str] = []
    for level in levels:
        cause = "there is no cgroup to count with"
        for accounting in (wanted,) if wanted else _PREFERRED[level]:
            for cgroup in cgroups if accounting is Accounting.CGROUP else [None]:
                isolation = Isolation(
                    launcher, level, accounting, cgroup, workspace, secrets, user, landlock_version
                )
                host = Host(level, accounting, workspace, _cores(), isolation, tuple(failures))
                if not (cause := _probe(host)):
                    return host
        failures.append(f"`{level}` does not work here ({cause})")
    remedies = [_REMEDIES[level] for level in levels]
    error = HostError(" and ".join(failures), ", or ".join([*remedies, _LAST_RESORT]))
    raise with_shortfalls(error, _PROBE_LIMITS, levels[0])


def _probe(host: Host) -> str:
    """What went wrong, if anything, in running a program that forks and writes."""
    folder = new_path(host.workspace)
    Tree({}).write(folder)
    script = '(echo works > "$TMPDIR/file") && read word < "$TMPDIR/file" && echo $word'
    try:
        with host.sandbox() as sandbox:
            facts = sandbox.run(Command(("/bin/sh", "-c", script), _PROBE_LIMITS, folder))
    except HostError as error:
        return error.cause if isinstance(error, SandboxError) else error.problem
    finally:
        remove_tree(folder)
    if facts.stdout != b"works\n" or facts.exceeded:
        return f"/bin/sh does not run: {facts.start_error or facts.exceeded or repr(facts.stderr)}"
    return "" if facts.cpu_us else "no CPU time is counted"


def _cores() -> tuple[int, ...]:
    if hasattr(os, "sched_getaffinity"):
        return tuple(sorted(os.sched_getaffinity(0)))
    return tuple(range(os.cpu_count() or 1))


def _own_environment() -> list[Path]:
    """The judge, the solver beside it, and all that is installed with them."""
    places = [Path(__file__).parents[2], *map(Path, site.getsitepackages())]
    return places if sys.prefix == sys.base_prefix else [*places, Path(sys.prefix)]


def launcher_program(workspace: Path) -> Path:
    """From the user's cache, or built into `workspace` where the cache cannot be used."""
    sources = [(path.name, path.read_bytes()) for path in sorted(_SOURCE.glob("*.[ch]"))]
    name = f"launcher-{digest_of(platform.machine(), sources)[:16]}"
    cached = platformdirs.user_cache_path("catdog-judge") / name
    if os.access(cached, os.X_OK):
        return cached
    built = workspace / name
    _compile(built)
    with contextlib.suppress(OSError):  # then the next start builds it again
        cached.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        write_whole(cached, built.read_bytes(), stat.S_IMODE(built.stat().st_mode))
    return built


def _compile(product: Path) -> None:
    compiler = next(filter(None, map(shutil.which, ("cc", "gcc", "clang"))), None)
    if compiler is None:
        raise HostError(
            "the sandbox needs a C compiler, and there is none",
            "install one (Debian, Ubuntu: apt install gcc)",
        )
    command = [compiler, "-O2", "-o", str(product), *map(str, sorted(_SOURCE.glob("*.c")))]
    env = os.environ | {"TMPDIR": str(product.parent)}
    for linking in (["-static"], []):  # a static launcher forks faster
        done = subprocess.run([*command, *linking], capture_output=True, env=env)
        if done.returncode == 0:
            return
    lines = done.stderr.splitlines() or [b"no message"]
    cause = next((line for line in lines if b"error" in line), lines[-1])
    raise HostError(
        f"the sandbox's launcher does not compile: {printable(cause)}",
        "install the C library's and the kernel's headers (Debian, Ubuntu: apt install libc6-dev)",
    )
