"""One build in the sandbox, with toolchains that are already found, and what it leaves."""

import posixpath
import shlex
import stat
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from judge.building.jvm import main_class
from judge.building.program import Program, Recipe, Run, owner_of, system_program
from judge.entries.errors import BuildError
from judge.entries.folder import is_hidden, kind_of, walk_folder
from judge.entries.tidy import BINARY_MAGIC, MAKEFILES, refuse_clashes
from judge.errors import HostError
from judge.files.tree import File, Tree
from judge.languages.language import Argv, Language, Values, fill, language_of_script, words
from judge.languages.toolchain import CACHE_FOLDER, Toolchain, joint_view, search_path
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Command, Facts, failure_of, log_of
from judge.sandbox.workspace import staged_folder

# No source or product has a name that begins with a dot, so this collides with nothing.
_WRAPPERS = ".tools"

_DEFAULT_PRODUCT = "a.out"
MAX_ITEMS = 20_000


def compile_with(
    source: Tree,
    recipe: Recipe,
    toolchains: Sequence[Toolchain],
    sandbox: Sandbox,
    support: Path | None = None,
    shared: Path | None = None,
) -> Program:
    """The first toolchain is that of the entry's language.

    `shared` is a compiler's cache. It takes the place of a run's `{puzzle}`, and so is read-only.
    """
    staged = Tree({**source.files, **_wrappers(recipe, toolchains), **_caches(toolchains)})
    with staged_folder(staged, sandbox) as folder:
        log = run_build(folder, recipe, toolchains, sandbox, support, shared)
        try:
            files, run = runnable(_read_product(folder, recipe), source, recipe, toolchains)
        except BuildError as error:
            raise BuildError(
                error.problem, error.remedy, log, settled_by=error.settled_by
            ) from None
    return Program(files, run, log)


def _caches(toolchains: Sequence[Toolchain]) -> dict[str, File]:
    caches = (each.cache.files for each in toolchains if each.cache)
    return {f"{CACHE_FOLDER}/{path}": file for cache in caches for path, file in cache.items()}


def run_build(
    folder: Path,
    recipe: Recipe,
    toolchains: Sequence[Toolchain],
    sandbox: Sandbox,
    support: Path | None,
    shared: Path | None = None,
) -> str:
    language, limits, first = recipe.language, recipe.limits, toolchains[0]
    if recipe.own_build:
        env = {"PATH": f"{{entry}}/{_WRAPPERS}:{search_path(toolchains)}"}
        for each in reversed(toolchains):
            env |= each.env(limits, each.language.build_env, each.language.own_env)
    else:
        env = {"PATH": search_path(toolchains)} | first.env(limits, language.build_env)
    env, view = env | recipe.support_env(), joint_view(toolchains)

    def run(line: Argv) -> Facts:
        argv = line if recipe.own_build else first.argv(line, limits, _files(recipe))
        command = Command(
            argv, limits, folder, writable=True, puzzle=shared, support=support, env=env, view=view
        )
        facts = sandbox.run(command)
        if facts.start_error is not None:
            raise HostError(f"{argv[0]} {failure_of(facts, limits)}", "install it again")
        return facts

    def step(line: Argv, fallback: Argv = ()) -> str:
        """If the build and its fallback both fail, the first has the errors that matter."""
        if (failure := failure_of(facts := run(line), limits)) is None:
            return log_of(facts)
        if fallback and not facts.exceeded and not failure_of(second := run(fallback), limits):
            return log_of(second)
        what = "build" if recipe.own_build or language.compiled else "syntax check"
        unread = f"no build tool is run on {recipe.unread}, and nothing is fetched"
        raise BuildError(
            f"the {what} {failure}", unread * bool(recipe.unread), log_of(facts), facts
        )

    if recipe.own_build:
        return step(("/bin/sh", "-ec", recipe.own_build))
    lines = [words(line) for line in (language.build, language.fallback) if line]
    log = step(recipe.before) if recipe.before else ""
    return log + step(*lines) if lines and recipe.sources else log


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


def _read_product(folder: Path, recipe: Recipe) -> Tree:
    """Data files stay, since a program may read them; what only the compiler reads does not."""
    discard = [*MAKEFILES, *(pattern for each in recipe.languages for pattern in each.discard)]
    named = {posixpath.normpath(word) for word in recipe.own_run}
    room = recipe.product_mb * 1024 * 1024
    files = {}
    try:
        for item in walk_folder(folder, skip=is_hidden, max_items=MAX_ITEMS):
            name = posixpath.basename(item.path)
            if item.path not in named and any(fnmatchcase(name, pattern) for pattern in discard):
                continue
            if stat.S_ISREG(item.mode):
                content = item.read(room + 1)
                if (room := room - len(content)) < 0:
                    raise BuildError(f"the program is over the limit of {recipe.product_mb} MB")
                files[item.path] = File(content, bool(item.mode & stat.S_IXUSR))
            elif item.path == _DEFAULT_PRODUCT or item.path in named:
                raise BuildError(f"{item.path} is {kind_of(item.mode)}", "build an ordinary file")
    except PermissionError:
        raise BuildError(
            "the build left files that cannot be read", "leave them readable"
        ) from None
    except OSError as error:
        problem = f"cannot read a build's files in {folder} ({error.strerror})"
        raise HostError(problem, "mend that and try again") from None
    refuse_clashes(files)
    return Tree(files)


def runnable(
    product: Tree, source: Tree, recipe: Recipe, toolchains: Sequence[Toolchain]
) -> tuple[Tree, Run]:
    """How to start the product, and the product with the run bit that this needs."""
    product, run = _choose(product, source, recipe)
    name = run.argv[0]
    path = posixpath.normpath(name)
    if "/" not in name and (not run.own or owner_of(name, toolchains)):
        return product, run
    if path in product.files:
        file = File(product.files[path].content, executable=True)
        return Tree({**product.files, path: file}), _run_file(path, file, run, toolchains)
    if name.startswith(("/", "{")) or system_program(name, toolchains):
        return product, run
    raise BuildError(f"there is no {name[:60]} to run after the build")


def _choose(product: Tree, source: Tree, recipe: Recipe) -> tuple[Tree, Run]:
    language = recipe.language
    match recipe.own_run:
        case (name, script, *rest) if posixpath.normpath(script) in product.files and _interprets(
            language, name
        ):
            return product, Run((*fill(words(language.run), {"main": script}), *rest), own=True)
        case (_, *_):
            return product, Run(recipe.own_run, own=True)
    if recipe.own_build and (executable := _executable(product, source, language)):
        return product, Run((f"./{executable}",), own=True)
    main = f"./{recipe.main}"
    # javac leaves no executable, and a Makefile for Java rarely adds one.
    if language.main_class and (not recipe.own_build or _has_classes(product)):
        main, root = main_class(product, recipe.main)
        product = _with_classes_on_top(product, root)
    elif recipe.own_build:
        raise BuildError(
            f"the build made no {_DEFAULT_PRODUCT} and no other executable",
            "make one, or give run in entry.yaml",
            settled_by="run",
        )
    return product, Run(fill(words(language.run), {"main": main}))


def _interprets(language: Language, name: str) -> bool:
    """Then `name SCRIPT` is the language's own way to run it, less what that does for a program."""
    usual = language.command(words(language.run)[0])
    return not language.compiled and usual is not None and language.command(name) == usual


def _with_classes_on_top(product: Tree, root: str) -> Tree:
    """The class path is the program's folder, wherever the build sent its classes."""
    moved = {p.removeprefix(root): f for p, f in product.files.items() if p.startswith(root)}
    taken = {path.partition("/")[0] for path in moved} | {root.partition("/")[0]}
    others = {p: f for p, f in product.files.items() if p.partition("/")[0] not in taken}
    return Tree(others | moved)


def _has_classes(product: Tree) -> bool:
    return any(path.endswith(".class") for path in product.files)


def _executable(product: Tree, source: Tree, language: Language) -> str | None:
    if _DEFAULT_PRODUCT in product.files:
        return _DEFAULT_PRODUCT
    executables = [p for p, f in product.files.items() if f.executable and not p.endswith(".so")]
    made = [path for path in executables if product.files[path] != source.files.get(path)]
    if not made and not language.compiled and len(executables) == 1:
        return executables[0]  # all that such a Makefile does is chmod, which we had done for it
    if len(made) > 1:
        raise BuildError(
            f"the build made several executables ({', '.join(path[:40] for path in made[:6])})",
            f"call the entry {_DEFAULT_PRODUCT}, or give run in entry.yaml",
            settled_by="run",
        )
    return made[0] if made else None


def _run_file(path: str, file: File, run: Run, toolchains: Sequence[Toolchain]) -> Run:
    argv = (f"./{path}", *run.argv[1:])
    if not run.own or file.content.startswith(BINARY_MAGIC):
        return Run(argv)
    # A #! line names the entrant's interpreter, which need not be where ours is.
    language = language_of_script(file.content, (each.language for each in toolchains))
    if language is not None:
        return Run((*fill(words(language.run), {"main": argv[0]}), *argv[1:]), own=True)
    return Run(argv if file.content.startswith(b"#!") else ("/bin/sh", *argv), own=True)
