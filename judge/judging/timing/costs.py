"""How much wall time a round of each entry takes."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from judge.results import Outcome, Round
from judge.store.history import RoundNotes

SLOW_SECONDS = 1.0  # a round

_IDLE_SECONDS_A_RUN = 0.005


def checked_seconds(outcomes: Sequence[Outcome]) -> float:
    """By the checking pass, whose wall time says little unless the entry mostly slept."""
    cpu = sum(outcome.cpu_seconds or 0 for outcome in outcomes)
    wall = sum(outcome.wall_seconds or 0 for outcome in outcomes)
    return wall if wall > 4 * cpu else cpu


class Costs:
    def __init__(self, outcomes: Mapping[str, Sequence[Outcome]]) -> None:
        # The mean of an entry's rounds, once it has run one.
        self.seconds = {name: checked_seconds(each) for name, each in outcomes.items()}
        self.sleepers: set[str] = set()  # those that mostly wait, and for long enough to matter
        self._rounds: Counter[str] = Counter()
        self._excess_idle_seconds: dict[str, float] = defaultdict(float)

    def add(self, samples: Round, notes: RoundNotes) -> None:
        for name, cpu_us in samples.items():
            self._add(name, cpu_us, *notes.costs[name])

    def _add(self, name: str, cpu_us: Sequence[int], wall_seconds: float, idle: float) -> None:
        self._rounds[name] += 1
        self.seconds[name] += (wall_seconds - self.seconds[name]) / self._rounds[name]
        allowed = _IDLE_SECONDS_A_RUN * len(cpu_us) + 4 * sum(cpu_us) / 1e6
        self._excess_idle_seconds[name] += idle - allowed
        if self._excess_idle_seconds[name] > 0:
            self.sleepers.add(name)
        else:
            self.sleepers.discard(name)
