"""Every entry built and checked, and the valid ones ready to be timed."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from judge.contest.model import Contest
from judge.judging.checking.checking_pass import CheckingPass
from judge.judging.checking.plans import PlannedEntry, run_jobs
from judge.judging.workers.jobs import BuildJob, Executor, RunJob
from judge.results import EntryReport, Outcome
from judge.scoring.scores import scores_of, worst_attempt
from judge.store.cache import Build


@dataclass(frozen=True)
class CheckedEntries:
    entries: Sequence[PlannedEntry]
    builds: Mapping[str, Build]
    outcomes: Mapping[str, list[Outcome]]  # one a puzzle; a timed run that fails replaces one
    runs: Mapping[str, Sequence[RunJob]]  # one a puzzle, for each entry that was built

    def reports(self, late: Collection[str], worse: Collection[str]) -> list[EntryReport]:
        return [
            EntryReport(
                name=entry.name,
                author=entry.author,
                language=job.recipe.language.title if job else None,
                sent=entry.sent,
                source=job.source if job else None,
                late=entry.name in late,
                build_log=self.builds[entry.name].log,
                outcomes=tuple(self.outcomes[entry.name]),
                worse_when_timed=entry.name in worse,
            )
            for entry in self.entries
            for job in [entry.plan if isinstance(entry.plan, BuildJob) else None]
        ]

    def identical(self) -> tuple[tuple[str, ...], ...]:
        """The groups of entries that have the same source."""
        names = defaultdict(list)
        for entry in self.entries:
            if isinstance(entry.plan, BuildJob):
                names[entry.plan.source].append(entry.name)
        return tuple(tuple(group) for group in names.values() if len(group) > 1)


def check_entries(
    entries: Sequence[PlannedEntry],
    contest: Contest,
    checking: CheckingPass,
    executor: Executor,
    *,
    timed_by: Executor | None,
    rejudge: Collection[str],
) -> CheckedEntries:
    """`timed_by` makes the programs that will be timed, unless `executor` is it and already has."""
    plans = {each.name: each.plan for each in entries if isinstance(each.plan, BuildJob)}
    builds = {each.name: each.plan for each in entries if isinstance(each.plan, Build)}
    placed = {name: executor.placed(plan) for name, plan in plans.items()}
    redo = {jobs[name].key for jobs in (plans, placed) for name in rejudge if name in jobs}

    def build(jobs: Mapping[str, BuildJob], where: Executor) -> None:
        checking.build(jobs.values(), where, redo)
        builds.update({name: checking.builds[job.key] for name, job in jobs.items()})

    def outcomes_of(name: str) -> list[Outcome]:
        if failure := builds[name].failure:
            return [failure] * len(contest.puzzles)
        by_puzzle = ([checking.outcomes[job.key] for job in jobs] for jobs in runs[name])
        return [worst_attempt(attempts, contest.game.objective) for attempts in by_puzzle]

    build(placed, executor)
    runs = {
        name: run_jobs(job, contest) for name, job in placed.items() if not builds[name].failure
    }
    checking.check((job for each in runs.values() for jobs in each for job in jobs), executor, redo)
    outcomes = {name: outcomes_of(name) for name in builds}

    valid = {name: plans[name] for name in scores_of(outcomes)}
    if timed_by is not None:
        build(valid, timed_by)
        outcomes |= {name: outcomes_of(name) for name in valid if builds[name].failure}
    first_attempts = {
        name: [replace(jobs[0], build=plans[name]) for jobs in runs[name]]
        for name in runs
        if not builds[name].failure
    }
    return CheckedEntries(entries, builds, outcomes, first_attempts)
