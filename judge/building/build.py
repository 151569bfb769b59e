"""Building an entry on this host, naming that build, and starting its program."""

import re
from pathlib import Path

from judge.building.program import Launch, Program, Recipe, Run, launch_with, owner_of
from judge.building.toolchains import Toolchains
from judge.entries.errors import BuildError
from judge.errors import HostError
from judge.files.code import code_digest
from judge.files.tree import Digest, Tree, digest_of
from judge.languages.language import Language
from judge.languages.toolchain import Toolchain
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Limits

# What make and the shell say of a command that is not installed.
_NO_SUCH_COMMAND = re.compile(r"Error 127$|: (command )?not found$", re.MULTILINE)

# Not a language that anyone enters in, but it is found, tried and fingerprinted like one.
_MAKE = Language(
    name="make",
    title="a Makefile",
    suffixes=(),
    programs=("gmake", "make"),
    commands={"make": "{program}"},
    install="apt install make",
    run="",
)


def build(
    source: Tree,
    recipe: Recipe,
    toolchains: Toolchains,
    sandbox: Sandbox,
    support: Path | None = None,
) -> Program:
    """Raises BuildError if the entrant is at fault, and HostError if we are.

    `support` is where the recipe's support files are staged.
    """
    usable, lacking = _tools(recipe, toolchains, sandbox)
    try:
        return toolchains.caches.compile(source, recipe, usable, sandbox, support)
    except BuildError as error:
        if lacking and recipe.own_build and _NO_SUCH_COMMAND.search(error.log):
            raise lacking[0] from error
        raise


def build_key(
    source_digest: Digest, recipe: Recipe, toolchains: Toolchains, sandbox: Sandbox
) -> Digest:
    usable, _ = _tools(recipe, toolchains, sandbox)
    tools = [(each.language.name, each.fingerprint) for each in usable]
    return digest_of(
        source_digest, recipe, tools, sandbox.level, sandbox.fingerprint, code_digest()
    )


def _tools(
    recipe: Recipe, toolchains: Toolchains, sandbox: Sandbox
) -> tuple[list[Toolchain], list[HostError]]:
    usable, lacking = toolchains.for_languages(recipe.languages, sandbox)
    if re.search(r"(^|[\s;&|(])make(\s|;|$)", recipe.own_build or ""):
        usable.append(toolchains.get(_MAKE, sandbox))
    return usable, lacking


def launch(
    run: Run, recipe: Recipe, toolchains: Toolchains, sandbox: Sandbox, limits: Limits
) -> Launch:
    """To be started in the folder of the program's files, with the puzzle's arguments added."""
    languages = recipe.languages if run.own else (recipe.language,)
    usable, _ = toolchains.for_languages(languages, sandbox)
    if owner_of(run.argv[0], usable) is None:
        for language in languages:
            if language.command(run.argv[0]):
                toolchains.get(language, sandbox)  # raises, and says what to install
    return launch_with(run, usable, limits)
