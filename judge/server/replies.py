"""What a submission's author is told of it, on a page or through the API."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import msgspec
from rich.console import RenderableType

from judge.organising import reply
from judge.report import wording
from judge.report.as_json import (
    NoResults,
    PrivateEntry,
    PrivateResults,
    ReceiptJson,
    private_results,
)
from judge.report.disclosure import for_entrants
from judge.report.groups import GroupScore, as_told
from judge.report.system_test import system_test
from judge.report.terminal import Indented, plain_text
from judge.report.transcripts import Transcript, transcripts_of
from judge.results import Results, Score, Verdict
from judge.scoring.numbers import points
from judge.server.live import Live, Summary
from judge.server.queue import Queue
from judge.submissions.log import Submission


class SubmissionJson(msgspec.Struct, frozen=True, kw_only=True):
    """Programs rely on every key."""

    id: str
    state: str
    trial: bool
    submission: ReceiptJson
    entry: PrivateEntry | None
    results: PrivateResults | NoResults
    verdict: Verdict | None
    score: Score | None
    groups: Sequence[GroupScore]
    passed: bool | None
    reply: str


@dataclass
class Status:
    """One submission as it stands at this moment."""

    submission: Submission
    live: Live
    state: Literal["queued", "judging", "done"]

    @classmethod
    def of(cls, submission: Submission, live: Live, queue: Queue) -> "Status":
        if job := queue.job_for(submission):
            return cls(submission, live, "judging" if job.is_running else "queued")
        return cls(submission, live, "done" if all(live.judgements(submission)) else "queued")

    @cached_property
    def summary(self) -> Summary:
        return self.live.summary(self.submission)

    @cached_property
    def counting(self) -> reply.Counting:
        return self.live.counting(self.submission)

    @cached_property
    def score(self) -> Score | None:
        return self.live.score(self.submission)

    @property
    def problem(self) -> str:
        """As people know it. Empty unless it was sent for one of several."""
        own = (e for e in self.live.edition.live.problems if e.id == self.submission.problem)
        letter = next((each.letter for each in own), "")
        return f"{letter} ({self.submission.problem})" if letter else self.submission.problem or ""

    @property
    def is_late(self) -> bool:
        return reply.is_late(self.submission, self.live.edition.settings)

    @property
    def lateness(self) -> str:
        settings = self.live.edition.settings.for_entrant(self.submission.name)
        return reply.cost_of_lateness(self.submission.received, settings) * self.is_late

    @property
    def place(self) -> str:
        """In a few words, if it counts. Only the secret puzzles settle which is the best."""
        contest, ids = self.live.edition.live, self.counting.problems
        counts = {each.settings.counts for each in contest.problems if each.id in ids}
        is_settled = contest.part == "secret" or counts == {"last"}
        which = f" for {', '.join(ids)}" * (any(ids) and not self.submission.problem)
        return f"{'counts' if is_settled else 'may count'}{which}"

    @property
    def warning(self) -> str:
        """How it fails where it still counts, if it does."""
        if self.summary.passed is not False or not self.counting.problems:
            return ""
        how, failures = self.counting.warning(self.live.results(self.submission))
        return f"it {how}: {', '.join(failures)}" if failures else ""

    @property
    def on_live_puzzles(self) -> str:
        """A sentence, once it has been judged on any that are not the samples."""
        contest, verdict = self.live.edition.live, self.summary.verdict
        if verdict is None or self.submission.is_trial or contest.part == "sample":
            return ""
        has_score = self.score is not None and not contest.format.counts_tries
        score = f", with a score of {wording.number(self.score)}" * has_score
        return f"On the {contest.part} puzzles: {verdict.words}{score}."

    def details(self, *, sees_all: bool) -> Results | None:
        """On the samples, or else on the live puzzles."""
        results = next(self.live.results(self.submission, in_full=True), None)
        if results is None or sees_all:
            return results
        told = for_entrants(results, hide_puzzles=not results.sample)
        return as_told(told, self.live.edition.live)

    def transcripts(self, results: Results | None) -> dict[str, Transcript]:
        """Of the samples that it failed, as far as its `details` show those runs."""
        if not (results and results.sample):
            return {}
        samples, cache = self.live.edition.samples, self.live.submissions.cache
        return transcripts_of(results.standings[0].entry, results, samples, cache)

    def as_json(self, id_: str, results: Results | None) -> SubmissionJson:
        submission, settings = self.submission, self.live.edition.settings
        document = private_results(results) if results else NoResults()
        return SubmissionJson(
            id=id_,
            state=self.state,
            trial=submission.is_trial,
            submission=reply.receipt_json(
                submission, settings, counts=bool(self.counting.problems)
            ),
            entry=next(iter(document.entries), None),
            results=document,
            verdict=self.summary.verdict,
            score=self.score,
            groups=self.summary.groups,
            passed=self.summary.passed,
            reply=self._reply(results) if self.state == "done" else "",
        )

    def _reply(self, results: Results | None) -> str:
        lines: list[RenderableType] = [
            *reply.receipt_lines(self.submission, self.live.edition.settings)
        ]
        if results and results.sample and self.on_live_puzzles:
            lines.append("On the samples alone:")
        lines += (
            system_test(results.standings[0], results, transcripts=self.transcripts(results))
            if results
            else [f"It was {self.summary.text}."]
        )
        lines += filter(None, [self.on_live_puzzles])
        lines += _group_lines(self.summary.groups)
        lines += reply.conclusion(self.counting, self.live.results(self.submission))
        return plain_text(lines)


def _group_lines(groups: Sequence[GroupScore]) -> list[Indented]:
    several = len({each.problem for each in groups}) > 1
    names = [f"{each.problem}/" * several + each.name for each in groups]
    scores = [f"{points(each.score)} of {points(each.max_score)}" for each in groups]
    name_width, score_width = (max(map(len, each), default=0) for each in (names, scores))
    return [
        Indented(f"{name:{name_width}}  {score:>{score_width}}  {each.remark}", 2)
        for name, score, each in zip(names, scores, groups, strict=True)
    ]
