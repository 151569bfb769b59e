"""Two entries timed against each other, as the tie-break would time them."""

import contextlib
import dataclasses
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from judge.contest.model import Contest, Problem
from judge.contest.settings import MOST_ROUNDS
from judge.entries.excerpt import temporary_folder
from judge.entries.listing import FoundEntry
from judge.entries.policy import EntryPolicy
from judge.errors import Fault, InputError
from judge.files.tree import Tree, digest_of
from judge.judging.judgements import untimed_results
from judge.judging.machine import describe_machine
from judge.judging.progress import Progress
from judge.judging.session import Checked, Session, open_session
from judge.judging.timing.lanes import local_lanes, time_entries
from judge.judging.timing.schedule import Block, Field, Rivals, Schedule
from judge.judging.timing.timer import Timer
from judge.judging.workers.worker import Worker
from judge.results import EntryReport, Results
from judge.sandbox.host import Host
from judge.scoring.formats.base import SortKey
from judge.scoring.statistics import Interval
from judge.scoring.ties import Ties, ratio_between
from judge.store.database import Store
from judge.submissions.admission import entry_at
from judge.submissions.answers import answered
from judge.submissions.log import Submission, unlogged

REFERENCE = "reference"

_FEWEST_ROUNDS = 6  # for an interval that says anything
_GRACE_SECONDS = 20  # beyond the budget, to get those
_WIDEST = 0.1  # an interval is narrow enough below this, and below a fifth of the gap


@dataclass(frozen=True)
class Side:
    name: str
    contest: Contest  # whose rules it is read by
    submissions: Mapping[str, Submission]  # by problem


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Of an entry with another. Only the problems on which both passed everything are timed."""

    names: tuple[str, str]
    checked: Results  # on the problems that both answer
    timed: Results | None = None  # untimed standings on those that were timed
    ratio: float | None = None  # of the entry's CPU time to the other's
    interval: Interval | None = None
    rounds: int = 0
    next_budget_seconds: float = 0  # enough to narrow the interval
    is_same_source: bool = False
    worse_when_timed: Sequence[str] = ()
    warnings: Sequence[str] = ()


def entry_to_compare(path: Path, found: FoundEntry, contest: Contest) -> FoundEntry:
    """Whatever it is called, it is for the same problem, unless it is a whole entrant's folder."""
    if found.problem:
        with contextlib.suppress(InputError):
            if found.problem in answered(unlogged(own := entry_at(path, contest)), contest):
                return own
    return entry_at(path, contest, found.problem)


def side_of(found: FoundEntry, name: str, contest: Contest) -> Side:
    submission = unlogged(found)
    ids = (each.id for each in contest.in_play if submission.may_answer(each.id))
    return Side(name, contest, dict.fromkeys(ids, submission))


@contextlib.contextmanager
def reference_side(contest: Contest, sources: Mapping[str, Tree]) -> Iterator[Side]:
    """The contest's limits hold for it, but not its rules on languages and main files."""
    if not sources:
        remedy = "give --against an entry"
        remedy += f", as in ./{REFERENCE}" * Path(REFERENCE).exists()
        raise InputError(Fault(contest.settings_path, None, "has no reference solver", remedy))

    def open_to_it(problem: Problem) -> Problem:
        rules = replace(problem.rules, policy=EntryPolicy(), languages=problem.rules.known)
        return dataclasses.replace(problem, rules=rules)

    with temporary_folder() as top:
        submissions = {}
        for id_, source in sources.items():
            source.write(folder := top / f"for-{id_}")
            submissions[id_] = unlogged(FoundEntry(REFERENCE, folder, id_ or None))
        problems = tuple(map(open_to_it, contest.problems))
        yield Side(REFERENCE, dataclasses.replace(contest, problems=problems), submissions)


def compare(
    entry: Side, other: Side, host: Host, store: Store, budget_seconds: float, progress: Progress
) -> Comparison:
    contest, names = entry.contest, (entry.name, other.name)
    problems = [p for p in contest.in_play if p.id in entry.submissions.keys() & other.submissions]
    if not problems:
        remedy = "give --against an entry for a problem that this one answers"
        problem = f"shares no problem with {other.name}"
        raise InputError(Fault(entry.name, None, problem, remedy))
    with contextlib.ExitStack() as stack:
        session = stack.enter_context(open_session(problems, host, store.cache, progress))
        checked = {e.name: _checked(e, problems, session, progress) for e in (entry, other)}
        session.pool.close()  # nothing runs beside a timed run

        def results_on(some: Sequence[Problem]) -> Results:
            reports = (_report(name, [own[p.id] for p in some]) for name, own in checked.items())
            narrowed = dataclasses.replace(contest, problems=tuple(some))
            return untimed_results(narrowed, reports, host.level, host.accounting)

        found = Comparison(names=names, checked=results_on(problems))
        passed = [p for p in problems if _report("", [e[p.id] for e in checked.values()]).valid]
        if not passed:
            return found
        timed = results_on(passed)
        method = replace(timed.method, tie_break="adaptive", sequential=True)
        jobs = {
            name: dict(enumerate(job for each in passed for job in own[each.id].runs))
            for name, own in checked.items()
        }
        rivals = _Pair([row.entry for row in timed.standings], timed.puzzles, method, (), True)
        schedule = UntilKnown(method, 1, MOST_ROUNDS, budget_seconds)
        rounds = store.runs.begin(digest_of(names), describe_machine(), resume=False)
        timer = Timer(jobs, rivals, schedule, rounds, progress)
        worker = Worker(stack.enter_context(host.sandbox()), session.pool.state)
        noise = time_entries(timer, stack.enter_context(local_lanes(host, worker, None)), progress)

    field = timer.field
    is_same_source = len(field.to_run(names)) == 1
    ratio, interval = (1, Interval(1, 1)) if is_same_source else ratio_between(field.times, *names)
    return dataclasses.replace(
        found,
        timed=timed,
        ratio=ratio,
        interval=interval,
        rounds=len(field.times.differences(*names)),
        next_budget_seconds=max(4 * budget_seconds, 3 * _FEWEST_ROUNDS * field.seconds_for(names)),
        is_same_source=is_same_source,
        worse_when_timed=sorted(rounds.worse),
        warnings=["; ".join(filter(None, each)) for each in noise],
    )


def _checked(
    side: Side, problems: Sequence[Problem], session: Session, progress: Progress
) -> dict[str, Checked]:
    attempts = [(side.submissions[each.id], each.id) for each in problems]
    checked = session.checking(side.contest, progress).judge(attempts)
    return {id_: each for (_, id_), each in checked.items()}


def _report(name: str, checked: Sequence[Checked]) -> EntryReport:
    outcomes = (outcome for each in checked for outcome in each.judgement.outcomes)
    return EntryReport(name=name, outcomes=tuple(outcomes))


class _Pair(Rivals):
    def scores(self) -> dict[str, SortKey]:
        """Both are timed, whatever they scored."""
        return {each.name: () for each in self.reports}


class UntilKnown(Schedule):
    """A contest needs only the order of two entries. Their author wants the size of the gap too."""

    def next_block(self, field: Field, seconds_left: float, *, may_duel: bool) -> Block | None:
        names = field.to_run(field.scores)
        done = field.issued[names[0]]
        seconds_left += _GRACE_SECONDS * (done < _FEWEST_ROUNDS)
        if not names[1:] or done >= self.max_rounds or field.seconds_for(names) > seconds_left:
            return None
        return None if self._is_known(field, names) else Block(names, 1 + done // 10)

    def _is_known(self, field: Field, names: Sequence[str]) -> bool:
        ratio, interval = ratio_between(field.times, *names)
        if not (ratio and interval):
            return False
        quicker, slower = sorted(names, key=field.times.seconds)
        ties = Ties([names], field.times, self.method)
        is_narrow = interval.high / interval.low - 1 <= min(_WIDEST, abs(math.log(ratio)) / 5)
        return ties.is_level(slower, quicker) or (is_narrow and ties.is_settled(slower, quicker))
