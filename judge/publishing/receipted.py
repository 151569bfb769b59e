"""Entries as they were sent, named by the digests on their receipts."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec.structs import replace

from judge.contest.model import Contest
from judge.entries.entrant import entrant_folder, entry_for
from judge.entries.errors import BuildError
from judge.entries.listing import FoundEntry
from judge.entries.sent import read_sent, sha256_of, top_name
from judge.errors import HostError, InputError
from judge.files.blob import Blob
from judge.files.tree import Tree
from judge.report.board import Source
from judge.report.site.names import slug
from judge.results import EntryReport, Results
from judge.submissions.log import History

_UNREADABLE = (BuildError, HostError, InputError)


def source_at(path: Path, contest: Contest) -> tuple[Source, Tree]:
    """The first has no files. Raises InputError if the entry could not have been filed."""
    sent = read_sent(path, contest.rules.policy)
    return Source(sha256=sha256_of(sent), problems=dict(_by_problem(path, contest))), sent


def _by_problem(path: Path, contest: Contest) -> Iterator[tuple[str, str]]:
    """An entrant may have had a receipt for each."""
    if not contest.rules.problems:
        return
    with contextlib.suppress(*_UNREADABLE), entrant_folder(path, contest.rules) as folder:
        for problem in contest.problems:
            with contextlib.suppress(*_UNREADABLE):
                if own := entry_for(problem.id, folder, problem.rules):
                    yield problem.id, sha256_of(read_sent(own, contest.rules.policy))


class Sources:
    """With a `folder` to hold them meanwhile, their files are published too."""

    def __init__(
        self, found: Mapping[str, History], results: Results, contest: Contest, folder: Path | None
    ) -> None:
        self._contest, self._folder = contest, folder
        self.blobs: dict[str, Blob] = {}  # by their digests
        self.by_entry: dict[str, Source] = {}
        for report in (row.entry for row in results.standings if row.entry.name in found):
            with contextlib.suppress(*_UNREADABLE):
                *earlier, last = self._that_count(found[report.name], report)
                self.by_entry[report.name] = replace(last, earlier=tuple(earlier))
        with_support = (each for each in contest.problems if each.support and folder)
        self.support = {each.id: self._kept(each.support or Tree({})) for each in with_support}

    def _that_count(self, history: History, report: EntryReport) -> Iterator[Source]:
        last = history.in_time(settings := self._contest.settings)[-1]
        if not report.counted:
            yield self._source(history.copy or last.entry)
        known = {each.number for each in history.submissions}
        for each in history.submissions:
            problems = {
                id_: history.days_late(each, id_, settings) if settings.late else 0
                for id_, numbers in report.counted.items()
                if each.number in numbers or (each is last and not known.issuperset(numbers))
            }
            if problems:
                yield replace(self._source(each.entry), problem=each.problem, counted_for=problems)

    def _source(self, found: FoundEntry) -> Source:
        with found.on_disk(self._contest.rules) as path:
            source, sent = source_at(path, self._contest)
        return self._with_files(found.name, source, sent) if self._folder else source

    def _with_files(self, name: str, source: Source, sent: Tree) -> Source:
        if (top := top_name(sent)) not in sent.files:  # a folder's name may be a temporary one
            sent = Tree({slug(name) + path.removeprefix(top): f for path, f in sent.files.items()})
        executable = tuple(path for path, file in sent.files.items() if file.executable)
        return replace(source, files=self._kept(sent), executable=executable)

    def _kept(self, tree: Tree) -> dict[str, str]:
        assert self._folder is not None
        checksums = tree.checksums()
        for path, digest in checksums.items():
            if digest not in self.blobs:
                size = (self._folder / digest).write_bytes(tree.files[path].content)
                self.blobs[digest] = Blob.at(self._folder / digest, max_bytes=size)
        return checksums
