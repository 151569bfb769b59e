"""`entries.main`: finding the class or file that the contest starts, wherever it was put."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from judge.building.projects.code import is_test, preferred, stem_of
from judge.building.projects.java import read_java
from judge.entries.errors import BuildError
from judge.entries.policy import EntryRules
from judge.files.tree import Tree
from judge.languages.language import Language, language_of


class NoMainError(BuildError):
    def __init__(self, wanted: str) -> None:
        super().__init__(f"no class or source file is called {wanted}")


class Pick(NamedTuple):
    path: str
    language: Language
    main: str  # the path, or a class with its package
    can_start: bool


def pick_main(source: Tree, wanted: str, rules: EntryRules, stated: str | None = None) -> Pick:
    """`wanted` may have a suffix, and the end of a path or of a package before it.

    `stated` is the language in entry.yaml, which only chooses between Python and PyPy.
    """
    suffixed = language_of(wanted, rules.known.values())
    *within, name = re.split(r"[/.]", wanted[: -len(suffixed[1])] if suffixed else wanted)
    picks = {
        pick.path: pick._replace(language=rules.runner_of(pick.language, stated))
        for pick in _named(name, source, rules)
        if (not suffixed or pick.language is suffixed[0])
        and (not within or re.split(r"[/.]", _holder(pick))[-len(within) :] == within)
    }
    paths = preferred(
        sorted(picks, key=len),
        lambda path: picks[path].language.name in rules.languages,
        lambda path: picks[path].can_start,
        lambda path: not is_test(posixpath.dirname(path)),
        lambda path: stem_of(path) == name,
        lambda path: picks[path].language.name != "shell",
        lambda path: not rules.gives_way(picks[path].language),
    )
    if not paths:
        raise NoMainError(wanted)
    if other := next((p for p in paths if source.files[p] != source.files[paths[0]]), None):
        raise BuildError(f"both {paths[0]} and {other} could be {wanted}", "keep one")
    return picks[paths[0]]


def _named(name: str, source: Tree, rules: EntryRules) -> Iterator[Pick]:
    for path, file in source.files.items():
        if (match := language_of(path, rules.known.values())) is None:
            continue
        language, is_named = match[0], _plain(stem_of(path)) == _plain(name)
        if language.name != "java":
            if is_named:
                yield Pick(path, language, name if language.main_class else path, True)
        elif is_named or name.encode() in file.content:
            java = read_java(file.content)
            classes = [each for each in java.types if _plain(each) == _plain(name)]
            if classes or is_named:
                main = java.package + (*classes, *java.types, stem_of(path))[0]
                yield Pick(path, language, main, java.has_main)


def _holder(pick: Pick) -> str:
    """Its package, or else its folder."""
    is_a_class = pick.language.main_class and "." in pick.main
    return pick.main.rpartition(".")[0] if is_a_class else posixpath.dirname(pick.path)


def _plain(name: str) -> str:
    """WordLadder is word_ladder in another language's habits."""
    return re.sub(r"[\W_]", "", name).casefold()
