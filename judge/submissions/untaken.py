"""Source that was sent, and that no problem took. Usually it is an answer under a wrong name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from judge.building.entry import Entry
from judge.building.projects import is_test, plain_name, read_java, stem_of
from judge.contest.model import Problem
from judge.entries.policy import EntryRules
from judge.errors import some_of
from judge.files.printable import printable
from judge.files.tree import Tree
from judge.languages.language import language_of

# In these, a recipe's sources are all that the program needs, and no other program's main file.
_FOLLOWED = ("csharp", "go", "java", "kotlin", "pypy", "python")
_FOLLOWED_BUT_FOR_INCLUDES = ("c", "cpp")
_NO_PROGRAMS = ("__init__", "module-info", "package-info", "build.gradle", "settings.gradle")
_LONGEST_PATH = 100


def untaken_source(
    sent: Tree, rules: EntryRules, entries: Iterable[Entry], faulty: Sequence[Problem]
) -> list[str]:
    """Their paths. `faulty` are the problems whose answers could not be read.

    Files are compared by content, since an entry has them under other paths.
    """
    taken = {entry.source.files[path].content for entry in entries for path in _used(entry)}
    for problem in faulty:
        if not (meant := _named_for(problem, sent)):
            return []  # any of the files may be its answer
        taken |= {sent.files[path].content for path in _with_mentioned(meant, sent)}
    return [path for path in _programs(sent, rules) if sent.files[path].content not in taken]


def about_untaken(problem: Problem, paths: Iterable[str]) -> str:
    """The likeliest file is named first."""
    wanted = problem.rules.policy.main or problem.id

    def likeness(path: str) -> float:
        return SequenceMatcher(None, plain_name(stem_of(path)), plain_name(wanted)).ratio()

    shown = [path[-_LONGEST_PATH:] for path in sorted(paths, key=likeness, reverse=True)]
    return printable(
        f"{problem.id} was not attempted, but no problem took {some_of(shown)}; "
        f"an answer to it must be called {wanted}"
    )


def _used(entry: Entry) -> set[str]:
    recipe, files = entry.recipe, entry.source.files
    if recipe.own_build or recipe.own_run:
        return set(files)
    sources = {path for path in recipe.sources if path in files}
    if recipe.language.name in _FOLLOWED:
        return sources
    main = (recipe.main or "").removeprefix("./")
    has_all = recipe.language.name not in _FOLLOWED_BUT_FOR_INCLUDES and main in files
    return _with_mentioned([main] if has_all else sources, entry.source)


def _named_for(problem: Problem, sent: Tree) -> list[str]:
    names = {problem.id, *re.split(r"[/.]", problem.rules.policy.main or "")}
    wanted = set(filter(None, map(plain_name, names)))
    return [p for p in sent.files if wanted & {plain_name(stem_of(e)) for e in p.split("/")}]


def _with_mentioned(start: Iterable[str], source: Tree) -> set[str]:
    """With every file whose name, or the last word of it, stands in one of them; and so on."""
    by_word = defaultdict(list)
    for path in source.files:
        module = re.sub(r"/(mod|index|__init__)\.\w+$", "", path)
        by_word[re.split(r"\W", stem_of(module))[-1]].append(path)
    found = list(start)
    for path in found:
        for word in set(re.findall(r"\w+", source.files[path].content.decode(errors="replace"))):
            found += by_word.pop(word, ())
    return set(found)


def _programs(sent: Tree, rules: EntryRules) -> list[str]:
    """The files that could have been meant as answers: no tests, stubs or build scripts."""
    known = tuple(rules.known.values())
    languages = {path: match[0] for path in sent.files if (match := language_of(path, known))}
    has_others = any(each.name != "shell" for each in languages.values())

    def could_be_one(path: str) -> bool:
        name, content = languages[path].name, sent.files[path].content
        if not content.strip() or stem_of(path) in _NO_PROGRAMS or (name == "shell" and has_others):
            return False
        return not is_test(path) or (name == "java" and read_java(content).has_main)

    return list(filter(could_be_one, languages))
