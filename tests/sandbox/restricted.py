"""restricted.py [OPTION...] -- COMMAND...: runs a command as a restricted host would.

Only this process and its children are restricted. Run it by its path: it needs no package.
"""

import argparse
import ctypes
import errno
import os
import platform
import resource
import shutil
import struct
import sys
from pathlib import Path

LIBC = ctypes.CDLL(None, use_errno=True)
NEW_MOUNTS, NEW_USER = 0x20000, 0x10000000
BIND, RECURSIVE, PRIVATE = 0x1000, 0x4000, 0x40000
CLONE, UNSHARE, PTRACE = {"x86_64": (56, 272, 101), "aarch64": (220, 97, 117)}[platform.machine()]
CLONE3, LANDLOCK = 435, 444
DOCKER_CAPABILITIES = {0, 1, 3, 4, 5, 6, 7, 8, 10, 13, 18, 27, 29, 31}


def call(function, *arguments):
    if function(*(ctypes.c_ulong(a) if isinstance(a, int) else a for a in arguments)) < 0:
        raise OSError(ctypes.get_errno(), f"{function.__name__}{arguments}")


def mount(source, target, kind=None, flags=0, options=None):
    call(LIBC.mount, os.fsencode(source), os.fsencode(target), kind, flags, options)


def cover(folder):
    mount("tmpfs", folder, b"tmpfs", options=b"mode=755")


def expose(paths):
    """Make these reachable although they lie in a private home, and nothing else in it."""
    handles = {path: os.open(path, os.O_PATH) for path in paths}
    for path, handle in handles.items():
        locked = [up for up in path.parents if up.exists() and not up.stat().st_mode & 0o001]
        if locked:
            cover(locked[-1])
        if not path.exists():
            path.mkdir(parents=True)
            mount(f"/proc/self/fd/{handle}", path, flags=BIND | RECURSIVE)


def deny(rules):
    """Each rule is a system call, the flag that its first argument must have if any, an errno."""
    load, equal, has_bits, give = 0x20, 0x15, 0x45, 0x06
    program = []
    for number, flag, error in rules:
        condition = [(load, 0, 0, 16), (has_bits, 0, 1, flag)] if flag else []
        program += [(load, 0, 0, 0), (equal, 0, len(condition) + 1, number), *condition]
        program += [(give, 0, 0, 0x50000 | error)]
    program += [(give, 0, 0, 0x7FFF0000)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    call(LIBC.prctl, 38, 1, 0, 0, 0)  # no new privileges
    call(LIBC.prctl, 22, 2, struct.pack("HP", len(program), ctypes.addressof(code)), 0, 0)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--join", type=Path, action="append", default=[], help="a cgroup")
    parser.add_argument("--cover", action="append", default=[], help="a folder, with an empty one")
    parser.add_argument("--small-disk", help="a folder, which becomes one of 1 MB")
    parser.add_argument("--systemd", action="store_true", help="as if it had booted the host")
    parser.add_argument("--user", type=int)
    parser.add_argument("--docker-capabilities", action="store_true")
    parser.add_argument("--ulimit", nargs=3, action="append", default=[], help="NAME SOFT HARD")
    parser.add_argument("--deny", action="append", default=[])
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()

    for cgroup in options.join:
        (cgroup / "cgroup.procs").write_text("0")
    if options.cover or options.user or options.small_disk or options.systemd:
        call(LIBC.unshare, NEW_MOUNTS)
        mount("none", "/", flags=RECURSIVE | PRIVATE)
    for folder in options.cover:
        cover(folder)
    if options.systemd:
        cover("/run")
        os.makedirs("/run/systemd/system")
    if options.small_disk:
        mount("tmpfs", options.small_disk, b"tmpfs", options=b"size=1m")
    if options.user:
        rust = os.environ.get("RUSTUP_HOME", "/"), Path(shutil.which("rustc") or "/").parent
        needed = sys.base_prefix, sys.prefix, Path(__file__).parents[2], os.getcwd(), *rust
        os.umask(0o022)
        expose(sorted({Path(path).resolve() for path in needed if os.path.exists(path)}))
        os.setgroups([])
        os.setgid(options.user)
        os.setuid(options.user)
    for name, soft, hard in options.ulimit:
        kind = getattr(resource, f"RLIMIT_{name}")
        kept = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (int(soft), kept if hard == "-" else int(hard)))
    if options.docker_capabilities:
        for capability in set(range(41)) - DOCKER_CAPABILITIES:
            call(LIBC.prctl, 24, capability, 0, 0, 0)  # out of the bounding set
    rules = {
        "namespaces": [
            (UNSHARE, NEW_USER, errno.EPERM),
            (CLONE, NEW_USER, errno.EPERM),
            (CLONE3, 0, errno.ENOSYS),
        ],
        "landlock": [(LANDLOCK, 0, errno.ENOSYS)],
        "ptrace": [(PTRACE, 0, errno.EPERM)],
        "calls-after-4.18": [(number, 0, errno.ENOSYS) for number in range(335, 512)],
    }
    if options.deny:
        deny([rule for name in options.deny for rule in rules[name]])
    os.execv(options.command[0], options.command)


main()
