"""Which files of a Python or a Go folder belong to the program that is started."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from judge.building.projects.code import closure, names_in
from judge.building.recipe import Recipe
from judge.files.tree import Tree


def narrowed_python(source: Tree, recipe: Recipe, start: str | None) -> tuple[Tree, Recipe]:
    """Only these are checked for their syntax. The others stay, in case they are imported."""

    def needs(path: str) -> Iterator[str]:
        lines = source.files[path].content.decode("latin-1").split("\n")
        names = names_in(" ".join(e for e in lines if e.lstrip().startswith(("import ", "from "))))
        for other in recipe.sources:
            if other.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2] in names:
                yield other

    return source, replace(
        recipe, sources=tuple(sorted(closure(start, needs)))
    ) if start else recipe


def narrowed_go(source: Tree, recipe: Recipe, start: str | None) -> tuple[Tree, Recipe]:
    def belongs(path: str) -> bool:
        is_a_program = re.search(rb"^func main\(", source.files[path].content, re.MULTILINE)
        return path == recipe.main or not (is_a_program or path.endswith("_test.go"))

    return source, replace(recipe, sources=tuple(filter(belongs, recipe.sources)))
