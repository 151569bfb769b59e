"""Building an entry together with the files that a problem package adds to it."""

from pathlib import PurePosixPath

from msgspec.structs import replace

from judge.building.planning import plan
from judge.building.recipe import Recipe
from judge.entries.errors import BuildError
from judge.entries.manifest import Manifest
from judge.entries.policy import EntryRules
from judge.entries.tidy import refuse_clashes
from judge.files.tree import Tree
from judge.languages.language import Language, language_of


def plan_with_includes(
    source: Tree, manifest: Manifest, rules: EntryRules
) -> tuple[Tree, Recipe] | None:
    """None if its language gets none. An included main file is started, whatever the entry says."""
    try:
        _, alone = plan(source, manifest, rules)
    except BuildError:
        if not any(_driver(tree, rules.known[name]) for name, tree in rules.includes.items()):
            raise
        _, alone = plan(source, replace(manifest, main=min(source.files, default=None)), rules)
    language = alone.language
    if (included := rules.includes.get(language.name)) is None:
        return None
    files = Tree({**source.files, **included.files})
    refuse_clashes(files.files)
    is_lone_script = len(source.files) == 1 and not language.main_class
    own_main = next(iter(source.files)) if is_lone_script else alone.main
    main = _driver(included, language) or own_main
    return plan(files, replace(manifest, language=language.name, main=main), rules)


def _driver(included: Tree, language: Language) -> str | None:
    for path in included.files:
        stem = PurePosixPath(path).stem
        if (
            "/" not in path
            and stem.lower() in ("main", "__main__")
            and language_of(path, [language])
        ):
            return stem if language.main_class else path
    return None
