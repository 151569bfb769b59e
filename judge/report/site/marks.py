"""How an outcome is shown among its rivals': its figure and its colour."""

from collections.abc import Iterator
from typing import NamedTuple

from judge.report import wording
from judge.report.wording import Figures
from judge.results import Outcome, PuzzleInfo, Results, Score, Standing, Verdict
from judge.scoring.formats import format_named
from judge.scoring.numbers import badness, over_par, total


class Tally(NamedTuple):
    puzzle: PuzzleInfo
    passed: int
    at_par: int
    beat_par: int


class Marks:
    """How an outcome is shown among its rivals': its figure and its colour."""

    def __init__(self, results: Results, figures: Figures) -> None:
        self._results = results
        self._format, self._scored = figures.format, figures.has_scores
        self._objective = results.method.objective
        self._methods = results.method.by_problem

    def figure(self, row: Standing, position: int) -> str:
        """What the puzzle added to the score, or else its verdict."""
        outcome = row.entry.outcomes[position]
        if not (outcome.accepted and self._scored):
            return wording.verdict(outcome)
        return self._format.earnings_text(row.points[position])

    def against_par(self, outcome: Outcome, puzzle: PuzzleInfo) -> str | None:
        """None if there is no par to hold it against."""
        if not self._scored or (gap := self._gap(outcome, puzzle)) is None:
            return None
        return over_par(gap, self._objective) if gap else "par"

    def tone(self, row: Standing, position: int) -> str:
        """A class of site.css."""
        outcome, puzzle = row.entry.outcomes[position], self._results.puzzles[position]
        if outcome.verdict in (Verdict.JUDGE_ERROR, Verdict.NOT_ATTEMPTED):
            return "void"
        if not outcome.accepted:
            return "no"
        if not self._format.has_par:
            method = self._methods[puzzle.problem]
            share = format_named(method.scoring).share(row.points[position] or 0, puzzle, method)
            return "par" if share >= 1 else "over" if share > 0.5 else "far"
        if not (gap := self._gap(outcome, puzzle)):
            return "par"
        return "better" if gap < 0 else "over" if 2 * gap < abs(puzzle.par or 0) else "far"

    def tallies(self) -> Iterator[Tally]:
        for position, puzzle in enumerate(self._results.puzzles):
            outcomes = [row.entry.outcomes[position] for row in self._results.standings]
            gaps = [gap for each in outcomes if (gap := self._gap(each, puzzle)) is not None]
            passed = sum(each.accepted for each in outcomes)
            yield Tally(puzzle, passed, gaps.count(0), sum(gap < 0 for gap in gaps))

    def _gap(self, outcome: Outcome, puzzle: PuzzleInfo) -> Score | None:
        """How much worse than par."""
        if outcome.score is None or puzzle.par is None or not self._format.has_par:
            return None
        return badness(total((outcome.score, -puzzle.par)), self._objective)
