"""The settings as the plain values that a kit promises and a run records.

Any later judge can compare them. Where contest.yaml is silent they hold, so a default can change
without breaking either.
"""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC
from typing import Any

import msgspec
from msgspec.structs import replace

from judge.contest.model import Contest, Problem
from judge.contest.settings import MOST_SECONDS, RunLimits, Settings, placed, wall_seconds_for
from judge.files.blob import checksums
from judge.files.keys import Key, having, keys_of, sections_of
from judge.files.tree import digest_of
from judge.files.yaml import Document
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
    if contest.settings.icpc and not sealed_only:  # they decide penalties, but may be put off
        times = {"start": contest.settings.start, "deadline": contest.settings.deadline}
        values |= {key: time.astimezone(UTC).isoformat() for key, time in times.items() if time}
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


@dataclass
class Defaults:
    recorded: SettingValues
    # Both name keys as PROBLEM/limits.cpu_seconds.
    stated: set[str] = field(default_factory=set)  # those that have a default, and do not use it
    held: set[str] = field(default_factory=set)  # those with a recorded value in place of ours

    def filled(self, document: Document[Settings], settings: Settings, id_: str = "") -> Settings:
        prefix = f"{id_}/" * bool(id_)
        own = {k.removeprefix(prefix): v for k, v in self.recorded.items() if k.startswith(prefix)}
        if not document.has("limits", "wall_seconds"):
            settings = replace(settings, limits=_with_room_for_cpu(settings.limits))
            cpu = ("limits", "cpu_seconds")
            if document.has(*cpu) and _at(own, cpu) not in (None, settings.limits.cpu_seconds):
                own["limits"] = own["limits"] | {"wall_seconds": None}  # it was for another limit
        values = plain_values(settings)
        changed: dict[str, list[str]] = {}
        for keys in _held_keys(Settings, plain_values(Settings())):
            name, then = prefix + ".".join(keys), _at(own, keys)
            if document.has(*keys):
                self.stated.add(name)
            elif then not in (None, _at(values, keys)):
                _at(values, keys[:-1])[keys[-1]] = then
                changed.setdefault(keys[0], []).append(name)
        for each in msgspec.structs.fields(Settings):
            # One that does not fit beside what is stated shows as a change.
            with contextlib.suppress(msgspec.ValidationError):
                if each.name in changed:
                    value = msgspec.convert(values[each.name], each.type)
                    value = _keeping_equals(getattr(settings, each.name), value)
                    settings = replace(settings, **{each.name: value})
                    self.held.update(changed[each.name])
        return settings

    def leaves_open(self, name: str) -> bool:
        """Is it neither stated nor recorded? Its default may then depend on the problem."""
        return name not in self.stated and name not in self.recorded


def _keeping_equals(old: Any, new: Any) -> Any:
    """`new`, with what is equal in `old` left as it was: digests tell a default of 60 from 60.0."""
    if isinstance(old, msgspec.Struct) and type(old) is type(new):
        names = old.__struct_fields__
        return replace(new, **{n: _keeping_equals(getattr(old, n), getattr(new, n)) for n in names})
    return old if old == new else new


def _with_room_for_cpu(limits: RunLimits) -> RunLimits:
    enough = min(wall_seconds_for(limits.cpu_seconds), MOST_SECONDS)
    return replace(limits, wall_seconds=float(max(limits.wall_seconds, enough)))


def _held_keys(
    schema: type[msgspec.Struct], defaults: Mapping[str, Any]
) -> Iterator[tuple[str, ...]]:
    for name, key in keys_of(schema).items():
        default = defaults.get(name)
        if name in sections_of(schema):
            inner = _held_keys(sections_of(schema)[name], default or {})
            yield from ((name, *keys) for keys in inner)
        elif default not in (None, [], {}) if key.held is None else key.held:
            yield (name,)


def _at(values: Any, keys: tuple[str, ...]) -> Any:
    for key in keys:
        values = values.get(key) if isinstance(values, Mapping) else None
    return values
