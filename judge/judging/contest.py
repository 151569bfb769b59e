"""A whole contest: read, build, check, time, rank."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from msgspec.structs import replace

from judge.contest.model import Contest
from judge.contest.origin import origin_of
from judge.entries.listing import FoundEntry, SkippedFile
from judge.files.tree import digest_of
from judge.judging.checking.checked_entries import CheckedEntries, check_entries
from judge.judging.checking.checking_pass import CheckingPass
from judge.judging.checking.plans import plan_entry
from judge.judging.cluster import cluster_executor
from judge.judging.machine import describe_machine, this_boot
from judge.judging.progress import Progress
from judge.judging.timing.copy_spread import CopySpread, copy_spread
from judge.judging.timing.load import disturbances, read_load
from judge.judging.timing.rounds import RoundTimer, keeping_off, time_entries
from judge.judging.timing.schedule import Schedule
from judge.judging.workers.jobs import Executor
from judge.judging.workers.local import local_executor
from judge.judging.workers.worker import Worker, WorkerState
from judge.results import EntryReport, Method, PuzzleInfo, Results, Verdict, Work
from judge.sandbox.base import Accounting
from judge.sandbox.host import Host
from judge.scoring.ranking import standings
from judge.scoring.rulings import ruled_standings
from judge.scoring.times import Times
from judge.store.database import Store

_ACCOUNTING_WARNINGS = {
    Accounting.WALL: (
        "this host offers neither a cgroup nor ptrace, so every run is charged its wall time"
    ),
    Accounting.WAIT: (
        "there is no sandbox: entries could read the puzzles, change your files and hide CPU time"
    ),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    sample: bool = False
    rounds: int | None = None  # exactly so many, whatever the contest says
    jobs: int | None = None
    fresh: bool = False
    cluster: str | None = None  # the address of a Dask scheduler
    late: frozenset[str] = frozenset()  # the entries that were taken after the deadline


def judge_contest(
    contest: Contest,
    found: Sequence[FoundEntry],
    skipped: Sequence[SkippedFile],
    host: Host,
    store: Store,
    options: Options,
    progress: Progress,
) -> Results:
    game, machine = contest.game, describe_machine()
    schedule = _schedule(contest, options.rounds)
    core = host.cores[-1]  # the first takes the most interrupts
    with host.sandbox(core) as sandbox:
        alone = Worker(
            sandbox,
            WorkerState(game, contest.checker, contest.puzzles, contest.support, store.cache),
        )
        alone.state.output_checker.prepare(sandbox)
        field = _field(contest, found, host, alone, options, progress, timed=schedule.rounds > 0)

        # Rounds go on from an interrupted run only if nothing at all has changed since.
        keys = {name: [job.key for job in jobs] for name, jobs in field.runs.items()}
        conditions = digest_of(keys, schedule, host.accounting, core, machine, this_boot())
        session = store.history.begin(conditions, machine, resume=not options.fresh)
        rounds_reused = len(session.rounds)
        timer = RoundTimer(field.runs, field.checking.outcomes, game.objective, alone, progress)
        load = read_load(core)
        with keeping_off(core):
            budget = contest.settings.timing.budget_seconds
            times, undecided = time_entries(timer, schedule, budget, session, progress)
        noise = disturbances(load, read_load(core)) if times.rounds else []
    if undecided:
        noise.append(
            f"the time budget ran out with {len(undecided)} close rivals still undecided; "
            "raise timing.budget_seconds to go on"
        )

    puzzles = tuple(PuzzleInfo(id=p.id, title=p.title, par=p.par) for p in contest.puzzles)
    reports = field.reports(options.late)
    spread = copy_spread(list(timer.scores), times)
    rounds = len(times.rounds) - rounds_reused
    results = Results(
        title=contest.settings.title,
        game=game.name,
        unit=game.unit,
        sample=options.sample,
        finished=datetime.now(UTC).replace(microsecond=0),
        sandbox=host.level,
        accounting=host.accounting,
        machine=machine,
        method=schedule.method,
        seed=session.seed,
        copy_spread=spread and spread.estimate,
        puzzles=puzzles,
        standings=standings(reports, puzzles, times, schedule.method),
        skipped={each.name: each.reason for each in skipped},
        identical=field.identical(),
        warnings=(*_warnings(host, reports, spread, schedule.method), *noise),
        work=Work(**field.checking.counts, rounds=rounds, rounds_reused=rounds_reused),
        origin=origin_of(contest, store.folder),
    )
    session.finish(results)
    store.cache.forget_old_builds(field.checking.builds)
    return _ruled(results, times, contest)


def _field(
    contest: Contest,
    found: Sequence[FoundEntry],
    host: Host,
    alone: Worker,
    options: Options,
    progress: Progress,
    *,
    timed: bool,
) -> CheckedEntries:
    """When this returns, nothing of ours is running any more."""
    with contextlib.ExitStack() as stack:
        local = stack.enter_context(local_executor(host, alone.state, options.jobs))
        executor: Executor = local
        if options.cluster is not None:
            cluster = cluster_executor(options.cluster, contest, local, alone.state, progress)
            executor = stack.enter_context(cluster)
        progress.begin("Reading", len(found))
        entrants = []
        for each in found:
            entrants.append(plan_entry(each, contest, alone))
            progress.advance()
        checking = CheckingPass(alone, progress, reuse=not options.fresh)
        return check_entries(entrants, contest, checking, executor, local if timed else None)


def _ruled(results: Results, times: Times, contest: Contest) -> Results:
    """The store keeps standings without rulings, which may change before they are published."""
    if not (rulings := contest.rulings_for(sample=results.sample)):
        return results
    entries = [row.entry for row in results.standings]
    rows, inapplicable = ruled_standings(entries, results.puzzles, times, results.method, rulings)
    faults = (str(contest.ruling_fault(*each)) for each in inapplicable)
    return replace(results, standings=rows, warnings=(*results.warnings, *faults))


def _schedule(contest: Contest, rounds: int | None) -> Schedule:
    tie_break, timing = contest.settings.tie_break, contest.settings.timing
    method = Method(
        objective=contest.game.objective,
        tie_break=tie_break,
        margin=timing.margin,
        sequential=tie_break == "adaptive" and rounds is None,
    )
    if rounds is None:
        rounds = 0 if tie_break == "none" else timing.rounds
    return Schedule(method, rounds, timing.max_rounds)


def _warnings(
    host: Host, reports: Sequence[EntryReport], spread: CopySpread | None, method: Method
) -> list[str]:
    warnings = []
    if unjudged := sum(
        any(outcome.verdict is Verdict.JUDGE_ERROR for outcome in report.outcomes)
        for report in reports
    ):
        warnings.append(
            f"these standings are not final: {unjudged} of the entries could not be judged, "
            "through a fault of this host; mend it and run again"
        )
    if host.accounting in _ACCOUNTING_WARNINGS:
        warnings.append(_ACCOUNTING_WARNINGS[host.accounting])
    if spread and spread.at_least > method.margin:
        warnings.append(
            f"copies of one program differed by {spread.estimate:.1%}, more than the margin, so "
            "close calls need more rounds; point TMPDIR at a local disk"
        )
    return warnings
