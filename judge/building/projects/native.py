"""Which C or C++ files make the program, and where its headers are."""

import posixpath
import re
from collections.abc import Iterator

from msgspec.structs import replace

from judge.building.program import Recipe
from judge.building.projects.code import closure, code_of, is_test, names_in, preferred, stem_of
from judge.entries.errors import BuildError
from judge.files.tree import File, Tree

_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*([<"])([^>"\n]{1,200})', re.MULTILINE)
_MAIN_OR_CONDITION = re.compile(
    r"^[ \t]*#[ \t]*(if|endif)|^(?:[ \t]*(?:int|void|signed|auto|int32_t)[ \t]+)?main[ \t]*\(",
    re.MULTILINE,
)
_TEST_LIBRARY = re.compile(
    rb"^(gtest|gmock|catch2|boost/test|cxxtest)/|(^|/)(catch|doctest|CppUnitTest)\.h(pp)?$"
)
_SYSTEM_HEADER = re.compile(
    r"\w+|(assert|complex|ctype|errno|error|float|limits|locale|malloc|math|memory|search|signal"
    r"|std\w+|strings?|time|unistd|wchar)\.h|(sys|bits)/.*"
)
_DEFINED = re.compile(r"(\w+)[ \t]*(?:::|[(=\[;])")
_HEADER_FOLDERS = ("include", "includes", "inc", "headers")


def has_main(source: bytes) -> bool:
    """Outside any #if, where a library would keep its self-test."""
    depth = 0
    for match in _MAIN_OR_CONDITION.finditer(code_of(source)):
        if not (match[1] or depth):
            return True
        depth += (match[1] == "if") - (match[1] == "endif")
    return False


def narrowed(source: Tree, recipe: Recipe, start: str | None) -> tuple[Tree, Recipe]:
    headers = _Headers(source)
    main = start or _main_file(source, recipe)
    others = {
        path
        for path in recipe.sources
        if path != main
        and not (main and has_main(source.files[path].content))
        and not any(
            _TEST_LIBRARY.search(n) for _, n in _INCLUDE.findall(source.files[path].content)
        )
    }
    if start:
        others &= _needed(start, others, source, headers)
    kept = {*others, *filter(None, [main])} or set(recipe.sources)
    read = {each for path in kept for each in closure(path, headers.included_by) - {path}}
    # A source file that another includes is compiled there, unless that is switched off.
    is_sure = not any(b"#if 0" in source.files[path].content for path in kept)
    sources = sorted(kept - (read - {main}) if is_sure else kept) or sorted(kept)
    extras = tuple(f"-I./{folder}" for folder in headers.folders_for(kept | read))
    return Tree(headers.aliases | dict(source.files)), replace(
        recipe, sources=tuple(sources), extras=extras
    )


def _main_file(source: Tree, recipe: Recipe) -> str | None:
    lists = source.files.get("CMakeLists.txt", File(b"")).content.decode("latin-1")
    target = re.search(r"add_executable\s*\(([^)]{0,4000})", lists)
    mains = preferred(
        (path for path in recipe.sources if has_main(source.files[path].content)),
        lambda path: path == (recipe.main or "").removeprefix("./"),
        lambda path: not is_test(path),
        lambda path: target and path in target[1].split(),
        lambda path: stem_of(path).lower() == "main",
        lambda path: "/" not in path.removeprefix("src/"),
    )
    if len(mains) > 1:
        problem = f"{' and '.join(mains[:2])} both have a main function"
        raise BuildError(problem, "keep one, or name it as main in entry.yaml", settled_by="main")
    return mains[0] if mains else None


def _needed(start: str, others: set[str], source: Tree, headers: "_Headers") -> set[str]:
    """A file is needed if it goes with a header that is, or defines a name that is used."""
    defined = {path: set(_defined(source.files[path].content)) for path in others}

    def needs(path: str) -> Iterator[str]:
        yield from headers.included_by(path)
        names = names_in(code_of(source.files[path].content))
        yield from (o for o in others if stem_of(o) == stem_of(path) or defined[o] & names)

    return closure(start, needs)


def _defined(source: bytes) -> Iterator[str]:
    for line in code_of(source).split("\n"):
        is_outer = line[:1].isalpha() and not line.startswith(
            ("static", "using", "extern", "typedef")
        )
        for name in _DEFINED.findall(line[:200].partition("(")[0] + "(") if is_outer else ():
            if name not in ("std", "main"):
                yield name


class _Headers:
    """Finds what an #include means, also where an IDE's settings or Windows had to help."""

    def __init__(self, source: Tree) -> None:
        self._files = source.files
        self._by_name: dict[str, list[str]] = {}
        for path in sorted(source.files, key=len):
            self._by_name.setdefault(posixpath.basename(path).lower(), []).append(path)
        self._found: dict[str, list[tuple[str, str | None]]] = {}
        self.aliases: dict[str, File] = {}  # for names that are spelt in another case

    def included_by(self, path: str) -> list[str]:
        if path not in self._found:
            named = dict.fromkeys(_INCLUDE.findall(self._files[path].content))
            found = (self._find(path, name.decode("latin-1"), mark == b'"') for mark, name in named)
            self._found[path] = list(filter(None, found))
        return [header for header, _ in self._found[path]]

    def folders_for(self, paths: set[str]) -> list[str]:
        return sorted({folder for path in paths for _, folder in self._found[path] if folder})

    def _find(self, path: str, name: str, is_quoted: bool) -> tuple[str, str | None] | None:
        """The file, and the folder that the compiler must be told of."""
        for folder in (*[posixpath.dirname(path)] * is_quoted, ""):
            if (near := posixpath.normpath(posixpath.join(folder, name))) in self._files:
                return near, None
        if _SYSTEM_HEADER.fullmatch(name):
            return None
        alike = self._by_name.get(posixpath.basename(name).lower(), [])
        fitting = (each for each in alike if f"/{each}".lower().endswith(f"/{name}".lower()))
        for header in preferred(fitting, lambda each: each.endswith(name)):
            folder = header[: -len(name)]
            if is_quoted or posixpath.basename(folder.rstrip("/")) in _HEADER_FOLDERS:
                spelt = posixpath.join(posixpath.dirname(header), posixpath.basename(name))
                if spelt not in self._files:
                    forward = f'#include "{posixpath.basename(header)}"\n'
                    self.aliases[spelt] = File(forward.encode())
                return header, folder.rstrip("/")
        return None
