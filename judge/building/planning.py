"""Deciding, from an entry's files alone, how it is built and run."""

import re
import shlex
from collections.abc import Iterable

from msgspec.structs import replace

from judge.building.program import Recipe
from judge.building.projects import java_file_name, preferred, stem_of
from judge.entries.errors import BuildError
from judge.entries.manifest import Manifest
from judge.entries.policy import EntryPolicy, EntryRules
from judge.entries.tidy import MAKEFILES, refuse_clashes
from judge.errors import some_of
from judge.files.tree import File, Tree
from judge.languages.language import (
    Argv,
    Language,
    interpreter_of,
    language_of,
    language_of_script,
    placeholders,
    pypy_beside_python,
    suggest_language,
)

_MAIN_STEMS = ("main", "__main__", "index")


def plan(source: Tree, manifest: Manifest, rules: EntryRules) -> tuple[Tree, Recipe]:
    """The files as they are staged, and their recipe."""
    if not source.files:
        raise BuildError("there is no source", "compiled programs and hidden files are left out")
    own_build = manifest.build_script() or _make_command(source)
    own_run = manifest.run_argv()
    if (own_build or own_run) and not rules.policy.own_builds:
        what = "build or run in entry.yaml" if manifest.build or own_run else "Makefile"
        raise BuildError(
            f"this contest builds every entry alike, and allows no {what}", "remove it"
        )

    present = _sources_by_language(source, rules)
    strays = _strays(present, manifest, rules)
    present = {name: paths for name, paths in present.items() if name not in strays}
    if "python" in present and _is_for_pypy(source, present["python"], manifest, rules):
        present = {"pypy" if name == "python" else name: paths for name, paths in present.items()}
    language = _language(source, present, manifest, rules, guess=bool(own_build or own_run))
    at_hand = [*present, *(name for name in strays if name in rules.languages)]
    others = [rules.known[name] for name in at_hand if own_build or own_run]
    others = [other for other in others if other is not language]
    for each in (language, *others):
        if each.name not in rules.languages:
            allowed = ", ".join(allowed.title for allowed in rules.languages.values())
            raise BuildError(f"{each.title} is not allowed in this contest", f"use {allowed}")

    sources: list[str] = []
    main = manifest.main
    if not own_build:
        sources = present.get(language.name, [])
        if len(source.files) == 1 and not own_run and (sources or manifest.language):
            source = _under_fixed_name(source, language)
            sources, main = list(source.files), main if language.main_class else None
        elif not sources and not own_run:
            raise BuildError(f"there is no {language.title} source ({language.suffixes[0]})")
        if sources and _needs_main_file(language, own_run):
            main = _main_file(source, sources, main, language, own_run)
    return source, Recipe(
        language=language,
        others=tuple(others),
        sources=tuple(sources),
        main=main,
        own_build=own_build,
        own_run=own_run,
        limits=rules.policy.build.for_sandbox(),
        product_mb=rules.policy.product_mb,
    )


def plan_sample(text: str, language: Language, support: Tree | None) -> tuple[Tree, Recipe]:
    """The same for a program from a language's definition, which no contest's limits bind."""
    policy = EntryPolicy()
    name = _fixed_name(text.encode(), language.suffixes[0])
    return Tree({name: File(text.encode())}), Recipe(
        language=language,
        sources=(name,),
        main=None if language.main_class else name,
        limits=policy.build.for_sandbox(),
        product_mb=policy.product_mb,
        support=support.digest if support else None,
    )


def _fixed_name(content: bytes, suffix: str) -> str:
    """What a lone source file is called in the sandbox."""
    usual = ".py" if suffix == ".py3" else suffix  # Python's syntax check passes over any other
    return java_file_name(content) if suffix == ".java" else f"main{usual}"


def _make_command(source: Tree) -> str | None:
    if any(name in source.files for name in MAKEFILES):
        return "make"
    shouted = next((name for name in source.files if name.lower() == "makefile"), None)
    return shouted and shlex.join(["make", "-f", shouted])


def _sources_by_language(source: Tree, rules: EntryRules) -> dict[str, list[str]]:
    known = tuple(rules.known.values())
    present: dict[str, list[str]] = {language.name: [] for language in known}
    for path, file in source.files.items():
        match = language_of(path, known)
        if language := match[0] if match else language_of_script(file.content, known):
            present[language.name].append(path)
    return {name: paths for name, paths in present.items() if paths}


def _strays(present: dict[str, list[str]], manifest: Manifest, rules: EntryRules) -> list[str]:
    """The languages whose files are only data, beside a program in another."""
    yielding = [name for name in present if rules.gives_way(rules.known[name])]
    if not present.keys() - {*yielding, "shell"}:
        return []
    with_main = [name for name, paths in present.items() if _named_main(paths)]
    program = manifest.run_argv()[:1]

    def is_meant(language: Language) -> bool:
        return bool(
            (manifest.language or "").lower() in (language.name, language.title.lower())
            or manifest.main in present[language.name]
            or (program and language.command(program[0]))
            or (with_main == [language.name] and language.name in rules.languages)
        )

    return [name for name in yielding if not is_meant(rules.known[name])]


def _is_for_pypy(source: Tree, scripts: list[str], manifest: Manifest, rules: EntryRules) -> bool:
    python, pypy = rules.known["python"], pypy_beside_python(rules.known)
    if rules.runner_of(python, manifest.language) is pypy:
        return True
    if pypy is None or pypy.name not in rules.languages:
        return False
    own_run = manifest.run_argv()
    if own_run and pypy.command(own_run[0]):
        return not python.command(own_run[0])
    try:
        main = _main_file(source, scripts, manifest.main if scripts[1:] else None, python, own_run)
    except BuildError:
        return False  # a Makefile needs no main file, and any other entry is refused later
    return interpreter_of(source.files[main].content) == "pypy" and rules.is_on(pypy)


def _language(
    source: Tree,
    present: dict[str, list[str]],
    manifest: Manifest,
    rules: EntryRules,
    *,
    guess: bool,
) -> Language:
    """With commands of the entrant's own, the choice is little more than a label: `guess` it."""
    if manifest.language is not None:
        wanted = manifest.language.lower()
        for language in rules.known.values():
            if wanted in (language.name, language.title.lower()):
                went_to_pypy = "pypy" in present and pypy_beside_python(rules.known)
                return rules.runner_of(language, "pypy" if went_to_pypy else None)
        remedy = suggest_language(wanted, rules.languages)
        raise BuildError(f"entry.yaml gives the unknown language {wanted[:40]!r}", remedy)

    candidates = [rules.known[name] for name in present]
    if not candidates:
        if guess and rules.policy.languages is None:
            return rules.known["c"]
        problem = f"no file is in a language of this contest ({some_of(sorted(source.files))})"
        raise BuildError(problem, f"send one of {rules.usual_suffixes()}")

    # Scripts often come along with a program, to test it or to make its tables.
    program = manifest.run_argv()[:1]
    candidates = preferred(
        candidates,
        lambda each: program and each.command(program[0]),
        lambda each: manifest.main in present[each.name],
        lambda each: _named_main(present[each.name]),
        lambda each: each.compiled,
        lambda each: each.name != "shell",
    )
    if len(candidates) > 1 and not guess:
        titles = " and ".join(each.title for each in candidates)
        raise BuildError(
            f"there is source in {titles}", "give the language in entry.yaml", settled_by="language"
        )
    return candidates[0]


def _under_fixed_name(source: Tree, language: Language) -> Tree:
    ((path, file),) = source.files.items()
    match = language_of(path, [language])
    return Tree({_fixed_name(file.content, match[1] if match else language.suffixes[0]): file})


def _needs_main_file(language: Language, own_run: Argv) -> bool:
    used = placeholders(f"{language.build} {language.fallback}")
    if not own_run and not language.main_class:
        used |= placeholders(language.run)
    return bool(used & {"main", "beside_main"})


def _main_file(
    source: Tree, sources: list[str], wanted: str | None, language: Language, own_run: Argv
) -> str:
    if wanted is not None:
        if (path := wanted.removeprefix("./")) not in source.files:
            raise BuildError(
                f"{wanted} is named as the main file, but is not there",
                f"use one of {some_of(sources)}",
            )
        return path
    pattern, run = language.main_pattern.encode(), {word.removeprefix("./") for word in own_run}
    candidates = preferred(
        sources,
        lambda path: path in run,
        lambda path: _named_main([path]),
        lambda path: pattern and re.search(pattern, source.files[path].content, re.MULTILINE),
        lambda path: not stem_of(path).lower().startswith("test"),
        lambda path: "/" not in path,
        lambda path: source.files[path].content.startswith(b"#!"),
    )
    if len(candidates) > 1:
        raise BuildError(
            f"any of {some_of(candidates)} could be the main file",
            f"call it main{language.suffixes[0]}, or name it as main in entry.yaml",
            settled_by="main",
        )
    return candidates[0]


def _named_main(paths: Iterable[str]) -> list[str]:
    """Deeper down, such a name is a library's own."""
    return [
        path
        for path in paths
        if path.removeprefix("src/").lower().rpartition(".")[0] in _MAIN_STEMS
    ]


def plan_with_includes(
    source: Tree, manifest: Manifest, rules: EntryRules
) -> tuple[Tree, Recipe] | None:
    """None if its language gets none. An included main file is started, whatever the entry says."""
    try:
        _, alone = plan(source, manifest, rules)
    except BuildError:
        if not any(_driver(tree, rules.known[name]) for name, tree in rules.includes.items()):
            raise
        _, alone = plan(source, replace(manifest, main=min(source.files, default=None)), rules)
    language = alone.language
    if (included := rules.includes.get(language.name)) is None:
        return None
    files = Tree({**source.files, **included.files})
    refuse_clashes(files.files)
    is_lone_script = len(source.files) == 1 and not language.main_class
    own_main = next(iter(source.files)) if is_lone_script else alone.main
    main = _driver(included, language) or own_main
    return plan(files, replace(manifest, language=language.name, main=main), rules)


def _driver(included: Tree, language: Language) -> str | None:
    for path in included.files:
        stem = stem_of(path)
        if (
            "/" not in path
            and stem.lower() in ("main", "__main__")
            and language_of(path, [language])
        ):
            return stem if language.main_class else path
    return None
