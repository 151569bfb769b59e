"""What a reader of the times should know about how they were taken."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

from judge.contest.settings import MOST_SECONDS
from judge.judging.timing.schedule import Duel, Field, Schedule
from judge.sandbox.base import Accounting
from judge.scoring.statistics import mean_interval
from judge.scoring.times import Times

_FEWEST_ROUNDS = 5
_ALIKE = 1.25  # programs further apart than this respond to the machine's drift differently


class CopySpread(NamedTuple):
    """The standard deviation of one copy's time, as a fraction."""

    estimate: float
    at_least: float  # with 97.5% confidence


def copy_spread(names: Sequence[str], times: Times) -> CopySpread | None:
    """How far copies of one program differ: our own bias, measured from the contest's samples.

    An entry is copied anew for each round. The luck of a copy shifts all of that round's runs
    alike, whereas noise strikes each run apart. So the luck is what the two halves of a round have
    in common.

    None unless two entries of like speed shared enough rounds, of two puzzles or more.
    """
    timed = sorted((name for name in names if times.count(name)), key=times.seconds)
    products: list[float] = []
    while len(timed) > 1:
        name = timed.pop(0)
        if times.seconds(timed[0]) <= times.seconds(name) * _ALIKE:
            products += _shared_by_halves(name, timed.pop(0), times)
    if not products:
        return None
    low = mean_interval(products).low
    return CopySpread(math.sqrt(max(0.0, fmean(products))), math.sqrt(max(0.0, low)))


def _shared_by_halves(name: str, rival: str, times: Times) -> Iterator[float]:
    """One estimate of the variance a round. Taking the ratio to a rival removes the drift."""
    pairs = [(each[name], each[rival]) for each in times.rounds if name in each and rival in each]
    if len(pairs) < _FEWEST_ROUNDS or len(pairs[0][0]) < 2:
        return
    first, second = (
        [
            math.log(max(1, sum(ours[half::2])) / max(1, sum(theirs[half::2])))
            for ours, theirs in pairs
        ]
        for half in (0, 1)
    )
    first_mean, second_mean = fmean(first), fmean(second)
    unbiased = len(pairs) / (len(pairs) - 1)
    for one, other in zip(first, second, strict=True):
        yield (one - first_mean) * (other - second_mean) * unbiased / 2  # two copies share it


def timing_warnings(
    accounting: Accounting, spread: CopySpread | None, schedule: Schedule, field: Field
) -> Iterator[tuple[str, str]]:
    """Each with its remedy, if it has one."""
    if accounting is Accounting.WALL:
        yield (
            "this host offers neither a cgroup nor ptrace, so every run is charged its wall time",
            "",
        )
    if accounting is Accounting.WAIT:
        yield (
            "there is no sandbox: entries could read the puzzles, change the host's files and "
            "hide CPU time",
            "",
        )
    if spread and spread.at_least > schedule.method.margin:
        yield (
            f"copies of one program differed by {spread.estimate:.1%}, more than the margin, so "
            "close calls need more rounds",
            "point TMPDIR at a local disk",
        )
    undecided, duels = schedule.undecided(field)
    if duels:
        highest, cheapest = duels[0], min(duels, key=partial(_budget_for, field))
        yield (
            f"timing ended with {len(undecided)} close rivals still undecided",
            "; ".join(_advice(field, each) for each in dict.fromkeys((highest, cheapest))),
        )


def _budget_for(field: Field, duel: Duel) -> float:
    """The budget is shared with races, and a gap that was picked as the widest tends to shrink."""
    return float(f"{max(10, 3 * duel.seconds / field.lanes):.1g}")


def _advice(field: Field, duel: Duel) -> str:
    seconds = _budget_for(field, duel)
    advice = f"`judge run --budget {seconds:.0f}` should show it, with this run's other options"
    if seconds > MOST_SECONDS:
        advice = "it would take over a day to show"
    gap = field.times.seconds(duel.name) / field.times.seconds(duel.rival) - 1
    return f"if {duel.name} is {gap:.1%} slower than {duel.rival}, as it seems, {advice}"
