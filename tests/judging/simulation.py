"""Contests on made-up samples, played through the real schedule and ranking."""

import math
import random
from collections import defaultdict
from itertools import pairwise
from types import SimpleNamespace

from judge.judging.progress import Progress
from judge.judging.timing.rounds import EntryTimes
from judge.judging.timing.schedule import Schedule
from judge.judging.timing.timer import Timer
from judge.judging.timing.warnings import timing_warnings
from judge.results import EntryReport, Method, Outcome, Place, ProblemMethod, Verdict
from judge.sandbox.base import Accounting
from judge.scoring.ranking import ranks
from judge.scoring.times import Times
from tests.judging.scripted import jobs_of


def method(tie_break="adaptive", margin=0.01, sequential=True, objective="min"):
    return Method(
        objective=objective,
        problems=(ProblemMethod(objective=objective),),
        tie_break=tie_break,
        margin=margin,
        sequential=sequential,
    )


def times_of(**totals):
    """From each entry's totals by round, with None where it sat one out."""
    rounds = defaultdict(dict)
    for name, values in totals.items():
        for index, value in enumerate(values):
            if value is not None:
                rounds[index][name] = (value,)
    return Times(rounds[index] for index in sorted(rounds))


class Machine:
    """Its pace wanders by about 11% a round, and now and then a run takes up to twice as long."""

    def __init__(self, seed, noise=0.05, outliers=0.01, copy_luck=0.0, puzzles=4):
        self.dice = random.Random(seed)
        self.noise, self.outliers, self.copy_luck = noise, outliers, copy_luck
        self.puzzles = puzzles
        self.drift = 0.0

    def round(self, costs):
        dice = self.dice
        self.drift = 0.9 * self.drift + dice.gauss(0, 0.05)
        samples = {}
        for name, cost in costs.items():
            cost = cost(dice) if callable(cost) else cost
            level = self.drift + dice.gauss(0, self.copy_luck)
            samples[name] = tuple(
                round(cost * math.exp(level + dice.gauss(0, self.noise)) * self._spike())
                for _ in range(self.puzzles)
            )
        return samples

    def _spike(self):
        return self.dice.uniform(1, 2) if self.dice.random() < self.outliers else 1


class Exact:
    """An entry's cost is all there is to its time."""

    def __init__(self, seed):
        self.dice = random.Random(seed)

    def round(self, costs):
        return {name: (round(cost(self.dice)),) for name, cost in costs.items()}


def play(costs, machine, rules=None, *, scores=None, max_rounds=200, budget=math.inf, **options):
    """Returns the ranks and the times. An entry that sleeps takes 2 s more for a round."""
    contest = Played(
        costs, machine, rules or method(), scores or dict.fromkeys(costs, 0), **options
    )
    return contest.time(budget, max_rounds), contest.timer.times


class Played:
    """Through the real timer, on lanes that take turns."""

    def __init__(self, costs, machine, rules, scores, sleepers=(), lanes=1):
        self.costs, self.machine, self.rules, self.scores = costs, machine, rules, scores
        self.sleepers, self.lanes, self.now = sleepers, lanes, 0.0
        self.rounds = SimpleNamespace(seed=0, rounds=[], notes=[], worse=set(), spent_seconds=0)
        self.rounds.add_round = lambda samples, _, __, notes: (
            self.rounds.rounds.append(samples),
            self.rounds.notes.append(notes),
        )

    def time(self, budget, max_rounds=10_000):
        """It goes on from any rounds that it has."""
        checked = self.machine.round(self.costs)
        reports = [
            EntryReport(
                name=name, outcomes=tuple(self._outcome(name, us, len(each)) for us in each)
            )
            for name, each in checked.items()
        ]
        jobs = {n: dict(enumerate(jobs_of(f"{n} ", len(each)))) for n, each in checked.items()}
        rivals = SimpleNamespace(reports=reports, scores=lambda: self.scores)
        schedule = Schedule(self.rules, 5, max_rounds, min(budget, 1e9))
        timer = self.timer = Timer(
            jobs, rivals, schedule, self.rounds, Progress(), lambda: self.now
        )
        timer.lanes = self.lanes
        while batch := [job for _ in range(self.lanes) for job in timer.issue()]:
            ran = [self._run(job) for job in batch]
            self.now += max(sum(e.wall_seconds for e in each.values()) for each in ran)
            for job, entries in zip(batch, ran, strict=True):
                timer.take(job, entries, Place(core=0))
        self.warnings = list(timing_warnings(Accounting.CGROUP, None, schedule, timer.field))
        return list(ranks(self.scores, timer.times, self.rules, sleepers=timer.field.sleepers))

    def _outcome(self, name, us, puzzles):
        wall = 2 / puzzles if name in self.sleepers else us / 1e6
        return Outcome(verdict=Verdict.ACCEPTED, score=0, cpu_seconds=us / 1e6, wall_seconds=wall)

    def _run(self, job):
        samples = self.machine.round({name: self.costs[name] for name in job.runs})
        return {
            name: EntryTimes(cpu_us=list(us), wall_seconds=idle + sum(us) / 1e6, idle_seconds=idle)
            for name, us in samples.items()
            for idle in [2 * (name in self.sleepers)]
        }


def contests(costs, *budgets, count=40, noise=0.115):
    """With the defaults. A Python entry takes 27 ms a run, with about 4% of noise in a round."""
    for seed in range(count):
        machine = Machine(seed, noise=noise, puzzles=10)
        contest = Played(costs, machine, method(margin=0.001), dict.fromkeys(costs, 0))
        yield [contest.time(budget) for budget in budgets][-1]


def copies(name, count, cost):
    return {f"{name}-{n}": cost for n in range(count)}


def pairs(count, factor, cost=27_000):
    """Of copies, each pair dearer than the last."""
    return {f"{step}-{n}": cost * factor**step for step in range(count) for n in range(2)}


def parts_copies(ranks):
    kinds = [{name.partition("-")[0] for name in rank} for rank in ranks]
    return sum(map(len, kinds)) > len(set().union(*kinds))


def puts_a_leader_behind(ranks, costs):
    """An entry ranks below another rank, although none in that is really quicker."""
    best = [min(map(costs.get, rank)) for rank in ranks]
    return any(later <= earlier for earlier, later in pairwise(best))


HUNDRED = copies("tuned", 10, 400) | copies("plain", 40, 7900)
HUNDRED |= copies("python", 30, 35_600) | copies("java", 20, 181_000)
