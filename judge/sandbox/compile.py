"""Builds the launcher from its source, once for each user."""

import os
import platform
import shutil
import subprocess
import tempfile
from pathlib import Path

import platformdirs

from judge.errors import HostError
from judge.files.printable import printable
from judge.files.tree import digest_of

SOURCE = Path(__file__).with_name("launcher")


def launcher_program(workspace: Path) -> Path:
    """From the user's cache, or built into `workspace` where the cache cannot be used."""
    sources = [(path.name, path.read_bytes()) for path in sorted(SOURCE.glob("*.[ch]"))]
    name = f"launcher-{digest_of(platform.machine(), sources)[:16]}"
    cached = platformdirs.user_cache_path("catdog-judge") / name
    if os.access(cached, os.X_OK):
        return cached
    built = workspace / name
    _compile(built)
    try:
        cached.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with tempfile.TemporaryDirectory(dir=cached.parent) as folder:
            copy = Path(shutil.copy(built, folder))
            with copy.open("rb") as stream:
                os.fsync(stream.fileno())
            copy.replace(cached)
    except OSError:
        pass  # the next start builds it again
    return built


def _compile(product: Path) -> None:
    compiler = next(filter(None, map(shutil.which, ("cc", "gcc", "clang"))), None)
    if compiler is None:
        raise HostError(
            "the sandbox needs a C compiler, and there is none",
            "install one (Debian, Ubuntu: apt install gcc)",
        )
    command = [compiler, "-O2", "-o", str(product), *map(str, sorted(SOURCE.glob("*.c")))]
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
