"""A built entry, which any host can run, and what running it means on this one."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec

from judge.files.tree import Tree
from judge.languages.template import Argv
from judge.languages.toolchain import Toolchain, joint_view, search_path
from judge.sandbox.command import Limits, View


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
