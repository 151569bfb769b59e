"""Choosing a language's tools on this host, by trying them in the sandbox."""

import dataclasses
from collections.abc import Iterable
from pathlib import Path

from judge.files.tree import Digest, Tree, digest_of
from judge.languages.errors import UnusableToolError
from judge.languages.installation import (
    JUDGE_PYTHON,
    Installation,
    candidates,
    find_installation,
    view_of,
)
from judge.languages.language import Language, words
from judge.languages.toolchain import Toolchain
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Command, Limits
from judge.sandbox.endings import failure_of, first_line, log_of
from judge.sandbox.staging import staged_folder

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
    problems = []
    for found in candidates(language.programs):
        try:
            return _tried(language, find_installation(found, language.layout), sandbox)
        except UnusableToolError as error:
            problems.append(error.problem)
    raise _unusable(language, problems[0] if problems else _missing(language.programs))


def _unusable(language: Language, problem: str) -> UnusableToolError:
    how = f" ({language.install})" if language.install else ""
    remedy = f"install it for all users{how}"
    return UnusableToolError(f"cannot judge {language.title} here: {problem}", remedy)


def _missing(names: Iterable[str]) -> str:
    return f"there is no {' or '.join(name for name in names if name != JUDGE_PYTHON)} on PATH"


def _tried(language: Language, location: Installation, sandbox: Sandbox) -> Toolchain:
    locations = {"program": location}
    for placeholder, names in language.helpers.items():
        if (found := next(candidates(names), None)) is None:
            raise UnusableToolError(_missing(names), "install it")
        locations[placeholder] = find_installation(found, "plain")
    paths = {name: str(each.program) for name, each in locations.items()}
    paths |= {"bin": str(location.program.parent), "home": str(location.home)}
    view = view_of(locations.values(), language.visible)
    toolchain = Toolchain(language, paths, view, version="", static=False, fingerprint=Digest(""))

    version = _version(toolchain, sandbox)
    stamps = [_stamp(each.program) for each in locations.values()]
    fingerprint = digest_of(version, stamps)
    return dataclasses.replace(toolchain, version=first_line(version), fingerprint=fingerprint)


def _version(toolchain: Toolchain, sandbox: Sandbox) -> str:
    language = toolchain.language
    argv = toolchain.argv(words(language.version), TRIAL_LIMITS)
    env = toolchain.env(TRIAL_LIMITS, language.build_env)
    with staged_folder(Tree({}), sandbox) as folder:
        facts = sandbox.run(Command(argv, TRIAL_LIMITS, folder, env=env, view=toolchain.view))
    log = log_of(facts)
    if failure := failure_of(facts, TRIAL_LIMITS):
        said = f": {first_line(log)}" if log else ""
        raise UnusableToolError(
            f"in the {sandbox.level} sandbox, {argv[0]} {failure}{said}", "mend it"
        )
    return log


def _stamp(program: Path) -> tuple[bytes, int, int]:
    real = program.resolve()
    facts = real.stat()
    return bytes(real), facts.st_size, facts.st_mtime_ns
