"""Before an entry is blamed for a failure: may this host be the cause?"""

import errno
import os
import re
import shutil
import signal

from judge.building.toolchains import Toolchains
from judge.entries.errors import BuildError
from judge.errors import HostError
from judge.files.tree import Digest, digest_of
from judge.languages.language import Language
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Facts, Limit, Limits
from judge.sandbox.rlimits import Resource, hard_limit, shortfalls, with_shortfalls

_DISK_FULL_BYTES = 16 << 20
_HOST_ERRORS = {os.strerror(n) for n in (errno.ETXTBSY, errno.EAGAIN, errno.ENFILE, errno.EIO)}

# What compilers, shells and runtimes say when they, or a child, run into each limit.
_CRASH = (
    r"segmentation (fault|violation)|bus error|SIG(SEGV|BUS)|stack overflow|(error|status) 139\b"
)
_NO_THREAD = r"temporarily unavailable|EAGAIN|can(no|')t fork|(create|spawn|start) .{0,20}thread"
_NO_MEMORY = (
    r"(out of|insufficient|not enough) memory|memory (exhausted|allocation)|MemoryError|bad_alloc"
    rf"|(cannot|could not|failed to|unable to) (allocate|reserve|m?map)|{_CRASH}|{_NO_THREAD}"
)
_SYMPTOMS = {
    Resource.STACK: _CRASH,
    Resource.OPEN_FILES: r"too many open files|EMFILE|error 24\b",
    Resource.FILE_SIZE: r"file size limit|file too large|EFBIG|SIGXFSZ|MB of files",
    Resource.PROCESSES: _NO_THREAD,
    Resource.ADDRESS_SPACE: _NO_MEMORY,
    Resource.DATA: _NO_MEMORY,
    Resource.CPU: r"(?-i:\bKilled\b)|signal: killed|SIGKILL|CPU time limit|(error|status) 137\b",
}


class HostFaults:
    """Safe to share between threads, each with a sandbox of its own."""

    def __init__(self, toolchains: Toolchains) -> None:
        self._toolchains = toolchains
        self._self_tested: set[Digest] = set()  # the languages, with limits, that have passed

    def rule_out(
        self,
        language: Language,
        limits: Limits,
        sandbox: Sandbox,
        failure: Facts | BuildError,
    ) -> None:
        """Raises HostError if the host may be why a build or a run under `limits` failed."""
        workspace = sandbox.workspace
        if shutil.disk_usage(workspace).free < _DISK_FULL_BYTES:
            raise HostError(f"the disk of {workspace.parent} is full", "free some, or set TMPDIR")
        rule_out_short_limits(limits, sandbox, failure)
        key = digest_of(language, limits)
        if key not in self._self_tested:
            try:
                self._toolchains.self_test(language, sandbox, limits)
            except HostError as error:
                raise with_shortfalls(error, limits, sandbox.level) from error
            self._self_tested.add(key)


def rule_out_failed_start(facts: Facts) -> None:
    if facts.start_error in _HOST_ERRORS:
        raise HostError(f"the program could not start ({facts.start_error})", "run again")


def rule_out_short_limits(limits: Limits, sandbox: Sandbox, failure: Facts | BuildError) -> None:
    for short in shortfalls(limits, sandbox.level, of_build=isinstance(failure, BuildError)):
        if _may_have_caused(short.resource, failure):
            raise HostError(short.problem, short.remedy)


def _may_have_caused(short: Resource, failure: Facts | BuildError) -> bool:
    """A build's tools say what stopped them. A run is anybody's code, and may not."""
    if isinstance(failure, BuildError):
        return _shows(short, f"{failure.problem}\n{failure.log}")
    if failure.exceeded is Limit.MEMORY:
        return False
    if short is Resource.CPU:
        # The kernel goes by a coarser count than ours.
        return failure.exceeded is not Limit.CPU and failure.cpu_us > 0.5e6 * hard_limit(short)
    if short not in (Resource.STACK, Resource.FILE_SIZE):
        return True  # a call fails, and the program may make anything of that
    fatal = (
        (signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGILL)
        if short is Resource.STACK
        else (signal.SIGXFSZ,)
    )
    if failure.signal in fatal or _shows(short, failure.stderr.decode(errors="replace")):
        return True
    if failure.exceeded is not None:
        return failure.exceeded is Limit.WALL  # it may have waited for a child that died
    if failure.exit_status is None:
        return False
    # Perhaps a child died, unless the program gave an answer or a reason of its own.
    said = failure.stderr if failure.exit_status else failure.stdout
    return failure.exit_status - 128 in fatal or not said.strip()


def _shows(short: Resource, text: str) -> bool:
    return re.search(_SYMPTOMS[short], text, re.IGNORECASE) is not None
