"""What a site names by digest: every answer is judged again, and every source laid out again."""

import dataclasses
import hashlib
import importlib.metadata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from judge.contest.model import Contest
from judge.entries.folder import MAX_PATH_BYTES
from judge.entries.listing import FoundEntry
from judge.entries.sent import top_name
from judge.errors import InputError
from judge.files.text import read_bytes
from judge.files.tree import File, Tree, digest_of
from judge.games.base import Accepted, Rejected
from judge.judging.workers.checker import CheckerError
from judge.judging.workers.displays import shortened
from judge.organising.checkers import Check
from judge.publishing.auditing.rerun import Rerun
from judge.publishing.evidence import Evidence, PublicEntry, PublicRun, board_of
from judge.publishing.receipted import source_at
from judge.report.board import Board, Source
from judge.report.site.names import answer_file, source_file
from judge.results import SettingValues, Verdict
from judge.submissions.log import History, Submission
from judge.upgrade.evidence import may_have_read_otherwise

OUR_VERSION = importlib.metadata.version("catdog-judge")
MAX_BYTES = 256 << 20  # of one published file
_MAX_TREE_BYTES = 512 << 20


@dataclass
class Audit:
    """What has been found so far."""

    fingerprint: str = ""  # as worked out from the puzzles and the salt
    seals_settings: bool = False  # does the fingerprint that was checked cover them?
    entries: int = 0
    submissions: int = 0  # from which what counts was worked out again
    checked: int = 0  # verdicts worked out again from an answer
    on_trust: int = 0  # verdicts that no answer can bear out, such as a crash
    read_otherwise: list[str] = field(default_factory=list)  # runs with another judge's verdict
    files: int = 0  # the pages and formats that say all that the evidence gives, and no more
    sources: int = 0  # the entries whose source has its digest
    missing: list[str] = field(default_factory=list)  # the files that this copy lacks
    as_recorded: list[str] = field(default_factory=list)  # what only an earlier judge could check
    unchecked: list[str] = field(default_factory=list)  # sentences; the audit is then incomplete
    findings: list[str] = field(default_factory=list)
    admitted: list[str] = field(default_factory=list)  # departures that the standings own up to
    rerun: Rerun | None = None


class Contents:
    def __init__(self, out: Path, evidence: Evidence, contest: Contest, report: Audit) -> None:
        self._out, self._evidence, self._contest, self._report = out, evidence, contest, report
        self._puzzles = contest.puzzles_by_problem()
        self._firsts = {p.id: n for n, (p, _) in reversed(list(enumerate(self._puzzles)))}
        self._assessments: dict[tuple[int, str], Accepted | Rejected] = {}

    def rejudged(self, check: Check) -> Board:
        entries = tuple(self._entry(each, check) for each in self._evidence.entries)
        displays = {key: each.display for key, each in self._assessments.items()}
        return board_of(replace(self._evidence, entries=entries), self._contest, displays)

    def entries(self, folder: Path) -> Iterator[History]:
        """Those whose files are all there and have their digests, written out in `folder`."""
        for number, entry in enumerate(self._evidence.entries):
            sources = (*entry.source.earlier, entry.source) if entry.source else ()
            laid_out = [
                self._submission(entry, each, folder / f"{number}-{n}")
                for n, each in enumerate(sources)
            ]
            if laid_out and all(laid_out):
                yield History(entry.name, tuple(filter(None, laid_out)))

    def _submission(self, entry: PublicEntry, source: Source, folder: Path) -> Submission | None:
        if (tree := self._tree(entry.name, source.files, source.executable)) is None:
            return None
        try:
            tree.write(folder)
            truth, _ = source_at(path := folder / top_name(tree), self._contest)
        except (OSError, ValueError, InputError):
            self._report.findings.append(f"{entry.name}: its files make no entry")
            return None
        if (truth.sha256, truth.problems) != (source.sha256, source.problems):
            self._report.findings.append(f"{entry.name}: its source does not have its SHA-256")
            return None
        every = {each.id: entry.days_late.get(each.id, 0) for each in self._contest.problems}
        found = FoundEntry(entry.name, path, source.problem)
        return Submission(folder.name, found, counted_for=source.counted_for or every)

    def with_support(self, sealed: SettingValues) -> Contest | None:
        """None if the copy lacks support files, so that no entry can be run as it was."""
        problems, is_whole = [], True
        for problem in self._contest.problems:
            files = self._evidence.support.get(problem.id, {})
            support = self._tree("the support files", files, ())
            promised = sealed.get(problem.within("support_files"))
            if support and sealed and digest_of(dict(files)) != promised:
                self._report.findings.append("the support files are not as they were sealed")
            is_whole &= support is not None or not (promised or files)
            problems.append(dataclasses.replace(problem, support=support))
        return dataclasses.replace(self._contest, problems=tuple(problems)) if is_whole else None

    def _entry(self, entry: PublicEntry, check: Check) -> PublicEntry:
        """A run that counts is one of a submission's too, and is checked once."""
        done: dict[tuple[int, PublicRun], PublicRun] = {}

        def rejudged(name: str, runs: Sequence[PublicRun], first: int) -> tuple[PublicRun, ...]:
            keys = [(n, replace(run, cpu_seconds=None)) for n, run in enumerate(runs, first)]
            for key in (each for each in keys if each not in done):
                done[key] = self._run(name, *key, check)
            pairs = zip(keys, runs, strict=True)
            return tuple(replace(done[key], cpu_seconds=run.cpu_seconds) for key, run in pairs)

        runs, history = rejudged(entry.name, entry.runs, 0), []
        for each in entry.history:
            name = f"{entry.name}'s submission {each.number}"
            history.append(
                replace(each, runs=rejudged(name, each.runs, self._firsts[each.problem]))
            )
        return replace(entry, runs=runs, history=tuple(history))

    def _run(self, name: str, position: int, run: PublicRun, check: Check) -> PublicRun:
        evidence, report = self._evidence, self._report
        problem, puzzle = self._puzzles[position]
        place = f"{name} on {evidence.puzzles[position].id}"
        if run.answer is None or problem.has_interaction:  # which only a new run could repeat
            is_wrong = run.verdict is Verdict.WRONG_ANSWER
            withheld = problem.has_interaction or (is_wrong and evidence.anonymous)
            if (is_wrong or run.verdict is Verdict.ACCEPTED) and not withheld:
                report.findings.append(f"{place}: there is no answer for the verdict to rest on")
            has_share = run.share is not None and not (withheld and is_wrong)
            if (has_share or run.score is not None) and run.verdict is not Verdict.ACCEPTED:
                report.findings.append(f"{place}: it has a score, although it failed")
            report.on_trust += 1
            return run
        read = partial(self._read, place, answer_file(run.answer), run.answer, MAX_BYTES)
        if (key := (position, run.answer)) not in self._assessments:
            if (output := read()) is None:
                return run
            try:
                found = check(problem, puzzle, output)
            except CheckerError as error:
                report.findings.append(f"{place}: published as {_said(run)}, but {error.problem}")
                return run
            display = shortened(found.display, len(self._puzzles))
            self._assessments[key] = replace(found, display=display)
        truth = _as_assessed(run, self._assessments[key], evidence.anonymous)
        is_our_run = evidence.machine.judge == OUR_VERSION
        if replace(truth, reason=run.reason) == run:
            report.checked += 1
            # An organiser's checker, or another judge, need not put its message the same way.
            return truth if is_our_run and not problem.checkers else run
        if not is_our_run and self._may_stand(run, position, read() or b""):
            report.read_otherwise.append(
                f"{place} ({run.verdict.words}, now {truth.verdict.words})"
            )
            return run
        report.findings.append(f"{place}: published as {_said(run)}, but it is {_said(truth)}")
        return truth

    def _may_stand(self, run: PublicRun, position: int, output: bytes) -> bool:
        problem, puzzle = self._puzzles[position]
        game, score = problem.game, run.score
        if problem.package or (score is None) == (run.verdict is Verdict.ACCEPTED):
            return False
        # The built-in checkers give no share, and no score but a count of steps.
        scores = range(int(puzzle.par or 0), len(output)) if game.picks_answers_out else [0]
        if not problem.checkers and (run.share or (score is not None and score not in scores)):
            return False
        return may_have_read_otherwise(game, puzzle, output)

    def _tree(
        self, whose: str, files: Mapping[str, str], executable: Collection[str]
    ) -> Tree | None:
        tree, room = {}, _MAX_TREE_BYTES
        if any(len(path) > 2 * MAX_PATH_BYTES for path in files):
            self._report.findings.append(f"{whose}: a file's path is too long")
            return None
        for path, digest in files.items():
            if (content := self._read(whose, source_file(digest), digest, room)) is None:
                return None
            room -= len(content)
            tree[path] = File(content, path in executable)
        try:
            return Tree(tree) if tree else None
        except ValueError:
            self._report.findings.append(f"{whose}: a file's path leads out of its folder")
            return None

    def _read(self, whose: str, name: str, digest: str, max_bytes: int) -> bytes | None:
        if not (self._out / name).is_file():
            self._report.missing.append(name)
            return None
        content = read_bytes(self._out / name, max_bytes=max_bytes)
        if hashlib.sha256(content).hexdigest() != digest:
            self._report.findings.append(f"{whose}: {name} has been changed")
            return None
        return content


def _as_assessed(run: PublicRun, found: Accepted | Rejected, anonymous: bool) -> PublicRun:
    if isinstance(found, Rejected):
        verdict = Verdict.WRONG_ANSWER
        return replace(run, verdict=verdict, score=None, share=found.kept, reason=found.reason)
    return replace(
        run,
        verdict=Verdict.ACCEPTED,
        score=found.score,
        share=found.share,
        score_is_points=found.score_is_points,
        reason="" if anonymous else found.remark,
    )


def _said(run: PublicRun) -> str:
    detail = run.reason if run.score is None else f"score {run.score}"
    detail += "" if run.share is None else f", share {run.share}"
    return f"{run.verdict.words} ({detail})" if detail else run.verdict.words
