"""The published sources: laid out as entries again, and held to their digests."""

import dataclasses
import hashlib
from collections.abc import Collection, Mapping
from pathlib import Path

from judge.contest.model import Contest, Problem
from judge.entries.folder import MAX_PATH_BYTES
from judge.entries.listing import FoundEntry
from judge.entries.sent import top_name
from judge.errors import InputError
from judge.files.text import read_bytes
from judge.files.tree import File, Tree, digest_of
from judge.publishing.evidence import Evidence
from judge.publishing.receipted import source_at
from judge.report.site.names import source_file
from judge.results import SettingValues

_MAX_TREE_BYTES = 512 << 20


class PublishedSources:
    """`found` has the entries whose files are all there, and are what their digests say."""

    def __init__(
        self, out: Path, evidence: Evidence, contest: Contest, sealed: SettingValues, folder: Path
    ) -> None:
        self._out = out
        self.findings: list[str] = []
        self.missing: list[str] = []
        self.found: list[FoundEntry] = []
        self.lacks_support = False  # which was sealed, so no entry can be run as it was
        for number, entry in enumerate(evidence.entries):
            source = entry.source
            if source and (tree := self._tree(entry.name, source.files, source.executable)):
                try:
                    tree.write(folder / str(number))
                    path = folder / str(number) / top_name(tree)
                    truth, _ = source_at(path, contest)
                except (OSError, ValueError, InputError):
                    self.findings.append(f"{entry.name}: its files make no entry")
                    continue
                if (truth.sha256, truth.problems) == (source.sha256, source.problems):
                    self.found.append(FoundEntry(entry.name, path))
                else:
                    self.findings.append(f"{entry.name}: its source does not have its SHA-256")
        problems = (self._with_support(each, evidence, sealed) for each in contest.problems)
        self.contest = dataclasses.replace(contest, problems=tuple(problems))

    def _with_support(self, problem: Problem, evidence: Evidence, sealed: SettingValues) -> Problem:
        support = self._tree("the support files", files := evidence.support.get(problem.id, {}), ())
        promised = sealed.get(problem.within("support_files"))
        if support and sealed and digest_of(dict(files)) != promised:
            self.findings.append("the support files are not as they were sealed")
        self.lacks_support |= bool(promised or files) and support is None
        return dataclasses.replace(problem, support=support)

    def _tree(
        self, whose: str, files: Mapping[str, str], executable: Collection[str]
    ) -> Tree | None:
        tree, room = {}, _MAX_TREE_BYTES
        if any(len(path) > 2 * MAX_PATH_BYTES for path in files):
            self.findings.append(f"{whose}: a file's path is too long")
            return None
        for path, digest in files.items():
            if not (self._out / (name := source_file(digest))).is_file():
                self.missing.append(name)
                return None
            content = read_bytes(self._out / name, max_bytes=room)
            room -= len(content)
            if hashlib.sha256(content).hexdigest() != digest:
                self.findings.append(f"{whose}: {name} has been changed")
                return None
            tree[path] = File(content, path in executable)
        try:
            return Tree(tree) if tree else None
        except ValueError:
            self.findings.append(f"{whose}: a file's path leads out of its folder")
            return None
