"""A Cargo package whose program uses its own library."""

import posixpath
import re
import tomllib

from msgspec.structs import replace

from judge.building.recipe import Recipe
from judge.files.text import decoded
from judge.files.tree import Tree


def narrowed(source: Tree, recipe: Recipe, start: str | None) -> tuple[Tree, Recipe]:
    """rustc follows the modules by itself, but a library is a crate of its own."""
    top = f"/{recipe.main}".rpartition("/src/")[0].removeprefix("/")
    library, manifest = (posixpath.join(top, name) for name in ("src/lib.rs", "Cargo.toml"))
    if library not in source.files or manifest not in source.files:
        return source, recipe
    try:
        keys = tomllib.loads(str(decoded(source.files[manifest].content)))
        name = (keys.get("lib", {}).get("name") or keys["package"]["name"]).replace("-", "_")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return source, recipe
    used = rf"\b{re.escape(name)}\s*(::|;|as\b)".encode()
    rest = (source.files[path].content for path in recipe.sources if path != library)
    if not re.fullmatch(r"[A-Za-z_]\w{0,63}", name, re.ASCII) or not any(
        re.search(used, each) for each in rest
    ):
        return source, recipe
    built = f"lib{name}.rlib"
    crate = "--crate-type=rlib", f"--crate-name={name}", "-o", built, f"./{library}"
    before = ("rustc", "{flags}", "{static}", *crate)
    return source, replace(recipe, before=before, extras=("--extern", f"{name}={built}"))
