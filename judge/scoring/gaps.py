"""Whether one entry's time is behind another's. docs/timing.md gives the reasons."""

from collections.abc import Collection
from statistics import fmean

from judge.results import Method
from judge.scoring.statistics import batch_means, is_above_zero, mean_interval
from judge.scoring.times import Times

FAR_APART = 1.5  # noise does not reach this factor, so it needs no statistics
WIDEST_TIE = 0.1  # beyond this gap the official times decide, however erratic the entries
BATCH_ROUNDS = 5  # one round's noise carries over into the next, but hardly one batch's

_SMALL_GAP = 0.04  # a wider one needs fewer rounds, in proportion
_FEWEST_BATCHES = 20  # where fewer rounds are planned, batches are smaller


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
