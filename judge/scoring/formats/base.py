"""What a format has to say: its settings, its sort key, its cells and its rules."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from judge.results import (
    Counts,
    EntryReport,
    Method,
    Objective,
    Outcome,
    ProblemInfo,
    ProblemMethod,
    PuzzleInfo,
    Results,
    Score,
    Scoring,
    Standing,
    TieBreak,
    Verdict,
)
from judge.scoring.grading import Earnings, Outcomes
from judge.scoring.numbers import badness, in_columns, number, percent, points

Puzzles: TypeAlias = Sequence[PuzzleInfo]  # of one problem
SortKey: TypeAlias = tuple[Score | Fraction, ...]  # lower is better, and only time parts equals


class Column(NamedTuple):
    """Of a table of standings."""

    heading: str
    cell: Callable[[Standing], str]
    in_a_phrase: str = ""  # its name, where there is no room for it as a column
    in_csv: str = ""  # its name there, unless every contest's file has its figures


class Format(ABC):
    """As it stands, this is one in which the problems' scores add up and the highest sum wins."""

    # Settings

    partial_credit = True  # a failed puzzle costs only itself, so every entry has a score
    needs_rivals = False  # a score means nothing without those of the other entries
    has_points = True  # a puzzle may state them
    has_groups = False
    counts: tuple[Counts, ...] = ("last", "best")  # the values that it takes
    checker_gives_points = False  # and not the puzzle's own score
    # A problem is solved or not, and every try at it counts, with its time. Problems then have
    # letters, all of them are scored this way, and an entrant is told one verdict.
    counts_tries = False
    tie_break: TieBreak = "none"  # by default
    summed_as: Scoring = "points"  # what JSON calls the scoring of several such problems

    def objective(self, of_a_puzzle: Objective) -> Objective:
        """That of an entry's score."""
        return "max"

    def unit(self, of_a_puzzle: str) -> str:
        """That of an entry's score."""
        return "points"

    def gives_marks(self, *, has_several_problems: bool) -> bool:
        """Is a score a pupil's own business, rather than a place in a race?"""
        return has_several_problems or self.checker_gives_points

    # Scores and ranks

    @abstractmethod
    def scorer(
        self, problem: ProblemMethod, puzzles: Puzzles, rivals: Sequence[Outcomes]
    ) -> Callable[[Outcomes], Earnings]:
        """For any entry's outcomes on the problem. `rivals` are all the entries in competition."""

    @abstractmethod
    def full_marks(self, problem: ProblemMethod, puzzles: Puzzles) -> Fraction | None:
        """None if the score has no bound."""

    def loss(
        self, outcome: Outcome, puzzle: PuzzleInfo, problem: ProblemMethod
    ) -> Score | Fraction:
        """Of two runs on one puzzle, the worse has the greater."""
        return badness(outcome.score or 0, problem.objective)

    def sort_key(self, entry: EntryReport, score: Fraction, method: Method) -> SortKey:
        return (badness(score, method.objective),)

    def firsts(self, entries: Sequence[EntryReport], method: Method) -> dict[str, tuple[str, ...]]:
        """By entry, the problems that none of the others solved before it."""
        return {}

    # Cells

    main_columns = 1  # those that a narrow table keeps
    has_par = False  # scores are held against the puzzles' pars
    shows_own_scores = False  # in the grid of puzzles, beside what they earned
    legend = ""  # of its own columns, on a page
    short_legend = ""  # and in a terminal

    def has_scores(self, results: Results) -> bool:
        """False where a column of them would say nothing."""
        return True

    def score_text(self, results: Results) -> Callable[[Score | None], str]:
        return in_columns(row.score for row in results.standings)

    def score_phrase(self, score: str, unit: str) -> str:
        return f"score {score}"

    def earnings_text(self, earned: Score | None) -> str:
        """Of one puzzle."""
        return points(earned)

    def shows_earnings(self, *, among_rivals: bool) -> bool:
        return self.partial_credit and (among_rivals or not self.needs_rivals)

    def puzzle_unit(self, info: ProblemInfo, results: Results) -> str | None:
        """None where a puzzle's own score says nothing."""
        is_points = self.checker_gives_points and info.has_checker
        return info.unit if info.scored and not is_points else None

    def share(self, earned: Score, puzzle: PuzzleInfo, problem: ProblemMethod) -> float:
        """Of what an accepted puzzle could have earned."""
        return 1

    def columns(self, results: Results) -> list[Column]:
        """Only those that say something here. The first, if there is one, is the score."""
        score, count = self.score_text(results), len(results.puzzles)
        first = Column("Score", lambda row: score(row.score))
        if not results.method.has_several_problems:
            return [first, Column("Passed", lambda row: f"{row.entry.passed}/{count}", "passed")]

        def cell(problem: str, position: int, row: Standing) -> str:
            if (outcome := row.entry.outcomes[position]).verdict is Verdict.NOT_ATTEMPTED:
                return "?" if outcome.code == "pending" else "-"
            return points(row.problems[problem])

        ids = [puzzle.problem for puzzle in results.puzzles]
        problems = results.method.by_problem
        return [first, *(Column(id_, partial(cell, id_, ids.index(id_)), id_) for id_ in problems)]

    def cards(self, row: Standing) -> list[tuple[str, str, str]]:
        """Its own figures for an entry's page, each between a heading and a remark."""
        return []

    def in_json(self, row: Standing, method: Method) -> dict[str, object]:
        """The keys that it adds to an entry."""
        return {}

    # Sentences for the rules

    further_rules: Mapping[str, str] = MappingProxyType({})  # by heading

    def who_wins(self, method: Method, unit: str, scored: bool) -> str:
        best = "sum over the problems" if method.has_several_problems else "score"
        ties = by_time(method, "Among equal scores that passed every puzzle, ")
        ties = ties or "Equal scores share a rank: time is ignored."
        return f"The highest {best} wins. {ties} {about_full_marks(method)}".rstrip()

    def how_scored(self, problem: ProblemMethod, info: ProblemInfo, puzzles: Puzzles) -> str:
        """Empty if `who_wins` says it all."""
        worth = f" That is scaled to what the problem is worth: {number(problem.worth)}."
        how = self.what_earns(problem, info, puzzles)
        return how and how + worth * (problem.worth is not None) + attempts(problem)

    def what_earns(self, problem: ProblemMethod, info: ProblemInfo, puzzles: Puzzles) -> str:
        return ""


def about_full_marks(method: Method) -> str:
    """Empty unless they are stated."""
    sentence = f"Full marks are {number(method.full_marks)}, and anything above them is a bonus."
    return sentence if method.full_marks else ""


def attempts(problem: ProblemMethod) -> str:
    sentence = f" Each puzzle is run {problem.attempts} times, and the worst attempt counts."
    return sentence * (problem.attempts > 1)


def by_time(method: Method, among: str) -> str:
    """Empty if time is ignored."""
    rule = {
        "adaptive": (
            "less CPU time wins. Entries share a rank unless one is shown to be more than "
            f"{percent(method.margin)} slower."
        ),
        "strict": "the lower mean CPU time wins, however small the gap.",
        "none": "",
    }[method.tie_break]
    return rule and (among + rule if among else rule[0].upper() + rule[1:])
