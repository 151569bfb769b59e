"""Telling which things in a folder are entries, and naming them."""

import contextlib
import os
import stat
import unicodedata
from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from judge.entries.excerpt import Excerpt, temporary_folder, write_excerpt
from judge.entries.folder import kind_of
from judge.entries.members import UNOPENED_SUFFIXES, archive_suffix
from judge.entries.policy import EntryRules
from judge.entries.sent import sent_digest
from judge.entries.source import reading
from judge.entries.tidy import is_clutter
from judge.errors import Fault, InputError, did_you_mean
from judge.files.printable import printable
from judge.files.text import JOINERS
from judge.files.tree import Digest
from judge.files.untrusted import read_start
from judge.languages.language import language_of, language_of_script
from judge.results import Student

_AS_LISTED = "give its name as the leaderboard shows it"


@dataclass(frozen=True)
class FoundEntry:
    name: str  # unique in its folder, and safe to print
    path: Path
    problem: str | None = None  # of several, the one that this is the entry for; None for all
    student: Student | None = None
    excerpt: Excerpt | None = None  # if so, `path` is the download that it is a part of

    def sent(self) -> Digest:
        return self.excerpt.digest() if self.excerpt else sent_digest(self.path)

    @contextlib.contextmanager
    def on_disk(self, rules: EntryRules) -> Iterator[Path]:
        """Its own file or folder. Raises BuildError or HostError."""
        if self.excerpt is None:
            yield self.path
            return
        with temporary_folder() as folder:
            with reading(self.path):
                write_excerpt(self.excerpt, folder / "entrant", rules)
            yield folder / "entrant"


@dataclass(frozen=True)
class SkippedFile:
    name: str
    reason: str


def find_entries(
    folder: Path, rules: EntryRules, but: Container[str] = ()
) -> tuple[list[FoundEntry], list[SkippedFile]]:
    """The entries in `folder` by name, and whatever else is there that is not mere clutter."""
    try:
        paths = sorted(
            path for path in folder.iterdir() if not (is_clutter(path.name) or path.name in but)
        )
    except OSError as error:
        problem = f"cannot be listed ({error.strerror})"
        raise InputError(Fault(folder, None, problem, "give the folder of entries")) from None
    stems: dict[Path, str] = {}
    skipped = []
    for path in paths:
        try:
            stems[path] = rules.policy.entry_name(entry_stem(path, rules))
        except InputError as error:
            fault = error.faults[0]
            skipped.append(SkippedFile(shown_name(path.name), f"{fault.problem}; {fault.remedy}"))
    found = [FoundEntry(name, path) for path, name in _unique_names(stems).items()]
    return sorted(found, key=lambda entry: entry.name), skipped


def named_among(names: Iterable[str], known: Collection[str], folder: Path) -> frozenset[str]:
    """The entries that someone means by these names. Raises InputError if one is no entry's."""
    meant = list(map(shown_name, names))
    faults = [
        Fault(folder, None, f"has no entry '{name}'", did_you_mean(name, known, _AS_LISTED))
        for name in meant
        if name not in known
    ]
    if faults:
        raise InputError(*faults)
    return frozenset(meant)


def found_at(path: Path, rules: EntryRules) -> FoundEntry:
    if path.name in ("", ".."):
        path = path.resolve()
    return FoundEntry(shown_name(rules.policy.entry_name(entry_stem(path, rules))), path)


def entry_stem(path: Path, rules: EntryRules) -> str:
    """What an entry is called. Raises InputError if `path` is no entry."""

    def refusal(problem: str, remedy: str) -> InputError:
        return InputError(Fault(path, None, printable(problem), remedy))

    try:
        mode = path.lstat().st_mode
    except OSError as error:
        raise refusal(f"cannot be read ({error.strerror})", "check the path") from None
    if stat.S_ISDIR(mode):
        return path.name
    if not stat.S_ISREG(mode):
        raise refusal(f"is {kind_of(mode)}", "put the file or folder itself here")
    if suffix := archive_suffix(path.name):
        return path.name[: -len(suffix)] or path.name
    if path.name.lower().endswith(UNOPENED_SUFFIXES):
        raise refusal(f"a {path.suffix} archive cannot be opened", "send a zip or tar archive")
    if rules.problems and not rules.takes_whole:
        example = f"{rules.problems[0]}{path.suffix}"
        remedy = f"put it into a folder named after its entrant, as {example} or the like"
        raise refusal("is a lone file, but this contest has several problems", remedy)
    if language_of(path.name, rules.known.values()):
        return path.stem
    try:
        if language_of_script(read_start(path, 256), rules.known.values()):
            return path.stem
    except OSError as error:
        raise refusal(f"cannot be read ({error.strerror})", "check its permissions") from None
    problem = f"no language uses {path.suffix}" if path.suffix else "has no suffix or known #! line"
    remedy = f"send source ({rules.usual_suffixes()}), a folder, or a zip or tar archive"
    raise refusal(problem, remedy)


def _unique_names(stems: dict[Path, str]) -> dict[Path, str]:
    names = {path: shown_name(stem) for path, stem in stems.items()}
    # A whole name can collide in its turn: a.c and a.py become a.c, which is the stem of a.c.zip.
    while True:
        counts = Counter(names.values())
        wider = {path: shown_name(path.name) for path, name in names.items() if counts[name] > 1}
        if wider.items() <= names.items():
            break
        names |= wider
    # What is left differs only in how it is spelt out.
    taken: set[str] = set()
    for path, name in names.items():
        number = 1
        while names[path] in taken or (number > 1 and names[path] in counts):
            number += 1
            names[path] = f"{name} ({number})"
        taken.add(names[path])
    return names


def shown_name(name: str) -> str:
    return printable(
        unicodedata.normalize("NFC", os.fsencode(name).decode(errors="surrogateescape")),
        keep=JOINERS,
    )
