"""The field of a contest: every entry built and checked, and the valid ones ready to be timed."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from judge.contest.model import Contest
from judge.judging.checking.checking_pass import CheckingPass
from judge.judging.checking.plans import PlannedEntry, run_jobs
from judge.judging.workers.jobs import BuildJob, Executor, RunJob
from judge.results import EntryReport
from judge.store.cache import Build


@dataclass(frozen=True)
class CheckedEntries:
    entrants: Sequence[PlannedEntry]
    puzzles: int
    checking: CheckingPass
    builds: Mapping[str, Build]
    runs: Mapping[str, Sequence[RunJob]]  # one a puzzle, for each entry that was built

    def reports(self, late: Collection[str]) -> list[EntryReport]:
        return [self._report(entrant, entrant.name in late) for entrant in self.entrants]

    def identical(self) -> tuple[tuple[str, ...], ...]:
        """The groups of entries that have the same source."""
        names = defaultdict(list)
        for entrant in self.entrants:
            if isinstance(entrant.plan, BuildJob):
                names[entrant.plan.source].append(entrant.name)
        return tuple(tuple(group) for group in names.values() if len(group) > 1)

    def _report(self, entrant: PlannedEntry, late: bool) -> EntryReport:
        build = self.builds[entrant.name]
        job = entrant.plan if isinstance(entrant.plan, BuildJob) else None
        if build.failure:
            outcomes = (build.failure,) * self.puzzles
        else:
            outcomes = tuple(self.checking.outcomes[run.key] for run in self.runs[entrant.name])
        return EntryReport(
            name=entrant.name,
            author=entrant.author,
            language=job.recipe.language.title if job else None,
            source=job.source if job else None,
            build_log=build.log,
            outcomes=outcomes,
            late=late,
        )


def check_entries(
    entrants: Sequence[PlannedEntry],
    contest: Contest,
    checking: CheckingPass,
    executor: Executor,
    timed_by: Executor | None,
) -> CheckedEntries:
    """`timed_by` makes the programs that will be timed, unless `executor` is it and already has."""
    plans = {each.name: each.plan for each in entrants if isinstance(each.plan, BuildJob)}
    builds = {each.name: each.plan for each in entrants if isinstance(each.plan, Build)}

    def build(jobs: Mapping[str, BuildJob], where: Executor) -> None:
        checking.build(jobs.values(), where)
        builds.update({name: checking.builds[job.key] for name, job in jobs.items()})

    placed = {name: executor.placed(plan) for name, plan in plans.items()}
    build(placed, executor)
    runs = {
        name: run_jobs(job, contest) for name, job in placed.items() if not builds[name].failure
    }
    checking.check((job for jobs in runs.values() for job in jobs), executor)

    if timed_by is not None:
        valid = {
            name: plans[name]
            for name, jobs in runs.items()
            if all(checking.outcomes[job.key].accepted for job in jobs)
        }
        build(valid, timed_by)
        runs |= {name: [replace(job, build=valid[name]) for job in runs[name]] for name in valid}
    built = {name: jobs for name, jobs in runs.items() if not builds[name].failure}
    return CheckedEntries(entrants, len(contest.puzzles), checking, builds, built)
