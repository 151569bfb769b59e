"""Every entry built and checked, and the valid ones ready to be timed."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

from msgspec.structs import replace

from judge.contest.model import Contest, Problem
from judge.files.tree import Digest, digest_of
from judge.judging.checking.checking_pass import CheckingPass
from judge.judging.checking.plans import PlannedEntry, run_jobs
from judge.judging.checking.stops import Stops
from judge.judging.workers.jobs import BuildJob, Executor, RunJob
from judge.results import SKIPPED, EntryReport, Outcome
from judge.scoring.grading import skipped
from judge.scoring.scores import worst_attempt
from judge.store.cache import Build

_Key: TypeAlias = tuple[str, str]  # an entrant's name, and a problem's id

# For each entrant that was late, the days begun since the deadline, by problem.
Lateness: TypeAlias = Mapping[str, Mapping[str, int]]


@dataclass(frozen=True)
class CheckedEntries:
    entries: Sequence[PlannedEntry]
    builds: Mapping[_Key, Build]
    outcomes: Mapping[str, list[Outcome]]  # one a puzzle; a timed run that fails replaces one
    runs: Mapping[str, Mapping[int, RunJob]]  # by the puzzle's position, for what was built

    def reports(
        self, late: Lateness, worse: Collection[str] = (), sleepers: Collection[str] = ()
    ) -> list[EntryReport]:
        return [
            self._report(each, late.get(each.name), each.name in worse, each.name in sleepers)
            for each in self.entries
        ]

    def valid_builds(self) -> list[BuildJob]:
        """Of the entries that can be timed."""
        valid = (name for name, each in self.outcomes.items() if all(o.accepted for o in each))
        jobs = (job.build for name in valid for job in self.runs[name].values())
        return list({job.key: job for job in jobs}.values())

    def identical(self) -> tuple[tuple[str, ...], ...]:
        """The groups of entrants that have the same source for a problem."""
        names = defaultdict(list)
        for entry in self.entries:
            for problem, job in entry.jobs.items():
                names[problem, job.source].append(entry.name)
        return tuple(dict.fromkeys(tuple(group) for group in names.values() if len(group) > 1))

    def _report(
        self, entry: PlannedEntry, late: Mapping[str, int] | None, worse: bool, sleeps: bool
    ) -> EntryReport:
        sources = {problem: job.source for problem, job in entry.jobs.items()}
        logs = {problem: self.builds[entry.name, problem].log for problem in entry.plans}
        languages = dict.fromkeys(job.recipe.language.title for job in entry.jobs.values())
        return EntryReport(
            name=entry.name,
            author=entry.author,
            language=", ".join(languages) or None,
            sent=entry.sent,
            source=sources.get("") or (digest_of(sources) if sources else None),
            sources=sources,
            toolchains=tuple(sorted(entry.toolchains)),
            student=entry.student,
            late=late is not None,
            days_late=late or {},
            build_log=logs.pop("", ""),
            build_logs={problem: log for problem, log in logs.items() if log},
            outcomes=tuple(self.outcomes[entry.name]),
            worse_when_timed=worse,
            sleeps=sleeps,
        )


def counted_outcomes(
    problem: Problem, jobs: Sequence[Sequence[RunJob]], known: Mapping[Digest, Outcome]
) -> list[Outcome]:
    """One a puzzle. A skipped one is so whether or not it ran, which depends on the moment."""
    method, outcomes = problem.method(), {}
    for position, (puzzle, each) in enumerate(zip(problem.puzzles, jobs, strict=True)):
        if attempts := [known[job.key] for job in each if job.key in known]:
            outcomes[position] = worst_attempt(attempts, problem.puzzle_info(puzzle), method)
    if problem.grading:
        failures = {n: each.verdict for n, each in outcomes.items() if not each.accepted}
        outcomes |= dict.fromkeys(skipped(problem.grading, failures), SKIPPED)
    return [outcomes[position] for position in range(len(jobs))]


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
    problems = {problem.id: problem for problem in contest.in_play}
    planned = {(each.name, id_): plan for each in entries for id_, plan in each.plans.items()}
    plans = {key: plan for key, plan in planned.items() if isinstance(plan, BuildJob)}
    builds = {key: plan for key, plan in planned.items() if isinstance(plan, Build)}
    # Another machine returns no program to share out.
    joints = {e.name: e.joint for e in entries if e.joint and executor.placed(e.joint) is e.joint}
    checking.build(joints.values(), executor, {j.key for n, j in joints.items() if n in rejudge})
    plans |= {k: checking.from_joint(j, joints[k[0]]) for k, j in plans.items() if k[0] in joints}
    placed = {key: executor.placed(plan) for key, plan in plans.items()}
    redo = {job.key for jobs in (plans, placed) for key, job in jobs.items() if key[0] in rejudge}

    def build(jobs: Mapping[_Key, BuildJob], where: Executor) -> None:
        checking.build(jobs.values(), where, redo)
        builds.update({key: checking.builds[job.key] for key, job in jobs.items()})

    def outcomes_on(name: str, problem: Problem) -> list[Outcome]:
        if failure := builds[name, problem.id].failure:
            return [failure] * len(problem.puzzles)
        return counted_outcomes(problem, runs[name, problem.id], checking.outcomes)

    def outcomes_of(name: str) -> list[Outcome]:
        return [outcome for problem in problems.values() for outcome in outcomes_on(name, problem)]

    def first_attempts(name: str) -> dict[int, RunJob]:
        jobs, start = {}, 0
        for id_, problem in problems.items():
            if not builds[name, id_].failure:
                for position, (first, *_) in enumerate(runs[name, id_], start):
                    jobs[position] = replace(first, build=plans[name, id_])
            start += len(problem.puzzles)
        return jobs

    build(placed, executor)
    runs = {
        key: run_jobs(job, problems[key[1]])
        for key, job in placed.items()
        if not builds[key].failure
    }
    stops = Stops()
    for (_, id_), each in runs.items():
        if grading := problems[id_].grading:
            stops.add(each, partial(skipped, grading))
    every_job = (job for each in runs.values() for jobs in each for job in jobs)
    checking.check(every_job, executor, redo, stops)
    outcomes = {entry.name: outcomes_of(entry.name) for entry in entries}
    if timed_by is not None:
        valid = {name for name, each in outcomes.items() if all(o.accepted for o in each)}
        build({key: plan for key, plan in plans.items() if key[0] in valid}, timed_by)
        outcomes |= {name: outcomes_of(name) for (name, _), each in builds.items() if each.failure}
    return CheckedEntries(
        entries, builds, outcomes, {name: first_attempts(name) for name in outcomes}
    )
