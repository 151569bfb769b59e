"""Choosing a language's tools on this host, by trying them in the sandbox."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from judge.errors import HostError
from judge.files.tree import Digest, Tree, digest_of
from judge.languages.cause import with_cause
from judge.languages.errors import MissingToolError, UnusableToolError
from judge.languages.installation import (
    JUDGE_PYTHON,
    Installation,
    candidates,
    find_helper,
    find_installation,
    sparing,
    view_of,
)
from judge.languages.language import Language, words
from judge.languages.toolchain import Toolchain, search_path
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Command, Limits
from judge.sandbox.endings import failure_of, first_line, log_of
from judge.sandbox.rlimits import with_shortfalls
from judge.sandbox.staging import staged_folder

_T = TypeVar("_T")

TRIAL_LIMITS = Limits(
    cpu_seconds=60,
    wall_seconds=120,
    memory_mb=2048,
    output_kb=4096,
    processes=256,
    open_files=1024,
    scratch_mb=512,
)


def find_toolchain(language: Language, sandbox: Sandbox) -> Toolchain:
    """The first of the language's programs that works in `sandbox`, where not all are in reach."""

    def tried(found: Path) -> Toolchain:
        location = find_installation(found, language.layout)
        helpers = {key: _first(names, find_helper) for key, names in language.helpers.items()}
        return _tried(language, location, helpers, sandbox)

    try:
        return _first(language.programs, tried)
    except UnusableToolError as error:
        how = f" ({language.install})" if language.install else ""
        raise type(error)(
            f"cannot judge {language.title} here: {error.problem}", error.remedy + how
        ) from None


def _first(names: Sequence[str], attempt: Callable[[Path], _T]) -> _T:
    """If none works, each one's fault is told: we cannot know which the organiser meant."""
    errors = []
    for found in candidates(names):
        try:
            return attempt(found)
        except UnusableToolError as error:
            errors.append(error)
    install = "install it for all users"
    if not errors:
        wanted = " or ".join(name for name in names if name != JUDGE_PYTHON)
        raise MissingToolError(f"there is no {wanted} on PATH", install)
    problem = "; and ".join(dict.fromkeys(error.problem for error in errors))
    missing = all(isinstance(error, MissingToolError) for error in errors)
    raise UnusableToolError(problem, install if missing else f"put that right, or {install}")


def _tried(
    language: Language,
    location: Installation,
    helpers: Mapping[str, Installation],
    sandbox: Sandbox,
) -> Toolchain:
    locations = {"program": location, **helpers}
    paths = {name: str(each.program) for name, each in locations.items()}
    paths |= {"bin": str(location.program.parent), "home": str(location.home)}
    needed = [Path(path) for path in (*paths.values(), *language.visible)]
    spared = (sparing(each, needed) for each in helpers.values())
    view = view_of([location, *spared], language.visible)
    env = {name: value for each in helpers.values() for name, value in each.env.items()}
    toolchain = Toolchain(
        language, paths, view, version="", static=False, fingerprint=Digest(""), helper_env=env
    )

    version = _version(toolchain, sandbox)
    stamps = [_stamp(each.program) for each in locations.values()]
    fingerprint = digest_of(version, stamps)
    return dataclasses.replace(toolchain, version=first_line(version), fingerprint=fingerprint)


def _version(toolchain: Toolchain, sandbox: Sandbox) -> str:
    language = toolchain.language
    argv = toolchain.argv(words(language.version), TRIAL_LIMITS)
    env = {"PATH": search_path([toolchain])} | toolchain.env(TRIAL_LIMITS, language.build_env)
    with staged_folder(Tree({}), sandbox) as folder:
        facts = sandbox.run(Command(argv, TRIAL_LIMITS, folder, env=env, view=toolchain.view))
    log = log_of(facts)
    if failure := failure_of(facts, TRIAL_LIMITS):
        problem = f"in the {sandbox.level} sandbox, {argv[0]} {failure}"
        error = HostError(with_cause(problem, log), "mend it")
        error = with_shortfalls(error, TRIAL_LIMITS, sandbox.level)
        raise UnusableToolError(error.problem, error.remedy)
    return log


def _stamp(program: Path) -> tuple[bytes, int, int]:
    real = program.resolve()
    facts = real.stat()
    return bytes(real), facts.st_size, facts.st_mtime_ns
