"""Facts about this machine."""

import importlib.metadata
import platform
import re
from functools import cache
from pathlib import Path

import psutil

from judge.results import Machine


@cache
def describe_machine() -> Machine:
    model = re.search(r"^model name\s*: (.*)", read_or_empty("/proc/cpuinfo"), re.MULTILINE)
    return Machine(
        processor=model[1] if model else platform.machine(),
        cores=psutil.cpu_count() or 1,
        memory_mb=psutil.virtual_memory().total >> 20,
        system=f"{platform.system()} {platform.release()} {platform.machine()}",
        judge=importlib.metadata.version("catdog-judge"),
    )


def this_boot() -> str:
    return read_or_empty("/proc/sys/kernel/random/boot_id") or str(psutil.boot_time())


def read_or_empty(path: Path | str) -> str:
    try:
        return Path(path).read_text(errors="replace").strip()
    except OSError:
        return ""
