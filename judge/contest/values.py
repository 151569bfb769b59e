"""The settings that decide a result, as plain values that any later judge can compare."""

from collections.abc import Callable, Mapping
from datetime import UTC
from typing import Any

import msgspec

from judge.contest.model import Contest, Problem
from judge.contest.settings import Settings, placed
from judge.files.blob import checksums
from judge.files.keys import Key, having
from judge.files.tree import digest_of
from judge.results import SettingValues


def plain_values(
    settings: Settings, test: Callable[[Key], bool] = lambda _: True
) -> dict[str, Any]:
    """As JSON has them, without the keys that are not set or fail the test."""
    values = _without_nulls(msgspec.json.decode(msgspec.json.encode(settings)))
    return having(values, Settings, test)


def deciding_values(contest: Contest, *, sealed_only: bool = False) -> dict[str, Any]:
    """What a run records. With several problems, a problem's keys are called PROBLEM/KEY."""

    def decides(key: Key) -> bool:
        return key.sealed or (key.recorded and not sealed_only)

    values = plain_values(contest.settings, decides)
    values = {key: values[key] for key in placed("contest") if key in values}
    if contest.settings.late is None:
        values.pop("deadline", None)  # it decides who is admitted, but no score
    elif contest.settings.deadline:
        values["deadline"] = contest.settings.deadline.astimezone(UTC).isoformat()
    for problem in contest.problems:
        own = _own_values(problem, decides)
        values |= {problem.within(key): value for key, value in own.items()}
    return values


def _own_values(problem: Problem, decides: Callable[[Key], bool]) -> dict[str, Any]:
    """A key that names files has their digest for its value."""
    values = plain_values(problem.settings, lambda key: decides(key) and key.place != "contest")
    values["objective"] = problem.game.objective
    values["languages"] = {name: change for name, change in values["languages"].items() if change}
    if problem.support:
        values["support_files"] = digest_of(problem.support.checksums())
    if problem.own_checker:
        values["checker"] = digest_of(problem.own_checker.files.checksums())
    if problem.package:
        values["package"] = digest_of(checksums(problem.package.common_files))
    return values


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
