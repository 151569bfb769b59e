"""Whether the folder of entries still holds what a run judged."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from judge.contest.origin import find_again
from judge.courses.downloads import find_entrants
from judge.entries.listing import FoundEntry
from judge.errors import Fault, some_of
from judge.files.output import is_written
from judge.languages.language import language_of
from judge.organising.receipts import lateness
from judge.organising.submissions import usual_entries
from judge.publishing.stored import Judged


@dataclass(frozen=True)
class EntryChanges:
    folder: Path
    names: Mapping[str, list[str]] = field(default_factory=dict)  # by what happened to them
    unchanged: Mapping[str, FoundEntry] = field(default_factory=dict)
    lost: bool = False  # the folder is not where the run found it, so all count as removed
    unchecked: bool = False  # the run does not say where it found them, and they are not here

    @property
    def count(self) -> int:
        return sum(map(len, self.names.values()))

    def warnings(self) -> Iterator[str]:
        if self.unchecked:
            yield (
                "this run does not say where its entries were, so they were not checked for "
                "changes; say where they are with --entries"
            )

    def faults(self) -> Iterator[Fault]:
        if self.lost:
            problem = "the entries that were judged are no longer here"
            yield Fault(self.folder, None, problem, "say where they are with --entries")
        elif self.count:
            what = (f"{how}: {some_of(names)}" for how, names in self.names.items() if names)
            problem = f"is not as the last run judged it ({'; '.join(what)})"
            yield Fault(self.folder, None, problem, "use `judge run` again")


def entry_changes(judged: Judged, folder: Path | None) -> EntryChanges:
    """`folder` is where the entries are, if they have moved."""
    contest, origin = judged.contest, judged.results.origin
    reports = {row.entry.name: row.entry for row in judged.results.standings}
    if folder is None and origin and origin.entry_folders:
        folder = find_again(origin.entry_folders, judged.folder)
        if not folder.exists():
            return EntryChanges(folder, {"removed": sorted(reports)}, lost=True)
    if folder is None:
        return EntryChanges(usual_entries(contest), unchecked=True)
    found = {each.name: each for each in find_entrants(folder, contest.rules).found}
    kept = [name for name in found if name in reports]
    late = lateness(folder, found.values(), contest)

    def has_changed(name: str) -> bool:
        if contest.settings.late and late.get(name, {}) != reports[name].days_late:
            return True
        return found[name].sent() != reports[name].sent

    def is_new(path: Path) -> bool:
        """Source that the run passed over was in no language that it had."""
        is_source = language_of(path.name, contest.rules.known.values())
        return not (is_written(path) or (is_source and path.name in judged.results.skipped))

    names = {
        "added": [n for n, each in found.items() if n not in reports and is_new(each.path)],
        "changed": list(filter(has_changed, kept)),
        "removed": sorted(reports.keys() - found.keys()),
    }
    changed = set(names["changed"])
    return EntryChanges(folder, names, {name: found[name] for name in kept if name not in changed})
