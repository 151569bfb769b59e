"""What a contest allows its entries: the `entries` key of contest.yaml."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated

import msgspec

from judge.errors import InvalidValueError
from judge.files.tree import Tree
from judge.languages.changes import LanguageChange, known_languages, suggest_language
from judge.languages.language import Language, language_of, optional_languages, pypy_beside_python
from judge.results import Site
from judge.sandbox.command import Limits

_Seconds = Annotated[float, msgspec.Meta(gt=0, le=86_400)]
_Count = Annotated[int, msgspec.Meta(ge=1, le=1_000_000)]
_Text = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]

NAMING_KEYS = ("name_pattern", "from")  # they say whose an entry is, and decide no verdict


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
    languages: tuple[str, ...] | None = None  # None allows all that the contest knows
    own_builds: bool = True
    source_kb: _Count = 4096
    source_files: _Count = 1000
    product_mb: _Count = 64
    build: BuildLimits = BuildLimits()
    name_pattern: str | None = None
    site: Site | None = msgspec.field(default=None, name="from")
    main: _Text | None = None
    exclude: tuple[_Text, ...] = ()

    def __post_init__(self) -> None:
        try:
            groups = 1 if self.name_pattern is None else re.compile(self.name_pattern).groups
        except (re.error, OverflowError, RecursionError) as error:
            raise InvalidValueError(
                f"name_pattern is no regular expression ({error})", "mend it"
            ) from None
        if not groups:
            raise InvalidValueError("name_pattern has no group", "put (brackets) around the name")

    def entry_name(self, stem: str) -> str:
        """What the groups of `name_pattern` pick out of a file's or folder's name, if it fits."""
        match = re.match(self.name_pattern, stem) if self.name_pattern else None
        parts = [part.strip() for part in match.groups("")] if match else []
        return " ".join(filter(None, parts)) or stem


class EntryRules(msgspec.Struct, frozen=True, kw_only=True):
    policy: EntryPolicy
    languages: Mapping[str, Language]  # those that entries may use
    known: Mapping[str, Language]  # with the forbidden ones, so that a refusal can name them
    problems: tuple[str, ...] = ()  # if there are several; an entrant then has an entry for each
    takes_whole: bool = False  # one of them picks its `main` out of all that an entrant sent
    provided: tuple[str, ...] = ()  # the names of files that each run gets from its puzzle
    includes: Mapping[str, Tree] = {}  # by language: files that go over an entry's own

    def runner_of(self, language: Language, stated: str | None = None) -> Language:
        """PyPy in place of Python, if entry.yaml has `stated` it or only it is allowed."""
        pypy = pypy_beside_python(self.known)
        if pypy is None or language.name != "python":
            return language
        is_stated = (stated or "").lower() in (pypy.name, pypy.title.lower())
        is_alone = pypy.name in self.languages and language.name not in self.languages
        return pypy if is_stated or is_alone else language

    def usual_suffixes(self) -> str:
        """One for each allowed language, to be listed in a message."""
        return " ".join(dict.fromkeys(each.suffixes[0] for each in self.languages.values()))

    def unasked(self) -> dict[str, Language]:
        """The optional languages that the contest does not know."""
        return {name: each for name, each in optional_languages().items() if name not in self.known}

    def how_to_allow(self, name: str) -> str:
        if self.policy.languages is None:
            return f"add `{name}: {{}}` under `languages` in contest.yaml"
        return f"add `{name}` to `entries.languages` in contest.yaml"

    def with_hint(self, remedy: str, paths: Iterable[str] = (), stated: str = "") -> str:
        """Adds how to allow the optional language that these files are in, or that is `stated`."""
        unasked = self.unasked().values()
        found = [each for each in unasked if stated in (each.name, each.title.lower())]
        found += [match[0] for path in paths if (match := language_of(path, unasked))]
        if not found:
            return remedy
        how = self.how_to_allow(found[0].name)
        return f"{remedy} (to allow entries in {found[0].title}, the organiser can {how})"


def rules_for(
    policy: EntryPolicy, changes: Mapping[str, LanguageChange], *, every_language: bool = False
) -> EntryRules:
    """Raises InvalidValueError, with the keys of contest.yaml that are at fault.

    With `every_language`, the optional languages need not be asked for.
    """
    known = known_languages(changes, policy.languages or (), every=every_language)
    allowed = tuple(known) if policy.languages is None else policy.languages
    keys = ("entries", "languages")
    if not allowed:
        raise InvalidValueError(
            "entries.languages is empty", "name a language, or leave the key out", keys
        )
    for name in allowed:
        if name not in known:
            remedy = suggest_language(name, known | optional_languages() | known)
            raise InvalidValueError(f"entries.languages names {name!r}", remedy, keys)
    return EntryRules(policy=policy, languages={n: known[n] for n in allowed}, known=known)
