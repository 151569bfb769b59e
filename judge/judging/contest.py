"""A whole contest: read, build, check, time, rank."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from judge.contest.model import Contest
from judge.contest.origin import origin_of
from judge.entries.listing import FoundEntry, SkippedFile
from judge.files.tree import Digest, digest_of
from judge.judging.checking.checked_entries import CheckedEntries, Lateness, check_entries
from judge.judging.checking.checking_pass import CheckingPass
from judge.judging.checking.plans import plan_entry
from judge.judging.cluster import cluster_at
from judge.judging.machine import describe_machine, this_boot
from judge.judging.progress import Progress
from judge.judging.timing.lanes import Lanes, local_lanes, time_entries
from judge.judging.timing.schedule import Rivals, Schedule
from judge.judging.timing.timer import Timer
from judge.judging.timing.warnings import copy_spread, timing_warnings
from judge.judging.workers.local import local_executor
from judge.judging.workers.state import WorkerState
from judge.judging.workers.worker import Worker
from judge.results import Results, Work
from judge.sandbox.host import Host
from judge.scoring.ranking import InapplicableRuling, explain_doubts, ruled_standings, standings
from judge.scoring.times import Times
from judge.store.database import Store


@dataclass(frozen=True, kw_only=True)
class Options:
    rounds: int | None = None  # exactly so many, whatever the contest says
    jobs: int | None = None
    timing_cores: int | None = None  # on each machine
    rejudge: frozenset[str] = frozenset()  # the entries for which nothing stored is reused
    fresh: bool = False  # nor is a checker's build
    cluster: str | None = None  # the address of a Dask scheduler
    folder: Path | None = None  # of the entries, for publishing to look at again
    late: Lateness = field(default_factory=dict)


def judge_contest(
    contest: Contest,
    found: Sequence[FoundEntry],
    skipped: Sequence[SkippedFile],
    host: Host,
    store: Store,
    options: Options,
    progress: Progress,
) -> Results:
    machine, puzzles = describe_machine(), contest.puzzle_infos()
    schedule = _schedule(contest, options.rounds)
    with contextlib.ExitStack() as stack:
        sandbox = stack.enter_context(host.sandbox())
        state = WorkerState(contest.in_play, len(puzzles), store.cache)
        state.prepare_checkers(sandbox, fresh=options.fresh)
        serial_worker = Worker(sandbox, state)
        checking = CheckingPass(serial_worker, progress)
        cluster = stack.enter_context(cluster_at(options.cluster, contest, state, progress))
        with local_executor(host, state, options.jobs) as local:  # afterwards none of its jobs runs
            progress.begin("Reading", len(found))
            plans = []
            for each in found:
                plans.append(plan_entry(each, contest, serial_worker))
                progress.advance()
            executor = cluster.executor(local) if cluster else local
            timed_by = local if schedule.rounds else None
            checked = check_entries(
                plans, contest, checking, executor, timed_by=timed_by, rejudge=options.rejudge
            )

        # Each set of lanes takes over the rounds that the one before it leaves.
        lanes = [stack.enter_context(local_lanes(host, serial_worker, options.timing_cores))]
        if cluster and schedule.rounds:
            builds = checked.valid_builds()
            lanes[:0] = cluster.lanes(builds, lanes[0], host, serial_worker, options.timing_cores)
        conditions = _conditions(checked, schedule, host, lanes)
        session = store.history.begin(conditions, machine, resume=not options.rejudge)
        stack.callback(session.save)
        rounds_reused = len(session.rounds)
        rivals = Rivals(
            reports=lambda: checked.reports(options.late),
            puzzles=puzzles,
            method=schedule.method,
            rulings=contest.rulings_in_force(),
            time_all=options.rounds is not None,
        )
        timer = Timer(
            checked.runs, checked.outcomes, rivals, schedule, session, store.cache, progress
        )
        noise = [warning for each in lanes for warning in time_entries(timer, each, progress)]

    times, timed = timer.times, timer.field
    reports = checked.reports(options.late, session.worse, timed.sleepers)
    spread = copy_spread(list(timed.scores), times)
    rounds = len(times.rounds) - rounds_reused
    warnings = dict([*timing_warnings(host.accounting, spread, schedule, timed), *noise])
    results = Results(
        title=contest.settings.title,
        game=contest.game_name,
        unit=contest.unit,
        part=contest.part,
        finished=datetime.now(UTC).replace(microsecond=0),
        sandbox=host.level,
        accounting=host.accounting,
        machine=machine,
        method=schedule.method,
        seed=session.seed,
        copy_spread=spread and spread.estimate,
        problems=contest.problem_infos(),
        puzzles=puzzles,
        standings=standings(reports, puzzles, times, schedule.method),
        skipped={each.name: each.reason for each in skipped},
        identical=checked.identical(),
        warnings=tuple(warnings),
        remedies=warnings,
        work=Work(**checking.counts, rounds=rounds, rounds_reused=rounds_reused),
        origin=origin_of(contest, options.folder, store.folder),
        places=tuple(each.place for each in session.notes),
        cluster_machines=lanes[0].machines,
    )
    session.finish(results)
    store.cache.forget_old_builds(checking.builds)
    return _ruled(results, times, contest)


def _schedule(contest: Contest, rounds: int | None) -> Schedule:
    method, timing = contest.method(sequential=rounds is None), contest.settings.timing
    if rounds is None:
        rounds = 0 if method.tie_break == "none" else timing.rounds
    return Schedule(method, rounds, timing.max_rounds, timing.budget_seconds)


def _conditions(
    checked: CheckedEntries, schedule: Schedule, host: Host, lanes: Sequence[Lanes]
) -> Digest:
    """Rounds go on from an interrupted run only if none of this has changed since."""
    keys = {name: [job.key for job in jobs.values()] for name, jobs in checked.runs.items()}
    plan = schedule.method, schedule.rounds, schedule.max_rounds  # a larger budget goes on from it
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
