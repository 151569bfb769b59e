"""Official times, from rounds that not every entry took part in, on a machine that drifts.

Each round has a pace: how slow the machine was, judged by those who ran it against their own
earlier rounds. An entry's time is what it spent, divided by the paces of its rounds and brought to
the mean pace. Where all ran all rounds, that is the plain mean.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from judge.results import Round
from judge.scoring.statistics import Interval, mean_interval, variance

_USUAL_JUMP = 0.05  # from one round to the next; no entry counts as steadier than this


class Noise(NamedTuple):
    """Of one round of an entry, once the pace is taken out."""

    spread: float  # its standard deviation, as a share of the time
    freedom: float


class Times:
    def __init__(self, rounds: Iterable[Round] = ()) -> None:
        self.rounds: list[Round] = []
        self._paces: list[float] = []
        self._all_paces = 0.0
        self._shares: list[dict[str, float]] = []  # each entry's say in each round's pace
        self._totals_us: dict[str, dict[int, int]] = defaultdict(dict)  # by entry, then by round
        self._spent_us: Counter[str] = Counter()
        self._own_paces: dict[str, float] = defaultdict(float)
        self._squared_jumps: dict[str, float] = defaultdict(float)
        self._noises: dict[str, Noise] = {}  # each holds until its entry's next round
        for each in rounds:
            self.add(each)

    def add(self, samples: Round) -> None:
        totals = {name: max(1, sum(times)) for name, times in samples.items()}
        known = {name: total for name, total in totals.items() if self.count(name)}
        weights = {name: self._steadiness(name, total) for name, total in known.items()}
        weights = weights or dict.fromkeys(totals, 1.0)
        whole = math.fsum(weights.values())
        shares = {name: weight / whole for name, weight in weights.items()}
        pace = math.fsum(
            shares[name] * total * self._own_paces[name] / self._spent_us[name]
            for name, total in known.items()
        )
        pace = pace or 1.0
        for name, total in totals.items():
            self._totals_us[name][len(self.rounds)] = total
            self._spent_us[name] += total
            self._own_paces[name] += pace
            self._noises.pop(name, None)
        self.rounds.append(samples)
        # Entries with the same source have the same samples, and so one say between them.
        together: dict[tuple[int, ...], float] = defaultdict(float)
        for name, share in shares.items():
            together[samples[name]] += share
        self._shares.append({name: together[samples[name]] for name in shares})
        self._paces.append(pace)
        self._all_paces += pace

    def _steadiness(self, name: str, total_us: int) -> float:
        """An erratic entry says little about the machine, and must not blur its rivals' times."""
        last_us = next(reversed(self._totals_us[name].values()))
        self._squared_jumps[name] += math.log(total_us / last_us) ** 2
        return 1 / max(_USUAL_JUMP**2, self._squared_jumps[name] / self.count(name))

    def count(self, name: str) -> int:
        return len(self._totals_us.get(name, ()))

    def seconds(self, name: str) -> float:
        """The official time, of an entry that has run a round."""
        return self._spent_us[name] / 1e6 * self._scale(name) / self.count(name)

    def puzzle_seconds(self, name: str) -> list[float]:
        """The parts of the official time."""
        columns = zip(*(self.rounds[index][name] for index in self._totals_us[name]), strict=True)
        return [fmean(column) / 1e6 * self._scale(name) for column in columns]

    def interval(self, name: str) -> Interval | None:
        """For the time at the mean pace. Drift that all rivals shared does not widen it."""
        if self.count(name) < 2:
            return None
        seconds, (low, high) = self.seconds(name), mean_interval(self._departures(name))
        radius = seconds * (high - low) / 2
        return Interval(max(0.0, seconds - radius), seconds + radius)

    def noise(self, name: str) -> Noise:
        """Of one that has run two rounds. Each puzzle adds to what is known of it."""
        if name not in self._noises:
            usual = self._spent_us[name] / self._own_paces[name]
            runs = (
                [us / usual / self._paces[index] for us in self.rounds[index][name]]
                for index in self._totals_us[name]
            )
            parts = [variance(puzzle) for puzzle in zip(*runs, strict=True)]
            spread = math.sqrt(max(sum(parts), variance(self._departures(name))))
            puzzles = sum(parts) ** 2 / sum(part**2 for part in parts) if any(parts) else len(parts)
            self._noises[name] = Noise(spread, (self.count(name) - 1) * puzzles)
        return self._noises[name]

    def quickest(self, name: str) -> float:
        """The seconds of its quickest round, at the mean pace."""
        totals = self._totals_us[name].items()
        least = min(total / self._paces[index] for index, total in totals)
        return least / 1e6 * self._all_paces / len(self.rounds)

    def differences(self, name: str, rival: str) -> list[float]:
        """In each round that both ran, as fractions of the rival's mean there.

        Ratios would test the geometric mean, which flatters an erratic entry.
        """
        ours, theirs = self._totals_us[name], self._totals_us[rival]
        shared = [index for index in ours if index in theirs]
        scale = len(shared) / (sum(map(theirs.__getitem__, shared)) or 1)
        return [(ours[index] - theirs[index]) * scale for index in shared]

    def _departures(self, name: str) -> list[float]:
        """Of each round from its mean, as fractions."""
        totals = self._totals_us[name]
        shares = {index: self._shares[index].get(name, 0.0) for index in totals}
        if max(shares.values()) > 1 - 1e-9:  # it alone set a pace
            return [total * len(totals) / self._spent_us[name] - 1 for total in totals.values()]
        usual = self._spent_us[name] / self._own_paces[name]
        # An entry pulls the pace its own way, which hides a share of its noise.
        return [
            (total / self._paces[index] / usual - 1) / math.sqrt(1 - shares[index])
            for index, total in totals.items()
        ]

    def _scale(self, name: str) -> float:
        if self.count(name) == len(self.rounds):
            return 1.0
        return (self._all_paces / len(self.rounds)) / (self._own_paces[name] / self.count(name))
