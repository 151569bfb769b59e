"""What rustc must be told of a Cargo package: its edition, and its own library."""

import posixpath
import re
import tomllib
from typing import Any

from msgspec.structs import replace

from judge.building.program import Recipe
from judge.files.text import decoded
from judge.files.tree import Tree

_EDITIONS = ("2015", "2018", "2021", "2024")  # any other could be used to feign a fault of the host


def narrowed(source: Tree, recipe: Recipe, start: str | None) -> tuple[Tree, Recipe]:
    top = f"/{recipe.main}".rpartition("/src/")[0].removeprefix("/")
    edition = _value(source, top, "package", "edition")
    if isinstance(edition, dict):  # it is that of the workspace
        edition = _value(source, "", "workspace", "package", "edition")
    if edition in _EDITIONS:
        recipe = _in_edition(recipe, edition)
    name = _value(source, top, "lib", "name") or _value(source, top, "package", "name")
    library = posixpath.join(top, "src/lib.rs")
    if isinstance(name, str) and library in source.files:
        recipe = _with_library(source, recipe, library, name.replace("-", "_"))
    return source, recipe


def _value(source: Tree, folder: str, *keys: str) -> Any:
    """From the folder's Cargo.toml, or None."""
    try:
        manifest = source.files[posixpath.join(folder, "Cargo.toml")]
        value = tomllib.loads(str(decoded(manifest.content)))
        for key in keys:
            value = value[key]
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    return value


def _in_edition(recipe: Recipe, edition: str) -> Recipe:
    """It is made part of the language, whose self-test then shows whether rustc is too old."""
    language = recipe.language
    if "--edition" in " ".join((language.build, *language.commands.values())):
        return recipe  # rustc refuses a second
    flags = re.sub(r"--edition[= ]\d+ ?", "", language.flags)
    return replace(recipe, language=replace(language, flags=f"--edition={edition} {flags}"))


def _with_library(source: Tree, recipe: Recipe, library: str, name: str) -> Recipe:
    """rustc follows the modules by itself, but a library is a crate of its own."""
    used = rf"\b{re.escape(name)}\s*(::|;|as\b)".encode()
    rest = (source.files[path].content for path in recipe.sources if path != library)
    if not re.fullmatch(r"[A-Za-z_]\w{0,63}", name, re.ASCII) or not any(
        re.search(used, each) for each in rest
    ):
        return recipe
    built = f"lib{name}.rlib"
    crate = "--crate-type=rlib", f"--crate-name={name}", "-o", built, f"./{library}"
    before = ("rustc", "{flags}", "{static}", *crate)
    return replace(recipe, before=before, extras=("--extern", f"{name}={built}"))
