"""The toolchains of one host, each resolved when it is first needed."""

import threading
from collections import defaultdict
from collections.abc import Sequence

from judge.entries.errors import UnusableError
from judge.entries.language import Language
from judge.entries.resolve import resolve
from judge.entries.selftest import self_test_failure
from judge.entries.tools import Toolchain
from judge.errors import HostError
from judge.files.tree import Digest, digest_of
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Limits

__all__ = ["Toolchain", "Toolchains"]


class Toolchains:
    """Safe to share between threads. One language's slow start does not hold up another."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._locks: dict[Digest, threading.Lock] = defaultdict(threading.Lock)
        self._resolved: dict[Digest, Toolchain | HostError] = {}

    def get(self, language: Language, sandbox: Sandbox) -> Toolchain:
        """Raises HostError, with the remedy, if this host cannot judge the language."""
        key = digest_of(language, sandbox.level)
        with self._guard:
            lock = self._locks[key]
        with lock:
            if key not in self._resolved:
                try:
                    self._resolved[key] = resolve(language, sandbox)
                except UnusableError as error:
                    self._resolved[key] = error
        toolchain = self._resolved[key]
        if isinstance(toolchain, HostError):
            raise UnusableError(toolchain.problem, toolchain.remedy)
        return toolchain

    def for_languages(
        self, languages: Sequence[Language], sandbox: Sandbox
    ) -> tuple[list[Toolchain], list[HostError]]:
        """Only the first is a must: a stray script in a project need not be part of its build."""
        usable, lacking = [self.get(languages[0], sandbox)], list[HostError]()
        for language in languages[1:]:
            try:
                usable.append(self.get(language, sandbox))
            except UnusableError as error:
                lacking.append(error)
        return usable, lacking

    def self_test(self, language: Language, sandbox: Sandbox, limits: Limits) -> None:
        """Raises HostError unless a trivial program builds here, and runs within `limits`."""
        if failure := self_test_failure(self.get(language, sandbox), sandbox, limits):
            raise failure
