"""The `languages` key of contest.yaml, which changes a language or adds one."""

import difflib
import re
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import msgspec

from judge.errors import InvalidValueError
from judge.languages.language import (
    Language,
    built_in_languages,
    faults_of,
    pypy_beside_python,
)

_ESSENTIAL_FIELDS = ("suffixes", "programs", "run")
_SELDOM_MEANT = frozenset(("kotlin", "csharp", "ruby", "haskell"))


if TYPE_CHECKING:
    LanguageChange: TypeAlias = Any
else:  # the fields of a `Language`; those left out stay as they are
    LanguageChange = msgspec.defstruct(
        "LanguageChange",
        [
            (f.name, f.type | None, None)
            for f in msgspec.structs.fields(Language)
            if f.name != "name"
        ],
        module=__name__,
        frozen=True,
        kw_only=True,
        forbid_unknown_fields=True,
    )


def giving_way(named: Collection[str]) -> frozenset[str]:
    """The languages that lose a suffix, or an entry, that another language has a claim to."""
    return _SELDOM_MEANT.difference(named)


def known_languages(
    changes: Mapping[str, LanguageChange], named: Collection[str]
) -> dict[str, Language]:
    """The built-in languages as the contest has changed them, and those that it adds."""
    known = dict(built_in_languages())
    if "python" in changes and (suffixes := changes["python"].suffixes):
        known["pypy"] = msgspec.structs.replace(known["pypy"], suffixes=suffixes)
    for name, change in changes.items():
        known[name] = _changed(name, known.get(name), change)
    claimed = {suffix for name in changes for suffix in known[name].suffixes}
    for name in giving_way(named):
        if claimed.intersection(known[name].suffixes):
            del known[name]
    if shared := _shared_suffix(known):
        first, second, suffix = shared
        raise InvalidValueError(
            f"the languages {first} and {second} both claim {suffix}",
            "change the suffixes of one",
            ("languages",),
        )
    return known


def suggest_language(name: str, known: Mapping[str, Language]) -> str:
    """The remedy for a name that is no language's."""
    spellings = {
        spelling.lower().lstrip("."): language.name
        for language in reversed(list(known.values()))
        for spelling in (language.title, *language.suffixes, *language.interpreters)
    } | {each: each for each in known}
    close = difflib.get_close_matches(name.lower()[:40], spellings, n=1, cutoff=0.75)
    return f"did you mean {spellings[close[0]]!r}?" if close else f"use one of {', '.join(known)}"


def _changed(name: str, old: Language | None, change: LanguageChange) -> Language:
    fields = {k: v for k, v in msgspec.structs.asdict(change).items() if v is not None}
    if old is None:
        if not re.fullmatch(r"[a-z][a-z0-9_+-]*", name):
            raise InvalidValueError(
                f"{name!r} cannot name a language",
                "use small letters and digits",
                ("languages", name),
            )
        if missing := [key for key in _ESSENTIAL_FIELDS if key not in fields]:
            raise InvalidValueError(
                f"languages.{name} is a new language and lacks {', '.join(missing)}",
                f"add that, or to change a language {suggest_language(name, built_in_languages())}",
                ("languages", name),
            )
        language = Language(name=name, title=fields.pop("title", name), **fields)
    else:
        if "build" in fields:
            # The old fallback would let through what the new build is meant to refuse.
            fields.setdefault("fallback", "")
        if "programs" in fields and fields["programs"] != old.programs:
            fields.setdefault("install", "")  # the old packages would not bring the new programs
        for key in ("helpers", "commands", "env", "build_env", "own_env", "support_env"):
            if key in fields:
                fields[key] = getattr(old, key) | fields[key]
        language = msgspec.structs.replace(old, **fields)
    for problem, remedy in faults_of(language):
        raise InvalidValueError(f"languages.{name}: {problem}", remedy, ("languages", name))
    return language


def _shared_suffix(known: Mapping[str, Language]) -> tuple[str, str, str] | None:
    """Two languages that cannot be told apart, and the suffix that both claim."""
    owners: dict[str, str] = {}
    pypy = pypy_beside_python(known)
    for name, language in known.items():
        for suffix in () if language is pypy else language.suffixes:
            if owners.setdefault(suffix, name) != name:
                return owners[suffix], name, suffix
    return None
