"""Who is timed, what a round of each costs, and who runs the next one."""

import heapq
import math
import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from judge.results import EntryReport, Method, Outcome, PuzzleInfo, Round, Ruling
from judge.scoring.formats.base import SortKey
from judge.scoring.scores import how_bad, score_entries, sort_keys
from judge.scoring.ties import BATCH_ROUNDS, CROWD, FAR_APART, Ties
from judge.scoring.times import Times
from judge.store.runs import RoundNotes

_SLOW_SECONDS = 1.0  # a round
_IDLE_SECONDS_A_RUN = 0.005

_FEWEST_IN_A_BLOCK, _MOST_IN_A_BLOCK = 16, 256  # enough to set a pace, and few copies on disk
_EDGES = 4  # the gaps of a rank among which a duel is chosen
# No close call goes beyond this while another is short of it, or twins could use up any budget.
_FAIR_SHARE_ROUNDS = 200
_BORDERS_SHARE = 0.25  # of the budget; one that needs no more goes before higher duels
# A look takes longer as rounds and entries mount up, so looks then come further apart.
_ROUNDS_A_STEP, _ENTRIES_A_STEP = 100, 20
_LOOKS = 60  # at least so many in a long budget, unless the rounds take too long


def _checked_seconds(outcomes: Sequence[Outcome]) -> float:
    """By the checking pass, whose wall time says little unless the entry mostly slept."""
    cpu, wall = _cpu_and_wall(outcomes)
    return wall if wall > 4 * cpu else cpu


class Costs:
    def __init__(self, outcomes: Mapping[str, Sequence[Outcome]]) -> None:
        # The mean of an entry's rounds, once it has run one.
        self.seconds = {name: _checked_seconds(each) for name, each in outcomes.items()}
        self.sleepers: set[str] = set()  # those that mostly wait, and for long enough to matter
        self.rounds: Counter[str] = Counter()
        self._slept_seconds: dict[str, float] = defaultdict(float)
        self._sleeps_seen = Counter(name for name, each in outcomes.items() if _slept(each))

    def add(self, samples: Round, notes: RoundNotes) -> None:
        for name, (wall_seconds, idle_seconds) in notes.costs.items():
            self.rounds[name] += 1
            self.seconds[name] += (wall_seconds - self.seconds[name]) / self.rounds[name]
            if (cpu_us := samples.get(name)) is None:
                continue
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
    reports: Sequence[EntryReport]
    puzzles: Sequence[PuzzleInfo]
    method: Method
    rulings: Sequence[Ruling]
    time_all: bool  # even those whose time decides nothing and is slow to take

    def scores(self) -> dict[str, SortKey]:
        """As sort keys, of the entries to be timed. Only one that passed every puzzle can be."""
        scored = score_entries(self.reports, self.puzzles, self.method, self.rulings)
        valid = {each.name: each for each in self.reports if each.valid}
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
    taken: Mapping[str, int]  # and how many of those have ended
    wall_seconds: Mapping[str, float]  # what a round of each takes
    timed_as: Mapping[str, str]  # of those with the same source, the one that is run
    lanes: int = 1
    sleepers: Collection[str] = ()  # these take far more wall time than CPU time
    left_out: Collection[str] = ()  # their times decide nothing, or cannot be taken

    def to_run(self, names: Iterable[str]) -> list[str]:
        return sorted({self.timed_as[name] for name in names})

    def seconds_for(self, names: Iterable[str]) -> float:
        return sum(self.wall_seconds[name] for name in self.to_run(names))

    def slow(self, names: Iterable[str]) -> frozenset[str]:
        return frozenset(name for name in names if self.wall_seconds[name] > _SLOW_SECONDS)


class Block(NamedTuple):
    """Entries that run together, and for how many rounds until the next look."""

    names: list[str]
    rounds: int
    is_duel: bool = False


class Duel(NamedTuple):
    """The cheapest way to show that one of a rank is behind, if it is as slow as it seems."""

    name: str
    rival: str
    seconds: float  # of one lane


class Question(NamedTuple):
    """A rank that more rounds could change."""

    rank: list[str]
    standards: list[str]
    span: float
    racing: list[str]  # those that may yet prove as quick as its leader, but are not level
    border: list[str]  # if it was cut for its width, those beside the gap that is to be proved


@dataclass(frozen=True)
class Schedule:
    method: Method
    rounds: int
    max_rounds: int
    budget_seconds: float  # of wall time, for the rounds beyond those promised

    def promised_blocks(self, field: Field, seed: str) -> list[list[str]]:
        """The next round that is run whatever the budget, dealt out so that every lane has some."""
        names, slow = set(field.scores), field.slow(field.scores)
        if self.method.sequential and slow and all(field.issued[name] for name in names):
            if not all(field.taken[name] for name in names):
                return []  # until the first has shown who is close to whom
            names -= (slow & set(field.sleepers)) | (slow - _with_a_rival(field))
        if (done := min(map(field.issued.__getitem__, names), default=self.rounds)) >= self.rounds:
            return []
        due = field.to_run(name for name in names if field.issued[name] == done)
        random.Random(seed).shuffle(due)
        count = min(field.lanes, len(due) // _FEWEST_IN_A_BLOCK)
        count = max(count, math.ceil(len(due) / _MOST_IN_A_BLOCK))
        return [sorted(due[start::count]) for start in range(count)]

    def next_block(self, field: Field, seconds_left: float, *, may_duel: bool) -> Block | None:
        """For the highest open question whose round fits.

        A race of a whole rank finds its leader and its gaps. A duel proves one gap at far less
        cost, and quick ones go first wherever they are. A rank's border comes before its race,
        since a wrong boundary is worse than a tie. Sleepers come last, so that they cannot use up
        the budget of others.
        """
        all_ = field.scores.keys() - field.left_out
        for names in [all_ - set(field.sleepers), all_] if field.sleepers else [all_]:
            ties, questions = self._questions(field, names)
            for block in self._blocks(ties, questions, field, seconds_left, may_duel=may_duel):
                if block.rounds > 0 and field.seconds_for(block.names) <= seconds_left:
                    return block
        return None

    def _blocks(
        self,
        ties: Ties,
        questions: Sequence[Question],
        field: Field,
        seconds_left: float,
        *,
        may_duel: bool,
    ) -> Iterator[Block]:
        """From the most urgent."""
        fair_share = min(_FAIR_SHARE_ROUNDS, self.max_rounds)
        duels = [
            (each, duel)
            for each in questions
            if may_duel and len(each.racing) <= CROWD and (duel := self._duel(each, ties, field))
            if each.border or duel.seconds <= seconds_left * field.lanes
        ]
        for each, duel in sorted(duels, key=lambda pair: not self._is_quick(*pair)):
            if each.border:
                block = self._block(each.border, field, fair_share)
            else:
                block = self._block((duel.name, duel.rival), field, self.max_rounds)
            yield block._replace(is_duel=True)
        for most in sorted({fair_share, self.max_rounds}):
            for each in questions:
                if each.border:
                    yield self._block(each.border, field, most)
                if racing := [name for name in each.racing if field.issued[name] < most]:
                    yield self._block([*racing[:CROWD], each.rank[0]], field, most)

    def undecided(self, field: Field) -> tuple[set[str], list[Duel]]:
        """Those whose ranks more rounds may change, and the gaps that seem real, from the top."""
        ties, questions = self._questions(field, field.scores.keys() - field.left_out)
        names = {n for each in questions if set(each.racing) & set(each.rank) for n in each.rank}
        names.update(name for each in questions for name in each.border)
        return names, list(filter(None, (self._duel(each, ties, field) for each in questions)))

    def _is_quick(self, question: Question, duel: Duel) -> bool:
        most = self.budget_seconds * _BORDERS_SHARE if question.border else self._look_seconds
        return duel.seconds <= most

    @property
    def _look_seconds(self) -> float:
        return max(1, self.budget_seconds / _LOOKS)

    def _questions(self, field: Field, names: Collection[str]) -> tuple[Ties, list[Question]]:
        """From the top of the table down."""
        timed = sorted((n for n in names if field.times.count(n)), key=field.scores.__getitem__)
        groups = [list(each) for _, each in groupby(timed, field.scores.get)]
        ties = Ties(groups, field.times, self.method)
        found = (each for group in groups for each in _questions_among(group, ties, field))
        return ties, [e for e in found if e.racing or e.border] if self.method.sequential else []

    def _duel(self, question: Question, ties: Ties, field: Field) -> Duel | None:
        """For a border, the last of the rank that is not behind, or a wide gap after that."""
        if question.border:
            rival, name, *_ = question.border
            rounds = ties.rounds_to_show(name, rival, span=question.span)
            seconds = rounds * field.seconds_for(question.border)
            return Duel(name, rival, seconds) if rounds < math.inf else None
        rank = question.rank
        standards = [each for each in question.standards if each in rank]
        last = next(n for n in reversed(rank) if not any(ties.is_behind(n, e) for e in standards))
        needs = {
            (last, each): ties.rounds_to_show(last, each)
            for each in standards
            if last in question.racing
        }
        edges = pairwise(reversed(rank[rank.index(last) :]))
        for edge in heapq.nlargest(_EDGES, edges, key=lambda each: ties.gap(*each)):
            needs[edge] = ties.rounds_to_show(*edge, span=question.span)
        duels = (
            Duel(*pair, rounds * field.seconds_for(pair))
            for pair, rounds in needs.items()
            if rounds < math.inf
        )
        return min(duels, key=lambda each: each.seconds, default=None)

    def _block(self, names: Collection[str], field: Field, most_rounds: int) -> Block:
        done = min(field.issued[name] for name in names)
        step = 1 + done // _ROUNDS_A_STEP + len(field.scores) // _ENTRIES_A_STEP
        rounds = min(
            most_rounds - done,
            BATCH_ROUNDS * step * field.lanes,
            math.ceil(self._look_seconds / (field.seconds_for(names) or 1)) * field.lanes,
        )
        return Block(field.to_run(names), rounds)


def _questions_among(equals: Sequence[str], ties: Ties, field: Field) -> Iterator[Question]:
    ranks = list(ties.ranks(equals))
    rest = [name for rank in ranks for name in rank]
    for rank in ranks:
        standards, leader = ties.standards(rest), field.timed_as[rank[0]]
        others = (name for name in rank if field.timed_as[name] != leader)
        close = [name for name in others if not ties.is_level(name, rank[0])]
        behind = rest[len(rank) : len(ties.near(rest)) + 1]
        unsettled = (
            n for n in (*close, *behind) if not any(ties.is_settled(n, e) for e in standards)
        )
        racing = list(unsettled) or close  # which then lack only a gap between neighbours
        border = ties.border(rest, len(rank)) if len(ties.near(rest)) <= CROWD else []
        yield Question(rank, standards, ties.span(rest), racing, border)
        rest = rest[len(rank) :]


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
