"""A language is data: how to recognise its files, find its tools, build and run.

languages.yaml has the built-in ones, and the `languages` key of contest.yaml changes or adds some.
"""

import difflib
import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import msgspec

from judge.errors import InvalidValueError
from judge.files.yaml import parse_yaml

Argv: TypeAlias = tuple[str, ...]
Values: TypeAlias = Mapping[str, str | Argv]

_PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")

Layout: TypeAlias = Literal[
    "plain", "go", "java", "kotlin", "node", "perl", "python", "ruby", "rust"
]

_TOOL_PLACEHOLDERS = {"program", "bin", "home", "flags", "static", "cache"}
_RUN_PLACEHOLDERS = {"heap_mb", "memory_mb", "stack_mb", "stack_kb", "entry", "scratch", "support"}
_SOURCE_PLACEHOLDERS = {"main", "sources", "beside_main", "extras"}

_ESSENTIAL_FIELDS = ("suffixes", "programs", "run")
_CACHE_FIELDS = ("warm_up", "cache_build", "cache_flags", "cache_pattern")
_SELDOM_MEANT = frozenset(("kotlin", "csharp", "ruby", "haskell"))


def placeholders(text: str) -> set[str]:
    return set(_PLACEHOLDER.findall(text))


def fill(words: Iterable[str], values: Values) -> Argv:
    """Fill in a command. A list that stands alone as a word becomes that many words."""
    filled: list[str] = []
    for word in words:
        match = _PLACEHOLDER.fullmatch(word)
        value = values.get(match[1]) if match else None
        filled.extend(value if isinstance(value, tuple) else [fill_text(word, values)])
    return tuple(filled)


def fill_text(text: str, values: Values) -> str:
    """Placeholders without a value stay, for a later stage or the sandbox to fill."""

    def replacement(match: re.Match[str]) -> str:
        value = values.get(match[1], match[0])
        return value if isinstance(value, str) else " ".join(value)

    return _PLACEHOLDER.sub(replacement, text)


class Language(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """docs/entries.md explains each field. Commands are split into words as a shell would."""

    name: str
    title: str
    suffixes: tuple[str, ...]
    interpreters: tuple[str, ...] = ()  # as named in a #! line, without a version number
    main_pattern: str = ""  # tells the main file from the others
    main_class: bool = False  # `{main}` in `run` is a JVM class, and not a file

    programs: tuple[str, ...]  # the first that works in the sandbox is `{program}`
    helpers: dict[str, tuple[str, ...]] = {}  # further programs, by placeholder
    layout: Layout = "plain"
    visible: tuple[str, ...] = ()
    install: str = ""
    version: str = "{program} --version"
    commands: dict[str, str] = {}  # the names by which builds and runs call the tools

    flags: str = ""
    static: str = ""
    build: str = ""
    fallback: str = ""
    discard: tuple[str, ...] = ()
    run: str
    env: dict[str, str] = {}
    build_env: dict[str, str] = {}
    own_env: dict[str, str] = {}
    support_env: dict[str, str] = {}  # for builds and runs, if the contest has support files
    warm_up: str = ""  # a program whose build fills `{cache}` for all later ones
    cache_build: str = ""  # builds `warm_up`, in place of `build`
    cache_flags: str = ""  # added to `build`, to read a cache that all builds share
    cache_pattern: str = ""  # how the sources that can share it begin
    cache_suits: str = ".*"  # what each of `flags` must be
    cache_from: int = 1  # how many builds make up for making it
    self_test: str = ""  # a program that prints "ok"

    @property
    def compiled(self) -> bool:
        """Whether a build makes the program, where a script's only checks it."""
        return self.main_class or "main" not in placeholders(self.run)

    def command(self, name: str) -> Argv | None:
        """What a build or a run means by `name`, if that is one of this language's tools."""
        line = self.command_lines().get(name)
        return None if line is None else words(line)

    def command_lines(self) -> dict[str, str]:
        return self.commands or {name.rpartition("/")[2]: "{program}" for name in self.programs}


@cache
def words(line: str) -> Argv:
    return tuple(shlex.split(line))


@cache
def built_in_languages() -> dict[str, Language]:
    text = files("judge.languages").joinpath("languages.yaml").read_bytes()
    stated = parse_yaml(text, dict[str, LanguageChange], name="languages.yaml")
    return {name: Language(name=name, **_fields_of(each)) for name, each in stated.items()}


def pypy_beside_python(languages: Mapping[str, Language]) -> Language | None:
    """PyPy, if it runs Python's files. A contest may have given it suffixes of its own."""
    pypy = languages.get("pypy")
    return pypy if pypy and pypy.suffixes == languages["python"].suffixes else None


def language_of(file_name: str, languages: Iterable[Language]) -> tuple[Language, str] | None:
    """The language of a file, and the suffix that says so. Case counts only to tell .c from .C.

    Of two languages with one suffix it is the first, so Python and not PyPy.
    """
    stem, dot, ending = file_name.rpartition("/")[2].rpartition(".")
    by_suffix = {suffix: each for each in reversed(list(languages)) for suffix in each.suffixes}
    for suffix in (dot + ending, dot + ending.lower()):
        if stem and suffix in by_suffix:
            return by_suffix[suffix], suffix
    return None


def language_of_script(start: bytes, languages: Iterable[Language]) -> Language | None:
    """The language that a #! line names."""
    interpreter = interpreter_of(start)
    return next((each for each in languages if interpreter in each.interpreters), None)


def interpreter_of(start: bytes) -> str | None:
    """The program that a #! line names, without its version number."""
    line = start[:256].partition(b"\n")[0].decode("utf-8-sig", "replace")
    if not line.startswith("#!"):
        return None
    names = [word.rpartition("/")[2] for word in line[2:].split() if not word.startswith("-")]
    return next((name.rstrip("0123456789.") for name in names if name != "env"), None)


def faults_of(language: Language) -> Iterator[tuple[str, str]]:
    """What is wrong with a definition, each with its remedy."""
    for field in ("suffixes", "programs", "run", "version"):
        value = getattr(language, field)
        if not (value.strip() if isinstance(value, str) else value):
            yield f"{field} is empty", "give it a value"
    for suffix in language.suffixes:
        if not re.fullmatch(r"\.[^./\s]+", suffix):
            yield f"{suffix!r} is not a suffix", "write it with one dot, as in .rb"
    for path in language.visible:
        if not path.startswith("/"):
            yield f"visible names {path!r}", "give an absolute path"
    for name, line in language.commands.items():
        if not re.fullmatch(r"\w[\w+.-]*", name) or not line.strip():
            yield f"commands has {name!r}: {line!r}", "give a plain name and what it stands for"
    if language.static and not (language.self_test and language.build):
        yield "static is tried by building self_test", "give both build and self_test"
    for field in ("main_pattern", "cache_pattern", "cache_suits"):
        try:
            re.compile(getattr(language, field).encode())
        except re.error as error:
            yield f"{field} is not a regular expression ({error})", "mend it"
    yield from _faults_of_templates(language)


def _faults_of_templates(language: Language) -> Iterator[tuple[str, str]]:
    common = _TOOL_PLACEHOLDERS | _RUN_PLACEHOLDERS | set(language.helpers)
    known: dict[str, set[str]] = {
        "flags": set(),
        "static": set(),
        "build": common | _SOURCE_PLACEHOLDERS,
        "fallback": common | _SOURCE_PLACEHOLDERS,
        "cache_build": common | _SOURCE_PLACEHOLDERS,
        "cache_flags": {"cache"},
        "run": common | {"main", "python_start"},
        "support_env": {"support"},
    } | dict.fromkeys(("version", "commands", "env", "build_env", "own_env"), common)
    for field, allowed in known.items():
        value: Any = getattr(language, field)
        for text in value.values() if isinstance(value, dict) else [value]:
            for name in sorted(placeholders(text) - allowed):
                choices = ", ".join(f"{{{each}}}" for each in sorted(allowed))
                remedy = f"use one of {choices}" if choices else "remove it"
                yield f"{field} has the unknown placeholder {{{name}}}", remedy
            if not field.endswith("env"):
                try:
                    words(text)
                except ValueError:
                    yield f"{field} ends inside a quotation or an escape", "close it"


if TYPE_CHECKING:
    LanguageChange: TypeAlias = Any
else:  # the fields of a `Language`; those left out stay as they are
    LanguageChange = msgspec.defstruct(
        "LanguageChange",
        [
            (f.name, f.type | None, None)
            for f in msgspec.structs.fields(Language)
            if f.name != "name"
        ],
        module=__name__,
        frozen=True,
        kw_only=True,
        forbid_unknown_fields=True,
    )


def giving_way(named: Collection[str]) -> frozenset[str]:
    """The languages that lose a suffix, or an entry, that another language has a claim to."""
    return _SELDOM_MEANT.difference(named)


def known_languages(
    changes: Mapping[str, LanguageChange], named: Collection[str]
) -> dict[str, Language]:
    """The built-in languages as the contest has changed them, and those that it adds."""
    known = dict(built_in_languages())
    if "python" in changes and (suffixes := changes["python"].suffixes):
        known["pypy"] = msgspec.structs.replace(known["pypy"], suffixes=suffixes)
    for name, change in changes.items():
        known[name] = _changed(name, known.get(name), change)
    claimed = {suffix for name in changes for suffix in known[name].suffixes}
    for name in giving_way(named):
        if claimed.intersection(known[name].suffixes):
            del known[name]
    owners, pypy = dict[str, str](), pypy_beside_python(known)
    for name, language in known.items():
        for suffix in () if language is pypy else language.suffixes:
            if owners.setdefault(suffix, name) != name:
                problem = f"the languages {owners[suffix]} and {name} both claim {suffix}"
                raise InvalidValueError(problem, "change the suffixes of one", ("languages",))
    return known


def suggest_language(name: str, known: Mapping[str, Language]) -> str:
    """The remedy for a name that is no language's."""
    spellings = {
        spelling.lower().lstrip("."): language.name
        for language in reversed(list(known.values()))
        for spelling in (language.title, *language.suffixes, *language.interpreters)
    } | {each: each for each in known}
    close = difflib.get_close_matches(name.lower()[:40], spellings, n=1, cutoff=0.75)
    return f"did you mean {spellings[close[0]]!r}?" if close else f"use one of {', '.join(known)}"


def _fields_of(change: LanguageChange) -> dict[str, Any]:
    return {k: v for k, v in msgspec.structs.asdict(change).items() if v is not None}


def _changed(name: str, old: Language | None, change: LanguageChange) -> Language:
    fields = _fields_of(change)
    if old is None:
        if not re.fullmatch(r"[a-z][a-z0-9_+-]*", name):
            raise InvalidValueError(
                f"{name!r} cannot name a language",
                "use small letters and digits",
                ("languages", name),
            )
        if missing := [key for key in _ESSENTIAL_FIELDS if key not in fields]:
            raise InvalidValueError(
                f"languages.{name} is a new language and lacks {', '.join(missing)}",
                f"add that, or to change a language {suggest_language(name, built_in_languages())}",
                ("languages", name),
            )
        language = Language(name=name, title=fields.pop("title", name), **fields)
    else:
        if "build" in fields:
            # The old fallback would let through what the new build is meant to refuse.
            fields.setdefault("fallback", "")
        if old.cache_flags and fields.keys() & {"build", "commands", "warm_up"}:
            # The shared cache was made to suit the old ones.
            fields = dict.fromkeys(_CACHE_FIELDS, "") | fields
        if "programs" in fields and fields["programs"] != old.programs:
            fields.setdefault("install", "")  # the old packages would not bring the new programs
        for key in ("helpers", "commands", "env", "build_env", "own_env", "support_env"):
            if key in fields:
                fields[key] = getattr(old, key) | fields[key]
        language = msgspec.structs.replace(old, **fields)
    for problem, remedy in faults_of(language):
        raise InvalidValueError(f"languages.{name}: {problem}", remedy, ("languages", name))
    return language
