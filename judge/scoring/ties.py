"""Where times part equal scores: only where there is evidence. docs/timing.md has the reasons."""

import math
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, groupby, pairwise, product
from types import MappingProxyType
from typing import NamedTuple

from judge.results import Method, RecordedRank
from judge.scoring.statistics import (
    ERROR_RATE,
    Interval,
    batch_means,
    critical_t,
    is_above_zero,
    mean_interval,
    variance,
)
from judge.scoring.times import Times

FAR_APART = 1.5  # noise does not reach this factor, so it needs no statistics
LEAST_ROUNDS = 100  # by when an entry's rare slow rounds have shown
BATCH_ROUNDS = 5  # one round's noise carries over into the next, but hardly one batch's
CROWD = 48  # more close rivals lie too dense for rounds of a few of them to find a gap

_SMALL_GAP = 0.04  # a wider one needs fewer rounds, in proportion
_FEWEST_BATCHES = 20  # with fewer rounds, batches are smaller
_STANDARDS = 4  # of each kind, against which the others of a rank are held
_BORDER = 4  # so many of those nearest to a cut may belong on its other side
_LEAST_NOISE = 0.02  # of a round, which a few rounds may not have shown
_USUAL_NOISE = 0.06  # of the difference between two entries in a round
_MOST_UNPAIRED_ROUNDS = 5  # more tell no more, since all later paces rest on the first
_BISECTIONS = 20  # to a millionth


class _Test(NamedTuple):
    error_rate: float
    sequential: bool
    margin: float = 0

    def critical_t(self, count: int) -> float:
        return critical_t(count, self.error_rate, sequential=self.sequential)


_OF_A_PAIR = _Test(ERROR_RATE, sequential=False)


class Ties:
    """Of one table, at one moment. Each entry that is asked about must have a time."""

    def __init__(
        self,
        rivals: Iterable[Collection[str]],
        times: Times,
        method: Method,
        sleepers: Collection[str] = (),
        recorded: Mapping[str, RecordedRank] = MappingProxyType({}),
    ) -> None:
        """`rivals` are the groups of equal scores. All their pairs share the error rate."""
        self._times, self._method = times, method
        self._sleepers, self._recorded = sleepers, recorded
        self._seconds, self._differences = cache(times.seconds), cache(times.differences)
        self._is_behind = cache(self._is_behind_at)
        pairs = sum(math.comb(len(set(map(self._seconds, names))), 2) for names in rivals)
        self._of_the_table = _Test(ERROR_RATE / max(1, pairs), method.sequential, method.margin)

    def ranks(self, names: Iterable[str]) -> Iterator[list[str]]:
        """Of entries with one score, from the quickest."""
        rest = sorted(names, key=lambda name: (self._seconds(name), name))
        if self._method.tie_break == "strict":
            yield from (list(each) for _, each in groupby(rest, self._seconds))
            return
        while rest:
            size = len(rest) if self._method.tie_break == "none" else self._size_of_first(rest)
            yield rest[:size]
            rest = rest[size:]

    def near(self, ordered: Sequence[str]) -> Sequence[str]:
        """Those that are not far from the first."""
        limit = FAR_APART * self._seconds(ordered[0])
        return ordered[: bisect_right(ordered, limit, key=self._seconds)]

    def standards(self, ordered: Sequence[str]) -> list[str]:
        """Any of the first few may be the true leader, and the most timed have most to show."""
        most_timed = sorted(self.near(ordered), key=self._times.count, reverse=True)
        return list(dict.fromkeys((*ordered[:_STANDARDS], *most_timed[:_STANDARDS])))

    def gap(self, name: str, rival: str) -> float:
        return self._seconds(name) / self._seconds(rival) - 1

    def span(self, ordered: Sequence[str]) -> float:
        """The gap from the first to the last of those that are near it."""
        return self.gap(self.near(ordered)[-1], ordered[0])

    def border(self, ordered: Sequence[str], size: int) -> list[str]:
        """Where the first rank was cut for its width, those beside the gap to be proved next.

        That is the cut, unless a gap among the leaders is clearer. The first two lie across it.
        """
        span = self.span(ordered)
        if size == len(ordered) or self._differ(ordered[size - 1], ordered[size], span):
            return []
        leaders = enumerate(pairwise(ordered[: min(size, _STANDARDS + 1)]), 1)
        places = [n for n, (neighbour, name) in leaders if not self.is_behind(name, neighbour)]
        across = self._across(ordered, self._clearest(ordered, [*places, size]))
        closest = chain.from_iterable(sorted(across, key=self._clearance))
        return list(dict.fromkeys(closest))[:_BORDER]

    def is_behind(self, name: str, rival: str) -> bool:
        """With so much evidence that chance would give it to no pair of the whole table."""
        return self._is_behind(name, rival, self._of_the_table)

    def is_settled(self, name: str, rival: str) -> bool:
        """Behind, with time enough for its rival's rare slow rounds to have shown."""
        has_waited = self._is_far_behind(name, rival) or not self._lacks_rounds(name, rival)
        return has_waited and self.is_behind(name, rival)

    def is_level(self, name: str, rival: str) -> bool:
        """Known to lie within the margin, so that more rounds would change nothing."""
        if len(self._differences(name, rival)) < LEAST_ROUNDS:
            return False
        low, high = mean_interval(_batches(self._differences(name, rival)), sequential=True)
        return max(-low, high) <= self._method.margin

    def rounds_to_show(self, name: str, rival: str, *, span: float | None = None) -> float:
        """How many more of the two together, if the gap and the noise are as they seem.

        With a `span`, they are neighbours within it.
        """
        if (gap := self.gap(name, rival)) <= self._method.margin:
            return math.inf
        differences = self._differences(name, rival)
        noise = math.sqrt(variance(differences)) if differences[2:] else _USUAL_NOISE
        test = self._of_the_table if span is None else self._of_neighbours(gap, span)
        count = max(len(differences) + 1, _FEWEST_BATCHES // 2)
        while gap * math.sqrt(count) < noise * test.critical_t(count):
            count = math.ceil(count * 1.2)
        return max(BATCH_ROUNDS, count - len(differences))

    def _size_of_first(self, ordered: Sequence[str]) -> int:
        """A rank ends where those that follow are behind, and the two neighbours there differ.

        Otherwise copies of one program would be parted whenever there was evidence against only
        some of them. Followers have that say only as far as the next clear step, or one erratic
        entry could tie the whole table. And close neighbours can span any distance, so a rank that
        has grown too wide is cut at its clearest gap.
        """
        standards, near, span = self.standards(ordered), len(self.near(ordered)), self.span(ordered)

        def is_shown(name: str, test: _Test) -> bool:
            return any(self._is_behind(name, each, test) for each in standards)

        behind: list[int] = []  # the places at which it could be cut
        end = 0
        for n, (neighbour, name) in enumerate(pairwise(ordered), 1):
            if end and (n >= near or self.is_behind(name, ordered[end])):
                break
            if not is_shown(name, _OF_A_PAIR):  # any one is enough, so they need not share the 5%
                end = 0
            elif not end and is_shown(name, self._of_the_table):
                behind.append(n)
                if self._differ(neighbour, name, span):
                    end = n
                elif n >= near or (n > CROWD and self.is_behind(name, ordered[behind[0]])):
                    return self._clearest(ordered, behind)
        return end or len(ordered)

    def _clearest(self, ordered: Sequence[str], places: Iterable[int]) -> int:
        return max(places, key=lambda at: min(map(self._clearance, self._across(ordered, at))))

    def _across(self, ordered: Sequence[str], at: int) -> Iterable[tuple[str, str]]:
        return product(ordered[max(0, at - _BORDER) : at], ordered[at : at + _BORDER])

    def _clearance(self, pair: tuple[str, str]) -> float:
        """A gap in proportion to its standard error, or the cut would go where luck was widest."""
        quicker, slower = pair
        return self.gap(slower, quicker) / math.sqrt(sum(1 / self._times.count(n) for n in pair))

    def _differ(self, neighbour: str, name: str, span: float) -> bool:
        test = self._of_neighbours(self.gap(name, neighbour), span)
        return self._is_behind(name, neighbour, test)

    def _of_neighbours(self, gap: float, span: float) -> _Test:
        """Any gap within the span might have been picked, so they share the 5% by their widths."""
        shares = math.ceil((span / 2 / gap) ** 2) if gap > 0 else math.inf
        rate = max(ERROR_RATE / max(1, shares), self._of_the_table.error_rate)
        return _Test(rate, sequential=False)

    def _is_behind_at(self, name: str, rival: str, test: _Test) -> bool:
        ours, theirs = self._recorded.get(name), self._recorded.get(rival)
        if ours and theirs and ours.score == theirs.score:
            return ours.rank > theirs.rank
        if self.gap(name, rival) <= test.margin:
            return False
        if self._is_far_behind(name, rival) or self._stands_apart(name, rival, test):
            return True
        sleeps_alone = name in self._sleepers and rival not in self._sleepers
        if sleeps_alone and self._lacks_rounds(name, rival):
            return True  # or it could buy a tie by making its rounds too long for the budget
        batches = _batches(self._differences(name, rival))
        return is_above_zero(batches, sequential=test.sequential, error_rate=test.error_rate)

    def _is_far_behind(self, name: str, rival: str) -> bool:
        least = FAR_APART * self._seconds(rival)
        return self._seconds(name) > least and self._times.quickest(name) > least

    def _stands_apart(self, name: str, rival: str, test: _Test) -> bool:
        """A wide gap against the noise of single runs. It needs few rounds, and none in common."""
        counts = {each: self._times.count(each) for each in (name, rival)}
        if min(counts.values()) < 2 or self.gap(name, rival) < _LEAST_NOISE:
            return False
        parts = [
            (
                (max(self._times.noise(each).spread, _LEAST_NOISE) * self._seconds(each)) ** 2
                / min(count, _MOST_UNPAIRED_ROUNDS),
                self._times.noise(each).freedom,
            )
            for each, count in counts.items()
        ]
        whole = sum(part for part, _ in parts)
        freedom = whole**2 / sum(part**2 / freedom for part, freedom in parts)  # Welch's
        factor = test.critical_t(1 + int(freedom))
        return self._seconds(name) - self._seconds(rival) > factor * math.sqrt(whole)

    def _lacks_rounds(self, name: str, rival: str) -> bool:
        gap = max(self.gap(name, rival), _SMALL_GAP)
        is_short = len(self._differences(name, rival)) * gap < LEAST_ROUNDS * _SMALL_GAP
        return self._method.sequential and is_short


def ratio_between(times: Times, name: str, rival: str) -> tuple[float | None, Interval | None]:
    """Of their mean times in the rounds that both ran. Too few of those give no interval.

    It has each ratio that the test of the rounds would not refute, so it holds at every look too.
    """
    shared = [each for each in times.rounds if name in each and rival in each]
    if not shared:
        return None, None
    ours, theirs = ([max(1, sum(each[who])) for each in shared] for who in (name, rival))
    low, inverse = _least_ratio(ours, theirs), _least_ratio(theirs, ours)
    return sum(ours) / sum(theirs), Interval(low, 1 / inverse) if low and inverse else None


def _least_ratio(ours: Sequence[float], theirs: Sequence[float]) -> float:
    """The highest factor by which the rival could be slowed and still be shown to be quicker."""
    pairs = list(zip(_batches(ours), _batches(theirs), strict=True))
    shown, not_shown = 0.0, sum(ours) / sum(theirs)
    for _ in range(_BISECTIONS):
        factor = (shown + not_shown) / 2
        if is_above_zero([one - factor * other for one, other in pairs], sequential=True):
            shown = factor
        else:
            not_shown = factor
    return shown


def _batches(differences: Sequence[float]) -> list[float]:
    return batch_means(differences, max(1, min(BATCH_ROUNDS, len(differences) // _FEWEST_BATCHES)))
