"""What a contest allows its entries: the `entries` and `languages` keys of contest.yaml."""

import difflib
import re
from collections.abc import Mapping
from typing import Annotated

import msgspec

from judge.entries.language import Language, Layout, builtin_languages, faults_of
from judge.sandbox.command import Limits

_Seconds = Annotated[float, msgspec.Meta(gt=0, le=86_400)]
_Count = Annotated[int, msgspec.Meta(ge=1, le=1_000_000)]


class BuildLimits(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    cpu_seconds: _Seconds = 60
    wall_seconds: _Seconds = 120
    memory_mb: _Count = 2048
    output_kb: _Count = 4096
    processes: _Count = 256
    open_files: _Count = 1024
    scratch_mb: _Count = 512

    def for_sandbox(self) -> Limits:
        return Limits(**msgspec.structs.asdict(self))


class EntryPolicy(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    languages: tuple[str, ...] | None = None  # None allows them all
    own_builds: bool = True
    source_kb: _Count = 4096
    source_files: _Count = 1000
    product_mb: _Count = 64
    build: BuildLimits = BuildLimits()
    name_pattern: str | None = None

    def __post_init__(self) -> None:
        try:
            groups = 1 if self.name_pattern is None else re.compile(self.name_pattern).groups
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"name_pattern is no regular expression ({error}); mend it") from None
        if not groups:
            raise ValueError("name_pattern has no group; put (brackets) around the name")

    def entry_name(self, stem: str) -> str:
        """What the groups of `name_pattern` pick out of a file's or folder's name, if it fits."""
        match = re.match(self.name_pattern, stem) if self.name_pattern else None
        parts = [part.strip() for part in match.groups("")] if match else []
        return " ".join(filter(None, parts)) or stem


class LanguageChange(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The fields of a `Language`. Those left out stay as they are."""

    title: str | None = None
    suffixes: tuple[str, ...] | None = None
    interpreters: tuple[str, ...] | None = None
    main_pattern: str | None = None
    main_class: bool | None = None
    programs: tuple[str, ...] | None = None
    helpers: dict[str, tuple[str, ...]] | None = None
    layout: Layout | None = None
    visible: tuple[str, ...] | None = None
    install: str | None = None
    version: str | None = None
    commands: dict[str, str] | None = None
    flags: str | None = None
    static: str | None = None
    build: str | None = None
    fallback: str | None = None
    discard: tuple[str, ...] | None = None
    run: str | None = None
    env: dict[str, str] | None = None
    build_env: dict[str, str] | None = None
    own_env: dict[str, str] | None = None
    support_env: dict[str, str] | None = None
    warm_up: str | None = None
    self_test: str | None = None


class EntryRules(msgspec.Struct, frozen=True, kw_only=True):
    policy: EntryPolicy
    languages: Mapping[str, Language]  # those that entries may use
    known: Mapping[str, Language]  # with the forbidden ones, so that a refusal can name them


def rules_for(policy: EntryPolicy, changes: Mapping[str, LanguageChange]) -> EntryRules:
    """Raises ValueError, whose message is "problem; remedy"."""
    known = dict(builtin_languages())
    for name, change in changes.items():
        known[name] = _changed(name, known.get(name), change)
    _refuse_shared_suffixes(known)

    allowed = tuple(known) if policy.languages is None else policy.languages
    if not allowed:
        raise ValueError("entries.languages is empty; name a language, or leave the key out")
    for name in allowed:
        if name not in known:
            raise ValueError(f"entries.languages names {name!r}; {suggest_language(name, known)}")
    return EntryRules(policy=policy, languages={n: known[n] for n in allowed}, known=known)


def suggest_language(name: str, known: Mapping[str, Language]) -> str:
    """The remedy for a name that is no language's."""
    spellings = {
        spelling.lower().lstrip("."): language.name
        for language in known.values()
        for spelling in (language.title, *language.suffixes, *language.interpreters)
    } | {each: each for each in known}
    close = difflib.get_close_matches(name.lower()[:40], spellings, n=1, cutoff=0.75)
    return f"did you mean {spellings[close[0]]!r}?" if close else f"use one of {', '.join(known)}"


def _changed(name: str, old: Language | None, change: LanguageChange) -> Language:
    fields = {k: v for k, v in msgspec.structs.asdict(change).items() if v is not None}
    if old is None:
        if not re.fullmatch(r"[a-z][a-z0-9_+-]*", name):
            raise ValueError(f"{name!r} cannot name a language; use small letters and digits")
        if missing := [key for key in ("suffixes", "programs", "run") if key not in fields]:
            raise ValueError(
                f"languages.{name} is a new language and lacks {', '.join(missing)}; add that, "
                f"or to change a language {suggest_language(name, builtin_languages())}"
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
    for fault in faults_of(language):
        raise ValueError(f"languages.{name}: {fault}")
    return language


def _refuse_shared_suffixes(known: Mapping[str, Language]) -> None:
    owners: dict[str, str] = {}
    for name, language in known.items():
        for suffix in language.suffixes:
            if owners.setdefault(suffix, name) != name:
                raise ValueError(
                    f"the languages {owners[suffix]} and {name} both claim {suffix}; "
                    "change the suffixes of one"
                )
