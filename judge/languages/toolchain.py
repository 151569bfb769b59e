"""A language's tools on this host: choosing them, and the commands that they make."""

import dataclasses
import os
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

from judge.errors import HostError
from judge.files.tree import Digest, Tree, digest_of
from judge.languages.installation import (
    JUDGE_PYTHON,
    Installation,
    MissingToolError,
    UnusableToolError,
    candidates,
    find_helper,
    find_installation,
    sparing,
    view_of,
    with_cause,
)
from judge.languages.language import Argv, Language, Values, fill, fill_text, words
from judge.sandbox.base import Sandbox
from judge.sandbox.command import SYSTEM_PATH, Command, Limits, View, failure_of, first_line, log_of
from judge.sandbox.rlimits import with_shortfalls
from judge.sandbox.workspace import staged_folder

CACHE_FOLDER = ".cache"  # in a build's folder

_MOST_STACK_MB = 1024  # the JVM refuses to start with a larger -Xss
_PYTHON_START = files("judge.languages").joinpath("python_start.py").read_text("utf-8")

_T = TypeVar("_T")

PROBE_LIMITS = Limits(
    cpu_seconds=60,
    wall_seconds=120,
    memory_mb=2048,
    output_kb=4096,
    processes=256,
    open_files=1024,
    scratch_mb=512,
)


@dataclass(frozen=True)
class Toolchain:
    language: Language
    paths: Mapping[str, str]  # `program`, `bin`, `home` and the helpers
    view: View
    version: str
    static: bool  # whether the language's flags for static linking work here
    fingerprint: Digest
    cache: Tree | None = None  # each build starts with its own copy, so none can spoil another's
    helper_env: Mapping[str, str] = field(default_factory=dict)

    def values(self, limits: Limits) -> dict[str, str | Argv]:
        return {
            **self.paths,
            "flags": words(self.language.flags),
            "static": words(self.language.static) if self.static else (),
            "cache": f"{{entry}}/{CACHE_FOLDER}",
            "python_start": _PYTHON_START,
            **sizes(limits),
        }

    def argv(self, template: Argv, limits: Limits, more: Values | None = None) -> Argv:
        """A command as the sandbox takes it: filled in, and beginning with a path."""
        named = self.language.command(template[0]) or template[:1]
        argv = fill((*named, *template[1:]), {**self.values(limits), **(more or {})})
        if "/" in argv[0]:
            return argv
        if (program := shutil.which(argv[0], path=search_path([self]))) is None:
            problem = f"{self.language.title} needs {argv[0]}, which is not installed"
            raise HostError(problem, "install it, or change the language in contest.yaml")
        return (program, *argv[1:])

    def env(self, limits: Limits, *more: Mapping[str, str]) -> dict[str, str]:
        values = self.values(limits)
        layers = (self.helper_env, self.language.env, *more)
        return {name: fill_text(text, values) for layer in layers for name, text in layer.items()}


def sizes(limits: Limits) -> dict[str, str]:
    """The placeholders that tell a runtime of its limits."""
    stack_mb = min(limits.stack_mb, _MOST_STACK_MB)
    return {
        "memory_mb": str(limits.memory_mb),
        "heap_mb": str(heap_mb(limits.memory_mb)),
        "stack_mb": str(stack_mb),
        "stack_kb": str(stack_mb * 1024),
    }


def heap_mb(memory_mb: int) -> int:
    """What is left for a collected heap once its runtime has room for code, stacks and itself."""
    return max(16, min(memory_mb * 3 // 4, memory_mb - 64))


def search_path(toolchains: Sequence[Toolchain]) -> str:
    """With the helpers' folders, since a tool that is a script calls its helper by name."""
    system = SYSTEM_PATH.split(":")
    programs = [each.paths["program"] for each in toolchains]
    programs += [each.paths[name] for each in toolchains for name in each.language.helpers]
    folders = [folder for folder in map(os.path.dirname, programs) if folder not in system]
    return ":".join(dict.fromkeys(folders + system))


def joint_view(toolchains: Iterable[Toolchain]) -> View:
    views = [toolchain.view for toolchain in toolchains]
    return View(
        visible=frozenset().union(*(view.visible for view in views)),
        hidden=frozenset().union(*(view.hidden for view in views)),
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
    argv = toolchain.argv(words(language.version), PROBE_LIMITS)
    env = {"PATH": search_path([toolchain])} | toolchain.env(PROBE_LIMITS, language.build_env)
    with staged_folder(Tree({}), sandbox) as folder:
        facts = sandbox.run(Command(argv, PROBE_LIMITS, folder, env=env, view=toolchain.view))
    log = log_of(facts)
    if failure := failure_of(facts, PROBE_LIMITS):
        problem = f"in the {sandbox.level} sandbox, {argv[0]} {failure}"
        error = HostError(with_cause(problem, log), "mend it")
        error = with_shortfalls(error, PROBE_LIMITS, sandbox.level)
        raise UnusableToolError(error.problem, error.remedy)
    return log


def _stamp(program: Path) -> tuple[bytes, int, int]:
    real = program.resolve()
    facts = real.stat()
    return bytes(real), facts.st_size, facts.st_mtime_ns
