"""A whole contest: read, build, check, time, rank."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from judge.contest.model import Contest
from judge.contest.origin import origin_of
from judge.contest.settings import MOST_ROUNDS
from judge.entries.listing import SkippedFile
from judge.files.tree import Digest, digest_of
from judge.judging.judgements import Choice, JudgementKeys, choose, report_of, untimed_results
from judge.judging.machine import describe_machine, this_boot
from judge.judging.progress import Progress
from judge.judging.session import Attempt, Checked, Checking, open_session
from judge.judging.timing.lanes import Lanes, local_lanes, time_entries
from judge.judging.timing.schedule import Rivals, Schedule
from judge.judging.timing.timer import Timer
from judge.judging.timing.warnings import copy_spread, timing_warnings
from judge.judging.workers.jobs import RunJob
from judge.judging.workers.worker import Worker
from judge.results import EntryReport, Results, Try, Work
from judge.sandbox.host import Host
from judge.scoring.ranking import InapplicableRuling, explain_doubts, ruled_standings, standings
from judge.scoring.times import Times
from judge.store.cache import Cache, Judgement
from judge.store.database import Store
from judge.store.runs import TimedRounds
from judge.submissions.log import History, Submission


@dataclass(frozen=True, kw_only=True)
class Options:
    rounds: int | None = None  # exactly so many, whatever the contest says
    budget_seconds: float | None = None  # for further rounds, on top of those that are stored
    jobs: int | None = None
    timing_cores: int | None = None  # on each machine
    rejudge: frozenset[str] = frozenset()  # the entries for which nothing stored is reused
    fresh: bool = False  # nor is a checker's build
    cluster: str | None = None  # the address of a Dask scheduler
    folder: Path | None = None  # of the entries, for publishing to look at again


def judge_contest(
    contest: Contest,
    histories: Sequence[History],
    skipped: Sequence[SkippedFile],
    host: Host,
    store: Store,
    options: Options,
    progress: Progress,
) -> Results:
    puzzles, schedule = contest.puzzle_infos(), _schedule(contest, options)
    with contextlib.ExitStack() as stack:
        session = stack.enter_context(
            open_session(
                contest.in_play,
                host,
                store.cache,
                progress,
                jobs=options.jobs,
                cluster=options.cluster,
                fresh=options.fresh,
            )
        )
        checking = session.checking(contest, progress)
        field = _Field(contest, histories, checking, store.cache, options.rejudge)
        if schedule.rounds:
            field.build_here()
        session.pool.close()  # nothing runs beside a timed run
        reports, runs = field.reports(), field.timed_runs()

        # Each set of lanes takes over the rounds that the one before it leaves.
        worker = Worker(stack.enter_context(host.sandbox()), session.pool.state)
        lanes = [stack.enter_context(local_lanes(host, worker, options.timing_cores))]
        if session.cluster and schedule.rounds:
            valid = (job for each in reports if each.valid for job in runs[each.name].values())
            builds = list({job.build.key: job.build for job in valid}.values())
            lanes[:0] = session.cluster.lanes(builds, lanes[0], host, worker, options.timing_cores)
        conditions = _conditions(runs, schedule, host, lanes)
        timing = _stored_rounds(store, conditions, options, progress)
        stack.callback(timing.save)
        rounds_reused = len(timing.rounds)
        rivals = Rivals(
            reports=reports,
            puzzles=puzzles,
            method=schedule.method,
            rulings=contest.rulings_in_force(),
            time_all=options.rounds is not None,
        )
        timer = Timer(runs, rivals, schedule, timing, progress)
        noise = [warning for each in lanes for warning in time_entries(timer, each, progress)]

    times, timed = timer.times, timer.field
    reports = [_as_timed(each, timer, timing.worse) for each in reports]
    spread = copy_spread(list(timed.scores), times)
    rounds = len(times.rounds) - rounds_reused
    warnings = dict([*timing_warnings(host.accounting, spread, schedule, timed), *noise])
    results = replace(
        untimed_results(contest, [], host.level, host.accounting),
        method=schedule.method,
        seed=timing.seed,
        copy_spread=spread and spread.estimate,
        standings=standings(reports, puzzles, times, schedule.method),
        skipped={each.name: each.reason for each in skipped},
        identical=_identical(reports),
        warnings=tuple(warnings),
        remedies=warnings,
        work=Work(**checking.counts, rounds=rounds, rounds_reused=rounds_reused),
        origin=origin_of(contest, options.folder, store.folder),
        places=tuple(each.place for each in timing.notes),
        cluster_machines=lanes[0].machines,
    )
    timing.finish(results)
    if store.folder:
        store.cache.forget_old_builds(checking.builds)
    return _ruled(results, times, contest)


class _Field:
    """What counts for each entrant, judged.

    Stored judgements serve to choose it. What is chosen then goes through the session all the same,
    which reuses its builds and outcomes only if this host's tools are as they were. A reveal has
    the verdict of every submission, and a freeze needs those that were replaced.
    """

    def __init__(
        self,
        contest: Contest,
        histories: Sequence[History],
        checking: Checking,
        cache: Cache,
        anew: Collection[str],
    ) -> None:
        self._contest, self._checking, self._cache, self._anew = contest, checking, cache, anew
        self._keys = JudgementKeys(contest)
        self._checked: dict[Attempt, Checked] = {}
        self._stored: dict[Attempt, Judgement | None] = {}
        self._due: set[Attempt] = set()  # a server was stopped before it had rejudged these
        self._choices: dict[str, Choice] = {}
        needs_all = contest.part == "secret" or contest.settings.freeze
        while histories:
            self._choices |= {each.name: choose(each, contest, self._known) for each in histories}
            needed = [a for each in histories for a in self._choices[each.name].needed()]
            tries = (a for each in histories for a in self._choices[each.name].tries())
            needed += (a for a in tries if needs_all and not self._known(*a))
            new = dict.fromkeys(a for a in needed if a not in self._checked)
            checked = checking.judge(new, [a for a in new if a[0].name in anew or a in self._due])
            cache.put_judgements({self._keys.of(*a): each.judgement for a, each in checked.items()})
            self._checked |= checked
            changed = {submission.name for submission, _ in checked}
            histories = [each for each in histories if each.name in changed]

    def build_here(self) -> None:
        valid = (self._choices[each.name] for each in self.reports() if each.valid)
        wanted = {each: self._checked[each] for choice in valid for each in choice.needed()}
        self._checked |= self._checking.built_here(wanted)

    def reports(self) -> list[EntryReport]:
        reports = (report_of(each, self._contest, self._known) for each in self._choices.values())
        return [replace(each, history=tuple(map(_without_logs, each.history))) for each in reports]

    def timed_runs(self) -> dict[str, dict[int, RunJob]]:
        """By entrant, and then by the puzzle's position in the contest."""
        runs: dict[str, dict[int, RunJob]] = {name: {} for name in self._choices}
        start = 0
        for problem in self._contest.in_play:
            for name, choice in self._choices.items():
                for position, each in enumerate(choice.by_puzzle.get(problem.id, ())):
                    if own := self._checked[each, problem.id].runs:
                        runs[name][start + position] = own[position]
            start += len(problem.puzzles)
        return runs

    def _known(self, submission: Submission, problem: str) -> Judgement | None:
        if checked := self._checked.get(attempt := (submission, problem)):
            return checked.judgement
        if attempt not in self._stored and submission.name not in self._anew:
            stored = self._cache.judgements([self._keys.of(*attempt)]).values()
            self._due.update(attempt for each in stored if each.is_due)
            self._stored[attempt] = next((e for e in stored if e.is_final and not e.is_due), None)
        return self._stored.get(attempt)


def _without_logs(sent: Try) -> Try:
    outcomes = (replace(each, display=(), stderr="", note="") for each in sent.outcomes)
    return replace(sent, outcomes=tuple(outcomes))


def _identical(reports: Sequence[EntryReport]) -> tuple[tuple[str, ...], ...]:
    """The groups of entrants that have the same source for a problem."""
    names = defaultdict(list)
    for report in reports:
        for source in report.sources.items():
            names[source].append(report.name)
    return tuple(dict.fromkeys(tuple(group) for group in names.values() if len(group) > 1))


def _schedule(contest: Contest, options: Options) -> Schedule:
    rounds, timing = options.rounds, contest.settings.timing
    method = contest.method(sequential=rounds is None)
    if rounds is None:
        rounds = 0 if method.tie_break == "none" else timing.rounds
    if options.budget_seconds is not None:
        return Schedule(method, rounds, MOST_ROUNDS, options.budget_seconds)
    return Schedule(method, rounds, timing.max_rounds, timing.budget_seconds)


def _stored_rounds(
    store: Store, conditions: Digest, options: Options, progress: Progress
) -> TimedRounds:
    if options.budget_seconds is not None and not options.rejudge:
        if rounds := store.runs.go_on(conditions):
            return rounds
        progress.note(
            "timing starts afresh: no rounds are stored for just these entries, puzzles, "
            "settings and cores since this machine started"
        )
    return store.runs.begin(conditions, describe_machine(), resume=not options.rejudge)


def _as_timed(report: EntryReport, timer: Timer, worse: Collection[str]) -> EntryReport:
    """One that the host would not let be timed keeps its score, but its rank is not final."""
    name, outcomes = report.name, list(report.outcomes)
    if name in timer.in_doubt:
        position, spoilt = timer.in_doubt[name]
        outcomes[position] = replace(outcomes[position], doubt=spoilt.doubt or "host")
    sleeps = name in timer.field.sleepers
    return replace(report, outcomes=tuple(outcomes), worse_when_timed=name in worse, sleeps=sleeps)


def _conditions(
    runs: Mapping[str, Mapping[int, RunJob]], schedule: Schedule, host: Host, lanes: Sequence[Lanes]
) -> Digest:
    """Rounds go on from an earlier run only if none of this has changed since."""
    keys = {name: [job.key for job in jobs.values()] for name, jobs in runs.items()}
    plan = schedule.method, schedule.rounds
    where = [each.identity for each in lanes], describe_machine(), this_boot()
    return digest_of(keys, plan, host.accounting, where)


def _ruled(results: Results, times: Times, contest: Contest) -> Results:
    """The store keeps standings without rulings, which may change before they are published."""
    rows, inapplicable = results.standings, list[InapplicableRuling]()
    if rulings := contest.rulings_in_force():
        entries = [row.entry for row in rows]
        rows, inapplicable = ruled_standings(
            entries, results.puzzles, times, results.method, rulings
        )
    doubts = (
        f"these standings are not final: {problem}; {remedy}"
        for problem, remedy in explain_doubts(rows)
    )
    faults = (str(contest.ruling_fault(*each)) for each in inapplicable)
    return replace(
        results, standings=rows, warnings=(*doubts, *results.warnings, *faults, *_excesses(results))
    )


def _excesses(results: Results) -> Iterator[str]:
    """One problem's raw scores, taken for points, could outweigh all the others."""
    for problem in results.method.problems:
        scores = (row.problems.get(problem.id, 0) for row in results.standings)
        if problem.worth is not None and max(scores, default=0) > problem.worth:
            yield (
                f"an entry earned more on {problem.id} than it is worth, since its checker's "
                "score.txt is taken for points; raise its puzzles' points, or score it as relative"
            )
