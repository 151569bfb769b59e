"""A contest's files written afresh for others, with no comment, ruling or join code."""

from typing import Any

import yaml

from judge.contest.folder import SETTINGS_FILE
from judge.contest.model import Contest, Problem
from judge.contest.package.public import public_files
from judge.contest.settings import placed
from judge.contest.values import plain_values
from judge.files.blob import Blob
from judge.files.tree import Tree
from judge.files.yaml import FORMAT

SUPPORT_FOLDER = "support"
CHECKER_FOLDER = "checker"
PACKAGE_FOLDER = "package"


def puzzle_files(contest: Contest, folder: str = "") -> dict[str, Blob]:
    """`folder` is where they go within each problem's, with its slash."""
    return {
        problem.within(folder + name): blob
        for problem, puzzle in contest.puzzles_by_problem()
        if not problem.package
        for name, blob in problem.game.export(puzzle).items()
    }


def package_files(contest: Contest) -> dict[str, Blob]:
    """All that judging needs of each package, as it is."""
    return {
        problem.within(f"{PACKAGE_FOLDER}/{name}"): blob
        for problem in contest.packages
        for name, blob in problem.package.judged_files.items()
    }


def public_package_files(samples: Contest) -> dict[str, Blob]:
    """A package's validators and included files are its judges' own."""
    return {
        problem.within(f"{PACKAGE_FOLDER}/{name}"): blob
        for problem in samples.packages
        for name, blob in public_files(
            problem.package,
            problem.settings.title,
            is_judged_by_them=not (problem.checkers or problem.rules.includes),
        ).items()
    }


def checker_files(contest: Contest) -> dict[str, Blob]:
    checkers = {each.within(CHECKER_FOLDER): each.own_checker for each in contest.problems}
    return _beneath({folder: each.files for folder, each in checkers.items() if each})


def support_files(contest: Contest) -> dict[str, Blob]:
    return _beneath({p.within(SUPPORT_FOLDER): p.support for p in contest.problems if p.support})


def settings_files(contest: Contest, *, with_support: bool = False) -> dict[str, Blob]:
    """Defaults are spelt out, since another version of the judge may have other ones.

    Each of several problems states all that it inherited.
    """
    shared = {"format", "title", *placed("contest")}
    public = plain_values(contest.settings, lambda key: key.public)
    files = {SETTINGS_FILE: {k: v for k, v in public.items() if k in shared}}
    for problem in contest.problems:
        files.setdefault(problem.within(SETTINGS_FILE), {}).update(_own_keys(problem, with_support))
    files[SETTINGS_FILE]["format"] = FORMAT
    return {
        name: Blob.of(yaml.safe_dump(keys, allow_unicode=True, sort_keys=False).encode())
        for name, keys in files.items()
    }


def _own_keys(problem: Problem, with_support: bool) -> dict[str, Any]:
    keys = plain_values(problem.settings, lambda key: key.public and key.place != "contest")
    for language in keys["languages"].values():
        for programs in (language.get("programs", []), *language.get("helpers", {}).values()):
            # Entrants' machines need not have a tool where the organiser's does.
            names = [each.rpartition("/")[2] for each in programs]
            programs[:] = dict.fromkeys(programs + names)
    if problem.package:
        decided = set(placed("not_package")) - ({"scoring"} if problem.letter else set())
        keys = {k: v for k, v in keys.items() if k not in decided}
        keys["package"] = PACKAGE_FOLDER
    if problem.own_checker:
        keys["checker"] = CHECKER_FOLDER
    if with_support and problem.support:
        keys["support_files"] = [SUPPORT_FOLDER]
    return keys


def _beneath(trees: dict[str, Tree]) -> dict[str, Blob]:
    return {
        f"{folder}/{name}": Blob.of(file.content)
        for folder, tree in trees.items()
        for name, file in tree.files.items()
    }
