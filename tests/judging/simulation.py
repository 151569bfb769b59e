"""Contests on made-up samples, played through the real schedule and ranking."""

import math
import random
from collections import Counter, defaultdict

from msgspec.structs import replace

from judge.judging.timing.schedule import Field, Schedule
from judge.results import LEAST_ROUNDS, Method, ProblemMethod
from judge.scoring.ranking import ranks
from judge.scoring.times import Times


def method(tie_break="adaptive", margin=0.01, sequential=True, objective="min"):
    return Method(
        objective=objective,
        problems=(ProblemMethod(objective=objective),),
        tie_break=tie_break,
        margin=margin,
        sequential=sequential,
        least_rounds=LEAST_ROUNDS if sequential else 0,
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


def play(
    costs, machine, rules=None, *, scores=None, max_rounds=200, extra_rounds=math.inf, sleepers=()
):
    """A round of an entry takes as long as its last did, or two seconds if it sleeps."""
    rules = rules or method()
    rules = replace(rules, least_rounds=min(rules.least_rounds, max_rounds))
    scores = scores or dict.fromkeys(costs, 0)
    schedule, times = Schedule(rules, 5, max_rounds, math.inf), Times()
    issued, seconds = Counter(), dict.fromkeys(costs, 0)
    field = Field(
        scores=scores, times=times, issued=issued, wall_seconds=seconds, sleepers=sleepers
    )

    def run(names):
        times.add(samples := machine.round({name: costs[name] for name in names}))
        issued.update(names)
        seconds.update({n: 2 if n in sleepers else sum(each) / 1e6 for n, each in samples.items()})

    while names := schedule.promised_round(field, len(times.rounds)):
        run(names)
    while extra_rounds and (plan := schedule.extra_rounds(field))[0]:
        for _ in range(min(plan[1], extra_rounds)):
            run(plan[0])
            extra_rounds -= 1
    return list(ranks(scores, times, rules)), times
