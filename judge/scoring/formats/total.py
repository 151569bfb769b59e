"""`scoring: total`: the sum of the puzzles' own scores, for an entry that passed them all."""

from collections.abc import Callable, Sequence

from judge.results import Method, Objective, ProblemInfo, ProblemMethod, Results, Score, Standing
from judge.scoring.formats.base import Column, Format, Puzzles, attempts, by_time
from judge.scoring.grading import Earnings, Outcomes
from judge.scoring.numbers import exact, heading, number, over_par, total


class Total(Format):
    partial_credit = False
    has_points = False
    has_par = True
    tie_break = "adaptive"

    def objective(self, of_a_puzzle: Objective) -> Objective:
        return of_a_puzzle

    def unit(self, of_a_puzzle: str) -> str:
        return of_a_puzzle

    def scorer(
        self, problem: ProblemMethod, puzzles: Puzzles, rivals: Sequence[Outcomes]
    ) -> Callable[[Outcomes], Earnings]:
        return _summed

    def full_marks(self, problem: ProblemMethod, puzzles: Puzzles) -> None:
        return None

    def has_scores(self, results: Results) -> bool:
        """Where every right answer scores 0, a column of zeros would only puzzle."""
        pars = {puzzle.par for puzzle in results.puzzles}
        scores = {each.score for row in results.standings for each in row.entry.outcomes}
        return any(row.adjustments for row in results.standings) or (pars | scores) - {None} != {0}

    def score_text(self, results: Results) -> Callable[[Score | None], str]:
        return number

    def score_phrase(self, score: str, unit: str) -> str:
        return f"{score} {unit}"

    def earnings_text(self, earned: Score | None) -> str:
        return number(earned)

    def puzzle_unit(self, info: ProblemInfo, results: Results) -> str | None:
        return info.unit if self.has_scores(results) else None

    def columns(self, results: Results) -> list[Column]:
        if not self.has_scores(results):
            return []
        objective = results.method.objective

        def gap(row: Standing) -> str:
            return over_par(row.over_par if row.entry.valid else None, objective)

        score = Column(heading(results.unit), lambda row: number(row.score))
        against = "Over par" if objective == "min" else "Against par"
        if any(puzzle.par is None for puzzle in results.puzzles):
            return [score]
        return [score, Column(against, gap, against.lower())]

    def who_wins(self, method: Method, unit: str, scored: bool) -> str:
        if scored:
            best = (
                f"The {'lowest' if method.objective == 'min' else 'highest'} total of {unit} wins."
            )
            among, equals = "Among equal totals, ", "Equal totals share a rank"
        else:
            best = "Every right answer is worth the same."
            among, equals = "", "All that pass every puzzle share first place"
        ties = by_time(method, among) or f"{equals}: time is ignored."
        return f"{best}{attempts(method.problems[0])} {ties}"


FORMAT = Total()


def _summed(outcomes: Outcomes) -> Earnings:
    scores = [outcome.score for outcome in outcomes]
    return Earnings(scores, exact(total(each or 0 for each in scores)))
