"""A run of format 1, named as a later run names its contest and its entries.

It has digests of that release's structs, of its languages and of its checkers' code, where later
formats have values. So it can be upgraded only beside the contest, by working those out again. This
is the one module here that stands above `contest`. Nothing in its digests may follow today's code.
"""

import json
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from judge.building.planning import plan
from judge.contest.checker import Checker
from judge.contest.model import Contest
from judge.contest.origin import origin_of
from judge.contest.values import changed_keys, deciding_values
from judge.entries.errors import BuildError
from judge.entries.listing import FoundEntry, find_entries
from judge.entries.manifest import split_manifest
from judge.entries.source import read_unsifted
from judge.files.tree import Digest, digest_of
from judge.games.base import Puzzle
from judge.games.custom.puzzles import CustomPuzzle
from judge.games.wordgame import WordPuzzle
from judge.results import EntryReport, Results, SettingValues

_CHECKERS_CODE = "64ec4a6b6550809f0afd20cac8d1a28ba3820d7a84ad01b6d1306a5822eaf9eb"
_BUILD_LIMITS = {
    "cpu_seconds": 60,
    "wall_seconds": 120,
    "memory_mb": 2048,
    "output_kb": 4096,
    "processes": 256,
    "open_files": 1024,
    "scratch_mb": 512,
}

# The fields of each struct in contest.yaml, in their order, by the name of its class.
_FIELDS = {
    "DictionaryRules": "min_words max_words min_length max_length shared_with_samples",
    "RunLimits": " ".join(_BUILD_LIMITS),
    "BuildLimits": " ".join(_BUILD_LIMITS),
    "Timing": "rounds max_rounds budget_seconds margin",
    "EntryPolicy": "languages own_builds source_kb source_files product_mb build name_pattern",
    "LanguageChange": (
        "title suffixes interpreters main_pattern main_class programs helpers layout visible "
        "install version commands flags static build fallback discard run env build_env own_env "
        "support_env warm_up self_test"
    ),
}


def upgraded_run(results: Results, contest: Contest, entries: Path | None, store: Path) -> Results:
    """What has changed since stays unlike the contest. `entries` is where they are, if known."""
    if not ((origin := results.origin) and origin.digests):
        return results
    now, digests = origin_of(contest, None, None), _puzzle_digests(contest)
    changed = dict.fromkeys(_changed_settings(origin.digests, contest), "another")
    same = {id_: now.puzzles[id_] for id_ in digests if origin.puzzles.get(id_) == digests[id_]}
    origin = replace(
        origin, digests={}, settings={**now.settings, **changed}, puzzles={**origin.puzzles, **same}
    )
    folder = entries or contest.folder.resolve().parent / "entries"
    listed = find_entries(folder, contest.rules)[0] if folder.is_dir() else []
    found = {each.name: each for each in listed}
    rows = tuple(
        replace(row, entry=replace(row.entry, sent=each.sent()))
        if (each := found.get(row.entry.name)) and _is_same(each, row.entry, contest)
        else row
        for row in results.standings
    )
    if any(row.entry.name in found for row in rows):
        origin = replace(origin, entry_folders=origin_of(contest, folder, store).entry_folders)
    return replace(results, origin=origin, standings=rows)


def _is_same(found: FoundEntry, report: EntryReport, contest: Contest) -> bool:
    """There is only the digest of its files as they were built, if they got that far."""
    if report.source is None and not report.outcomes[0].is_final:
        return True
    try:
        manifest, source = split_manifest(read_unsifted(found.path, contest.rules))
        return plan(source, manifest, contest.rules)[0].digest == report.source
    except (BuildError, OSError):
        return report.source is None


def _changed_settings(digests: SettingValues, contest: Contest) -> list[str]:
    """The keys with another digest, and those where a later field is not at its default."""
    problem = contest.problems[0]
    released = {key: _as_released(getattr(contest.settings, key)) for key in digests}
    named_by_digest = {
        "support_files": problem.support and problem.support.digest,
        "checker": problem.own_checker and _checker_digest(problem.own_checker),
    }
    keys = [
        key for key, now in (released | named_by_digest).items() if digest_of(now) != digests[key]
    ]

    now = deciding_values(contest)
    then = msgspec.json.decode(msgspec.json.encode(released))
    then |= {key: now.get(key) for key in (*named_by_digest, "objective")}
    return list(dict.fromkeys((*keys, *changed_keys(then, now))))


def _puzzle_digests(contest: Contest) -> Mapping[str, str]:
    problem = contest.problems[0]
    game = problem.game.name
    digests = {puzzle.id: _puzzle_digest(game, puzzle) for puzzle in problem.puzzles}
    if problem.own_checker is None:
        return digests
    checker = _checker_digest(problem.own_checker)
    return {id_: digest_of(digest, checker) for id_, digest in digests.items()}


def _puzzle_digest(game: str, puzzle: Puzzle) -> Digest:
    given = digest_of({name: (blob.read(), False) for name, blob in puzzle.files.items()})
    if isinstance(puzzle, CustomPuzzle):
        return digest_of(game, puzzle.args, given, puzzle.answer.read(), puzzle.checker_args)
    assert isinstance(puzzle, WordPuzzle)
    match game:
        case "longest":
            solved = puzzle.question.record
        case "pyramid":
            solved = puzzle.question.exists
        case "center":
            solved = puzzle.question.blockers
        case _:
            solved = puzzle.par, getattr(puzzle.question, "most_steps", None)
    return digest_of(game, _CHECKERS_CODE, given, puzzle.given, solved)


def _checker_digest(checker: Checker) -> Digest:
    known = json.loads(files(__package__).joinpath("first_languages.json").read_bytes())
    recipe = checker.recipe
    source = split_manifest(checker.files)[1] if len(checker.source.files) > 1 else checker.source
    released = _struct(
        language=_struct(**known.get(recipe.language.name, {})),
        others=[_struct(**known[each.name]) for each in recipe.others if each.name in known],
        sources=recipe.sources,
        main=recipe.main,
        own_build=recipe.own_build,
        own_run=recipe.own_run,
        limits=_struct(**_BUILD_LIMITS),
        product_mb=64,
        support=None,
    )
    return digest_of(source.digest, released)


def _as_released(value: Any) -> Any:
    if isinstance(value, msgspec.Struct):
        names = _FIELDS[type(value).__name__].split()
        return _struct(**{name: _as_released(getattr(value, name)) for name in names})
    if isinstance(value, dict):
        return {key: _as_released(inner) for key, inner in value.items()}
    return value


def _struct(**fields: object) -> msgspec.Struct:
    """A digest keeps a struct's fields in their order, whereas it sorts a mapping's keys."""
    return msgspec.defstruct("Released", list(fields))(**fields)
