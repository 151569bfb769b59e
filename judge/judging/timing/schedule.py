"""Who runs the next timing round."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import chain, pairwise

from judge.results import Method, Score
from judge.scoring.ranking import FAR_APART, is_behind, ranks
from judge.scoring.times import Times

SLOW_SECONDS = 1.0  # a round

# The lead can still pass to one of the first few of a rank, so rivals are held against them all.
_POSSIBLE_LEADERS = 4


@dataclass(frozen=True)
class Schedule:
    method: Method
    rounds: int
    max_rounds: int

    def next_round(
        self,
        scores: Mapping[str, Score],
        times: Times,
        sleepers: Collection[str] = (),
        worse: Collection[str] = (),
    ) -> list[str]:
        """Nobody, once more rounds would change nothing.

        `sleepers` take far more wall time than CPU time. They get their extra rounds last, so that
        they cannot use up the budget of others. Those that were `worse` when timed get none, since
        their times decide nothing.
        """
        if len(times.rounds) < self.rounds:
            if self.method.sequential and times.rounds:
                return sorted(scores.keys() - _slow_and_alone(scores, times))
            return sorted(scores)
        if not (self.method.sequential and times.rounds):
            return []
        scores = {name: score for name, score in scores.items() if name not in worse}
        awake = {name: score for name, score in scores.items() if name not in sleepers}
        first = self._highest_open_question(awake, times) if sleepers else []
        return first or self._highest_open_question(scores, times)

    def _highest_open_question(self, scores: Mapping[str, Score], times: Times) -> list[str]:
        for rank, following in pairwise(chain(ranks(scores, times, self.method), [[]])):
            rivals = [
                name
                for name in (*rank, *following)
                if scores[name] == scores[rank[0]] and times.count(name) < self.max_rounds
            ]
            contested = {
                name
                for leader in rank[:_POSSIBLE_LEADERS]
                if leader in rivals
                for rival in rivals[rivals.index(leader) + 1 :]
                if not self._is_settled(rival, leader, times)
                for name in (leader, rival)
            }
            if contested:
                return sorted(contested)
        return []

    def _is_settled(self, name: str, leader: str, times: Times) -> bool:
        """Told apart, or known to lie within the margin."""
        if is_behind(name, leader, times, self.method):
            return True
        low, high = times.gap(name, leader, sequential=True)
        return max(-low, high) <= self.method.margin


def _slow_and_alone(scores: Mapping[str, Score], times: Times) -> set[str]:
    timed = sorted(
        (scores[name], times.seconds(name), name) for name in scores if times.count(name)
    )
    alone = {name for _, seconds, name in timed if seconds > SLOW_SECONDS}
    for (score, seconds, name), (next_score, next_seconds, next_name) in pairwise(timed):
        if score == next_score and next_seconds <= seconds * FAR_APART:
            alone -= {name, next_name}
    return alone
