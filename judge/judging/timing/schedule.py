"""Who is timed, what a round of each costs, and who runs the next one."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from judge.results import EntryReport, Method, Outcome, PuzzleInfo, Round, Ruling
from judge.scoring.formats.base import SortKey
from judge.scoring.ranking import POSSIBLE_LEADERS, ranks
from judge.scoring.scores import how_bad, score_entries, sort_keys
from judge.scoring.times import BATCH_ROUNDS, FAR_APART, Times, is_settled
from judge.store.runs import RoundNotes

_SLOW_SECONDS = 1.0  # a round

_IDLE_SECONDS_A_RUN = 0.005

# No close call goes beyond this while another is short of it, or twins could use up any budget.
_FAIR_SHARE_ROUNDS = 200
_ROUNDS_A_STEP = 100  # a look takes longer as the rounds mount up, so looks grow further apart


def _checked_seconds(outcomes: Sequence[Outcome]) -> float:
    """By the checking pass, whose wall time says little unless the entry mostly slept."""
    cpu, wall = _cpu_and_wall(outcomes)
    return wall if wall > 4 * cpu else cpu


class Costs:
    def __init__(self, outcomes: Mapping[str, Sequence[Outcome]]) -> None:
        # The mean of an entry's rounds, once it has run one.
        self.seconds = {name: _checked_seconds(each) for name, each in outcomes.items()}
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


@dataclass(frozen=True)
class Rivals:
    reports: Callable[[], Sequence[EntryReport]]  # as they are now
    puzzles: Sequence[PuzzleInfo]
    method: Method
    rulings: Sequence[Ruling]
    time_all: bool  # even those whose time decides nothing and is slow to take

    def scores(self) -> dict[str, SortKey]:
        """As sort keys, of the entries to be timed. Only one that passed every puzzle can be."""
        reports = self.reports()
        scored = score_entries(reports, self.puzzles, self.method, self.rulings)
        valid = {each.name: each for each in reports if each.valid}
        scores = sort_keys(valid.values(), scored, self.method)
        equals = Counter(scores.values())
        return {
            name: score
            for name, score in scores.items()
            if self.time_all
            or equals[score] > 1
            or _checked_seconds(valid[name].outcomes) <= _SLOW_SECONDS
        }

    def is_worse(self, timed: Outcome, checked: Outcome, position: int) -> bool:
        puzzle = self.puzzles[position]
        method = self.method.by_problem[puzzle.problem]
        return how_bad(timed, puzzle, method) > how_bad(checked, puzzle, method)


@dataclass(frozen=True, kw_only=True)
class Field:
    """What is known of the entries that are being timed."""

    scores: Mapping[str, SortKey]
    times: Times
    issued: Mapping[str, int]  # how many rounds each has run, or is running
    wall_seconds: Mapping[str, float]  # what a round of each takes
    sleepers: Collection[str] = ()  # these take far more wall time than CPU time
    worse: Collection[str] = ()  # these scored worse when timed, so their times decide nothing

    def seconds_for(self, names: Collection[str]) -> float:
        return sum(self.wall_seconds[name] for name in names)

    def slow(self, names: Collection[str]) -> frozenset[str]:
        return frozenset(name for name in names if self.wall_seconds[name] > _SLOW_SECONDS)


@dataclass(frozen=True)
class Schedule:
    method: Method
    rounds: int
    max_rounds: int
    budget_seconds: float  # of wall time, for the rounds beyond those promised

    def promised_round(self, field: Field, number: int) -> list[str]:
        """Those who run it whatever the budget."""
        if number >= self.rounds:
            return []
        slow = field.slow(field.scores)
        if not (self.method.sequential and number and slow):
            return sorted(field.scores)
        if not field.times.rounds:
            return []  # until the first has shown who is close to whom
        spared = {name for name in slow if name in field.sleepers} | (slow - _with_a_rival(field))
        return sorted(field.scores.keys() - spared)

    def extra_rounds(self, field: Field, seconds_left: float = math.inf) -> tuple[list[str], int]:
        """The highest open question whose round fits, and how many rounds until the next look.

        Sleepers come last, so that they cannot use up the budget of others.
        """
        if not (self.method.sequential and field.times.rounds):
            return [], 0
        all_ = field.scores.keys() - field.worse
        for names in [all_ - set(field.sleepers), all_] if field.sleepers else [all_]:
            for most in sorted({min(_FAIR_SHARE_ROUNDS, self.max_rounds), self.max_rounds}):
                for rivals, room in self._open_questions(field, names, most):
                    if field.seconds_for(rivals) <= seconds_left:
                        done = min(field.issued[name] for name in rivals)
                        return rivals, min(room, BATCH_ROUNDS * (1 + done // _ROUNDS_A_STEP))
        return [], 0

    def short_of_budget(self, field: Field) -> set[str]:
        """Those who would go on if there were time."""
        if not self.method.sequential:
            return set()
        questions = self._open_questions(field, field.scores.keys() - field.worse, self.max_rounds)
        return {name for rivals, _ in questions for name in rivals}

    def short_of_rounds(self, field: Field) -> set[str]:
        """Those at `max_rounds` who share a rank although their times are over the margin apart."""
        if not self.method.sequential:
            return set()
        times, margin = field.times, self.method.margin
        scores = {n: s for n, s in field.scores.items() if n not in field.worse and times.count(n)}
        return {
            name
            for leader, *others in ranks(scores, times, self.method, sleepers=field.sleepers)
            for rival in others
            if times.seconds(rival) > times.seconds(leader) * (1 + margin)
            and max(times.count(leader), times.count(rival)) >= self.max_rounds
            for name in (leader, rival)
        }

    def _open_questions(
        self, field: Field, names: Collection[str], most_rounds: int
    ) -> Iterator[tuple[list[str], int]]:
        """From the top of the table down, the groups whose ranks more rounds could change, each
        with the number that it may still have."""
        scores, times = {name: field.scores[name] for name in names}, field.times
        for rank, following in pairwise(chain(ranks(scores, times, self.method), [[]])):
            rivals = [name for name in (*rank, *following) if scores[name] == scores[rank[0]]]
            rooms = {
                (leader, rival): room
                for place, leader in enumerate(rank[:POSSIBLE_LEADERS], 1)
                for rival in rivals[place:]
                if (room := self._room(field, (leader, rival), most_rounds)) > 0
                and not is_settled(rival, leader, times, self.method)
            }
            if rooms:
                yield sorted(set(chain(*rooms))), min(rooms.values())

    def _room(self, field: Field, pair: tuple[str, str], most_rounds: int) -> int:
        """One that has had its rounds against others must still meet a rival that has not."""
        times, issued = field.times, field.issued
        shared = len(times.shared(*pair)) + min(issued[name] - times.count(name) for name in pair)
        room = most_rounds - max(issued[name] for name in pair)
        return max(room, self.method.least_rounds - shared)


def _with_a_rival(field: Field) -> set[str]:
    """Of the same score, and with a time that is not far from theirs."""
    times = field.times
    timed = sorted((s, times.seconds(n), n) for n, s in field.scores.items() if times.count(n))
    return {
        each
        for (score, seconds, name), (next_score, next_seconds, next_name) in pairwise(timed)
        if score == next_score and next_seconds <= seconds * FAR_APART
        for each in (name, next_name)
    }
