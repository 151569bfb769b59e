"""Which of an entrant's submissions counts on each puzzle of a problem, where the best does."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from msgspec.structs import replace

from judge.results import Counts, EntryReport, Method, ProblemMethod, PuzzleInfo, Score, Try
from judge.scoring.numbers import badness, exact
from judge.scoring.scores import EntryScore, late_share, score_entries


def counted(
    counts: Counts,
    candidates: Sequence[Try],
    puzzles: Sequence[PuzzleInfo],
    problem: ProblemMethod,
    method: Method,
) -> list[int]:
    """A position among the candidates, which are in the order received, for each puzzle."""
    method = replace(method, problems=(problem,))

    def scored(choice: Sequence[int]) -> EntryScore:
        report = EntryReport(
            name="",
            outcomes=tuple(candidates[n].outcomes[position] for position, n in enumerate(choice)),
            puzzles_late=tuple(candidates[n].days_late for n in choice),
        )
        return score_entries([report], puzzles, method)[""]

    def merit(score: EntryScore) -> tuple[bool, Score | Fraction]:
        return score.exact is not None, -badness(score.exact or Fraction(0), method.objective)

    scores = [scored([n] * len(puzzles)) for n in range(len(candidates))]
    best = [max(range(len(scores)), key=lambda n: merit(scores[n]))] * len(puzzles)
    if counts == "best":
        return best
    groups: dict[str | int, list[int]] = defaultdict(list)
    for position, puzzle in enumerate(puzzles):
        groups[position if puzzle.group is None else puzzle.group].append(position)
    choice = list(best)
    for positions in groups.values():

        def earned(n: int, positions: list[int] = positions) -> tuple[Fraction, bool]:
            points = sum((exact(scores[n].points[each] or 0) for each in positions), Fraction(0))
            kept = 1 - late_share(candidates[n].days_late, method.late) if method.late else 1
            is_passed = all(candidates[n].outcomes[each].accepted for each in positions)
            return round(points * kept, 9), is_passed  # a group's points are shared out as floats

        winner = max(range(len(candidates)), key=earned)
        # One that earns nothing does not count just for having come first.
        if earned(winner) > earned(best[0]) or (earned(winner)[0] and winner < best[0]):
            for position in positions:
                choice[position] = winner
    # Groups that do not simply add up can be worth less apart.
    return choice if merit(scored(choice)) >= merit(scores[best[0]]) else best
