"""Choosing a language's tools on this host, by trying them in the sandbox."""

import dataclasses
from collections.abc import Iterable
from pathlib import Path

from judge.entries.errors import UnusableError
from judge.entries.language import Language, words
from judge.entries.locate import JUDGE_PYTHON, Location, candidates, locate, view_of
from judge.entries.outcome import failure_of, first_line, log_of
from judge.entries.policy import BuildLimits
from judge.entries.selftest import self_test_failure
from judge.entries.tools import Toolchain
from judge.entries.workshop import workshop
from judge.files.tree import Digest, Tree, digest_of
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Command

_TRIAL_LIMITS = BuildLimits().for_sandbox()


def resolve(language: Language, sandbox: Sandbox) -> Toolchain:
    """The first of the language's programs that works in `sandbox`, where not all are in reach."""
    problems = []
    for found in candidates(language.programs):
        try:
            return _tried(language, locate(found, language.layout), sandbox)
        except UnusableError as error:
            problems.append(error.problem)
    raise _unusable(language, problems[0] if problems else _missing(language.programs))


def _unusable(language: Language, problem: str) -> UnusableError:
    how = f" ({language.install})" if language.install else ""
    remedy = f"install it for all users{how}"
    return UnusableError(f"cannot judge {language.title} here: {problem}", remedy)


def _missing(names: Iterable[str]) -> str:
    return f"there is no {' or '.join(name for name in names if name != JUDGE_PYTHON)} on PATH"


def _tried(language: Language, location: Location, sandbox: Sandbox) -> Toolchain:
    locations = {"program": location}
    for placeholder, names in language.helpers.items():
        if (found := next(candidates(names), None)) is None:
            raise UnusableError(_missing(names), "install it")
        locations[placeholder] = locate(found, "plain")
    paths = {name: str(each.program) for name, each in locations.items()}
    paths |= {"bin": str(location.program.parent), "home": str(location.home)}
    view = view_of(locations.values(), language.visible)
    toolchain = Toolchain(language, paths, view, version="", static=False, fingerprint=Digest(""))

    version = _version(toolchain, sandbox)
    static = bool(language.static) and not self_test_failure(
        dataclasses.replace(toolchain, static=True), sandbox, _TRIAL_LIMITS
    )
    stamps = [_stamp(each.program) for each in locations.values()]
    fingerprint = digest_of(version, static, stamps)
    return Toolchain(language, paths, view, first_line(version), static, fingerprint)


def _version(toolchain: Toolchain, sandbox: Sandbox) -> str:
    language = toolchain.language
    argv = toolchain.argv(words(language.version), _TRIAL_LIMITS)
    env = toolchain.env(_TRIAL_LIMITS, language.build_env)
    with workshop(Tree({}), sandbox) as folder:
        facts = sandbox.run(Command(argv, _TRIAL_LIMITS, folder, env=env, view=toolchain.view))
    log = log_of(facts)
    if failure := failure_of(facts, _TRIAL_LIMITS):
        said = f": {first_line(log)}" if log else ""
        raise UnusableError(f"in the {sandbox.level} sandbox, {argv[0]} {failure}{said}", "mend it")
    return log


def _stamp(program: Path) -> tuple[bytes, int, int]:
    real = program.resolve()
    facts = real.stat()
    return bytes(real), facts.st_size, facts.st_mtime_ns
