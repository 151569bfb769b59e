"""The columns of figures that a table of standings has in this contest."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from judge.report import wording
from judge.results import Results, Score, Standing

_USUAL_DECIMALS, _MOST_DECIMALS = 2, 12


@dataclass(frozen=True)
class Column:
    heading: str
    kind: Literal["score", "par", "problem", "count"]
    cell: Callable[[Standing], str]


class Figures:
    """Only the columns that say something here. The first, if there is one, is the score."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self._partial = results.method.has_partial_credit
        self._decimals = _decimals(results)
        self.columns = self._for_partial_credit() if self._partial else self._for_a_total()

    def score(self, score: Score | None) -> str:
        if score is None or not self._partial or self._decimals is None:
            return wording.number(score)
        return _too_small(score, self._decimals) or f"{score:.{self._decimals}f}"

    def cells(self, row: Standing) -> list[str]:
        return [column.cell(row) for column in self.columns]

    def breakdown(self, row: Standing) -> str:
        """The columns after the score as a phrase, for where there is no room for them."""
        return ", ".join(
            f"{each.heading if each.kind == 'problem' else each.heading.lower()} {each.cell(row)}"
            for each in self.columns[1:]
        )

    def _for_a_total(self) -> list[Column]:
        results, objective = self._results, self._results.method.objective

        def over_par(row: Standing) -> str:
            return wording.over_par(row.over_par if row.entry.valid else None, objective)

        columns = [
            Column(wording.heading(results.unit), "score", lambda row: self.score(row.score)),
            Column("Over par" if objective == "min" else "Against par", "par", over_par),
        ]
        return columns[: wording.has_scores(results) + wording.has_par(results)]

    def _for_partial_credit(self) -> list[Column]:
        method, count = self._results.method, len(self._results.puzzles)
        columns = [Column("Score", "score", lambda row: self.score(row.score))]
        if method.has_several_problems:
            columns += (Column(id_, "problem", partial(self._on, id_)) for id_ in method.by_problem)
        else:
            columns.append(
                Column("Passed", "count", lambda row: f"{wording.passed(row.entry)}/{count}")
            )
        if has_relative(self._results):
            columns.append(Column("Best", "count", lambda row: str(row.best)))
            columns.append(Column("Sole best", "count", lambda row: str(row.sole_best)))
        return columns

    def _on(self, problem: str, row: Standing) -> str:
        runs = wording.by_problem(row.entry, self._results)[problem]
        return points(row.problems[problem]) if wording.was_attempted(runs) else "-"


def points(score: Score | None) -> str:
    """A part of a score. Two decimals are enough, unless it would pass for whole marks."""
    if score is None:
        return "-"
    rounded = (round(score, n) for n in range(_USUAL_DECIMALS, _MOST_DECIMALS))
    shown = next((each for each in rounded if each % 1), round(score))
    return _too_small(score, _USUAL_DECIMALS) or wording.number(shown)


def _too_small(score: Score, decimals: int) -> str:
    """Its first two digits if so many decimals would show it as 0, which it is not."""
    return wording.number(float(f"{score:.2g}")) if score and not round(score, decimals) else ""


def has_relative(results: Results) -> bool:
    return any(problem.scoring == "relative" for problem in results.method.problems)


def _decimals(results: Results) -> int | None:
    """Enough for different scores to look different. None if that takes all that they have."""
    scores = {row.score for row in results.standings if row.score is not None}
    if all(isinstance(score, int) for score in scores) and not has_relative(results):
        return 0
    tried = range(_USUAL_DECIMALS, _MOST_DECIMALS)
    enough = (n for n in tried if len({f"{score:.{n}f}" for score in scores}) == len(scores))
    return next(enough, None)
