"""`scoring: points`: what the problem's tree of groups gives."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

from judge.results import Group, Outcome, ProblemInfo, ProblemMethod, PuzzleInfo, Score
from judge.scoring.formats.base import Format, Puzzles
from judge.scoring.grading import (
    Earnings,
    Outcomes,
    by_grading,
    earned,
    full_score,
    groups_in,
    points_of,
    tree_of,
)
from judge.scoring.numbers import exact, number


class Points(Format):
    has_groups = True
    counts = ("last", "best", "best_per_group")
    checker_gives_points = True

    def scorer(
        self, problem: ProblemMethod, puzzles: Puzzles, rivals: Sequence[Outcomes]
    ) -> Callable[[Outcomes], Earnings]:
        return partial(by_grading, tree_of(problem, puzzles))

    def full_marks(self, problem: ProblemMethod, puzzles: Puzzles) -> Fraction | None:
        return full_score(tree_of(problem, puzzles))

    def loss(self, outcome: Outcome, puzzle: PuzzleInfo, problem: ProblemMethod) -> Fraction:
        return -earned(outcome, exact(points_of(puzzle, problem)))

    def share(self, earned: Score, puzzle: PuzzleInfo, problem: ProblemMethod) -> float:
        """One in a group is taken to have all or nothing."""
        if not points_of(puzzle, problem):
            return 1
        return bool(earned) if puzzle.group else earned / puzzle.points

    def what_earns(self, problem: ProblemMethod, info: ProblemInfo, puzzles: Puzzles) -> str:
        if problem.grading:
            return _of_a_package(problem.grading, info)
        sentences = []
        if single := {puzzle.points for puzzle in puzzles if puzzle.group is None}:
            low, high = number(min(single)), number(max(single))
            points = (
                f"{low} point{'s' * (low != '1')}"
                if low == high
                else f"from {low} to {high} points"
            )
            outside = " outside the groups" * any(puzzle.group for puzzle in puzzles)
            sentences.append(f"Each puzzle{outside} that is passed earns {points}.")
        if groups := dict.fromkeys(puzzle.group for puzzle in puzzles if puzzle.group):
            listed = ", ".join(f"{name} {number(problem.groups[name])}" for name in groups)
            sentences.append(
                f"A group earns its points only if all its puzzles are passed: {listed}."
            )
        if info.has_checker:
            sentences.append("The checker may give other points for an answer that it accepts.")
        return " ".join([*sentences, "The score is the sum."])


FORMAT = Points()


def _of_a_package(root: Group, info: ProblemInfo) -> str:
    stops = any(each.stops for each in groups_in(root))
    skipping = " Puzzles that can no longer change the score are skipped." * stops
    if root.aggregation == "pass-fail":
        return (
            f"An entry that is accepted earns {number(root.max_score)}, and any other 0.{skipping}"
        )
    secret = next((each for each in groups_in(root) if each.name == "secret"), root)
    groups = [each for each in secret.items if isinstance(each, Group)]
    listed = ", ".join(
        each.name + ("" if each.max_score is None else f" up to {number(each.max_score)}")
        for each in groups
    )
    most = "" if root.max_score is None else f", of at most {number(root.max_score)}"
    return (
        f"The problem's package gives the score{most}"
        + f", from its groups: {listed}" * bool(groups)
        + "."
        + " Its validator may score each answer." * info.scored
        + skipping
    )
