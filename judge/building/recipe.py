"""How an entry is built and run, whatever the host."""

import msgspec

from judge.files.tree import Digest
from judge.languages.language import Language
from judge.languages.template import Argv
from judge.sandbox.command import Limits


class Recipe(msgspec.Struct, frozen=True, kw_only=True):
    """All that a build needs but the files and the tools. Nothing in it is of this host."""

    language: Language
    others: tuple[Language, ...] = ()  # further languages that the entrant's commands may call
    sources: tuple[str, ...] = ()
    main: str | None = None  # a file; for the JVM a class, if the entrant named one
    before: Argv = ()  # a command that builds a library of the entrant's first
    extras: Argv = ()  # what the build must be told of the entry's layout
    unread: str | None = None  # a build tool's file, which may explain a failure
    own_build: str | None = None  # a shell command, in place of the language's build
    own_run: Argv = ()
    limits: Limits
    product_mb: int
    support: Digest | None = None  # the contest's support files

    @property
    def languages(self) -> tuple[Language, ...]:
        return (self.language, *self.others)

    def support_env(self) -> dict[str, str]:
        """What lets the tools, and the program, find the support files."""
        if self.support is None:
            return {}
        found = {k: v for language in self.languages for k, v in language.support_env.items()}
        return {"SUPPORT": "{support}", **found}
