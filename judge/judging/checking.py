"""The checking pass: every program on every puzzle, on all cores."""

from collections.abc import Sequence

from judge.files.tree import Digest
from judge.judging.jobs import Attempt, Executor, RunJob
from judge.judging.progress import Progress
from judge.judging.verdicts import TIMEOUTS, looks_stalled
from judge.judging.worker import Worker
from judge.results import Outcome, Verdict
from judge.store.cache import Cache


def check_all(
    jobs: Sequence[RunJob], executor: Executor, alone: Worker, cache: Cache, progress: Progress
) -> dict[Digest, Outcome]:
    """Timeouts and faults of the host are tried again, with nothing else running.

    Once a program has timed out alone too, its other timeouts are believed unless they look like
    a stall. Otherwise each endless entry would hold up all cores for ten more limits.
    """
    outcomes: dict[Digest, Outcome] = {}
    doubtful: dict[Digest, Attempt] = {}

    def keep(job: RunJob, attempt: Attempt) -> None:
        outcomes[job.key] = cache.put_outcome(job.key, attempt.outcome, attempt.output)

    progress.begin("Checking", len(jobs))
    for job, attempt in executor.run(jobs):
        if is_doubtful(attempt.outcome):
            doubtful[job.key] = attempt
        else:
            keep(job, attempt)
        progress.advance()

    if doubtful:
        progress.begin("Trying again, alone", len(doubtful))
    too_slow: set[Digest] = set()
    for job in (job for job in jobs if job.key in doubtful):
        attempt = doubtful[job.key]
        is_believed = job.program in too_slow and attempt.outcome.verdict in TIMEOUTS
        if not is_believed or looks_stalled(attempt.outcome, job.limits):
            attempt = alone.run(job)
        if attempt.outcome.verdict in TIMEOUTS:
            too_slow.add(job.program)
        keep(job, attempt)
        progress.advance()
    return outcomes


def is_doubtful(outcome: Outcome) -> bool:
    return outcome.verdict in TIMEOUTS or outcome.verdict is Verdict.JUDGE_ERROR
