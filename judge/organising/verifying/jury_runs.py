"""Running a package's own submissions, by the same jobs as any entry."""

import contextlib
import dataclasses
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, zip_longest

from msgspec.structs import replace

from judge.contest.model import PackageProblem
from judge.contest.package.languages import IN_PYTHON_2, shows_python_2
from judge.contest.package.submissions import JurySubmission
from judge.contest.settings import RunLimits
from judge.entries.errors import BuildError
from judge.errors import HostError
from judge.judging.checking.checking_pass import CheckingPass, Stops
from judge.judging.checking.plans import build_job, run_jobs
from judge.judging.progress import Progress
from judge.judging.session import counted_outcomes, open_session
from judge.judging.workers.jobs import BuildJob, RunJob
from judge.judging.workers.pool import LocalExecutor, Pool
from judge.judging.workers.verdicts import TIMEOUTS
from judge.judging.workers.worker import Worker, refusal
from judge.results import Outcome, Verdict
from judge.sandbox.host import Host
from judge.scoring.grading import Failures, skipped, unstopped
from judge.store.cache import Build
from judge.store.database import open_store

GENEROUS_SECONDS = 60.0  # for a run from which the time limit is derived
_BEYOND_DOUBT = 2  # times the limit, in CPU time: more than a busy core beside it explains

# What a package has in place of each key of entry.yaml
_REMEDIES = {
    "main": "keep one, or name it as entrypoint in submissions.yaml",
    "language": "give the language in submissions.yaml",
    "run": "add a script called run",
}


class JuryRuns:
    """Submissions are known by their paths."""

    def __init__(
        self, problem: PackageProblem, worker: Worker, pool: Pool, progress: Progress
    ) -> None:
        self.problem, self.worker, self.executor = problem, worker, LocalExecutor(pool)
        self._cores, self._progress = pool.size, progress
        self._checking = CheckingPass(self.executor, progress)
        self._jobs: dict[str, BuildJob] = {}
        self._earlier = defaultdict[str, list[tuple[int, Outcome]]](list)  # under any limits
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

    def seek_timeouts(
        self, positions: Mapping[str, Sequence[int]], seconds: float, with_margin: float
    ) -> None:
        """Runs submissions where a timeout is expected, with a limit so long that one run serves
        as the first try, the second, and the test of the margin.

        A submission has only one core unless there are spare ones, since a run that is begun
        beside a timeout is likely to be as long, and of no use.
        """
        problem = self.problem.with_time_limit(max(with_margin, _BEYOND_DOUBT * seconds))
        if not (jobs := self._run_jobs(positions, problem)):
            return
        waiting, ended = {path: iter(positions[path]) for path in jobs}, set()

        def follow(worker: Worker, path: str) -> dict[int, Outcome]:
            found = {}
            while path not in ended and (n := next(waiting[path], None)) is not None:
                result = worker.run(jobs[path][n][0])
                outcome = result.outcome
                fails_in_time = not outcome.accepted and (outcome.cpu_seconds or 0) <= seconds
                if fails_in_time or result.needs_retry:
                    ended.add(path)
                if outcome.verdict in TIMEOUTS or not result.needs_retry:
                    found[n] = outcome
            return found

        lanes = list(jobs) * max(1, self._cores // len(jobs))
        self._progress.begin("Checking those that must be too slow", len(lanes))
        for path, found in self.executor.map(follow, lanes):
            self._note(path, found)
            self._progress.advance()

    def outcomes(
        self, paths: Collection[str], seconds: float, *, every_case: bool
    ) -> dict[str, list[Outcome]]:
        """With `every_case`, only a group whose required groups failed is skipped."""
        problem, stops = self.problem.with_time_limit(seconds), Stops()
        grading = unstopped(problem.grading) if every_case else problem.grading
        problem = dataclasses.replace(problem, grading=grading)
        jobs, known, left = self._run_jobs(paths, problem), self._checking.outcomes, []
        for path, runs in jobs.items():
            stops.add(runs, partial(skipped, grading))
            left += self._settle_from_earlier(path, runs, problem.settings.limits, stops)
        self._checking.check(left, self.executor, stops)
        found = {path: counted_outcomes(problem, runs, known) for path, runs in jobs.items()}
        for path, outcomes in found.items():
            self._note(path, dict(enumerate(outcomes)))
        failed = {path: self.builds[path].failure for path in paths}
        return found | {
            path: [each] * len(problem.puzzles) for path, each in failed.items() if each
        }

    def too_slow_at(self, positions: Mapping[str, Sequence[int]], seconds: float) -> set[str]:
        """The submissions that time out on any of their positions, which are tried in order."""
        problem = self.problem.with_time_limit(seconds)
        runs, slow, series = self._run_jobs(positions, problem), set(), []
        for path, each in runs.items():
            if self._stopped_after(path, seconds).keys() & positions[path]:
                slow.add(self._jobs[path].key)
            in_time = self._in_time(path, problem.settings.limits)
            series.append([each[n][0] for n in positions[path] if n not in in_time])
        in_turn = filter(None, chain.from_iterable(zip_longest(*series)))

        def is_wanted(job: RunJob) -> bool:
            return job.build.key not in slow

        for job, result in self.executor.run(in_turn, is_wanted):
            if result.outcome.verdict in TIMEOUTS:
                slow.add(job.build.key)
        return {path for path in runs if self._jobs[path].key in slow}

    def _settle_from_earlier(
        self, path: str, runs: Sequence[Sequence[RunJob]], limits: RunLimits, stops: Stops
    ) -> list[RunJob]:
        """Returns the jobs for the checking pass. Timeouts that are beyond doubt are not among
        them: it would take those for ones found alone, and spare the others their second try."""
        known, in_time = self._checking.outcomes, self._in_time(path, limits)
        far_over = self._stopped_after(path, _BEYOND_DOUBT * limits.cpu_seconds)
        reason = f"it went over its limit of {limits.cpu_seconds:g} s of CPU time"
        settled = {n: replace(each, reason=reason) for n, each in far_over.items()} | in_time
        for position, outcome in settled.items():
            job = runs[position][0]
            stops.note(job, known.setdefault(job.key, outcome))
        # The first that was slow before is likely to time out, and then only a try alone counts.
        if slow := {n for n, _ in self._earlier[path]} - in_time.keys():
            self._checking.check_alone(runs[min(slow)][0], stops)
        believed = {runs[n][0].key for n in far_over}
        return [job for attempts in runs for job in attempts if job.key not in believed]

    def _in_time(self, path: str, limits: RunLimits) -> dict[int, Outcome]:
        """The earlier runs that would have ended as they did under these limits too."""
        return {
            position: each
            for position, each in self._earlier[path]
            if each.verdict not in TIMEOUTS
            and (each.cpu_seconds or 0) <= limits.cpu_seconds
            and (each.wall_seconds or 0) <= limits.wall_seconds
        }

    def _stopped_after(self, path: str, seconds: float) -> dict[int, Outcome]:
        """The earlier runs that ran out of CPU time after at least so much."""
        return {
            position: each
            for position, each in self._earlier[path]
            if each.verdict is Verdict.CPU_LIMIT and (each.cpu_seconds or 0) >= seconds
        }

    def _run_jobs(
        self, paths: Collection[str], problem: PackageProblem
    ) -> dict[str, list[list[RunJob]]]:
        built = (path for path in paths if path in self.builds and not self.builds[path].failure)
        return {path: run_jobs(self._jobs[path], problem) for path in built}

    def _note(self, path: str, outcomes: Mapping[int, Outcome]) -> None:
        self._earlier[path] += (
            (position, each)
            for position, each in outcomes.items()
            if each.is_final and each.cpu_seconds is not None
        )


@contextlib.contextmanager
def open_jury_runs(problem: PackageProblem, host: Host, progress: Progress) -> Iterator[JuryRuns]:
    """Nothing is stored. Raises InputError if the problem's validator does not build."""
    with (
        open_store(None) as store,
        open_session([problem], host, store.cache, progress) as session,
        host.sandbox() as sandbox,
    ):
        yield JuryRuns(problem, Worker(sandbox, session.pool.state), session.pool, progress)


def _after_a_timeout(count: int, failures: Failures) -> range:
    first = min((n for n, verdict in failures.items() if verdict in TIMEOUTS), default=count)
    return range(first + 1, count)


def _for_a_setter(built: Build) -> Build:
    if not (built.failure and built.unsettled):
        return built
    problem, key = built.unsettled
    return replace(built, failure=replace(built.failure, reason=f"{problem}; {_REMEDIES[key]}"))
