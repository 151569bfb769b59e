"""A language's tools on this host, and the commands that they make of its templates."""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files

from judge.errors import HostError
from judge.files.tree import Digest, Tree
from judge.languages.language import Language, words
from judge.languages.template import Argv, Values, fill, fill_text
from judge.sandbox.command import Limits, View

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
CACHE_FOLDER = ".cache"  # in a build's folder

_MOST_STACK_MB = 1024  # the JVM refuses to start with a larger -Xss
_PYTHON_START = files("judge.languages").joinpath("python_start.py").read_text("utf-8")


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
