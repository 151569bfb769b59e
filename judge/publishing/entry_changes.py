"""Whether the folder of entries still holds what a run judged."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from judge.contest.origin import find_again
from judge.courses.downloads import find_entrants
from judge.errors import Fault, some_of
from judge.files.output import is_written
from judge.languages.language import language_of
from judge.organising.privacy import usual_entries
from judge.publishing.stored import Judged
from judge.submissions.log import History, Log


@dataclass(frozen=True)
class EntryChanges:
    folder: Path
    names: Mapping[str, list[str]] = field(default_factory=dict)  # by what happened to them
    unchanged: Mapping[str, History] = field(default_factory=dict)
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
    settings, listed = contest.settings, find_entrants(folder, contest.rules).found
    histories = Log(folder, contest.rules).histories(listed)
    found = {name: each for name, each in histories.items() if each.in_time(settings)}
    kept = [name for name in found if name in reports]

    def has_changed(name: str) -> bool:
        history, report = found[name], reports[name]
        if report.counted or report.sent == history.digest(settings):
            return report.sent != history.digest(settings)
        # A run that does not say which submissions counted saw only what lay among the entries.
        last = history.submissions[-1]
        days = {each.id: history.days_late(last, each.id, settings) for each in contest.in_play}
        if settings.late and {id_: n for id_, n in days.items() if n} != report.days_late:
            return True
        return (history.copy or last.entry).sent() != report.sent

    def is_new(history: History) -> bool:
        """Source that the run passed over was in no language that it had."""
        path = history.submissions[-1].entry.path
        is_source = language_of(path.name, contest.rules.known.values())
        return not (is_written(path) or (is_source and path.name in judged.results.skipped))

    names = {
        "added": [n for n, each in found.items() if n not in reports and is_new(each)],
        "changed": list(filter(has_changed, kept)),
        "removed": sorted(reports.keys() - found.keys()),
    }
    changed = set(names["changed"])
    return EntryChanges(folder, names, {name: found[name] for name in kept if name not in changed})
