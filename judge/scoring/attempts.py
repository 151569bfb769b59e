"""Which of an entry's runs on one puzzle is the worse."""

from collections.abc import Sequence
from fractions import Fraction

from msgspec.structs import replace

from judge.results import Outcome, ProblemMethod, PuzzleInfo, Score
from judge.scoring.formats import format_named

_DIFFERED = "its results differed between attempts; the worst one counts"


def how_bad(
    outcome: Outcome, puzzle: PuzzleInfo, method: ProblemMethod
) -> tuple[bool, bool, Score | Fraction]:
    """Higher is worse. A certain failure is worse than one that is in doubt."""
    loss = format_named(method.scoring).loss(outcome, puzzle, method)
    return not outcome.accepted, outcome.is_final, loss


def worst_attempt(
    attempts: Sequence[Outcome], puzzle: PuzzleInfo, method: ProblemMethod
) -> Outcome:
    if len(attempts) == 1:
        return attempts[0]
    worst = max(attempts, key=lambda outcome: how_bad(outcome, puzzle, method))
    if len({(each.verdict, each.score, each.share) for each in attempts if each.is_final}) > 1:
        return replace(worst, warnings=(*worst.warnings, _DIFFERED), varied=True)
    return worst
