"""An entry as values: its source files, and the recipe that builds them."""

import posixpath
import re
from dataclasses import dataclass

from msgspec.structs import replace

from judge.building.includes import plan_with_includes
from judge.building.planning import plan
from judge.building.projects import cargo, java, native, scripts
from judge.building.projects.mending import mended
from judge.building.projects.picking import NoMainError, Pick, pick_main
from judge.building.recipe import Recipe
from judge.entries.listing import FoundEntry
from judge.entries.manifest import Manifest, split_manifest
from judge.entries.policy import EntryRules
from judge.entries.source import read_source
from judge.files.printable import printable
from judge.files.tree import Tree
from judge.languages.language import language_of

_NARROWERS = {
    "c": native.narrowed,
    "cpp": native.narrowed,
    "csharp": scripts.narrowed_csharp,
    "go": scripts.narrowed_go,
    "haskell": scripts.narrowed_haskell,
    "java": java.narrowed,
    "pypy": scripts.narrowed_python,
    "python": scripts.narrowed_python,
    "rust": cargo.narrowed,
}
_PROJECT_FILE = re.compile(
    r"CMakeLists\.txt|pom\.xml|build\.gradle(\.kts)?|Cargo\.toml|.*\.vcxproj"
)


@dataclass(frozen=True)
class Entry:
    name: str
    author: str | None  # safe to print
    source: Tree
    recipe: Recipe


def read_entry(found: FoundEntry, rules: EntryRules) -> Entry:
    """Raises BuildError if the entrant is at fault, and HostError if we are."""
    return entry_of(found.name, read_files(found, rules), rules)


def read_files(found: FoundEntry, rules: EntryRules) -> Tree:
    return mended(read_source(found.path, rules), rules)


def entry_of(name: str, files: Tree, rules: EntryRules, *, is_whole: bool = False) -> Entry:
    """`is_whole` says that the files may be for any of several problems, or for none."""
    return planned_entry(name, *split_manifest(files), rules, is_whole=is_whole)


def planned_entry(
    name: str, manifest: Manifest, source: Tree, rules: EntryRules, *, is_whole: bool = False
) -> Entry:
    if pick := _pick(source, manifest, rules, is_whole):
        manifest = Manifest(author=manifest.author, language=pick.language.name, main=pick.main)
        source = Tree({p: f for p, f in source.files.items() if not p.lower().endswith("makefile")})
    author = manifest.author and printable(manifest.author)
    if rules.includes and (whole := plan_with_includes(source, manifest, rules)):
        return Entry(name, author, *whole)  # narrowing could leave a driver out
    source, recipe = plan(source, manifest, rules)
    narrowed = _NARROWERS.get(recipe.language.name)
    if narrowed and not (recipe.own_build or recipe.own_run):
        start = pick.path if pick and pick.path in recipe.sources else None
        source, recipe = narrowed(source, recipe, start)
        projects = (p for p in source.files if _PROJECT_FILE.fullmatch(posixpath.basename(p)))
        recipe = replace(recipe, unread=min(projects, key=len, default=None))
    return Entry(name, author, source, recipe)


def _pick(source: Tree, manifest: Manifest, rules: EntryRules, is_whole: bool) -> Pick | None:
    """An entry of one file, or one that says how it is started, need not have the usual name."""
    if rules.policy.main is None or (not is_whole and (manifest.build or manifest.run)):
        return None
    try:
        return pick_main(source, rules.policy.main, rules, manifest.language)
    except NoMainError:
        found = [match[0] for p in source.files if (match := language_of(p, rules.known.values()))]
        count = sum(not rules.gives_way(each) for each in found) or len(found)
        if is_whole or (count > 1 and not manifest.main):
            raise
        return None
