"""The toolchains of one host, each resolved when it is first needed."""

import dataclasses
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence

from judge.entries.compile import cache_after
from judge.entries.errors import BuildError, UnusableError
from judge.entries.language import Language
from judge.entries.recipe import plan_sample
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
        self._known: dict[Digest, Toolchain | UnusableError] = {}

    def get(self, language: Language, sandbox: Sandbox) -> Toolchain:
        """Raises HostError, with the remedy, if this host cannot judge the language."""
        return self._once(digest_of(language, sandbox.level), lambda: resolve(language, sandbox))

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

    def warmed(self, toolchain: Toolchain, sandbox: Sandbox) -> Toolchain:
        """With its cache filled. That can take long, so it waits until there is a build to do."""
        language = toolchain.language
        if not language.warm_up:
            return toolchain

        def warm_up() -> Toolchain:
            try:
                cache = cache_after(*plan_sample(language.warm_up, language), toolchain, sandbox)
            except BuildError:
                return toolchain  # builds are only slower for it; a real fault fails the self-test
            return dataclasses.replace(toolchain, cache=cache)

        return self._once(digest_of(language, sandbox.level, "warmed"), warm_up)

    def self_test(self, language: Language, sandbox: Sandbox, limits: Limits) -> None:
        """Raises HostError unless a trivial program builds here, and runs within `limits`."""
        toolchain = self.warmed(self.get(language, sandbox), sandbox)
        if failure := self_test_failure(toolchain, sandbox, limits):
            raise failure

    def _once(self, key: Digest, make: Callable[[], Toolchain]) -> Toolchain:
        with self._guard:
            lock = self._locks[key]
        with lock:
            if key not in self._known:
                try:
                    self._known[key] = make()
                except UnusableError as error:
                    self._known[key] = error
        known = self._known[key]
        if isinstance(known, UnusableError):
            raise UnusableError(known.problem, known.remedy)  # afresh, or tracebacks would pile up
        return known
