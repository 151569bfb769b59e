"""An entry as values: its source files, and the recipe that builds them."""

from dataclasses import dataclass

from judge.building.recipe import Recipe, plan
from judge.entries.listing import FoundEntry
from judge.entries.policy import EntryRules
from judge.entries.source import read_source
from judge.files.printable import printable
from judge.files.tree import Tree


@dataclass(frozen=True)
class Entry:
    name: str
    author: str | None  # safe to print
    source: Tree
    recipe: Recipe


def read_entry(found: FoundEntry, rules: EntryRules) -> Entry:
    """Raises BuildError if the entrant is at fault, and HostError if we are."""
    manifest, source = read_source(found.path, rules)
    source, recipe = plan(source, manifest, rules)
    return Entry(found.name, manifest.author and printable(manifest.author), source, recipe)
