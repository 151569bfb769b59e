"""The ratio of two entries' times, on made-up samples and under the real rule for stopping."""

import pytest

from judge.judging.comparing import UntilKnown
from judge.judging.timing.schedule import Field
from judge.report.comparison import figures
from judge.scoring.ties import ratio_between
from judge.scoring.times import Times
from tests.judging.simulation import Machine, method, times_of

pytestmark = pytest.mark.slow


def compared(ratio, seed, rounds=60):
    """With a budget for so many rounds."""
    machine, times, names = Machine(seed, noise=0.1), Times(), ("new", "old")
    schedule = UntilKnown(method(margin=0.001), 1, rounds, 0)
    while block := schedule.next_block(
        Field(
            scores=dict.fromkeys(names, ()),
            times=times,
            issued=dict.fromkeys(names, len(times.rounds)),
            taken={},
            wall_seconds=dict.fromkeys(names, 0),
            timed_as={name: name for name in names},
        ),
        0,
        may_duel=False,
    ):
        for _ in range(block.rounds):
            times.add(machine.round({"new": 1e5 * ratio, "old": 1e5}))
    return ratio_between(times, *names)[1], len(times.rounds)


@pytest.mark.parametrize(("ratio", "stops_early"), [(1, False), (0.02, True), (2, True)])
def test_the_interval_holds_wherever_the_timing_stops(ratio, stops_early):
    intervals, rounds = zip(*(compared(ratio, seed) for seed in range(40)), strict=True)
    assert sum(low <= ratio <= high for low, high in intervals) >= 38
    assert all(high / low < 1.15 for low, high in intervals)
    assert (sum(rounds) < 40 * 50) == stops_early


def test_too_few_rounds_give_no_interval():
    assert ratio_between(times_of(a=[2, 2, None], b=[1, 1, 1]), "a", "b") == (2, None)
    assert ratio_between(times_of(a=[2, None], b=[None, 1]), "a", "b") == (None, None)


def test_rounding_never_puts_1_at_an_end_of_the_interval():
    assert figures(1.1, 1.0004, 1.2) == ["1.1000", "1.0004", "1.2000"]
    assert figures(0.0123, 0.0118, 0.0131) == ["0.0123", "0.0118", "0.0131"]
