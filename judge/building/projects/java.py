"""Which Java files declare what, and which of them a main class needs."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

from msgspec.structs import replace

from judge.building.program import Recipe
from judge.building.projects.code import closure, code_of, names_in
from judge.entries.folder import MAX_PATH_BYTES
from judge.files.tree import Tree

_TOKEN = re.compile(r"[\w$]+|[{};]")
_TYPE_KEYWORDS = ("class", "interface", "enum", "record")
_TEST_LIBRARY = re.compile(r"\bimport\s+(static\s+)?(org\.junit|junit|org\.testng)\b")
_DOTTED = re.compile(r"(?<![\w$.])[\w$]++(?:\.[\w$]++){1,20}")
_IMPORT = re.compile(r"\bimport\s+([\w$.]+\.)([\w$]+|\*)\s*;")
_RESOURCES = "src/main/resources/"


@dataclass(frozen=True)
class JavaFile:
    code: str
    package: str  # with its last dot, unless it is empty
    types: tuple[str, ...]  # at the top level
    public_type: str | None

    @property
    def has_main(self) -> bool:
        return re.search(r"\bvoid\s+main\s*\(", self.code) is not None


def read_java(source: bytes) -> JavaFile:
    code, types, public = code_of(source), [], []
    depth, is_public, previous = 0, False, ""
    for match in _TOKEN.finditer(code):
        token = match[0]
        if token in ("{", "}", ";"):
            depth += (token == "{") - (token == "}")
        elif depth == 0 and previous in _TYPE_KEYWORDS:
            types.append(token)
            public += [token] * is_public
        is_public |= depth == 0 and token == "public"
        previous = token
    package = re.search(r"\bpackage\s+([\w$.]+)\s*;", code)
    return JavaFile(
        code, f"{package[1]}." if package else "", tuple(types), next(iter(public), None)
    )


def java_file_name(source: bytes) -> str:
    """The only name under which javac accepts this file."""
    name = read_java(source).public_type or "Main"
    return f"{name[:60] if len(name.encode()) > 240 else name}.java"


def narrowed(source: Tree, recipe: Recipe, start: str | None) -> tuple[Tree, Recipe]:
    """The files that are not needed go, or javac would find them by itself."""
    parsed = {path: read_java(source.files[path].content) for path in recipe.sources}
    if start:
        needed = _needed(start, parsed)
    else:
        needed = {
            path
            for path, file in parsed.items()
            if posixpath.basename(path) != "module-info.java"
            and (file.has_main or not _TEST_LIBRARY.search(file.code))
        } or set(parsed)
    files = {
        path: file for path, file in source.files.items() if path in needed or path not in parsed
    }
    folders = {up for path in files for up in map(str, PurePosixPath(path).parents)}
    for name, path in _resources(source, {path: parsed[path] for path in sorted(needed)}):
        above = list(map(str, PurePosixPath(name).parents))
        if name not in files and name not in folders and not any(up in files for up in above):
            files[name] = source.files[path]
            folders.update(above)
    return Tree(files), replace(recipe, sources=tuple(sorted(needed)))


def _resources(source: Tree, needed: dict[str, JavaFile]) -> Iterator[tuple[str, str]]:
    """Where an IDE puts a copy of each data file, among the classes."""
    packages = {
        posixpath.dirname(path): file.package.replace(".", "/") for path, file in needed.items()
    }
    for path in source.files:
        folder, name = posixpath.split(path)
        if inner := f"/{path}".partition(f"/{_RESOURCES}")[2]:
            yield inner, path
        elif folder in packages and not name.endswith(".java"):
            beside = "/".join((*filter(None, packages[folder].split("/")), name))
            if len(beside.encode()) <= MAX_PATH_BYTES:
                yield beside, path


def _needed(start: str, parsed: dict[str, JavaFile]) -> set[str]:
    homes: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for path, file in parsed.items():
        for name in file.types:
            homes[name][file.package].append(path)

    @cache
    def home_of(name: str, package: str) -> str:
        """Of copies, such as a backup's, the nearest."""
        paths = sorted(homes[name][package], key=lambda each: (each != start, len(each)))
        return max(paths, key=lambda each: len(posixpath.commonpath([each, start])))

    def needs(path: str) -> Iterator[str]:
        file = parsed[path]
        for dotted in set(_DOTTED.findall(file.code)):
            parts = dotted.split(".")
            for place, name in enumerate(parts):
                if name in homes and (package := ".".join(parts[:place]) + ".") in homes[name]:
                    yield home_of(name, package)
        imports = _IMPORT.findall(file.code)
        whole = {package for package, name in imports if name == "*"}
        for name in (names_in(file.code) & homes.keys()) - {name for _, name in imports}:
            packages = homes[name].keys() & {file.package} or homes[name].keys() & whole
            yield from (home_of(name, package) for package in packages)

    return closure(start, needs)
