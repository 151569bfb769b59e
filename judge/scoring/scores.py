"""From outcomes to scores. Nothing else decides who has a score, and so who is ranked."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from msgspec.structs import replace

from judge.results import Objective, Outcome, PuzzleInfo, Score

_DIFFERED = "its results differed between attempts; the worst one counts"


def total(scores: Iterable[Score]) -> Score:
    """Added as the decimals that a checker wrote, so that 0.1 + 0.2 ties with 0.3."""
    terms = list(scores)
    if all(isinstance(term, int) for term in terms):
        return sum(terms)
    return float(sum(Decimal(repr(term)) for term in terms))


def badness(score: Score, objective: Objective) -> Score:
    """Lower is better, whichever the objective."""
    return score if objective == "min" else -score


def worst_attempt(attempts: Sequence[Outcome], objective: Objective) -> Outcome:
    """What counts on one puzzle. A certain failure is worse than one that is in doubt."""

    def how_bad(outcome: Outcome) -> tuple[bool, bool, Score]:
        failed = not outcome.accepted
        return failed, outcome.is_final, badness(outcome.score or 0, objective)

    worst = max(attempts, key=how_bad)
    if len({(each.verdict, each.score) for each in attempts if each.is_final}) > 1:
        return replace(worst, warnings=(*worst.warnings, _DIFFERED))
    return worst


def scores_of(entries: Mapping[str, Sequence[Outcome]]) -> dict[str, Score]:
    """By name, from each entry's outcome on each puzzle. One that failed any has no score."""
    return {
        name: total(outcome.score or 0 for outcome in outcomes)
        for name, outcomes in entries.items()
        if all(outcome.accepted for outcome in outcomes)
    }


def over_par(
    outcomes: Sequence[Outcome], puzzles: Sequence[PuzzleInfo], objective: Objective
) -> Score | None:
    """How much worse than par, on the puzzles that were passed. None if any puzzle has no par."""
    terms: list[Score] = []
    for outcome, puzzle in zip(outcomes, puzzles, strict=True):
        if puzzle.par is None:
            return None
        if outcome.score is not None:
            terms += badness(outcome.score, objective), -badness(puzzle.par, objective)
    return total(terms)
