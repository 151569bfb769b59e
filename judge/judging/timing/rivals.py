"""Whom to time, and what a timed answer is held against."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from judge.judging.timing.costs import SLOW_SECONDS, checked_seconds
from judge.results import EntryReport, Method, Outcome, PuzzleInfo, Ruling, Score
from judge.scoring.attempts import how_bad
from judge.scoring.scores import score_entries


@dataclass(frozen=True)
class Rivals:
    reports: Callable[[], Sequence[EntryReport]]  # as they are now
    puzzles: Sequence[PuzzleInfo]
    method: Method
    rulings: Sequence[Ruling]
    time_all: bool  # even those whose time decides nothing and is slow to take

    def scores(self) -> dict[str, Score]:
        """Of the entries to be timed. Only one that passed every puzzle can be."""
        reports = self.reports()
        scored = score_entries(reports, self.puzzles, self.method, self.rulings)
        valid = {each.name: each for each in reports if each.valid}
        scores = {name: score for name in valid if (score := scored[name].score) is not None}
        equals = Counter(scores.values())
        return {
            name: score
            for name, score in scores.items()
            if self.time_all
            or equals[score] > 1
            or checked_seconds(valid[name].outcomes) <= SLOW_SECONDS
        }

    def is_worse(self, timed: Outcome, checked: Outcome, position: int) -> bool:
        puzzle = self.puzzles[position]
        method = self.method.by_problem[puzzle.problem]
        return how_bad(timed, puzzle, method) > how_bad(checked, puzzle, method)
