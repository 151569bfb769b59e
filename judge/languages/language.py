"""A language is data: how to recognise its files, find its tools, build and run."""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any, Literal, TypeAlias

import msgspec

from judge.files.yaml import parse_yaml
from judge.languages.template import Argv, placeholders

Layout: TypeAlias = Literal[
    "plain", "go", "java", "kotlin", "node", "perl", "python", "ruby", "rust"
]

_TOOL_PLACEHOLDERS = {"program", "bin", "home", "flags", "static", "cache"}
_RUN_PLACEHOLDERS = {"heap_mb", "memory_mb", "stack_mb", "stack_kb", "entry", "scratch", "support"}
_SOURCE_PLACEHOLDERS = {"main", "sources", "beside_main", "extras"}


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
    return parse_yaml(text, dict[str, Language], name="languages.yaml")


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
    try:
        re.compile(language.main_pattern.encode())
    except re.error as error:
        yield f"main_pattern is not a regular expression ({error})", "mend it"
    yield from _faults_of_templates(language)


def _faults_of_templates(language: Language) -> Iterator[tuple[str, str]]:
    common = _TOOL_PLACEHOLDERS | _RUN_PLACEHOLDERS | set(language.helpers)
    known: dict[str, set[str]] = {
        "flags": set(),
        "static": set(),
        "build": common | _SOURCE_PLACEHOLDERS,
        "fallback": common | _SOURCE_PLACEHOLDERS,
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
