"""A whole contest: read, build, check, time, rank."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache as memoised
from importlib.resources import files

from msgspec.structs import replace

from judge.contest.model import Contest
from judge.contest.origin import origin_of
from judge.entries.find import Found, Skipped
from judge.files.tree import Digest, digest_of
from judge.judging.bias import CopySpread, copy_spread
from judge.judging.checking import check_all
from judge.judging.entrants import Entrant, build_all, enrol
from judge.judging.jobs import BuildFailure, BuildJob, RunJob
from judge.judging.local import local_executor
from judge.judging.machine import describe_machine, disturbances, read_load, this_boot
from judge.judging.progress import Progress
from judge.judging.ranking import standings
from judge.judging.rulings import ruled_standings
from judge.judging.schedule import Schedule
from judge.judging.times import Times
from judge.judging.timing import Stopwatch, keeping_off, time_entries
from judge.judging.worker import Supplies, Worker
from judge.results import EntryReport, Method, Outcome, PuzzleInfo, Results, Verdict, Work
from judge.sandbox.base import Accounting
from judge.sandbox.host import Host
from judge.store.cache import Build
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
    late: frozenset[str] = frozenset()  # the entries that were taken after the deadline


def judge_contest(
    contest: Contest,
    found: Sequence[Found],
    skipped: Sequence[Skipped],
    host: Host,
    store: Store,
    options: Options,
    progress: Progress,
) -> Results:
    cache, game, machine = store.cache, contest.game, describe_machine()
    supplies = Supplies(game, contest.puzzles, cache.tree)
    schedule = _schedule(contest, options.rounds)
    support = cache.put_tree(contest.support) if contest.support else None
    core = host.cores[-1]  # the first takes the most interrupts
    with host.sandbox(core) as sandbox:
        alone = Worker(sandbox, supplies)
        progress.begin("Reading", len(found))
        entrants = []
        for each in found:
            entrants.append(
                enrol(each, contest.rules, support, supplies.toolchains, sandbox, cache)
            )
            progress.advance()

        with local_executor(host, supplies, options.jobs) as executor:
            to_build = {e.plan.key: e.plan for e in entrants if isinstance(e.plan, BuildJob)}
            builds = {} if options.fresh else cache.builds(to_build)
            new_builds = [job for key, job in to_build.items() if key not in builds]
            builds |= build_all(new_builds, executor, alone, cache, progress)

            jobs = {e.name: runs for e in entrants if (runs := _run_jobs(e, builds, contest))}
            to_check = {job.key: job for runs in jobs.values() for job in runs}
            outcomes = {} if options.fresh else cache.outcomes(to_check)
            new_checks = [job for key, job in to_check.items() if key not in outcomes]
            outcomes |= check_all(new_checks, executor, alone, cache, progress)

        # Rounds go on from an interrupted run only if nothing at all has changed since.
        keys = {name: [job.key for job in runs] for name, runs in jobs.items()}
        conditions = digest_of(keys, schedule, host.accounting, core, machine, this_boot())
        session = store.history.begin(conditions, machine, resume=not options.fresh)
        rounds_reused = len(session.rounds)
        stopwatch = Stopwatch(jobs, outcomes, game.objective, alone, cache, progress)
        load = read_load(core)
        with keeping_off(core):
            budget = contest.settings.timing.budget_seconds
            times = time_entries(stopwatch, schedule, budget, session, progress)
        noise = disturbances(load, read_load(core)) if times.rounds else []

    puzzles = tuple(PuzzleInfo(id=p.id, title=p.title, par=p.par) for p in contest.puzzles)
    reports = [_report(e, builds, jobs.get(e.name, ()), outcomes, len(puzzles)) for e in entrants]
    reports = [replace(report, late=report.name in options.late) for report in reports]
    spread = copy_spread(list(stopwatch.scores), times)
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
        warnings=(*_warnings(host, reports, spread, schedule.method), *noise),
        work=Work(
            builds=len(new_builds),
            builds_reused=len(to_build) - len(new_builds),
            checks=len(new_checks),
            checks_reused=len(to_check) - len(new_checks),
            rounds=len(times.rounds) - rounds_reused,
            rounds_reused=rounds_reused,
        ),
        origin=origin_of(contest, store.folder),
    )
    session.finish(results)
    cache.forget_old_builds(to_build)
    return _ruled(results, times, contest)


def _ruled(results: Results, times: Times, contest: Contest) -> Results:
    """The store keeps standings without rulings, which may change before they are published."""
    if not (rulings := contest.rulings_for(sample=results.sample)):
        return results
    entries = [row.entry for row in results.standings]
    rows, misfits = ruled_standings(entries, results.puzzles, times, results.method, rulings)
    faults = (str(contest.ruling_fault(*misfit)) for misfit in misfits)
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


def _run_jobs(entrant: Entrant, builds: Mapping[Digest, Build], contest: Contest) -> list[RunJob]:
    """One a puzzle, or none if there is no program."""
    plan, settings = entrant.plan, contest.settings
    if isinstance(plan, BuildFailure):
        return []
    build, limits = builds[plan.key], settings.limits.sandbox()
    if build.program is None or build.run is None:
        return []
    common = digest_of(plan.key, build.program, limits, settings.require_exit_zero, _own_code())
    return [
        RunJob(
            key=digest_of(common, puzzle.key),
            program=build.program,
            run=build.run,
            recipe=plan.recipe,
            puzzle=puzzle.key,
            limits=limits,
            require_exit_zero=settings.require_exit_zero,
        )
        for puzzle in contest.puzzles
    ]


@memoised
def _own_code() -> Digest:
    """A judge with other walls or verdicts may decide otherwise, and nobody has to say so."""
    walls = files("judge.sandbox").joinpath("launcher").iterdir()
    sources = [*walls, files("judge.judging").joinpath("verdicts.py")]
    return digest_of({source.name: source.read_bytes() for source in sources})


def _report(
    entrant: Entrant,
    builds: Mapping[Digest, Build],
    jobs: Sequence[RunJob],
    outcomes: Mapping[Digest, Outcome],
    puzzles: int,
) -> EntryReport:
    plan = entrant.plan
    if isinstance(plan, BuildFailure):
        return EntryReport(
            name=entrant.name, build_log=plan.log, outcomes=(plan.outcome,) * puzzles
        )
    build = builds[plan.key]
    return EntryReport(
        name=entrant.name,
        author=entrant.author,
        language=plan.recipe.language.title,
        source=plan.source,
        build_log=build.log,
        outcomes=(
            (build.failure,) * puzzles if build.failure else tuple(outcomes[j.key] for j in jobs)
        ),
    )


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
