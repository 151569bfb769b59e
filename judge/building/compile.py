"""One build in the sandbox, with toolchains that are already found."""

import posixpath
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from judge.building.product import MAX_ITEMS, read_product, runnable
from judge.building.program import Program
from judge.building.recipe import Recipe
from judge.entries.errors import BuildError
from judge.entries.folder import is_hidden, walk_folder
from judge.errors import HostError
from judge.files.tree import File, Tree
from judge.languages.language import words
from judge.languages.template import Argv, Values
from judge.languages.toolchain import CACHE_FOLDER, Toolchain, joint_view, search_path
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Command, Facts
from judge.sandbox.endings import failure_of, log_of
from judge.sandbox.staging import staged_folder

# No source or product has a name that begins with a dot, so this collides with nothing.
_WRAPPERS = ".tools"


def compile_with(
    source: Tree,
    recipe: Recipe,
    toolchains: Sequence[Toolchain],
    sandbox: Sandbox,
    support: Path | None = None,
) -> Program:
    """The first toolchain is that of the entry's language."""
    staged = Tree({**source.files, **_wrappers(recipe, toolchains), **_caches(toolchains)})
    with staged_folder(staged, sandbox) as folder:
        log = _run_build(folder, recipe, toolchains, sandbox, support)
        try:
            files, run = runnable(read_product(folder, recipe), source, recipe, toolchains)
        except BuildError as error:
            raise BuildError(
                error.problem, error.remedy, log, settled_by=error.settled_by
            ) from None
    return Program(files, run, log)


def cache_after(
    source: Tree, recipe: Recipe, toolchain: Toolchain, sandbox: Sandbox, support: Path | None
) -> Tree:
    """What building a program of our own leaves in the compiler's cache."""
    with staged_folder(source, sandbox) as folder:
        _run_build(folder, recipe, [toolchain], sandbox, support)
        cache = folder / CACHE_FOLDER
        items = walk_folder(cache, skip=is_hidden, max_items=MAX_ITEMS) if cache.is_dir() else ()
        return Tree({item.path: File(item.read(sys.maxsize)) for item in items})


def _caches(toolchains: Sequence[Toolchain]) -> dict[str, File]:
    caches = (each.cache.files for each in toolchains if each.cache)
    return {f"{CACHE_FOLDER}/{path}": file for cache in caches for path, file in cache.items()}


def _run_build(
    folder: Path,
    recipe: Recipe,
    toolchains: Sequence[Toolchain],
    sandbox: Sandbox,
    support: Path | None,
) -> str:
    language = recipe.language
    steps = [[recipe.before]] if recipe.before else []
    steps.append([words(line) for line in (language.build, language.fallback) if line])
    return "".join(
        _first_that_works(_attempts(lines, folder, recipe, toolchains), recipe, sandbox, support)
        for lines in steps
    )


def _first_that_works(
    commands: Iterable[Command], recipe: Recipe, sandbox: Sandbox, support: Path | None
) -> str:
    """If the build and its fallback both fail, the first has the errors that matter."""
    first: Facts | None = None
    for command in commands:
        env = {**command.env, **recipe.support_env()}
        facts = sandbox.run(replace(command, support=support, env=env))
        failure = failure_of(facts, recipe.limits)
        if failure is None:
            return log_of(facts)
        if facts.start_error is not None:
            raise HostError(f"{command.argv[0]} {failure}", "install it again")
        first = first or facts
        if facts.exceeded is not None:
            break
    if first is None:
        return ""
    step = "build" if recipe.own_build or recipe.language.compiled else "syntax check"
    problem = f"the {step} {failure_of(first, recipe.limits)}"
    unread = f"no build tool is run on {recipe.unread}, and nothing is fetched"
    raise BuildError(problem, unread * bool(recipe.unread), log_of(first), first)


def _attempts(
    lines: Sequence[Argv], folder: Path, recipe: Recipe, toolchains: Sequence[Toolchain]
) -> Iterator[Command]:
    limits, language = recipe.limits, recipe.language
    view = joint_view(toolchains)
    if recipe.own_build:
        env = {"PATH": f"{{entry}}/{_WRAPPERS}:{search_path(toolchains)}"}
        for each in reversed(toolchains):
            env |= each.env(limits, each.language.build_env, each.language.own_env)
        argv = ("/bin/sh", "-ec", recipe.own_build)
        yield Command(argv, limits, folder, writable=True, env=env, view=view)
    elif recipe.sources:
        toolchain = toolchains[0]
        env = {"PATH": search_path(toolchains)} | toolchain.env(limits, language.build_env)
        for line in lines:
            command = toolchain.argv(line, limits, _files(recipe))
            yield Command(command, limits, folder, writable=True, env=env, view=view)


def _files(recipe: Recipe) -> Values:
    """With ./ in front, no name can pass for an option."""
    main = f"./{recipe.main}"
    sources = tuple(f"./{path}" for path in recipe.sources)
    beside = tuple(path for path in sources if posixpath.dirname(path) == posixpath.dirname(main))
    return {"main": main, "sources": sources, "beside_main": beside, "extras": recipe.extras}


def _wrappers(recipe: Recipe, toolchains: Sequence[Toolchain]) -> dict[str, File]:
    """Scripts that make `cc` or `python3` in an entrant's build mean what it means in ours."""
    if not recipe.own_build:
        return {}
    wrappers = {}
    for toolchain in reversed(toolchains):
        for name in toolchain.language.command_lines():
            command = shlex.join(toolchain.argv((name,), recipe.limits))
            # shlex has put any word with a brace in it between single quotes.
            command = command.replace("{scratch}", "'\"$TMPDIR\"'")
            script = f'#!/bin/sh\nexec {command} "$@"\n'
            wrappers[f"{_WRAPPERS}/{name}"] = File(script.encode(errors="surrogateescape"), True)
    return wrappers
