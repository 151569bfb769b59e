"""The settings that decide a result, as plain values that any later judge can compare."""

from collections.abc import Mapping
from datetime import UTC
from typing import Any

import msgspec

from judge.contest.model import Contest, Problem
from judge.contest.settings import CONTEST_KEYS, Settings
from judge.files.blob import checksums
from judge.files.tree import digest_of
from judge.results import SettingValues

# These decide no verdict and no time, so they may change at any moment. Any new key counts.
_FREE_KEYS = ("format", "title", "practice", "rulings", "private_sources", "serve", "task", "unit")


def plain_values(settings: Settings) -> dict[str, Any]:
    """As JSON has them, without the keys that are not set."""
    return _without_nulls(msgspec.json.decode(msgspec.json.encode(settings)))


def deciding_values(contest: Contest) -> dict[str, Any]:
    """With several problems, a problem's keys are called PROBLEM/KEY."""
    values = {
        key: value
        for key, value in plain_values(contest.settings).items()
        if key in CONTEST_KEYS and key not in _FREE_KEYS
    }
    if contest.settings.late is None:
        values.pop("deadline", None)  # it decides who is admitted, but no score
    elif contest.settings.deadline:
        values["deadline"] = contest.settings.deadline.astimezone(UTC).isoformat()
    for problem in contest.problems:
        values |= {problem.within(key): value for key, value in _own_values(problem).items()}
    return values


def _own_values(problem: Problem) -> dict[str, Any]:
    """A key that names files has their digest for its value."""
    values = plain_values(problem.settings)
    values["objective"] = problem.game.objective
    values["entries"].pop("from", None)  # a change of names shows in the entries themselves
    values["languages"] = {name: change for name, change in values["languages"].items() if change}
    if problem.support:
        values["support_files"] = digest_of(problem.support.checksums())
    if problem.own_checker:
        values["checker"] = digest_of(problem.own_checker.files.checksums())
    if problem.package:
        values["package"] = digest_of(checksums(problem.package.common_files))
    return {key: value for key, value in values.items() if key not in (*_FREE_KEYS, *CONTEST_KEYS)}


def own_name(key: str) -> str:
    """Without its problem's."""
    return key.rpartition("/")[2]


def changed_keys(then: SettingValues, now: SettingValues) -> list[str]:
    """Of the top level. A key that did not exist then counts as having had its default."""
    defaults = plain_values(Settings())
    return [key for key in {**then, **now} if _differs(key, then, now, defaults)]


def _differs(key: str, then: SettingValues, now: SettingValues, defaults: SettingValues) -> bool:
    default = defaults.get(own_name(key))
    old, new = then.get(key, default), now.get(key, default)
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        return any(_differs(inner, old, new, default or {}) for inner in {**old, **new})
    return bool(old != new)


def _without_nulls(values: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _without_nulls(value) if isinstance(value, dict) else value
        for key, value in values.items()
        if value is not None
    }
