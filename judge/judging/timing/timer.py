"""Issues the timing rounds, and takes in their results in the same order."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from judge.files.tree import Digest
from judge.judging.progress import Progress
from judge.judging.timing.rounds import EntryTimes, RoundJob, TimedRun
from judge.judging.timing.schedule import Block, Costs, Field, Rivals, Schedule
from judge.judging.workers.jobs import RunJob
from judge.results import Outcome, Place
from judge.scoring.times import Times
from judge.store.runs import RoundNotes, TimedRounds

_MOST_DOUBTS = 3  # rounds of one entry that the host may spoil, before it is given up


class Timer:
    """Goes on from the `rounds` that there are. For one thread at a time.

    No timed run changes a score. Rounds that took long end late, so using them in the order that
    they end would hide an erratic entry's slow ones.
    """

    def __init__(
        self,
        jobs: Mapping[str, Mapping[int, RunJob]],
        rivals: Rivals,
        schedule: Schedule,
        rounds: TimedRounds,
        progress: Progress,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._rivals, self._schedule, self._rounds = rivals, schedule, rounds
        self._progress, self._clock = progress, clock
        self.lanes = 1
        self.times = Times(rounds.rounds)
        self.in_doubt: dict[str, tuple[int, Outcome]] = {}  # each with a puzzle's position
        self._scores = rivals.scores()
        outcomes = {
            each.name: each.outcomes for each in rivals.reports if each.name in self._scores
        }
        self._runs = {
            name: [TimedRun(jobs[name][n], outcome) for n, outcome in enumerate(own)]
            for name, own in outcomes.items()
        }
        alike = defaultdict[tuple[Digest, ...], list[str]](list)
        for name, runs in sorted(self._runs.items()):
            alike[tuple(run.job.key for run in runs)].append(name)
        self._twins = {names[0]: names for names in alike.values()}
        self._timed_as = {name: names[0] for names in alike.values() for name in names}
        # Stored rounds may have an entry whose tie a ruling has since ended.
        self._costs = Costs({each.name: each.outcomes for each in rivals.reports})
        for samples, notes in zip(rounds.rounds, rounds.notes, strict=True):
            self._costs.add(samples, notes)
        self._issued = Counter(name for each in rounds.notes for name in each.costs)
        self._doubts = Counter[str]()
        self._next_number = len(rounds.rounds)
        self._given_back: list[RoundJob] = []
        self._early: dict[int, tuple[Mapping[str, EntryTimes], Place]] = {}
        self._promised: list[list[str]] = []
        self._block: Block | None = None
        self._duels_lead = 0.0  # over races, in seconds
        self._deadline: float | None = None  # from the first extra round on
        self._last_taken = clock()
        due = (max(0, schedule.rounds - self._issued[n]) * len(self._runs[n]) for n in self._twins)
        if runs_due := sum(due):
            progress.begin("Timing", runs_due)

    @property
    def field(self) -> Field:
        return Field(
            scores=self._scores,
            times=self.times,
            issued=self._issued,
            taken=self._costs.rounds,
            wall_seconds=self._costs.seconds,
            timed_as=self._timed_as,
            lanes=self.lanes,
            sleepers=self._costs.sleepers,
            left_out=self._rounds.worse | self.in_doubt.keys(),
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

    def give_back(self, jobs: Sequence[RoundJob]) -> None:
        """They were not run, and are the next to be issued."""
        self._given_back += jobs

    def take(self, job: RoundJob, entries: Mapping[str, EntryTimes], place: Place) -> None:
        self._early[job.number] = entries, place
        while len(self.times.rounds) in self._early:
            self._use(*self._early.pop(len(self.times.rounds)))

    def _next_round(self, wait_seconds: float) -> RoundJob | None:
        """It begins after `wait_seconds`."""
        if self._given_back:
            return self._given_back.pop(0)
        field, number = self.field, self._next_number
        seed = f"{self._rounds.seed} {number}"
        if not self._promised and self._deadline is None:
            self._promised = self._schedule.promised_blocks(field, seed)
        names = self._promised.pop() if self._promised else self._extra_round(field, wait_seconds)
        if not names:
            return None
        self._next_number += 1
        self._issued.update(twin for name in names for twin in self._twins[name])
        return RoundJob(
            number=number,
            seed=seed,
            runs={name: self._runs[name] for name in names},
            slow=field.slow(names),
            seconds=field.seconds_for(names),
        )

    def _extra_round(self, field: Field, wait_seconds: float) -> list[str]:
        """Duels get half of the time, while there are any to be had."""
        if is_first := self._deadline is None:
            if self.is_waiting:
                return []
            self._deadline = self._clock() + self._schedule.budget_seconds - self._spent_seconds()
        left, block = (
            self._schedule.budget_seconds - self._spent_seconds() - wait_seconds,
            self._block,
        )
        if not (block and block.rounds > 0 and field.seconds_for(block.names) <= left):
            block = self._schedule.next_block(field, left, may_duel=self._duels_lead <= 0)
            if block is None and self._duels_lead > 0:
                block = self._schedule.next_block(field, left, may_duel=True)
        if block is None:
            return []
        if is_first:
            self._progress.begin("Timing close rivals", None)
        self._block, seconds = (
            block._replace(rounds=block.rounds - 1),
            field.seconds_for(block.names),
        )
        lead = self._duels_lead + (seconds if block.is_duel else -seconds)
        self._duels_lead = max(-seconds, lead)
        return block.names

    def _use(self, entries: Mapping[str, EntryTimes], place: Place) -> None:
        by_name = {twin: each for name, each in entries.items() for twin in self._twins[name]}
        worse = {name for name, each in by_name.items() if self._did_worse(name, each)}
        if worse - self._rounds.worse:
            self._block = None
        samples = {name: tuple(each.cpu_us) for name, each in by_name.items() if not each.failed}
        before, self._last_taken = self._last_taken, self._clock()
        costs = {name: (each.wall_seconds, each.idle_seconds) for name, each in by_name.items()}
        notes = RoundNotes(place=place, budget_seconds=self._spent_seconds(), costs=costs)
        self._rounds.add_round(samples, self._last_taken - before, worse, notes)
        self._costs.add(samples, notes)
        self.times.add(samples)

    def _did_worse(self, name: str, times: EntryTimes) -> bool:
        """A run that is in doubt only costs it that round."""
        for position, result in times.surprises.items():
            if not (outcome := result.outcome).is_final:
                self._doubts[name] += 1
                if self._doubts[name] >= min(_MOST_DOUBTS, self._schedule.rounds):
                    self.in_doubt[name], self._block = (position, outcome), None
            elif self._rivals.is_worse(outcome, self._runs[name][position].checked, position):
                if times.failed and name not in self._rounds.worse:
                    puzzle = self._rivals.puzzles[position].id
                    self._progress.note(
                        f"{name} failed {puzzle} when it was timed: {outcome.reason}"
                    )
                return True
        return False

    def _spent_seconds(self) -> float:
        """Of the budget."""
        if self._deadline is not None:
            return self._schedule.budget_seconds - (self._deadline - self._clock())
        return self._rounds.spent_seconds
