"""Running a package's own submissions, by the same jobs as any entry."""

import contextlib
import dataclasses
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, zip_longest

from msgspec.structs import replace

from judge.contest.model import PackageProblem
from judge.contest.package.languages import IN_PYTHON_2, shows_python_2
from judge.contest.package.submissions import JurySubmission
from judge.entries.errors import BuildError
from judge.errors import HostError
from judge.judging.checking.checking_pass import CheckingPass, Stops
from judge.judging.checking.plans import build_job, run_jobs
from judge.judging.progress import Progress
from judge.judging.session import counted_outcomes, open_session
from judge.judging.workers.jobs import BuildJob, RunJob
from judge.judging.workers.pool import LocalExecutor
from judge.judging.workers.verdicts import TIMEOUTS
from judge.judging.workers.worker import Worker, refusal
from judge.results import Outcome
from judge.sandbox.host import Host
from judge.scoring.grading import Failures, skipped, unstopped
from judge.store.cache import Build
from judge.store.database import open_store

GENEROUS_SECONDS = 60.0  # for a run from which the time limit is derived

# What a package has in place of each key of entry.yaml
_REMEDIES = {
    "main": "keep one, or name it as entrypoint in submissions.yaml",
    "language": "give the language in submissions.yaml",
    "run": "add a script called run",
}


class JuryRuns:
    """Submissions are known by their paths."""

    def __init__(
        self, problem: PackageProblem, worker: Worker, executor: LocalExecutor, progress: Progress
    ) -> None:
        self.problem, self.worker, self.executor = problem, worker, executor
        self._checking = CheckingPass(executor, progress)
        self._jobs: dict[str, BuildJob] = {}
        self._earlier: dict[str, dict[int, Outcome]] = {}  # runs that no time limit cut short
        self.builds: dict[str, Build] = {}
        self.not_tried: dict[str, str] = {}  # each with the reason

    def build(self, submissions: Sequence[JurySubmission]) -> None:
        for each in submissions:
            if each.entry is None:
                self.not_tried[each.path] = f"this judge has no {each.language}"
            elif isinstance(each.entry, BuildError):
                self.builds[each.path] = _for_a_setter(refusal(each.entry))
            else:
                try:
                    self._jobs[each.path] = build_job(each.entry, self.problem, self.worker)
                except HostError as error:
                    self.not_tried[each.path] = error.problem
        self._checking.build(self._jobs.values(), self.executor)
        open_ones = {each.path for each in submissions if each.may_be_python_2}
        for path, job in self._jobs.items():
            built = self._checking.builds[job.key]
            if path in open_ones and built.failure and shows_python_2(built.log):
                self.not_tried[path] = IN_PYTHON_2
            else:
                self.builds[path] = _for_a_setter(built)

    def slowest_run(self, positions: Mapping[str, Collection[int]]) -> float | None:
        """The CPU seconds, of all these. A submission that never ends does not count."""
        problem, stops = self.problem.with_time_limit(GENEROUS_SECONDS), Stops()
        jobs = {
            path: {n: attempts for n, attempts in enumerate(runs) if n in positions[path]}
            for path, runs in self._run_jobs(positions, problem).items()
        }
        for each in jobs.values():
            stops.add(list(each.values()), partial(_after_a_timeout, len(each)))
        every = (job for each in jobs.values() for attempts in each.values() for job in attempts)
        self._checking.check(every, self.executor, stops)
        known, times = self._checking.outcomes, []
        for path, each in jobs.items():
            ran = {n: known[first.key] for n, (first, *_) in each.items() if first.key in known}
            self._note(path, ran)
            if not any(outcome.verdict in TIMEOUTS for outcome in ran.values()):
                times += [outcome.cpu_seconds for outcome in ran.values() if outcome.cpu_seconds]
        return max(times, default=None)

    def outcomes(
        self, paths: Collection[str], seconds: float, *, every_case: bool
    ) -> dict[str, list[Outcome]]:
        """With `every_case`, only a group whose required groups failed is skipped."""
        problem, stops = self.problem.with_time_limit(seconds), Stops()
        grading = unstopped(problem.grading) if every_case else problem.grading
        problem, limits = dataclasses.replace(problem, grading=grading), problem.settings.limits
        jobs, known = self._run_jobs(paths, problem), self._checking.outcomes
        for path, runs in jobs.items():
            stops.add(runs, partial(skipped, grading))
            for position, outcome in self._earlier.get(path, {}).items():
                is_in_time = (outcome.cpu_seconds or 0) <= limits.cpu_seconds
                if is_in_time and (outcome.wall_seconds or 0) <= limits.wall_seconds:
                    known.setdefault(runs[position][0].key, outcome)
        every = (job for runs in jobs.values() for attempts in runs for job in attempts)
        self._checking.check(every, self.executor, stops)
        found = {path: counted_outcomes(problem, runs, known) for path, runs in jobs.items()}
        for path, outcomes in found.items():
            self._note(path, dict(enumerate(outcomes)))
        failed = {path: self.builds[path].failure for path in paths}
        return found | {
            path: [each] * len(problem.puzzles) for path, each in failed.items() if each
        }

    def too_slow_at(self, positions: Mapping[str, Sequence[int]], seconds: float) -> set[str]:
        """The submissions that time out on any of their positions, which are tried in order."""
        runs = self._run_jobs(positions, self.problem.with_time_limit(seconds))
        series = ([each[n][0] for n in positions[path]] for path, each in runs.items())
        in_turn = filter(None, chain.from_iterable(zip_longest(*series)))
        slow = set()

        def is_wanted(job: RunJob) -> bool:
            return job.build.key not in slow

        for job, result in self.executor.run(in_turn, is_wanted):
            if result.outcome.verdict in TIMEOUTS:
                slow.add(job.build.key)
        return {path for path in runs if self._jobs[path].key in slow}

    def _run_jobs(
        self, paths: Collection[str], problem: PackageProblem
    ) -> dict[str, list[list[RunJob]]]:
        built = (path for path in paths if path in self.builds and not self.builds[path].failure)
        return {path: run_jobs(self._jobs[path], problem) for path in built}

    def _note(self, path: str, outcomes: Mapping[int, Outcome]) -> None:
        self._earlier.setdefault(path, {}).update(
            (position, each)
            for position, each in outcomes.items()
            if each.is_final and each.cpu_seconds is not None and each.verdict not in TIMEOUTS
        )


@contextlib.contextmanager
def open_jury_runs(problem: PackageProblem, host: Host, progress: Progress) -> Iterator[JuryRuns]:
    """Nothing is stored. Raises InputError if the problem's validator does not build."""
    with (
        open_store(None) as store,
        open_session([problem], host, store.cache, progress) as session,
        host.sandbox() as sandbox,
    ):
        pool = session.pool
        yield JuryRuns(problem, Worker(sandbox, pool.state), LocalExecutor(pool), progress)


def _after_a_timeout(count: int, failures: Failures) -> range:
    first = min((n for n, verdict in failures.items() if verdict in TIMEOUTS), default=count)
    return range(first + 1, count)


def _for_a_setter(built: Build) -> Build:
    if not (built.failure and built.unsettled):
        return built
    problem, key = built.unsettled
    return replace(built, failure=replace(built.failure, reason=f"{problem}; {_REMEDIES[key]}"))
