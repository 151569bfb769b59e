"""The command that starts a built entry on this host."""

from judge.building.program import Launch, Run, launch_with, owner_of
from judge.building.recipe import Recipe
from judge.building.toolchains import Toolchains
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Limits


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
