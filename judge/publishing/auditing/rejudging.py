"""Judging every published answer again, for an audit."""

import hashlib
import importlib.metadata
from pathlib import Path

from msgspec.structs import replace

from judge.contest.model import Contest
from judge.files.text import read_bytes
from judge.games.base import Accepted, Rejected
from judge.judging.workers.checker_feedback import CheckerError
from judge.judging.workers.displays import shortened
from judge.organising.checker_trial import Check
from judge.publishing.evidence import Evidence, PublicEntry, PublicRun, board_of
from judge.report.board import Board
from judge.report.site.names import answer_file
from judge.results import Verdict
from judge.upgrade.evidence import may_have_read_otherwise

MAX_BYTES = 256 * 1024 * 1024  # of one published file


class Rejudging:
    def __init__(self, out: Path, evidence: Evidence, contest: Contest, check: Check) -> None:
        self._out = out
        self._evidence = evidence
        self._contest = contest
        self._puzzles = contest.puzzles_by_problem()
        self._check = check
        self._is_our_run = evidence.machine.judge == importlib.metadata.version("catdog-judge")
        self.findings: list[str] = []
        self.read_otherwise: list[str] = []  # runs that keep another judge's verdict
        self.missing: set[str] = set()  # the files of answers that the copy lacks
        self.checked = 0  # verdicts worked out again from an answer
        self.on_trust = 0  # verdicts that no answer can bear out, such as a crash
        self._assessments: dict[tuple[int, str], Accepted | Rejected] = {}

    def board(self) -> Board:
        entries = tuple(
            replace(entry, runs=tuple(self._run(entry, n) for n in range(len(entry.runs))))
            for entry in self._evidence.entries
        )
        displays = {key: each.display for key, each in self._assessments.items()}
        evidence = replace(self._evidence, entries=entries)
        return board_of(evidence, self._contest, displays)

    def _run(self, entry: PublicEntry, position: int) -> PublicRun:
        run, findings = entry.runs[position], self.findings
        place = f"{entry.name} on {self._evidence.puzzles[position].id}"
        has_dialogue = self._puzzles[position][0].has_dialogue  # which only a new run could repeat
        if run.answer is None or has_dialogue:
            is_anonymous = run.verdict is Verdict.WRONG_ANSWER and self._evidence.anonymous
            withheld = has_dialogue or is_anonymous
            if run.verdict in (Verdict.ACCEPTED, Verdict.WRONG_ANSWER) and not withheld:
                findings.append(f"{place}: there is no answer for the verdict to rest on")
            may_keep_points = withheld and run.verdict is Verdict.WRONG_ANSWER
            has_points = run.score is not None or (run.share is not None and not may_keep_points)
            if has_points and run.verdict is not Verdict.ACCEPTED:
                findings.append(f"{place}: it has a score, although it failed")
            self.on_trust += 1
            return run
        if not (self._out / answer_file(run.answer)).is_file():
            self.missing.add(answer_file(run.answer))
            return run
        self.checked += 1
        try:
            assessment = self._assess(position, run.answer, place)
        except CheckerError as error:
            findings.append(f"{place}: published as {_said(run)}, but {error.problem}")
            return run
        if isinstance(assessment, Accepted):
            remark = "" if self._evidence.anonymous else assessment.remark
            truth = replace(
                run,
                verdict=Verdict.ACCEPTED,
                score=assessment.score,
                share=assessment.share,
                score_is_points=assessment.score_is_points,
                reason=remark,
            )
        else:
            truth = replace(
                run,
                verdict=Verdict.WRONG_ANSWER,
                score=None,
                share=assessment.kept,
                reason=assessment.reason,
            )
        if replace(truth, reason=run.reason) == run:
            # An organiser's checker, or another judge, need not put its message the same way.
            return truth if self._is_our_run and not self._puzzles[position][0].checkers else run
        if not self._is_our_run and self._may_stand(run, position, self._output(run.answer)):
            self.checked -= 1
            self.read_otherwise.append(f"{place} ({run.verdict.words}, now {truth.verdict.words})")
            return run
        findings.append(f"{place}: published as {_said(run)}, but it is {_said(truth)}")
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

    def _output(self, digest: str) -> bytes:
        return read_bytes(self._out / answer_file(digest), max_bytes=MAX_BYTES)

    def _assess(self, position: int, digest: str, place: str) -> Accepted | Rejected:
        if (position, digest) not in self._assessments:
            output = self._output(digest)
            if hashlib.sha256(output).hexdigest() != digest:
                self.findings.append(f"{place}: {answer_file(digest)} has been changed")
            found = self._check(*self._puzzles[position], output)
            display = shortened(found.display, len(self._puzzles))
            self._assessments[position, digest] = replace(found, display=display)
        return self._assessments[position, digest]


def _said(run: PublicRun) -> str:
    detail = run.reason if run.score is None else f"score {run.score}"
    detail += "" if run.share is None else f", share {run.share}"
    return f"{run.verdict.words} ({detail})" if detail else run.verdict.words
