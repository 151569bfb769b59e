"""From the log and the judgements to the standings: for the server, a reply and the final run."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeAlias

from msgspec.structs import replace

from judge.contest.model import Contest, Problem
from judge.contest.settings import placed
from judge.contest.values import deciding_values, own_name
from judge.files.code import code_digest
from judge.files.tree import Digest, digest_of
from judge.judging.machine import describe_machine
from judge.results import EntryReport, Outcome, Results, Ruling, Verdict, Work
from judge.scoring.counts import Candidate, counted
from judge.scoring.ranking import ruled_standings
from judge.scoring.times import Times
from judge.store.cache import Judgement
from judge.submissions.log import History, Submission

# A submission's judgement on a problem, by that problem's id. None if it has yet to be made.
Known: TypeAlias = Callable[[Submission, str], Judgement | None]

_NOTHING_SENT = Outcome(verdict=Verdict.NOT_ATTEMPTED, reason="nothing was sent for this problem")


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
    return digest_of(problem.id, own, puzzles, groups, code_digest())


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

    def needed(self) -> list[tuple[Submission, str]]:
        """For its entrant's score, each with a problem."""
        lists = (*self.by_puzzle.items(), *self.unjudged.items())
        return list(dict.fromkeys((each, id_) for id_, listed in lists for each in listed))


def choose(history: History, contest: Contest, known: Known) -> Choice:
    in_time, method = history.in_time(contest.settings), None
    by_puzzle, answering, unjudged = {}, {}, {}
    for problem in contest.problems:
        counts = problem.settings.counts
        sent = (each for each in in_time if each.may_answer(problem.id))
        judged = {each: known(each, problem.id) for each in sent}
        answering[problem.id] = [each for each, one in judged.items() if not one or one.is_attempt]
        attempts = [(each, one) for each, one in judged.items() if one and one.is_attempt]
        wanted = answering[problem.id][-1:] if counts == "last" else answering[problem.id]
        unjudged[problem.id] = [each for each in wanted if not judged[each]]
        if attempts[1:] and problem.puzzles and counts != "last":
            method = method or contest.method(sequential=False)
            candidates = [
                Candidate(one.outcomes, history.days_late(each, problem.id, contest.settings))
                for each, one in attempts
            ]
            puzzles = [problem.puzzle_info(each) for each in problem.puzzles]
            positions = counted(counts, candidates, puzzles, method.by_problem[problem.id], method)
            by_puzzle[problem.id] = [attempts[n][0] for n in positions]
        elif attempts:
            by_puzzle[problem.id] = [attempts[-1][0]] * len(problem.puzzles)
    return Choice(history, by_puzzle, answering, unjudged)


def report_of(choice: Choice, contest: Contest, known: Known) -> EntryReport:
    """One row through all the problems, of what counts on each puzzle."""
    history, settings = choice.history, contest.settings
    outcomes: list[Outcome] = []
    days: list[int] = []
    shown: dict[str, Judgement] = {}  # by problem, the latest that counts
    counted_numbers: dict[str, tuple[int, ...]] = {}
    days_late: dict[str, int] = {}
    for problem in contest.in_play:
        id_ = problem.id
        if chosen := choice.by_puzzle.get(id_):
            own = {each: one for each in dict.fromkeys(chosen) if (one := known(each, id_))}
            row = [own[each].outcomes[position] for position, each in enumerate(chosen)]
            late = {each: history.days_late(each, id_, settings) for each in own}
            if problem.settings.counts != "last":
                rivals = filter(None, (known(each, id_) for each in choice.answering[id_]))
                _pass_on_doubt(row, rivals, is_cut=bool(settings.late and any(late.values())))
            outcomes += row
            days += (late[each] for each in chosen)
            days_late |= {id_: most} if (most := max(late.values())) else {}
            shown[id_] = own[max(own, key=history.submissions.index)]
            counted_numbers[id_] = tuple(sorted(each.number for each in own))
        else:
            told = (known(each, id_) for each in history.submissions[::-1] if each.may_answer(id_))
            none = next((each for each in told if each and not each.is_attempt), None)
            outcomes += none.outcomes if none else [_NOTHING_SENT] * len(problem.puzzles)
            days += [0] * len(problem.puzzles)
    sources = {id_: each.source for id_, each in shown.items() if each.source}
    logs = {id_: each.build_log for id_, each in shown.items() if each.build_log}
    is_mixed = settings.late and any(numbers[1:] for numbers in counted_numbers.values())
    return EntryReport(
        name=history.name,
        author=next(filter(None, (each.author for each in shown.values())), None),
        language=", ".join(dict.fromkeys(e.language for e in shown.values() if e.language)) or None,
        sent=history.digest(settings),
        counted=counted_numbers,
        source=sources.get("") or (digest_of(sources) if sources else None),
        sources=sources,
        toolchains=tuple(sorted({each.toolchain for each in shown.values() if each.toolchain})),
        student=history.submissions[-1].entry.student,
        late=bool(days_late),
        days_late=days_late,
        puzzles_late=tuple(days) if is_mixed else (),
        build_log=logs.pop("", ""),
        build_logs=logs,
        outcomes=tuple(outcomes),
    )


def _pass_on_doubt(row: list[Outcome], rivals: Iterable[Judgement], *, is_cut: bool) -> None:
    """Short of full marks, it is not final while one that could not be judged may be better."""
    doubted = next((each for one in rivals for each in one.outcomes if not each.is_final), None)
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
    answering = {each.id: [submission] for each in contest.problems}
    return report_of(Choice(history, by_puzzle, answering, {}), contest, known)


def untimed_results(
    contest: Contest,
    reports: Iterable[EntryReport],
    level: str,
    accounting: str,
    rulings: Sequence[Ruling] = (),
) -> Results:
    """Equal scores share a rank."""
    method, puzzles = contest.method(sequential=False), contest.puzzle_infos()
    rows, _ = ruled_standings(list(reports), puzzles, Times([]), method, rulings)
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
