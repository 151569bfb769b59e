"""Names for an anonymous leaderboard, and the private key to them."""

import secrets
from collections.abc import Iterable
from pathlib import Path

from judge.errors import Fault, InputError
from judge.files.records import Record, read_record, write_record

KEY_FILE = "aliases.json"

_SYMBOLS = "23456789bcdfghjkmnpqrstvwxz"  # they spell nothing, and none looks like another


class _Key(Record, frozen=True, kw_only=True):
    aliases: dict[str, str]  # by the entry's name

    def __post_init__(self) -> None:
        if len(set(self.aliases.values())) < len(self.aliases):
            raise ValueError("two entries have the same alias")
        if not all(alias and alias.isprintable() for alias in self.aliases.values()):
            raise ValueError("an alias cannot be shown")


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
