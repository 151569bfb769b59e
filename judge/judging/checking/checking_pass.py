"""The builds and the checking pass: what the store lacks is done on all cores, and stored."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from judge.files.tree import Digest
from judge.judging.progress import Progress
from judge.judging.workers.jobs import Attempt, BuildJob, Executor, RunJob
from judge.judging.workers.verdicts import TIMEOUTS, looks_stalled
from judge.judging.workers.worker import Worker
from judge.results import Outcome
from judge.store.cache import Build, Cache

_MAYBE_STALLED = "a busy machine may have held it up; the next run tries it again"


class CheckingPass:
    """Timeouts and faults of the host are tried again by `alone`, with nothing else running."""

    def __init__(self, alone: Worker, progress: Progress, *, reuse: bool) -> None:
        self._alone = alone
        self._cache = alone.state.cache
        self._progress = progress
        self._reuse = reuse
        self.builds: dict[Digest, Build] = {}
        self.outcomes: dict[Digest, Outcome] = {}
        self.counts: Counter[str] = Counter()  # by the fields of Work

    def build(self, jobs: Iterable[BuildJob], executor: Executor) -> None:
        wanted = {job.key: job for job in jobs if job.key not in self.builds}
        stored = self._cache.builds(wanted) if self._reuse else {}
        self.builds |= stored
        self._alone.state.programs |= {k: build for k, build in stored.items() if build.program}
        new = [job for key, job in wanted.items() if key not in stored]
        self.counts.update(builds=len(new), builds_reused=len(stored))

        def keep(job: BuildJob, build: Build) -> None:
            self.builds[job.key] = build
            self._cache.put_build(job.key, job.source, build)
            self._progress.advance()

        self._progress.begin("Building", len(new))
        doubtful = []
        for job, build in executor.build(new):
            if build.timed_out or build.is_our_fault:
                doubtful.append(job)
            else:
                keep(job, build)
        for job in doubtful:
            keep(job, self._alone.build(job))

    def check(self, jobs: Iterable[RunJob], executor: Executor) -> None:
        wanted = {job.key: job for job in jobs}
        stored = self._cache.outcomes(wanted) if self._reuse else {}
        self.outcomes |= stored
        new = [job for key, job in wanted.items() if key not in stored]
        self.counts.update(checks=len(new), checks_reused=len(stored))

        self._progress.begin("Checking", len(new))
        doubtful: dict[Digest, Attempt] = {}
        for job, attempt in executor.run(new):
            if attempt.is_doubtful:
                doubtful[job.key] = attempt
            else:
                self._keep(job, attempt)
            self._progress.advance()
        if doubtful:
            self._try_again([(job, doubtful[job.key]) for job in new if job.key in doubtful])

    def _try_again(self, doubtful: list[tuple[RunJob, Attempt]]) -> None:
        """Once a program has timed out alone too, its other timeouts are believed unless they look
        like a stall. Otherwise each endless entry would hold up all cores for ten more limits."""
        self._progress.begin("Trying again, alone", len(doubtful))
        too_slow: set[Digest] = set()
        for job, attempt in doubtful:
            is_believed = job.build.key in too_slow and attempt.outcome.verdict in TIMEOUTS
            if not is_believed or looks_stalled(attempt.outcome, job.limits):
                attempt = self._alone.run(job)
            if attempt.outcome.verdict in TIMEOUTS:
                too_slow.add(job.build.key)
            self._keep(job, attempt)
            self._progress.advance()

    def _keep(self, job: RunJob, attempt: Attempt) -> None:
        self.outcomes[job.key] = record(self._cache, job, attempt.outcome, attempt.output)


def record(cache: Cache, job: RunJob, outcome: Outcome, output: bytes) -> Outcome:
    """Store an outcome that counts, unless a quiet machine might give another."""
    if looks_stalled(outcome, job.limits):
        return replace(outcome, warnings=(*outcome.warnings, _MAYBE_STALLED))
    return cache.put_outcome(job.key, outcome, output)
