"""The toolchains of one host, each found and tried when it is first needed."""

import dataclasses
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence

from judge.building.caches import CompilerCaches
from judge.building.compile import compile_with
from judge.building.planning import plan_sample
from judge.building.program import launch_with
from judge.entries.errors import BuildError
from judge.errors import HostError
from judge.files.tree import Digest, Tree, digest_of
from judge.languages.installation import UnusableToolError, with_cause
from judge.languages.language import Language
from judge.languages.toolchain import PROBE_LIMITS, Toolchain, find_toolchain
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Command, Limits, failure_of, log_of
from judge.sandbox.workspace import staged_folder, staged_if_any


class Toolchains:
    """Safe to share between threads. One language's slow start does not hold up another."""

    def __init__(self, support: Tree | None = None) -> None:
        """`support` is the contest's support files, which the probe programs see too."""
        self._support = support
        self.caches = CompilerCaches(support)
        self._guard = threading.Lock()
        self._locks: dict[Digest, threading.Lock] = defaultdict(threading.Lock)
        self._known: dict[Digest, Toolchain | UnusableToolError] = {}

    def get(self, language: Language, sandbox: Sandbox) -> Toolchain:
        """Raises HostError, with the remedy, if this host cannot judge the language."""
        return self._once(
            digest_of(language, sandbox.level), lambda: _set_up(language, sandbox, self._support)
        )

    def for_languages(
        self, languages: Sequence[Language], sandbox: Sandbox
    ) -> tuple[list[Toolchain], list[HostError]]:
        """Only the first is a must: a stray script in a project need not be part of its build."""
        usable, lacking = [self.get(languages[0], sandbox)], list[HostError]()
        for language in languages[1:]:
            try:
                usable.append(self.get(language, sandbox))
            except UnusableToolError as error:
                lacking.append(error)
        return usable, lacking

    def self_test(self, language: Language, sandbox: Sandbox, limits: Limits) -> None:
        """Raises HostError unless a trivial program builds here, and runs within `limits`."""
        toolchain = self.caches.with_copy(self.get(language, sandbox), sandbox)
        if failure := _self_test_failure(toolchain, sandbox, limits, self._support):
            raise failure

    def _once(self, key: Digest, make: Callable[[], Toolchain]) -> Toolchain:
        with self._guard:
            lock = self._locks[key]
        with lock:
            if key not in self._known:
                try:
                    self._known[key] = make()
                except UnusableToolError as error:
                    self._known[key] = error
        known = self._known[key]
        if isinstance(known, UnusableToolError):
            raise type(known)(known.problem, known.remedy)  # afresh, or tracebacks would pile up
        return known


def _set_up(language: Language, sandbox: Sandbox, support: Tree | None) -> Toolchain:
    """It links statically if a probe shows that this works."""
    toolchain = find_toolchain(language, sandbox)
    fingerprint = digest_of(toolchain.fingerprint, "static")
    static = dataclasses.replace(toolchain, static=True, fingerprint=fingerprint)
    if language.static and not _self_test_failure(static, sandbox, PROBE_LIMITS, support):
        return static
    return toolchain


def _self_test_failure(
    toolchain: Toolchain, sandbox: Sandbox, limits: Limits, support: Tree | None
) -> HostError | None:
    """It sees the support files as an entry does, since a language's commands may name them."""
    language = toolchain.language
    if not language.self_test:
        return None
    subject = f"a trivial {language.title} program"
    reinstall = f"install {language.title} in full" + (
        language.install and f" ({language.install})"
    )
    mend = f"{reinstall}, or mend languages.{language.name} in contest.yaml"

    source, recipe = plan_sample(language.self_test, language, support)
    with staged_if_any(support, sandbox) as support_folder:
        try:
            program = compile_with(source, recipe, [toolchain], sandbox, support_folder)
        except BuildError as error:
            problem = f"{subject} does not build: {error.problem}"
            return HostError(with_cause(problem, error.log), mend)
        launch = launch_with(program.run, [toolchain], limits)
        env = {**launch.env, **recipe.support_env()}
        with staged_folder(program.files, sandbox) as folder:
            facts = sandbox.run(
                Command(
                    launch.argv, limits, folder, support=support_folder, env=env, view=launch.view
                )
            )
    failure = failure_of(facts, limits)
    if facts.exceeded is not None:
        return HostError(f"{subject} {failure}", "raise that limit in contest.yaml")
    if failure or facts.stdout.split() != [b"ok"]:
        problem = with_cause(f"{subject} {failure or 'does not print ok'}", log_of(facts))
        return HostError(problem, f"raise the limits if they are tight, {mend}")
    return None
