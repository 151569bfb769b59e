"""Which runs are not needed, because an earlier one of the same program has failed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from judge.files.tree import Digest
from judge.judging.workers.jobs import RunJob
from judge.results import Outcome, Verdict
from judge.scoring.grading import Failures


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
    """Any thread may ask whether a job is wanted. One in no series always is."""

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
