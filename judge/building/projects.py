"""Building a folder as its author's IDE would have, without running that or any build tool.

Source is read roughly, to tell which files a program needs. The compiler is the judge.
"""

import posixpath
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath
from typing import Any, TypeVar

from msgspec.structs import replace

from judge.building.program import Recipe
from judge.entries.errors import BuildError
from judge.entries.folder import MAX_PATH_BYTES
from judge.files.text import decoded
from judge.files.tree import File, Tree

_T = TypeVar("_T")

# Each closing mark is optional, so that no text is scanned twice.
_NOT_CODE = re.compile(
    r'//[^\n]*|/\*.*?(?:\*/|\Z)|""".*?(?:"""|\Z)|"(?:\\.|[^"\\\n])*+"?|\'(?:\\.|[^\'\\\n])*+\'?',
    re.DOTALL,
)
_TEST = re.compile(r"(^|/)(?i:tests?)([/._A-Z]|$)|(Tests?|_tests?)\.\w+$")

_JAVA_TOKEN = re.compile(r"[\w$]+|[{};]")
_TYPE_KEYWORDS = ("class", "interface", "enum", "record")
_JAVA_TEST_LIBRARY = re.compile(r"\bimport\s+(static\s+)?(org\.junit|junit|org\.testng)\b")
_DOTTED = re.compile(r"(?<![\w$.])[\w$]++(?:\.[\w$]++){1,20}")
_IMPORT = re.compile(r"\bimport\s+([\w$.]+\.)([\w$]+|\*)\s*;")
_RESOURCES = "src/main/resources/"

_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*([<"])([^>"\n]{1,200})', re.MULTILINE)
_MAIN_OR_CONDITION = re.compile(
    r"^[ \t]*#[ \t]*(if|endif)|^(?:[ \t]*(?:int|void|signed|auto|int32_t)[ \t]+)?main[ \t]*\(",
    re.MULTILINE,
)
_C_TEST_LIBRARY = re.compile(
    rb"^(gtest|gmock|catch2|boost/test|cxxtest)/|(^|/)(catch|doctest|CppUnitTest)\.h(pp)?$"
)
_SYSTEM_HEADER = re.compile(
    r"\w+|(assert|complex|ctype|errno|error|float|limits|locale|malloc|math|memory|search|signal"
    r"|std\w+|strings?|time|unistd|wchar)\.h|(sys|bits)/.*"
)
_DEFINED = re.compile(r"(\w+)[ \t]*(?:::|[(=\[;])")
_HEADER_FOLDERS = ("include", "includes", "inc", "headers")

_EDITIONS = ("2015", "2018", "2021", "2024")  # any other could be used to feign a fault of the host

_CSHARP_MAIN = re.compile(r"\bstatic\s[\w\s<>.]{1,80}\sMain\s*\(")
_HASKELL_MODULE = re.compile(rb"^module\s+([A-Z][\w.']*)", re.MULTILINE)
_MADE_BY_DOTNET = re.compile(r"(^|/)obj/(Debug|Release)/")


def _code_of(source: bytes) -> str:
    """Without comments and strings, in a language that writes them as C does."""
    return _NOT_CODE.sub(" ", source.decode("utf-8", "replace"))


def _names_in(code: str) -> set[str]:
    return set(re.findall(r"[\w$]+", code))


def is_test(path: str) -> bool:
    return _TEST.search(path) is not None


def stem_of(path: str) -> str:
    return PurePosixPath(path).stem


def plain_name(name: str) -> str:
    """WordLadder is word_ladder in another language's habits."""
    return re.sub(r"[\W_]", "", name).casefold()


def preferred(candidates: Iterable[_T], *wishes: Callable[[_T], object]) -> list[_T]:
    """Those that meet the first wish, if any does; and so on."""
    left = list(candidates)
    for wish in wishes:
        left = list(filter(wish, left)) or left
    return left


def _closure(start: str, needs: Callable[[str], Iterable[str]]) -> set[str]:
    found, queue = {start}, [start]
    for each in queue:
        queue += (new := set(needs(each)) - found)
        found |= new
    return found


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
    code, types, public = _code_of(source), [], []
    depth, is_public, previous = 0, False, ""
    for match in _JAVA_TOKEN.finditer(code):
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


def _narrowed_java(source: Tree, recipe: Recipe, start: str | None) -> tuple[Tree, Recipe]:
    """The files that are not needed go, or javac would find them by itself."""
    parsed = {path: read_java(source.files[path].content) for path in recipe.sources}
    if start:
        needed = _needed_java(start, parsed)
    else:
        needed = {
            path
            for path, file in parsed.items()
            if posixpath.basename(path) != "module-info.java"
            and (file.has_main or not _JAVA_TEST_LIBRARY.search(file.code))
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


def _needed_java(start: str, parsed: dict[str, JavaFile]) -> set[str]:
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
        for name in (_names_in(file.code) & homes.keys()) - {name for _, name in imports}:
            packages = homes[name].keys() & {file.package} or homes[name].keys() & whole
            yield from (home_of(name, package) for package in packages)

    return _closure(start, needs)


def _has_c_main(source: bytes) -> bool:
    """Outside any #if, where a library would keep its self-test."""
    depth = 0
    for match in _MAIN_OR_CONDITION.finditer(_code_of(source)):
        if not (match[1] or depth):
            return True
        depth += (match[1] == "if") - (match[1] == "endif")
    return False


def _narrowed_c(source: Tree, recipe: Recipe, start: str | None) -> tuple[Tree, Recipe]:
    """Which C or C++ files make the program, and where its headers are."""
    headers = _Headers(source)
    main = start or _c_main_file(source, recipe)
    others = {
        path
        for path in recipe.sources
        if path != main
        and not (main and _has_c_main(source.files[path].content))
        and not any(
            _C_TEST_LIBRARY.search(n) for _, n in _INCLUDE.findall(source.files[path].content)
        )
    }
    if start:
        others &= _needed_c(start, others, source, headers)
    kept = {*others, *filter(None, [main])} or set(recipe.sources)
    read = {each for path in kept for each in _closure(path, headers.included_by) - {path}}
    # A source file that another includes is compiled there, unless that is switched off.
    is_sure = not any(b"#if 0" in source.files[path].content for path in kept)
    sources = sorted(kept - (read - {main}) if is_sure else kept) or sorted(kept)
    extras = tuple(f"-I./{folder}" for folder in headers.folders_for(kept | read))
    return Tree(headers.aliases | dict(source.files)), replace(
        recipe, sources=tuple(sources), extras=extras
    )


def _c_main_file(source: Tree, recipe: Recipe) -> str | None:
    lists = source.files.get("CMakeLists.txt", File(b"")).content.decode("latin-1")
    target = re.search(r"add_executable\s*\(([^)]{0,4000})", lists)
    mains = preferred(
        (path for path in recipe.sources if _has_c_main(source.files[path].content)),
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


def _needed_c(start: str, others: set[str], source: Tree, headers: "_Headers") -> set[str]:
    """A file is needed if it goes with a header that is, or defines a name that is used."""
    defined = {path: set(_defined(source.files[path].content)) for path in others}

    def needs(path: str) -> Iterator[str]:
        yield from headers.included_by(path)
        names = _names_in(_code_of(source.files[path].content))
        yield from (o for o in others if stem_of(o) == stem_of(path) or defined[o] & names)

    return _closure(start, needs)


def _defined(source: bytes) -> Iterator[str]:
    for line in _code_of(source).split("\n"):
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


def _narrowed_rust(source: Tree, recipe: Recipe, start: str | None) -> tuple[Tree, Recipe]:
    """What rustc must be told of a Cargo package: its edition, and its own library."""
    top = f"/{recipe.main}".rpartition("/src/")[0].removeprefix("/")
    edition = _cargo_value(source, top, "package", "edition")
    if isinstance(edition, dict):  # it is that of the workspace
        edition = _cargo_value(source, "", "workspace", "package", "edition")
    if edition in _EDITIONS:
        recipe = _in_edition(recipe, edition)
    name = _cargo_value(source, top, "lib", "name") or _cargo_value(source, top, "package", "name")
    library = posixpath.join(top, "src/lib.rs")
    if isinstance(name, str) and library in source.files:
        recipe = _with_library(source, recipe, library, name.replace("-", "_"))
    return source, recipe


def _cargo_value(source: Tree, folder: str, *keys: str) -> Any:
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


def _narrowed_python(source: Tree, recipe: Recipe, start: str | None) -> tuple[Tree, Recipe]:
    """Only these are checked for their syntax. The others stay, in case they are imported."""

    def needs(path: str) -> Iterator[str]:
        lines = source.files[path].content.decode("latin-1").split("\n")
        names = _names_in(" ".join(e for e in lines if e.lstrip().startswith(("import ", "from "))))
        for other in recipe.sources:
            module = posixpath.splitext(other)[0].removesuffix("/__init__")
            if posixpath.basename(module) in names:
                yield other

    sources = tuple(sorted(_closure(start, needs))) if start else recipe.sources
    return source, replace(recipe, sources=sources)


def _narrowed_go(source: Tree, recipe: Recipe, start: str | None) -> tuple[Tree, Recipe]:
    def belongs(path: str) -> bool:
        is_a_program = re.search(rb"^func main\(", source.files[path].content, re.MULTILINE)
        return path == recipe.main or not (is_a_program or path.endswith("_test.go"))

    return source, replace(recipe, sources=tuple(filter(belongs, recipe.sources)))


def _narrowed_csharp(source: Tree, recipe: Recipe, start: str | None) -> tuple[Tree, Recipe]:
    """The compiler refuses a second Main, and what `dotnet build` has generated."""
    main = recipe.main and recipe.main.removeprefix("./")

    def is_a_program(path: str) -> bool:
        return _CSHARP_MAIN.search(_code_of(source.files[path].content)) is not None

    sources = [path for path in recipe.sources if not _MADE_BY_DOTNET.search(path)]
    if main in sources and is_a_program(main):
        sources = [path for path in sources if path == main or not is_a_program(path)]
    return source, replace(recipe, sources=tuple(sources) or recipe.sources)


def _narrowed_haskell(source: Tree, recipe: Recipe, start: str | None) -> tuple[Tree, Recipe]:
    """GHC is told where the modules are, and which has `main` if that is not called Main."""
    if recipe.main is None or recipe.main not in source.files:
        return source, recipe
    folders = (posixpath.dirname(recipe.main), "src")
    extras = [f"-i./{each}" for each in dict.fromkeys(folders) if each]
    if module := _HASKELL_MODULE.search(source.files[recipe.main].content):
        extras += ["-main-is", f"{module[1].decode()}.main"]
    return source, replace(recipe, extras=tuple(extras))


_NARROWERS = {
    "c": _narrowed_c,
    "cpp": _narrowed_c,
    "csharp": _narrowed_csharp,
    "go": _narrowed_go,
    "haskell": _narrowed_haskell,
    "java": _narrowed_java,
    "pypy": _narrowed_python,
    "python": _narrowed_python,
    "rust": _narrowed_rust,
}


_PROJECT_FILE = re.compile(
    r"CMakeLists\.txt|pom\.xml|build\.gradle(\.kts)?|Cargo\.toml|.*\.vcxproj"
)


def narrowed(source: Tree, recipe: Recipe, start: str | None) -> tuple[Tree, Recipe]:
    """To what the program needs. `start` is its main file, if the contest picks that."""
    narrower = _NARROWERS.get(recipe.language.name)
    if narrower is None or recipe.own_build or recipe.own_run:
        return source, recipe
    source, recipe = narrower(source, recipe, start)
    projects = (p for p in source.files if _PROJECT_FILE.fullmatch(posixpath.basename(p)))
    return source, replace(recipe, unread=min(projects, key=len, default=None))
