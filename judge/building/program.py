"""An entry's recipe, the program that it gives, and what running that means on this host."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec

from judge.files.tree import Digest, Tree
from judge.languages.language import Argv, Language
from judge.languages.toolchain import Toolchain, joint_view, search_path
from judge.sandbox.command import Limits, View


class Recipe(msgspec.Struct, frozen=True, kw_only=True):
    """All that a build needs but the files and the tools. Nothing in it is of this host."""

    language: Language
    others: tuple[Language, ...] = ()  # further languages that the entrant's commands may call
    sources: tuple[str, ...] = ()
    main: str | None = None  # a file; for the JVM a class, if the entrant named one
    before: Argv = ()  # a command that builds a library of the entrant's first
    extras: Argv = ()  # what the build must be told of the entry's layout
    unread: str | None = None  # a build tool's file, which may explain a failure
    own_build: str | None = None  # a shell command, in place of the language's build
    own_run: Argv = ()
    limits: Limits
    product_mb: int
    support: Digest | None = None  # the contest's support files

    @property
    def languages(self) -> tuple[Language, ...]:
        return (self.language, *self.others)

    def support_env(self) -> dict[str, str]:
        """What lets the tools, and the program, find the support files."""
        if self.support is None:
            return {}
        found = {k: v for language in self.languages for k, v in language.support_env.items()}
        return {"SUPPORT": "{support}", **found}


class Run(msgspec.Struct, frozen=True):
    argv: Argv  # begins with a path among the program's files, or with a command's name
    own: bool = False  # a script or command of the entrant's, which may start any of its tools


class Program(msgspec.Struct, frozen=True):
    files: Tree
    run: Run
    log: str  # safe to print


@dataclass(frozen=True)
class Launch:
    argv: Argv
    env: Mapping[str, str]
    view: View


def launch_with(run: Run, toolchains: Sequence[Toolchain], limits: Limits) -> Launch:
    """The first toolchain is that of the entry's language."""
    if not run.own:
        first = toolchains[0]
        return Launch(first.argv(run.argv, limits), first.env(limits), first.view)

    env = {"PATH": search_path(toolchains)}
    for toolchain in toolchains:
        env |= toolchain.env(limits, toolchain.language.own_env)
    if owner := owner_of(run.argv[0], toolchains):
        argv = owner.argv(run.argv, limits)
    else:
        argv = (system_program(run.argv[0], toolchains) or run.argv[0], *run.argv[1:])
    return Launch(argv, env, joint_view(toolchains))


def owner_of(command: str, toolchains: Sequence[Toolchain]) -> Toolchain | None:
    return next((each for each in toolchains if each.language.command(command)), None)


def system_program(name: str, toolchains: Sequence[Toolchain]) -> str | None:
    return None if "/" in name else shutil.which(name, path=search_path(toolchains))
