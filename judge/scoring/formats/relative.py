"""`scoring: relative`: each puzzle's own score as a percentage of the best, and then the mean."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from types import MappingProxyType

from judge.results import (
    Objective,
    ProblemInfo,
    ProblemMethod,
    PuzzleInfo,
    Results,
    Score,
    Standing,
)
from judge.scoring.formats.base import Column, Format, Puzzles
from judge.scoring.grading import Earnings, Outcomes
from judge.scoring.numbers import badness, exact, in_columns

_ALL, _NONE = Fraction(100), Fraction(0)
_ZERO_AND_BELOW = (
    "A score that equals the best always earns 100. Where both are negative, the smaller in size "
    "is taken as a percentage of the larger. Where one is zero or their signs differ, it earns 0."
)


class Relative(Format):
    needs_rivals = True
    counts = ("last",)  # the best would depend on the rivals
    shows_own_scores = True
    legend = (
        "Best counts the puzzles on which no entry did better, and sole best those on which none "
        "did as well."
    )
    short_legend = "Best: puzzles on which no entry did better. Sole best: none did as well."
    further_rules = MappingProxyType({"Zero and below": _ZERO_AND_BELOW})

    def scorer(
        self, problem: ProblemMethod, puzzles: Puzzles, rivals: Sequence[Outcomes]
    ) -> Callable[[Outcomes], Earnings]:
        objective, weights = problem.objective, [exact(puzzle.points) for puzzle in puzzles]
        passes = [
            [score for each in rivals if (score := each[n].score) is not None]
            for n in range(len(puzzles))
        ]
        bests = [min(each, key=lambda s: badness(s, objective), default=None) for each in passes]
        is_sole = [
            sum(s == best for s in each) == 1 for each, best in zip(passes, bests, strict=True)
        ]

        def earnings(outcomes: Outcomes) -> Earnings:
            each = [relative(own.score, bests[n], objective) for n, own in enumerate(outcomes)]
            weighted = sum((one * weight for one, weight in zip(each, weights, strict=True)), _NONE)
            held = [n for n, own in enumerate(outcomes) if own.accepted and own.score == bests[n]]
            alone = sum(is_sole[n] for n in held)
            return Earnings(each, weighted / (sum(weights) or 1), len(held), alone)

        return earnings

    def full_marks(self, problem: ProblemMethod, puzzles: Puzzles) -> Fraction:
        return _ALL

    def score_text(self, results: Results) -> Callable[[Score | None], str]:
        return in_columns((row.score for row in results.standings), may_be_whole=False)

    def share(self, earned: Score, puzzle: PuzzleInfo, problem: ProblemMethod) -> float:
        return earned / float(_ALL)

    def columns(self, results: Results) -> list[Column]:
        return [
            *super().columns(results),
            Column("Best", lambda row: str(row.best), "best", "best"),
            Column("Sole best", lambda row: str(row.sole_best), "sole best", "sole_best"),
        ]

    def cards(self, row: Standing) -> list[tuple[str, str, str]]:
        return [("Best", str(row.best), f"{row.sole_best} of them alone")]

    def what_earns(self, problem: ProblemMethod, info: ProblemInfo, puzzles: Puzzles) -> str:
        is_low = problem.objective == "min"
        best, ratio = ("fewest", "best / own") if is_low else ("most", "own / best")
        weighted = ", weighted by the puzzles' points" * (len({p.points for p in puzzles}) > 1)
        return (
            f"Each puzzle earns 100 x {ratio}, where the best is the {best} {info.unit} of any "
            f"entry in competition, or 0 if it is failed. The score is the mean{weighted}."
        )


FORMAT = Relative()


def relative(own: Score | None, best: Score | None, objective: Objective) -> Fraction:
    """The smaller of the two in size as a percentage of the larger, and 0 across or at zero.

    Only an entry out of competition can beat the best, and it then gets more than 100.
    """
    if own is None:
        return _NONE
    if best is None or own == best:
        return _ALL
    beats_it = badness(own, objective) < badness(best, objective)
    if min(own, best) <= 0 <= max(own, best):
        return _ALL if beats_it else _NONE
    smaller, larger = sorted((abs(exact(own)), abs(exact(best))))
    return _ALL * (larger / smaller if beats_it else smaller / larger)
