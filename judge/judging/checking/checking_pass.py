"""The builds and the checking pass: what the store lacks is done on all cores, and stored."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from msgspec.structs import replace

from judge.files.tree import Digest, digest_of
from judge.judging.checking.joint_builds import share_of
from judge.judging.progress import Progress
from judge.judging.workers.jobs import BuildJob, Executor, RunJob, RunResult
from judge.judging.workers.pool import LocalExecutor
from judge.judging.workers.verdicts import TIMEOUTS
from judge.results import Outcome, Verdict
from judge.scoring.grading import Failures
from judge.store.cache import Build


class _Series:
    def __init__(
        self, jobs: Sequence[Sequence[RunJob]], skipped: Callable[[Failures], Collection[int]]
    ) -> None:
        self.positions = defaultdict[Digest, list[int]](list)  # a package may repeat a puzzle
        for position, attempts in enumerate(jobs):
            for job in attempts:
                self.positions[job.key].append(position)
        self._rule = skipped
        self._failures: dict[Digest, Verdict] = {}
        self._skipped: Collection[int] = ()

    def note(self, key: Digest, failure: Verdict | None) -> None:
        if self._failures.pop(key, None) or failure:
            self._failures |= {key: failure} if failure else {}
            failures = self._failures.items()
            self._skipped = self._rule({n: v for k, v in failures for n in self.positions[k]})

    def wants(self, key: Digest) -> bool:
        return any(position not in self._skipped for position in self.positions[key])


class Stops:
    """Which runs are not needed, because an earlier one of the same program has failed.

    Any thread may ask whether a job is wanted. One in no series always is.
    """

    def __init__(self) -> None:
        self._series = defaultdict[Digest, list[_Series]](list)

    def add(
        self, jobs: Sequence[Sequence[RunJob]], skipped: Callable[[Failures], Collection[int]]
    ) -> None:
        """`jobs` has each puzzle's attempts, and `skipped` gives positions among them."""
        series = _Series(jobs, skipped)
        for key in series.positions:
            self._series[key].append(series)

    def note(self, job: RunJob, outcome: Outcome | None) -> None:
        """In place of what was noted of the job before."""
        for series in self._series.get(job.key, ()):
            series.note(job.key, outcome.verdict if outcome and not outcome.accepted else None)

    def is_wanted(self, job: RunJob) -> bool:
        series = self._series.get(job.key)
        return not series or any(each.wants(job.key) for each in series)


class CheckingPass:
    """Timeouts and faults of the host are tried again by `local`, once all else is done."""

    def __init__(self, local: LocalExecutor, progress: Progress) -> None:
        self._local, self._cache, self._progress = local, local.state.cache, progress
        self.builds: dict[Digest, Build] = {}
        self.outcomes: dict[Digest, Outcome] = {}
        self.counts: Counter[str] = Counter()  # by the fields of Work
        self.redo: set[Digest] = set()  # the builds whose jobs are done anew, whatever is stored

    def build(self, jobs: Iterable[BuildJob], executor: Executor) -> None:
        wanted = {job.key: job for job in jobs if job.key not in self.builds}
        self._cache.forget([key for key in wanted if key in self.redo])
        stored = self._cache.builds(wanted)
        self.builds |= stored
        self._local.state.programs |= {k: each for k, each in stored.items() if each.program}
        new = [job for key, job in wanted.items() if key not in stored]
        self.counts.update(builds=len(new), builds_reused=len(stored))

        def keep(job: BuildJob, build: Build) -> None:
            self.builds[job.key] = build
            self._cache.put_build(job.key, job.source, build)
            self._progress.advance()

        self._progress.begin("Building", len(new))
        if executor is self._local:
            self._local.state.expect(new)
        retries = []
        for job, build in executor.build(new):
            if build.timed_out or not build.is_final:
                retries.append(job)
            else:
                keep(job, build)
        for job in retries:
            keep(job, self._local.build_one(job))

    def from_joint(self, job: BuildJob, joint: BuildJob) -> BuildJob:
        """The job under the key of its share of a joint build, or as it is if it has none."""
        if (build := share_of(self.builds[joint.key], job, self._cache)) is None:
            return job
        job = replace(job, key=digest_of(job.key, joint.key))
        self.builds[job.key] = self._local.state.programs[job.key] = build
        self._cache.put_build(job.key, job.source, build)
        return job

    def check(self, jobs: Iterable[RunJob], executor: Executor, stops: Stops) -> None:
        """Afterwards each job has an outcome, unless `stops` does not want it."""
        wanted = {job.key: job for job in jobs}
        redone = [
            job
            for job in wanted.values()
            if job.build.key in self.redo and job.key not in self.outcomes
        ]
        self._cache.forget([key for job in redone for key in (job.key, _unconfirmed(job))])
        self.outcomes |= self._cache.outcomes(wanted)
        for key in (known := wanted.keys() & self.outcomes.keys()):
            stops.note(wanted[key], self.outcomes[key])
        self.counts.update(checks_reused=len(known))
        # A timeout that the second try overturns has stopped runs that are needed after all.
        while undecided := [
            job for key, job in wanted.items() if key not in self.outcomes and stops.is_wanted(job)
        ]:
            if retries := self._first_tries(undecided, executor, stops):
                done = [job for key, job in wanted.items() if key in self.outcomes]
                too_slow = {job.build.key for job in done if _is_timeout(self.outcomes[job.key])}
                again = [(job, retries[job.key]) for job in undecided if job.key in retries]
                self._retry(again, too_slow, stops)

    def check_alone(self, job: RunJob, stops: Stops) -> None:
        """Straight to the second try, for a job that has timed out under another limit or would
        have. If the host may have spoiled this one, `check` still has it to do."""
        if job.key not in self.outcomes and stops.is_wanted(job):
            result = self._local.run_one(job)
            if _is_timeout(result.outcome) or not result.needs_retry:
                self._keep(job, result)

    def _first_tries(
        self, jobs: Sequence[RunJob], executor: Executor, stops: Stops
    ) -> dict[Digest, RunResult]:
        """Returns the results that need a second."""
        retries = self._unconfirmed_timeouts(jobs)
        new = [job for job in jobs if job.key not in retries]
        self.counts.update(checks_reused=len(retries))
        self._progress.begin("Checking", len(new))
        for job, result in executor.run(new, stops.is_wanted):
            stops.note(job, result.outcome)
            self.counts["checks"] += 1
            if not result.needs_retry:
                self._keep(job, result)
            else:
                retries[job.key] = RunResult(result.outcome)  # a timeout has no output to keep
                if _is_timeout(result.outcome):  # slow to find, so it must outlast an interruption
                    self._cache.put_outcome(_unconfirmed(job), result.outcome, result.output)
            self._progress.advance()
        return retries

    def _unconfirmed_timeouts(self, jobs: Iterable[RunJob]) -> dict[Digest, RunResult]:
        """Those that an interrupted run found, and had yet to try again."""
        keys = {_unconfirmed(job): job.key for job in jobs}
        return {keys[key]: RunResult(each) for key, each in self._cache.outcomes(keys).items()}

    def _retry(
        self, retries: list[tuple[RunJob, RunResult]], too_slow: set[Digest], stops: Stops
    ) -> None:
        """Once a program has timed out alone too, its other timeouts are believed unless the host
        held it up. Otherwise each endless entry would hold the machine for ten more limits."""
        self._progress.begin("Trying again, alone", len(retries))
        for job, result in retries:
            if not stops.is_wanted(job):
                stops.note(job, None)
                continue
            if not (job.build.key in too_slow and _is_timeout(result.outcome)):
                result = self._local.run_one(job)
            if _is_timeout(result.outcome):
                too_slow.add(job.build.key)
            stops.note(job, result.outcome)
            self._keep(job, result)
            self._cache.forget([_unconfirmed(job)])
            self._progress.advance()

    def _keep(self, job: RunJob, result: RunResult) -> None:
        self.outcomes[job.key] = self._cache.put_outcome(job.key, result.outcome, result.output)


def _is_timeout(outcome: Outcome) -> bool:
    """And not one that the host may have caused by holding the program up."""
    return outcome.verdict in TIMEOUTS and outcome.is_final


def _unconfirmed(job: RunJob) -> Digest:
    return digest_of(job.key, "unconfirmed")
