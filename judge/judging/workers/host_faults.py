"""Before an entry is blamed for a failure: would any program have failed on this host?"""

import shutil

from judge.building.toolchains import Toolchains
from judge.errors import HostError
from judge.files.tree import Digest, digest_of
from judge.languages.language import Language
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Limits

_DISK_FULL_BYTES = 16 << 20


class HostFaults:
    """Safe to share between threads, each with a sandbox of its own."""

    def __init__(self, toolchains: Toolchains) -> None:
        self._toolchains = toolchains
        self._self_tested: set[Digest] = set()  # the languages, with limits, that have passed

    def rule_out(self, language: Language, limits: Limits, sandbox: Sandbox) -> None:
        """Raises HostError if the host may be why a build or a run under `limits` failed."""
        workspace = sandbox.workspace
        if shutil.disk_usage(workspace).free < _DISK_FULL_BYTES:
            raise HostError(f"the disk of {workspace.parent} is full", "free some, or set TMPDIR")
        key = digest_of(language, limits)
        if key not in self._self_tested:
            self._toolchains.self_test(language, sandbox, limits)
            self._self_tested.add(key)
