"""What a contest allows its entries: the `entries` key of contest.yaml."""

import re
from collections.abc import Mapping
from typing import Annotated

import msgspec

from judge.errors import InvalidValueError
from judge.files.keys import Key
from judge.files.tree import Tree
from judge.languages.installation import is_installed
from judge.languages.language import (
    Language,
    LanguageChange,
    giving_way,
    known_languages,
    pypy_beside_python,
    suggest_language,
)
from judge.results import Site
from judge.sandbox.command import Limits

_Seconds = Annotated[float, msgspec.Meta(gt=0, le=86_400)]
_Count = Annotated[int, msgspec.Meta(ge=1, le=1_000_000)]
_Text = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]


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
    languages: Annotated[tuple[str, ...] | None, Key(held=True)] = None  # None allows all
    own_builds: bool = True
    source_kb: _Count = 4096
    source_files: _Count = 1000
    product_mb: _Count = 64
    build: BuildLimits = BuildLimits()
    # These two say whose an entry is, and decide no verdict.
    name_pattern: Annotated[str | None, Key(sealed=False, recorded=True, public=False)] = None
    site: Annotated[Site | None, Key(sealed=False, public=False)] = msgspec.field(
        default=None, name="from"
    )
    main: _Text | None = None
    exclude: tuple[_Text, ...] = ()

    def __post_init__(self) -> None:
        # These would match nothing, and nobody would be told.
        for pattern in (*self.exclude, self.name_pattern or ""):
            if pattern.startswith(tuple("\u2018\u201c\u201e")):
                raise InvalidValueError(f"{pattern[:40]} is in curly quotes", "use straight ones")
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
    named: frozenset[str]  # the languages that the contest lists or changes
    problems: tuple[str, ...] = ()  # if there are several; an entrant then has an entry for each
    letters: Mapping[str, str] = {}  # by problem, if the format gives any
    takes_whole: bool = False  # one of them picks its `main` out of all that an entrant sent
    provided: tuple[str, ...] = ()  # the names of the puzzles' files, in folded case
    includes: Mapping[str, Tree] = {}  # by language: files that go over an entry's own

    def names_for(self, problem: str) -> tuple[str, ...]:
        """What its entry may be called, in folded case."""
        return problem.casefold(), self.letters.get(problem, problem).casefold()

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

    def is_on(self, language: Language) -> bool:
        """Whether entrants may count on it: it is allowed, and either named or installed here."""
        is_allowed = language.name in self.languages
        return is_allowed and (language.name in self.named or is_installed(language))

    def gives_way(self, language: Language) -> bool:
        """Whether its files are taken for strays beside another language's."""
        return language.name in giving_way(self.named)


def rules_for(policy: EntryPolicy, changes: Mapping[str, LanguageChange]) -> EntryRules:
    """Raises InvalidValueError, with the keys of contest.yaml that are at fault."""
    named = frozenset((*changes, *(policy.languages or ())))
    known = known_languages(changes, named)
    allowed = tuple(known) if policy.languages is None else policy.languages
    keys = ("entries", "languages")
    if not allowed:
        raise InvalidValueError(
            "entries.languages is empty", "name a language, or leave the key out", keys
        )
    for name in allowed:
        if name not in known:
            remedy = suggest_language(name, known)
            raise InvalidValueError(f"entries.languages names {name!r}", remedy, keys)
    return EntryRules(
        policy=policy, languages={n: known[n] for n in allowed}, known=known, named=named
    )
