"""Issues the timing rounds, and takes in their results in the same order."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from judge.judging.progress import Progress
from judge.judging.timing.rounds import EntryTimes, RoundJob, TimedRun
from judge.judging.timing.schedule import Costs, Field, Rivals, Schedule
from judge.judging.workers.jobs import RunJob, RunResult
from judge.results import Outcome, Place
from judge.scoring.times import Times
from judge.store.cache import Cache
from judge.store.runs import RoundNotes, TimedRounds

FAILED_WHEN_TIMED = "it passed when it was checked, but failed in a timed run"


class Timer:
    """Goes on from the `rounds` that there are. For one thread at a time.

    A run that fails is written into `outcomes`; no other changes a score. Rounds that took long end
    late, so using them in the order that they end would hide an erratic entry's slow ones.
    """

    def __init__(
        self,
        jobs: Mapping[str, Mapping[int, RunJob]],
        outcomes: Mapping[str, list[Outcome]],
        rivals: Rivals,
        schedule: Schedule,
        rounds: TimedRounds,
        cache: Cache,
        progress: Progress,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._jobs, self._outcomes, self._rivals = jobs, outcomes, rivals
        self._schedule, self._rounds, self._cache = schedule, rounds, cache
        self._progress, self._clock = progress, clock
        self._scores = rivals.scores()
        self._runs = {
            name: [TimedRun(jobs[name][n], outcome) for n, outcome in enumerate(outcomes[name])]
            for name in outcomes
            if all(outcome.accepted for outcome in outcomes[name])
        }
        self._costs = Costs(outcomes)
        for samples, notes in zip(rounds.rounds, rounds.notes, strict=True):
            self._costs.add(samples, notes)
        self.times = Times(rounds.rounds)
        self._issued = Counter(name for each in rounds.rounds for name in each)
        self._next_number = len(rounds.rounds)
        self._given_back: list[RoundJob] = []
        self._early: dict[int, tuple[Mapping[str, EntryTimes], Place]] = {}
        self._rivals_now, self._rounds_to_next_look = list[str](), 0
        self._deadline: float | None = None  # from the first extra round on
        self._last_taken = clock()
        if (left := schedule.rounds - self._next_number) > 0 and self._scores:
            progress.begin("Timing", left * sum(len(self._runs[name]) for name in self._scores))

    @property
    def field(self) -> Field:
        return Field(
            scores=self._scores,
            times=self.times,
            issued=self._issued,
            wall_seconds=self._costs.seconds,
            sleepers=self._costs.sleepers,
            worse=self._rounds.worse,
        )

    @property
    def is_waiting(self) -> bool:
        """For a round, whose result may call for more."""
        return self._next_number > len(self.times.rounds)

    def issue(self, least_seconds: float = 0) -> list[RoundJob]:
        """The next round, and after it as many as fill that time. Perhaps none."""
        jobs, seconds = list[RoundJob](), 0.0
        while (not jobs or seconds < least_seconds) and (job := self._next_round(seconds)):
            jobs.append(job)
            seconds += job.seconds
        return jobs

    def _next_round(self, wait_seconds: float) -> RoundJob | None:
        """It begins after `wait_seconds`."""
        if self._given_back:
            return self._given_back.pop(0)
        field, number = self.field, self._next_number
        promised = self._schedule.promised_round(field, number)
        if not (names := promised or self._extra_round(field, wait_seconds)):
            return None
        self._next_number += 1
        self._issued.update(names)
        runs = {name: self._runs[name] for name in names}
        seed = f"{self._rounds.seed} {number}"
        return RoundJob(
            number=number,
            seed=seed,
            runs=runs,
            slow=field.slow(names),
            seconds=field.seconds_for(names),
        )

    def give_back(self, jobs: Sequence[RoundJob]) -> None:
        """They were not run, and are the next to be issued."""
        self._given_back += jobs

    def take(self, job: RoundJob, entries: Mapping[str, EntryTimes], place: Place) -> None:
        self._early[job.number] = entries, place
        while len(self.times.rounds) in self._early:
            self._use(*self._early.pop(len(self.times.rounds)))

    def _extra_round(self, field: Field, wait_seconds: float) -> list[str]:
        if self._deadline is None:
            if self.is_waiting:
                return []
            self._deadline = self._clock() + self._schedule.budget_seconds - self._spent_seconds()
            if self._schedule.extra_rounds(field, self._deadline - self._clock())[0]:
                self._progress.begin("Timing close rivals", None)
        left = self._deadline - self._clock() - wait_seconds
        if self._rounds_to_next_look <= 0 or field.seconds_for(self._rivals_now) > left:
            self._rivals_now, self._rounds_to_next_look = self._schedule.extra_rounds(field, left)
        self._rounds_to_next_look -= 1
        return self._rivals_now

    def _use(self, entries: Mapping[str, EntryTimes], place: Place) -> None:
        worse = set()
        for name, times in entries.items():
            for puzzle, result in times.surprises.items():
                run = self._runs[name][puzzle]
                if result.outcome.score is None:
                    self._fail(run.job, result)
                elif self._rivals.is_worse(result.outcome, run.checked, puzzle):
                    worse.add(name)
        if worse - self._rounds.worse:
            self._rounds_to_next_look = 0
        samples = {n: tuple(times.cpu_us) for n, times in entries.items() if n in self._scores}
        before, self._last_taken = self._last_taken, self._clock()
        costs = {name: (each.wall_seconds, each.idle_seconds) for name, each in entries.items()}
        notes = RoundNotes(place=place, budget_seconds=self._spent_seconds(), costs=costs)
        self._rounds.add_round(samples, self._last_taken - before, worse, notes)
        self._costs.add(samples, notes)
        self.times.add(samples)

    def _spent_seconds(self) -> float:
        """Of the budget."""
        if self._deadline is not None:
            return self._schedule.budget_seconds - (self._deadline - self._clock())
        return self._rounds.notes[-1].budget_seconds if self._rounds.notes else 0

    def _fail(self, job: RunJob, result: RunResult) -> None:
        """It takes the place of the first attempt, for every entry that has this source."""
        outcome = result.outcome
        if outcome.is_final:
            outcome = replace(outcome, warnings=(*outcome.warnings, FAILED_WHEN_TIMED), varied=True)
        outcome = self._cache.put_outcome(job.key, outcome, result.output)
        for name, jobs in self._jobs.items():
            for puzzle, each in jobs.items():
                # Rounds run side by side, and a later one's doubt must not undo a verdict.
                may_change = outcome.is_final or self._outcomes[name][puzzle].accepted
                if each.key == job.key and may_change:
                    self._outcomes[name][puzzle] = outcome
        self._scores = self._rivals.scores()
        self._rounds_to_next_look = 0
