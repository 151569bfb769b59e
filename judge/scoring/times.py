"""Official times, from rounds that not every entry took part in, on a machine that drifts.

Each round has a pace: how slow the machine was, judged by those who ran it against their own
earlier rounds. An entry's time is what it spent, divided by the paces of its rounds and brought to
the mean pace. Where all ran all rounds, that is the plain mean.

docs/timing.md gives the reasons for when one time counts as behind another.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from statistics import fmean

from judge.results import Method, Round
from judge.scoring.statistics import Interval, batch_means, is_above_zero, mean_interval

_USUAL_JUMP = 0.05  # from one round to the next; no entry counts as steadier than this
FAR_APART = 1.5  # noise does not reach this factor, so it needs no statistics
WIDEST_TIE = 0.1  # beyond this gap the official times decide, however erratic the entries
BATCH_ROUNDS = 5  # one round's noise carries over into the next, but hardly one batch's

_SMALL_GAP = 0.04  # a wider one needs fewer rounds, in proportion
_FEWEST_BATCHES = 20  # where fewer rounds are planned, batches are smaller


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
        self.rounds.append(samples)
        self._shares.append(shares)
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
        totals, seconds = self._totals_us[name], self.seconds(name)
        if len(totals) < 2:
            return None
        shares = {index: self._shares[index].get(name, 0.0) for index in totals}
        if max(shares.values()) < 1:
            usual = self._spent_us[name] / self._own_paces[name]
            # An entry pulls the pace its own way, which hides a share of its noise.
            noise = [
                (total / self._paces[index] / usual - 1) / math.sqrt(1 - shares[index])
                for index, total in totals.items()
            ]
        else:
            noise = [total * len(totals) / self._spent_us[name] - 1 for total in totals.values()]
        low, high = mean_interval(noise)
        radius = seconds * (high - low) / 2
        return Interval(max(0.0, seconds - radius), seconds + radius)

    def shared(self, name: str, rival: str) -> list[tuple[int, int]]:
        """The totals of both, in each round that both ran."""
        ours, theirs = self._totals_us[name], self._totals_us[rival]
        return [(total, theirs[index]) for index, total in ours.items() if index in theirs]

    def _scale(self, name: str) -> float:
        if self.count(name) == len(self.rounds):
            return 1.0
        return (self._all_paces / len(self.rounds)) / (self._own_paces[name] / self.count(name))


def is_behind(
    name: str, leader: str, times: Times, method: Method, sleepers: Collection[str] = ()
) -> bool:
    if not (times.count(name) and times.count(leader)) or method.tie_break == "none":
        return False
    if method.tie_break == "strict":
        return times.seconds(name) > times.seconds(leader)
    if times.seconds(name) <= times.seconds(leader) * (1 + method.margin):
        return False
    if (gap := _gap(name, leader, times)) > WIDEST_TIE:
        return True
    pairs = times.shared(name, leader)
    if name in sleepers and leader not in sleepers and _lacks_rounds(gap, pairs, method):
        return True  # or it could buy a tie by making its rounds too long for the budget
    return _is_shown(gap, pairs, method)


def is_settled(name: str, leader: str, times: Times, method: Method) -> bool:
    """Shown to be behind, or to lie within the margin, so that more rounds would change nothing."""
    if not (pairs := times.shared(name, leader)):
        return False
    gap = _gap(name, leader, times)
    if gap > method.margin and (_is_far_behind(pairs) or _is_shown(gap, pairs, method)):
        return True
    if len(pairs) < method.least_rounds:
        return False
    low, high = mean_interval(_batches(pairs, method), sequential=True)
    return max(-low, high) <= method.margin


def _gap(name: str, leader: str, times: Times) -> float:
    return times.seconds(name) / times.seconds(leader) - 1


def _is_far_behind(pairs: list[tuple[int, int]]) -> bool:
    return bool(pairs) and all(ours > theirs * FAR_APART for ours, theirs in pairs)


def _lacks_rounds(gap: float, pairs: list[tuple[int, int]], method: Method) -> bool:
    return len(pairs) * max(gap, _SMALL_GAP) < method.least_rounds * _SMALL_GAP


def _is_shown(gap: float, pairs: list[tuple[int, int]], method: Method) -> bool:
    if _lacks_rounds(gap, pairs, method):
        return False
    return is_above_zero(_batches(pairs, method), sequential=method.sequential)


def _batches(pairs: list[tuple[int, int]], method: Method) -> list[float]:
    planned = method.least_rounds if method.sequential else len(pairs)
    size = max(1, min(BATCH_ROUNDS, planned // _FEWEST_BATCHES))
    return batch_means(_differences(pairs), size)


def _differences(pairs: list[tuple[int, int]]) -> list[float]:
    """As fractions of the leader's mean. Ratios would test the geometric mean, which flatters an
    erratic entry."""
    usual = fmean(theirs for _, theirs in pairs) if pairs else 1
    return [(ours - theirs) / usual for ours, theirs in pairs]
