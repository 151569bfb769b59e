"""From the log and the judgements to the standings: for the server, a reply and the final run."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import takewhile
from typing import TypeAlias

from msgspec.structs import replace

from judge.contest.model import Contest, Problem
from judge.contest.settings import placed
from judge.contest.values import deciding_values, own_name
from judge.files.code import code_digest
from judge.files.tree import Digest, digest_of
from judge.judging.machine import describe_machine
from judge.results import EntryReport, Outcome, Results, Try, Verdict, Work
from judge.scoring.counts import counted
from judge.scoring.grading import verdict_of
from judge.scoring.ranking import standings
from judge.scoring.times import Times
from judge.store.cache import Judgement
from judge.submissions.log import History, Submission

# A submission's judgement on a problem, by that problem's id. None if it has yet to be made.
Known: TypeAlias = Callable[[Submission, str], Judgement | None]

_NOTHING_SENT = Outcome(verdict=Verdict.NOT_ATTEMPTED, reason="nothing was sent for this problem")
_PENDING = Outcome(
    verdict=Verdict.NOT_ATTEMPTED, reason="its verdict is not out yet", code="pending"
)


class JudgementKeys:
    """For one part of the puzzles. A key covers all that a judgement depends on, but the host."""

    def __init__(self, contest: Contest) -> None:
        self.terms = {problem.id: _terms(contest, problem) for problem in contest.problems}

    def of(self, submission: Submission, problem: str) -> Digest:
        return digest_of(self.terms[problem], submission.id, submission.sent, submission.fault)


def _terms(contest: Contest, problem: Problem) -> Digest:
    values, others = deciding_values(contest.only(problem)), {*placed("contest"), "counts"}
    own = {key: value for key, value in values.items() if own_name(key) not in others}
    puzzles = [each.digest for each in problem.puzzles]
    groups = repr(problem.grading)  # a struct's encoding omits fewer defaults once it is pickled
    return digest_of(problem.id, problem.letter, own, puzzles, groups, code_digest())


@dataclass(frozen=True)
class Choice:
    """Which of an entrant's submissions count. The mappings are by problem."""

    history: History
    by_puzzle: Mapping[str, Sequence[Submission]]  # among those that have been judged
    answering: Mapping[str, Sequence[Submission]]  # those in time that answer it, or yet may
    unjudged: Mapping[str, Sequence[Submission]]  # those of them that could change the choice

    def counting(self, problem: Problem) -> list[Submission]:
        """The last one counts before it is judged, whereas the best is known only afterwards."""
        if problem.settings.counts == "last":
            return list(self.answering[problem.id][-1:])
        chosen = self.by_puzzle.get(problem.id, ())
        return [each for each in self.answering[problem.id] if each in chosen]

    def tries(self) -> list[tuple[Submission, str]]:
        """All that were in time, each with a problem that it answers or yet may."""
        return [(each, id_) for id_, listed in self.answering.items() for each in listed]

    def needed(self) -> list[tuple[Submission, str]]:
        """For its entrant's score, each with a problem."""
        lists = (*self.by_puzzle.items(), *self.unjudged.items())
        return list(dict.fromkeys((each, id_) for id_, listed in lists for each in listed))


def choose(history: History, contest: Contest, known: Known) -> Choice:
    in_time = history.in_time(contest.settings)
    by_puzzle, answering, unjudged = {}, {}, {}
    for problem in contest.problems:
        sent = (each for each in in_time if each.may_answer(problem.id))
        judged = {each: known(each, problem.id) for each in sent}
        answering[problem.id] = [each for each, one in judged.items() if not one or one.is_attempt]
        wanted = answering[problem.id][-1 if problem.settings.counts == "last" else 0 :]
        unjudged[problem.id] = [each for each in wanted if not judged[each]]
        if attempts := [each for each in answering[problem.id] if judged[each]]:
            tries = [_try(history, each, judged[each], problem, contest) for each in attempts]
            by_puzzle[problem.id] = [attempts[n] for n in _counted(tries, problem, contest)]
    return Choice(history, by_puzzle, answering, unjudged)


def _try(
    history: History, sent: Submission, judged: Judgement | None, problem: Problem, contest: Contest
) -> Try:
    dated = history.dated_by(sent, problem.id, contest.settings)
    if contest.format.counts_tries and not (dated or contest.settings.deadline):
        dated = sent  # it needs a time, and there is no later one to give it
    return Try(
        problem=problem.id,
        number=sent.number,
        received=dated.received if dated else None,
        sha256=sent.receipt.sha256 if sent.receipt else "",
        language=judged.language if judged else None,
        days_late=history.days_late(sent, problem.id, contest.settings),
        verdict=verdict_of(judged.outcomes, problem.grading) if judged else None,
        outcomes=judged.outcomes if judged else (),
    )


def _counted(tries: Sequence[Try], problem: Problem, contest: Contest) -> list[int]:
    """For each puzzle, a position among the tries, which have all been judged."""
    if not (tries[1:] and problem.puzzles) or problem.settings.counts == "last":
        return [len(tries) - 1] * len(problem.puzzles)
    method = contest.only(problem).method(sequential=False)
    puzzles = [problem.puzzle_info(each) for each in problem.puzzles]
    return counted(problem.settings.counts, tries, puzzles, method.problems[0], method)


def report_of(choice: Choice, contest: Contest, known: Known) -> EntryReport:
    """One row through all the problems, of what counts on each puzzle."""
    history, settings = choice.history, contest.settings
    tries: dict[tuple[Submission, str], Try] = {}
    chosen: dict[str, list[Try]] = {}
    shown: dict[str, Judgement] = {}  # by problem, the latest that counts
    lacking: dict[str, Sequence[Outcome]] = {}  # these say why nothing counts
    for problem in contest.in_play:
        id_ = problem.id
        for each in choice.answering[id_]:
            tries[each, id_] = _try(history, each, known(each, id_), problem, contest)
        if picked := choice.by_puzzle.get(id_):
            chosen[id_] = [tries[each, id_] for each in picked]
            if latest := known(max(set(picked), key=history.submissions.index), id_):
                shown[id_] = latest
        else:
            told = (known(each, id_) for each in history.submissions[::-1] if each.may_answer(id_))
            if none := next((each for each in told if each and not each.is_attempt), None):
                lacking[id_] = none.outcomes
    order = {each: position for position, each in enumerate(history.submissions)}
    in_order = tuple(tries[key] for key in sorted(tries, key=lambda key: order[key[0]]))
    is_logged = contest.format.counts_tries or any(each.receipt for each in history.submissions)
    sources = {id_: each.source for id_, each in shown.items() if each.source}
    logs = {id_: each.build_log for id_, each in shown.items() if each.build_log}
    return replace(
        _report(history.name, in_order, chosen, contest, lacking),
        author=next(filter(None, (each.author for each in shown.values())), None),
        sent=history.digest(settings),
        source=sources.get("") or (digest_of(sources) if sources else None),
        sources=sources,
        toolchains=tuple(sorted({each.toolchain for each in shown.values() if each.toolchain})),
        student=history.submissions[-1].entry.student,
        build_log=logs.pop("", ""),
        build_logs=logs,
        history=in_order if is_logged else (),
    )


def from_history(name: str, tries: Sequence[Try], contest: Contest) -> EntryReport:
    """All that decides an entrant's score, from their tries alone."""
    chosen, pending = {}, {}
    for problem in contest.in_play:
        sent = [each for each in tries if each.problem == problem.id]
        own, verdicts = [each for each in sent if each.outcomes], {each.verdict for each in sent}
        is_open = None in verdicts and verdicts.isdisjoint((Verdict.ACCEPTED, Verdict.JUDGE_ERROR))
        if own and not (is_open and contest.format.counts_tries):
            chosen[problem.id] = [own[n] for n in _counted(own, problem, contest)]
        elif sent:
            pending[problem.id] = [_PENDING] * len(problem.puzzles)
    return _report(name, tries, chosen, contest, pending)


def frozen(report: EntryReport, contest: Contest) -> EntryReport | None:
    """As the others see it: what came from the freeze on is pending. None if it then has no row.

    It is made afresh, since even the language of what counts could tell of a verdict.
    """
    freeze = contest.settings.freeze
    undated = contest.settings.deadline if contest.format.counts_tries else None
    tries = tuple(
        Try(problem=each.problem, received=each.received)
        if freeze and (time := each.received or undated) and time >= freeze
        else each
        for each in report.history
    )
    if tries == report.history:
        return report
    has_row = contest.format.counts_tries or any(each.verdict for each in tries)
    return from_history(report.name, tries, contest) if has_row else None


def _report(
    name: str,
    tries: Sequence[Try],
    chosen: Mapping[str, Sequence[Try]],
    contest: Contest,
    lacking: Mapping[str, Sequence[Outcome]],
) -> EntryReport:
    """`chosen` has the try that counts on each puzzle of a problem."""
    outcomes: list[Outcome] = []
    days: list[int] = []
    counting: dict[str, list[Try]] = {}
    for problem in contest.in_play:
        if picked := chosen.get(problem.id):
            own = [each for each in tries if each.problem == problem.id]
            identities = set(map(id, picked))
            counting[problem.id] = [each for each in own if id(each) in identities]
            row = [each.outcomes[position] for position, each in enumerate(picked)]
            if problem.settings.counts != "last":
                _pass_on_doubt(row, own, counting[problem.id], contest)
            outcomes += row
            days += (each.days_late for each in picked)
        else:
            outcomes += lacking.get(problem.id) or [_NOTHING_SENT] * len(problem.puzzles)
            days += [0] * len(problem.puzzles)
    days_late = {id_: n for id_, own in counting.items() if (n := max(e.days_late for e in own))}
    languages = dict.fromkeys(own[-1].language for own in counting.values())
    is_mixed = contest.settings.late and any(own[1:] for own in counting.values())
    return EntryReport(
        name=name,
        language=", ".join(filter(None, languages)) or None,
        counted={id_: tuple(sorted(e.number for e in own)) for id_, own in counting.items()},
        late=bool(days_late),
        days_late=days_late,
        puzzles_late=tuple(days) if is_mixed else (),
        outcomes=tuple(outcomes),
        history=tuple(tries),
    )


def _pass_on_doubt(
    row: list[Outcome], tries: Sequence[Try], counting: Sequence[Try], contest: Contest
) -> None:
    """It is not final while one that could not be judged may be better, or an earlier solve."""
    is_cut = bool(contest.settings.late and any(each.days_late for each in counting))
    if contest.format.counts_tries:
        before = takewhile(lambda each: each.verdict is not Verdict.ACCEPTED, tries)
        tries, is_cut = [each for each in before if each.verdict is Verdict.JUDGE_ERROR], True
    doubted = next((each for one in tries for each in one.outcomes if not each.is_final), None)
    failed = (n for n, each in enumerate(row) if not each.accepted)
    beatable = (n for n, e in enumerate(row) if is_cut or e.score or e.share not in (None, 1))
    if doubted and (weak := [*failed, *beatable]) and row[n := weak[0]].is_final:
        row[n] = replace(row[n], doubt=doubted.doubt or "host")


def own_report(
    history: History, submission: Submission, contest: Contest, known: Known
) -> EntryReport:
    """As if no other counted. Only one that was put there by hand has its lateness from others."""
    if not (submission.is_by_hand and submission in history.submissions):
        history = History(submission.name, (submission,))
    ids = (each.id for each in contest.in_play if submission.may_answer(each.id))
    judged = {id_: one for id_ in ids if (one := known(submission, id_)) and one.is_attempt}
    by_puzzle = {id_: [submission] * len(each.outcomes) for id_, each in judged.items()}
    answering = {each.id: [submission] * (each.id in judged) for each in contest.problems}
    return report_of(Choice(history, by_puzzle, answering, {}), contest, known)


def untimed_results(
    contest: Contest, reports: Iterable[EntryReport], level: str, accounting: str
) -> Results:
    """Equal scores share a rank."""
    method, puzzles = contest.method(sequential=False), contest.puzzle_infos()
    rows = standings(list(reports), puzzles, Times([]), method)
    return Results(
        title=contest.settings.title,
        game=contest.game_name,
        unit=contest.unit,
        part=contest.part,
        finished=datetime.now(UTC).replace(microsecond=0),
        sandbox=level,
        accounting=accounting,
        machine=describe_machine(),
        method=method,
        seed=0,
        copy_spread=None,
        problems=contest.problem_infos(),
        puzzles=puzzles,
        standings=rows,
        skipped={},
        warnings=(),
        work=Work(),
    )
