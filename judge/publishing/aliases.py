"""Names for anonymous standings, their private key, and which of them students have been told."""

import secrets
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace

from judge.errors import Fault, InputError, some_of
from judge.files.records import Record, read_record, write_record

KEY_FILE = "aliases.json"

_USE_FILE = "alias-use.json"  # among the results
_SYMBOLS = "23456789bcdfghjkmnpqrstvwxz"  # they spell nothing, and none looks like another


class _Key(Record, frozen=True, kw_only=True):
    aliases: dict[str, str]  # by the entry's name

    def __post_init__(self) -> None:
        if len(set(self.aliases.values())) < len(self.aliases):
            raise ValueError("two entries have the same alias")
        if not all(alias and alias.isprintable() for alias in self.aliases.values()):
            raise ValueError("an alias cannot be shown")


class _Use(Record, frozen=True, kw_only=True):
    published: dict[str, str] | None = None  # by name, in the last anonymous standings
    told: Mapping[str, str | None] = {}  # likewise, in the last feedback


def read_aliases(key: Path) -> dict[str, str]:
    return read_record(key, _Key).aliases if key.exists() else {}


def assign_aliases(key: Path, names: Iterable[str]) -> dict[str, str]:
    """Aliases are drawn and not derived, so that a class list is no help in undoing them."""
    if not key.parent.is_dir():
        raise InputError(Fault(key.parent, None, "there is no such folder", "make it, for the key"))
    aliases = read_aliases(key)
    taken = set(aliases.values())
    if newcomers := [name for name in names if name not in aliases]:
        for name in newcomers:
            while (alias := _drawn()) in taken:
                pass
            aliases[name] = alias
            taken.add(alias)
        write_record(key, _Key(aliases=dict(sorted(aliases.items()))))
    return aliases


def _drawn() -> str:
    return "entry-" + "".join(secrets.choice(_SYMBOLS) for _ in range(4))


def aliases_to_tell(results: Path, key: Path | None) -> Mapping[str, str]:
    """Those that were published, with whichever key, unless another is named."""
    published = _read_use(results).published
    return read_aliases(key or results / KEY_FILE) if key or published is None else published


def note_told(results: Path, names: Collection[str], aliases: Mapping[str, str]) -> list[str]:
    """Returns warnings."""
    warnings = []
    use = replace(_read_use(results), told={name: aliases.get(name) for name in names})
    write_record(results / _USE_FILE, use)
    if aliases and (lacking := [name for name in names if name not in aliases]):
        warnings.append(f"there is no alias for {some_of(lacking)}; publish anonymously first")
    if stale := [name for name in _out_of_step(use) if name in aliases]:
        warnings.append(f"other aliases were published for {some_of(stale)}; leave --key out")
    return warnings


def note_published(results: Path, aliases: Mapping[str, str]) -> list[str]:
    """Returns warnings."""
    write_record(results / _USE_FILE, use := replace(_read_use(results), published=dict(aliases)))
    if stale := _out_of_step(use):
        return [f"the feedback for {some_of(stale)} lacks these aliases; write it again"]
    return []


def _out_of_step(use: _Use) -> list[str]:
    published = use.published or {}
    return [name for name, alias in use.told.items() if published.get(name, alias) != alias]


def _read_use(results: Path) -> _Use:
    path = results / _USE_FILE
    return read_record(path, _Use, remedy="delete it") if path.exists() else _Use()
