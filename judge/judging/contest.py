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
from judge.judging.cluster import cluster_executor
from judge.judging.machine import describe_machine, this_boot
from judge.judging.progress import Progress
from judge.judging.timing.copy_spread import copy_spread
from judge.judging.timing.load import disturbances, read_load
from judge.judging.timing.rivals import Rivals
from judge.judging.timing.rounds import RoundTimer, keeping_off, time_entries
from judge.judging.timing.schedule import Schedule
from judge.judging.timing.warnings import timing_warnings
from judge.judging.workers.jobs import Executor
from judge.judging.workers.local import local_executor
from judge.judging.workers.state import WorkerState
from judge.judging.workers.worker import Worker
from judge.results import Results, Work
from judge.sandbox.host import Host
from judge.scoring.doubts import explain_doubts
from judge.scoring.ranking import standings
from judge.scoring.rulings import InapplicableRuling, ruled_standings
from judge.scoring.times import Times
from judge.store.database import Store


@dataclass(frozen=True, kw_only=True)
class Options:
    rounds: int | None = None  # exactly so many, whatever the contest says
    jobs: int | None = None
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
    core = host.cores[-1]  # the first takes the most interrupts
    with host.sandbox(core) as sandbox:
        state = WorkerState(contest.in_play, len(puzzles), store.cache)
        state.prepare_checkers(sandbox, fresh=options.fresh)
        serial_worker = Worker(sandbox, state)
        checking = CheckingPass(serial_worker, progress)
        with _executors(contest, host, state, options, progress) as (executor, local):
            progress.begin("Reading", len(found))
            plans = []
            for each in found:
                plans.append(plan_entry(each, contest, serial_worker))
                progress.advance()
            timed_by = local if schedule.rounds else None
            checked = check_entries(
                plans, contest, checking, executor, timed_by=timed_by, rejudge=options.rejudge
            )

        conditions = _conditions(checked, schedule, host, core)
        session = store.history.begin(conditions, machine, resume=not options.rejudge)
        rounds_reused = len(session.rounds)
        rivals = Rivals(
            reports=lambda: checked.reports(options.late),
            puzzles=puzzles,
            method=schedule.method,
            rulings=contest.rulings_in_force(),
            time_all=options.rounds is not None,
        )
        timer = RoundTimer(checked.runs, checked.outcomes, rivals, serial_worker, progress)
        load = read_load(core)
        with keeping_off(core):
            budget = contest.settings.timing.budget_seconds
            times, undecided = time_entries(timer, schedule, budget, session, progress)
        noise = disturbances(load, read_load(core)) if times.rounds else []

    reports = checked.reports(options.late, session.worse)
    spread = copy_spread(list(timer.scores), times)
    rounds = len(times.rounds) - rounds_reused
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
        warnings=(*timing_warnings(host.accounting, spread, schedule.method, undecided), *noise),
        work=Work(**checking.counts, rounds=rounds, rounds_reused=rounds_reused),
        origin=origin_of(contest, options.folder, store.folder),
    )
    session.finish(results)
    store.cache.forget_old_builds(checking.builds)
    return _ruled(results, times, contest)


@contextlib.contextmanager
def _executors(
    contest: Contest, host: Host, state: WorkerState, options: Options, progress: Progress
) -> Iterator[tuple[Executor, Executor]]:
    """The one that builds and checks, and this machine's. Afterwards nothing of theirs runs."""
    with local_executor(host, state, options.jobs) as local:
        if options.cluster is None:
            yield local, local
            return
        with cluster_executor(options.cluster, contest, local, state, progress) as cluster:
            yield cluster, local


def _schedule(contest: Contest, rounds: int | None) -> Schedule:
    method, timing = contest.method(sequential=rounds is None), contest.settings.timing
    if rounds is None:
        rounds = 0 if method.tie_break == "none" else timing.rounds
    return Schedule(method, rounds, timing.max_rounds)


def _conditions(checked: CheckedEntries, schedule: Schedule, host: Host, core: int) -> Digest:
    """Rounds go on from an interrupted run only if none of this has changed since."""
    keys = {name: [job.key for job in jobs.values()] for name, jobs in checked.runs.items()}
    return digest_of(keys, schedule, host.accounting, core, describe_machine(), this_boot())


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
