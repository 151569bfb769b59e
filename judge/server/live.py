"""What the log and the judgements come to under one edition: the standings, and each verdict."""

import dataclasses
import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import Generic, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from judge.contest.model import Contest
from judge.judging.judgements import Choice, choose, frozen, own_report, report_of, untimed_results
from judge.organising.reply import Counting
from judge.report import wording
from judge.report.board import Board
from judge.report.disclosure import verdicts_only, without_puzzles
from judge.report.groups import GroupScore, as_told, group_scores
from judge.results import EntryReport, Results, Ruling, Score, Verdict
from judge.scoring.formats import format_of
from judge.scoring.grading import verdict_of
from judge.scoring.ranking import ruled_standings
from judge.scoring.scores import score_entries
from judge.scoring.times import Times
from judge.server.editions import Edition
from judge.server.submissions import Submissions
from judge.store.cache import Judgement
from judge.submissions.log import History, Submission

_T = TypeVar("_T")
_MOST_SHARE = 0.025  # of the time, that keeping one view up to date may take
_SAVED_SECONDS = 0.2  # of that share, so that a cheap view or a quiet server's is never out of date


@dataclass(frozen=True)
class Summary:
    """Of one submission."""

    text: str = ""
    passed: bool | None = None  # all that it was judged on; None if that cannot be said
    is_in_doubt: bool = False
    verdict: Verdict | None = None  # these two on the live puzzles, or a trial's on the samples
    score: Score | None = None  # as if it had no rivals
    groups: Sequence[GroupScore] = ()


class _Entrant(NamedTuple):
    basis: object
    choice: Choice
    report: EntryReport | None  # None until something of theirs has been judged
    frozen: EntryReport | None


class Live:
    def __init__(
        self, edition: Edition, submissions: Submissions, level: str, accounting: str
    ) -> None:
        self.edition, self.submissions = edition, submissions
        self.known = partial(self._known, edition.live)
        self._untimed = partial(untimed_results, level=level, accounting=accounting)
        self._entrants: dict[str, _Entrant] = {}
        self._summaries = WeakKeyDictionary[Submission, tuple[object, Summary]]()
        self._boards = {False: Kept[Board](), True: Kept[Board]()}  # by whether it is frozen
        self._alone = defaultdict[str, Kept[Board]](Kept)  # with one entrant's row

    def judgements(self, submission: Submission) -> list[Judgement | None]:
        """All that it needs."""
        parts = self.edition.parts_for(submission)
        own = [each.id for each in parts[0].problems if submission.may_answer(each.id)]
        return [self._known(part, submission, id_) for part in parts for id_ in own]

    def due(self, submission: Submission) -> frozenset[str]:
        """The problems on which it has yet to be rejudged."""
        own = (each.id for each in self.edition.live.problems if submission.may_answer(each.id))
        return frozenset(e for e in own if (known := self.known(submission, e)) and known.is_due)

    def is_in_doubt(self, submission: Submission) -> bool:
        return any(each and not each.is_final for each in self.judgements(submission))

    def was_stalled(self, submission: Submission) -> bool:
        judged = filter(None, self.judgements(submission))
        return any(outcome.doubt == "stall" for each in judged for outcome in each.outcomes)

    def choice(self, name: str) -> Choice:
        return self._entrant(self.submissions.history(name)).choice

    def counting(self, submission: Submission) -> Counting:
        contest, choice = self.edition.live, self.choice(submission.name)
        answers = [id_ for id_, each in choice.answering.items() if submission in each]
        chosen = {each.id: choice.counting(each) for each in contest.problems}
        # The best so far does not settle it against one that has yet to be judged.
        for id_ in (id_ for id_, each in choice.unjudged.items() if submission in each):
            chosen[id_] = [each for each in chosen[id_] if each is submission]
        return Counting(submission, contest, answers, chosen)

    def results(self, submission: Submission, *, in_full: bool = False) -> Iterator[Results]:
        """On each part that it has been judged on. `in_full` they are the organiser's alone."""
        history = self.submissions.history(submission.name)
        for part in self.edition.parts_for(submission):
            known = partial(self._whole if in_full else self._known, part)
            own = [each for each in part.in_play if submission.may_answer(each.id)]
            if own and all(self._known(part, submission, each.id) for each in own):
                contest = part.only(own[0]) if submission.problem else part
                results = self._untimed(contest, [own_report(history, submission, contest, known)])
                results = replace(results, finished=submission.received.replace(microsecond=0))
                is_open = in_full or results.sample
                yield results if is_open else as_told(without_puzzles(results), part)

    def summary(self, submission: Submission) -> Summary:
        judged = self.judgements(submission)
        basis = judged, submission.is_by_hand and self.submissions.history(submission.name)
        if (kept := self._summaries.get(submission)) is None or kept[0] != basis:
            last = self.edition.parts_for(submission)[-1].part
            summary = _summary(list(self.results(submission)), last, is_whole=all(judged))
            kept = self._summaries[submission] = basis, summary
        return kept[1]

    def score(self, submission: Submission) -> Score | None:
        """Against today's field, if the format needs one."""
        summary, contest = self.summary(submission), self.edition.live
        if not (contest.format.needs_rivals and summary.verdict):
            return summary.score
        if submission.is_trial:
            return None
        history = self.submissions.history(submission.name)
        return self.scores_of([own_report(history, submission, contest, self.known)])[0]

    def scores_of(self, reports: list[EntryReport]) -> list[Score | None]:
        """Each as if it were out of competition."""
        results = self._no_results
        rivals = self.board().results.standings if self.edition.live.format.needs_rivals else ()
        named = [replace(each, name=f"\0{n}") for n, each in enumerate(reports)]  # as no entrant is
        scored = score_entries(
            [*(row.entry for row in rivals if row.rank), *named],
            results.puzzles,
            results.method,
            (Ruling(kind="out_of_competition", entries=(e.name,), reason="") for e in named),
        )
        return [scored[each.name].score for each in named]

    def board(self, *, is_frozen: bool = False) -> Board:
        """The live standings: verdicts and scores, with nothing else of a puzzle or of a rival."""
        make = partial(self._new_board, self.submissions.histories.values(), is_frozen=is_frozen)
        return self._boards[is_frozen].get(self.submissions.version, make)

    def frozen_but_for(self, name: str) -> Board:
        """An entrant always sees their own verdicts."""
        own = self.submissions.history(name)
        if not own.submissions or (each := self._entrant(own)).frozen is each.report:
            return self.board(is_frozen=True)
        return self._new_board(self.submissions.histories.values(), is_frozen=True, but=own.name)

    def own_board(self, name: str, *, with_rank: bool) -> Board:
        """With that entrant's row alone. Among a few, even a rank tells of the others' marks."""
        history = self.submissions.history(name)
        if with_rank or self.edition.live.format.needs_rivals:
            board = self.board()
        elif history.submissions:
            make = partial(self._new_board, [history], is_frozen=False)
            board = self._alone[history.name].get(self._entrant(history).basis, make)
        else:
            board = self._new_board([], is_frozen=False)
        own = (row for row in board.results.standings if row.entry.name == history.name)
        rows = tuple(row if with_rank else replace(row, rank=None, firsts=()) for row in own)
        return dataclasses.replace(board, results=replace(board.results, standings=rows))

    def _new_board(self, histories: Iterable[History], *, is_frozen: bool, but: str = "") -> Board:
        contest, empty = self.edition.live, self._no_results
        entrants = ((each.name, self._entrant(each)) for each in histories)
        reports = [e.frozen if is_frozen and name != but else e.report for name, e in entrants]
        rulings = [
            replace(each, reason="", public_reason=None)
            for each in contest.rulings_in_force()
            if not (is_frozen and each.kind == "order")  # it tells of the final ranks
        ]
        rows, _ = ruled_standings(
            list(filter(None, reports)), empty.puzzles, Times([]), empty.method, rulings
        )
        settings = contest.settings.for_entrant("")
        # The moment at which a verdict came says something of it.
        finished = (is_frozen and settings.freeze) or datetime.now(UTC).replace(microsecond=0)
        return Board(
            results=as_told(replace(empty, standings=rows, finished=finished), contest),
            settings=replace(settings, practice=settings.practice or contest.builtin),
            limits={},
            tasks={},
            sources={},
            judge=empty.machine.judge,
            revealed=False,
            anonymous=False,
            early=True,
            is_frozen=is_frozen,
            fingerprint=None,
            announced=False,
            previous=None,
            outdated=0,
        )

    @cached_property
    def _in_full(self) -> Results:
        return self._untimed(self.edition.live, [])

    @cached_property
    def _no_results(self) -> Results:
        return self._in_full if self._in_full.sample else without_puzzles(self._in_full)

    def _entrant(self, history: History) -> _Entrant:
        contest = self.edition.live
        judged = [
            self.known(each, problem.id)
            for each in history.in_time(contest.settings)
            for problem in contest.problems
            if each.may_answer(problem.id)
        ]
        basis = history, judged
        if (kept := self._entrants.get(history.name)) is None or kept.basis != basis:
            choice = choose(history, contest, self.known)
            has_row = (judged if contest.format.counts_tries else any(judged)) and contest.puzzles
            report = report_of(choice, contest, self.known) if has_row else None
            before = report and frozen(report, contest)
            shown = self._shown(report)
            kept = _Entrant(
                basis, choice, shown, shown if before is report else self._shown(before)
            )
            self._entrants[history.name] = kept
        return kept

    def _shown(self, report: EntryReport | None) -> EntryReport | None:
        """As it fits `_no_results`."""
        whole = self._in_full
        if report and self.edition.live.format.counts_tries and not whole.sample:
            return verdicts_only(report, whole.puzzles, whole.method)
        return report

    def _known(self, part: Contest, submission: Submission, problem: str) -> Judgement | None:
        return self.submissions.judgement(self.edition.keys[part.part].of(submission, problem))

    def _whole(self, part: Contest, submission: Submission, problem: str) -> Judgement | None:
        key = self.edition.keys[part.part].of(submission, problem)
        return self.submissions.cache.judgements([key]).get(key)


def _summary(judged: list[Results], last_part: str, *, is_whole: bool) -> Summary:
    if not judged:
        return Summary("not tried, since there are no puzzles to judge it on" * is_whole)
    entries = [each.standings[0].entry for each in judged]
    is_in_doubt = not all(outcome.is_final for each in entries for outcome in each.outcomes)
    last, groups = judged[-1], group_scores(judged[-1])
    passed: bool | None
    if failed := [pair for pair in zip(entries, judged, strict=True) if pair[0].has_failed]:
        passed, text = False, ", ".join(wording.failures(*failed[0])) or Verdict.NOT_ATTEMPTED.words
    elif is_in_doubt or not is_whole:
        passed, text = None, Verdict.JUDGE_ERROR.words * is_in_doubt
    else:
        counts = (wording.puzzles_counted(e.standings[0].entry.passed, e) for e in judged)
        passed, text = True, f"accepted on {' and '.join(counts)}"
        if (format_of(last.method).counts_tries and not last.sample) or groups:
            text = Verdict.ACCEPTED.words
    if last.part != last_part:
        return Summary(text, passed, is_in_doubt)
    verdict = verdict_of(entries[-1].outcomes)
    return Summary(text, passed, is_in_doubt, verdict, last.standings[0].score, groups)


class Kept(Generic[_T]):
    """A value that is made again when what it rests on changes, but not too often."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._made: tuple[object, _T] | None = None
        self._spent_until = -math.inf  # its share of the time

    def get(self, basis: object, make: Callable[[], _T]) -> _T:
        with self._lock:
            now = time.monotonic()
            if not self._made or (self._made[0] != basis and now >= self._spent_until):
                began = time.thread_time()
                self._made = basis, make()
                since = max(self._spent_until, now - _SAVED_SECONDS / _MOST_SHARE)
                self._spent_until = since + (time.thread_time() - began) / _MOST_SHARE
            return self._made[1]
