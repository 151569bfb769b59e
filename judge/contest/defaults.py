"""Where contest.yaml is silent, the value that a kit promised or a run used holds.

So a default can change without breaking either.
"""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec.structs import replace

from judge.contest.settings import Settings
from judge.contest.values import plain_values
from judge.files.keys import keys_of, sections_of
from judge.files.yaml import Document
from judge.results import SettingValues


@dataclass
class Defaults:
    recorded: SettingValues
    # Both name keys as PROBLEM/limits.cpu_seconds.
    stated: set[str] = field(default_factory=set)  # those that have a default, and do not use it
    held: set[str] = field(default_factory=set)  # those with a recorded value in place of ours

    def filled(self, document: Document[Settings], settings: Settings, id_: str = "") -> Settings:
        prefix, values = f"{id_}/" * bool(id_), plain_values(settings)
        own = {k.removeprefix(prefix): v for k, v in self.recorded.items() if k.startswith(prefix)}
        changed: dict[str, list[str]] = {}
        for keys in _held_keys(Settings, plain_values(Settings())):
            name, then = prefix + ".".join(keys), _at(own, keys)
            if document.stating(*keys).states(*keys):
                self.stated.add(name)
            elif then not in (None, _at(values, keys)):
                _at(values, keys[:-1])[keys[-1]] = then
                changed.setdefault(keys[0], []).append(name)
        for each in msgspec.structs.fields(Settings):
            # One that does not fit beside what is stated shows as a change.
            with contextlib.suppress(msgspec.ValidationError):
                if each.name in changed:
                    value = msgspec.convert(values[each.name], each.type)
                    settings = replace(settings, **{each.name: value})
                    self.held.update(changed[each.name])
        return settings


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
