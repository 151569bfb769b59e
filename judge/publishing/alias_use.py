"""Keeping the aliases that feedback tells students in step with those that were published."""

from collections.abc import Collection, Mapping
from pathlib import Path

from msgspec.structs import replace

from judge.files.records import Record, read_record, write_record
from judge.publishing.aliases import KEY_FILE, read_aliases
from judge.scoring.doubts import some_of

_FILE = "alias-use.json"  # among the results


class _Use(Record, frozen=True, kw_only=True):
    published: dict[str, str] | None = None  # by name, in the last anonymous standings
    told: Mapping[str, str | None] = {}  # likewise, in the last feedback


def aliases_to_tell(results: Path, key: Path | None) -> Mapping[str, str]:
    """Those that were published, with whichever key, unless another is named."""
    published = _read(results).published
    return read_aliases(key or results / KEY_FILE) if key or published is None else published


def note_told(results: Path, names: Collection[str], aliases: Mapping[str, str]) -> list[str]:
    """Returns warnings."""
    warnings = []
    use = replace(_read(results), told={name: aliases.get(name) for name in names})
    write_record(results / _FILE, use)
    if aliases and (lacking := [name for name in names if name not in aliases]):
        warnings.append(f"there is no alias for {some_of(lacking)}; publish anonymously first")
    if stale := [name for name in _out_of_step(use) if name in aliases]:
        warnings.append(f"other aliases were published for {some_of(stale)}; leave --key out")
    return warnings


def note_published(results: Path, aliases: Mapping[str, str]) -> list[str]:
    """Returns warnings."""
    write_record(results / _FILE, use := replace(_read(results), published=dict(aliases)))
    if stale := _out_of_step(use):
        return [f"the feedback for {some_of(stale)} lacks these aliases; write it again"]
    return []


def _out_of_step(use: _Use) -> list[str]:
    published = use.published or {}
    return [name for name, alias in use.told.items() if published.get(name, alias) != alias]


def _read(results: Path) -> _Use:
    path = results / _FILE
    return read_record(path, _Use, remedy="delete it") if path.exists() else _Use()
