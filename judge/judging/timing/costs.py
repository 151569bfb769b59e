"""How much wall time a round of each entry takes."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from judge.results import Outcome, Round
from judge.store.history import RoundNotes

SLOW_SECONDS = 1.0  # a round

_IDLE_SECONDS_A_RUN = 0.005


def checked_seconds(outcomes: Sequence[Outcome]) -> float:
    """By the checking pass, whose wall time says little unless the entry mostly slept."""
    cpu, wall = _cpu_and_wall(outcomes)
    return wall if wall > 4 * cpu else cpu


class Costs:
    def __init__(self, outcomes: Mapping[str, Sequence[Outcome]]) -> None:
        # The mean of an entry's rounds, once it has run one.
        self.seconds = {name: checked_seconds(each) for name, each in outcomes.items()}
        self.sleepers: set[str] = set()  # those that mostly wait, and for long enough to matter
        self._rounds: Counter[str] = Counter()
        self._slept_seconds: dict[str, float] = defaultdict(float)
        self._sleeps_seen = Counter(name for name, each in outcomes.items() if _slept(each))

    def add(self, samples: Round, notes: RoundNotes) -> None:
        for name, cpu_us in samples.items():
            wall_seconds, idle_seconds = notes.costs[name]
            self._rounds[name] += 1
            self.seconds[name] += (wall_seconds - self.seconds[name]) / self._rounds[name]
            slept = _beyond_usual(idle_seconds, sum(cpu_us) / 1e6, len(cpu_us))
            self._slept_seconds[name] += slept
            self._sleeps_seen[name] += slept > 0
            # Once may have been a pause of the host's.
            if self._slept_seconds[name] > 0 and self._sleeps_seen[name] > 1:
                self.sleepers.add(name)
            else:
                self.sleepers.discard(name)


def _beyond_usual(idle_seconds: float, cpu_seconds: float, runs: int) -> float:
    return idle_seconds - _IDLE_SECONDS_A_RUN * runs - 4 * cpu_seconds


def _slept(outcomes: Sequence[Outcome]) -> bool:
    cpu, wall = _cpu_and_wall(outcomes)
    return _beyond_usual(wall - cpu, cpu, len(outcomes)) > 0


def _cpu_and_wall(outcomes: Sequence[Outcome]) -> tuple[float, float]:
    cpu = sum(outcome.cpu_seconds or 0 for outcome in outcomes)
    return cpu, sum(outcome.wall_seconds or 0 for outcome in outcomes)
