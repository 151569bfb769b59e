"""Where CPU times and their intervals fall on an axis. The templates draw them."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, groupby

from judge.results import Standing

_CLOSE = 1.2  # rivals within this factor merge into one dot on the logarithmic axis
_MOST_TICKS = 6
_CLOSE_UPS = 3
_CLOSE_UP_ROWS = 12


@dataclass(frozen=True)
class Axis:
    percent: Callable[[float], float]  # from seconds to a share of the width
    ticks: tuple[tuple[float, str], ...]

    def at(self, seconds: float) -> float:
        return round(min(100.0, max(0.0, self.percent(seconds))), 2)


@dataclass(frozen=True)
class CloseUp:
    """Rivals with one score and nearly one time, measured against the quickest."""

    rows: tuple[Standing, ...]
    left_out: int
    axis: Axis
    quickest_seconds: float


def timed(rows: Sequence[Standing]) -> list[Standing]:
    return [row for row in rows if row.cpu_seconds]


def logarithmic_axis(rows: Sequence[Standing]) -> Axis | None:
    times = [_seconds(row) for row in timed(rows)]
    if not times:
        return None
    low, high = min(times) / 1.1, max(times) * 1.1
    for steps in ((1, 2, 5), (1, 3), (1,)):
        values = [step * 10.0**power for power in range(-30, 30) for step in steps]
        first = max(value for value in values if value <= low)
        last = min(value for value in values if value >= high)
        ticks = [value for value in values if first <= value <= last]
        if len(ticks) <= _MOST_TICKS:
            break

    def percent(seconds: float) -> float:
        return 100 * math.log(max(seconds, first) / first) / math.log(last / first)

    return Axis(percent, tuple((round(percent(each), 2), _short(each)) for each in ticks))


def close_ups(rows: Sequence[Standing], margin: float) -> list[CloseUp]:
    """For the highest few places that time had trouble deciding."""
    packs = [pack for pack in _packs(rows) if len(pack) > 1]
    return [_close_up(pack, margin) for pack in packs[:_CLOSE_UPS]]


def _packs(rows: Sequence[Standing]) -> Iterator[list[Standing]]:
    ranked = [row for row in timed(rows) if row.rank and not row.entry.worse_when_timed]
    for _, equals in groupby(ranked, key=lambda row: row.score):
        pack: list[Standing] = []
        for row in equals:
            if pack and row.rank != pack[-1].rank and _seconds(row) > _seconds(pack[0]) * _CLOSE:
                yield pack
                pack = []
            pack.append(row)
        yield pack


def _close_up(pack: Sequence[Standing], margin: float) -> CloseUp:
    rows = tuple(pack[:_CLOSE_UP_ROWS])
    quickest = min(map(_seconds, rows))
    ends = [
        end / quickest - 1 for row in rows for end in (_seconds(row), *(row.cpu_interval or ()))
    ]
    low, high = min(ends), max(*ends, margin, 0.005)
    steps = (step * 10.0**power for power in count(-3) for step in (1, 2, 5))
    step = next(each for each in steps if (high - low) / each <= _MOST_TICKS - 2)
    first, last = math.floor(low / step), math.ceil(high / step)

    def percent(seconds: float) -> float:
        return 100 * ((seconds / quickest - 1) / step - first) / (last - first)

    ticks = tuple(
        (round(100 * (n - first) / (last - first), 2), f"{n * step * 100:+g}%" if n else "0")
        for n in range(first, last + 1)
    )
    return CloseUp(rows, len(pack) - len(rows), Axis(percent, ticks), quickest)


def _seconds(row: Standing) -> float:
    return row.cpu_seconds or 0.0


def _short(seconds: float) -> str:
    return f"{seconds * 1000:g} ms" if seconds < 1 else f"{seconds:g} s"
