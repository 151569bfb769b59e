"""Which files of a Python, Go, C# or Haskell folder belong to the program that is started."""

import posixpath
import re
from collections.abc import Iterator

from msgspec.structs import replace

from judge.building.program import Recipe
from judge.building.projects.code import closure, code_of, names_in
from judge.files.tree import Tree

_CSHARP_MAIN = re.compile(r"\bstatic\s[\w\s<>.]{1,80}\sMain\s*\(")
_HASKELL_MODULE = re.compile(rb"^module\s+([A-Z][\w.']*)", re.MULTILINE)
_MADE_BY_DOTNET = re.compile(r"(^|/)obj/(Debug|Release)/")


def narrowed_python(source: Tree, recipe: Recipe, start: str | None) -> tuple[Tree, Recipe]:
    """Only these are checked for their syntax. The others stay, in case they are imported."""

    def needs(path: str) -> Iterator[str]:
        lines = source.files[path].content.decode("latin-1").split("\n")
        names = names_in(" ".join(e for e in lines if e.lstrip().startswith(("import ", "from "))))
        for other in recipe.sources:
            module = posixpath.splitext(other)[0].removesuffix("/__init__")
            if posixpath.basename(module) in names:
                yield other

    return source, replace(
        recipe, sources=tuple(sorted(closure(start, needs)))
    ) if start else recipe


def narrowed_go(source: Tree, recipe: Recipe, start: str | None) -> tuple[Tree, Recipe]:
    def belongs(path: str) -> bool:
        is_a_program = re.search(rb"^func main\(", source.files[path].content, re.MULTILINE)
        return path == recipe.main or not (is_a_program or path.endswith("_test.go"))

    return source, replace(recipe, sources=tuple(filter(belongs, recipe.sources)))


def narrowed_csharp(source: Tree, recipe: Recipe, start: str | None) -> tuple[Tree, Recipe]:
    """The compiler refuses a second Main, and what `dotnet build` has generated."""
    main = recipe.main and recipe.main.removeprefix("./")

    def is_a_program(path: str) -> bool:
        return _CSHARP_MAIN.search(code_of(source.files[path].content)) is not None

    sources = [path for path in recipe.sources if not _MADE_BY_DOTNET.search(path)]
    if main in sources and is_a_program(main):
        sources = [path for path in sources if path == main or not is_a_program(path)]
    return source, replace(recipe, sources=tuple(sources) or recipe.sources)


def narrowed_haskell(source: Tree, recipe: Recipe, start: str | None) -> tuple[Tree, Recipe]:
    """GHC is told where the modules are, and which has `main` if that is not called Main."""
    if recipe.main is None or recipe.main not in source.files:
        return source, recipe
    folders = (posixpath.dirname(recipe.main), "src")
    extras = [f"-i./{each}" for each in dict.fromkeys(folders) if each]
    if module := _HASKELL_MODULE.search(source.files[recipe.main].content):
        extras += ["-main-is", f"{module[1].decode()}.main"]
    return source, replace(recipe, extras=tuple(extras))
