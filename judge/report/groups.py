"""Scores by group, which is all that an olympiad tells a pupil of its secret cases."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import msgspec
from msgspec.structs import replace

from judge.contest.model import Contest
from judge.report.disclosure import as_one, with_outcomes
from judge.results import (
    Group,
    Outcome,
    ProblemMethod,
    PuzzleInfo,
    Results,
    Score,
    Standing,
    Verdict,
)
from judge.scoring.grading import grades, groups_in, puzzles_in, verdict_of
from judge.scoring.numbers import plain, total

_SAMPLES = "sample"
_NOT_RUN = (Verdict.BUILD_FAILED, Verdict.NOT_ATTEMPTED)


class GroupScore(msgspec.Struct, frozen=True, kw_only=True):
    """In the problem's own points, before it is scaled to its worth, and before any penalty."""

    problem: str
    name: str
    verdict: Verdict  # its first failure
    score: Score
    max_score: Score

    @property
    def remark(self) -> str:
        return "not run" if self.verdict is Verdict.NOT_ATTEMPTED else self.verdict.words


def as_told(results: Results, contest: Contest) -> Results:
    """Of an olympiad's hidden cases, entrants are told only how each group went."""
    is_an_olympiad = any(
        contest.settings.start
        or each.settings.counts == "best_per_group"
        or _subtasks(each.grading)
        for each in contest.problems
        if each.grading
    )
    return _by_groups(results) if is_an_olympiad and not results.sample else results


def _by_groups(results: Results) -> Results:
    """Each scored group of a package becomes one puzzle, as does a package that has none.

    Nobody then learns which of its cases was failed, or how many there are. The scores stay as they
    were, and cannot be worked out again from what is left.
    """
    problems = [_Problem(each, results.puzzles) for each in results.method.problems]
    rows = []
    for row in results.standings:
        outcomes, points = zip(*(run for each in problems for run in each.runs(row)), strict=True)
        entry = replace(with_outcomes(row.entry, outcomes), puzzles_late=())
        rows.append(replace(row, entry=entry, points=points))
    return replace(
        results,
        method=replace(results.method, problems=tuple(each.method for each in problems)),
        puzzles=tuple(puzzle for each in problems for puzzle in each.puzzles),
        standings=tuple(rows),
    )


def group_scores(results: Results) -> list[GroupScore]:
    """Of its first row, on the problems that contest.yaml or `as_told` divides into groups."""
    if results.sample or not results.standings:
        return []
    row = results.standings[0]
    found, runs = [], zip(results.puzzles, row.entry.outcomes, row.points, strict=True)
    for id_, of_problem in groupby(runs, lambda run: run[0].problem):
        method, own = results.method.by_problem[id_], list(of_problem)
        if method.grading or not all(puzzle.group for puzzle, _, _ in own):
            continue
        for name, most in method.groups.items():
            members = [run for run in own if run[0].group == name]
            if members and (most or name != _SAMPLES):
                score = GroupScore(
                    problem=id_,
                    name=name,
                    verdict=verdict_of([outcome for _, outcome, _ in members]),
                    score=round(total(points or 0 for _, _, points in members), 9),
                    max_score=most,
                )
                found.append(score)
    return found


def _subtasks(root: Group) -> list[Group]:
    """The groups of the secret cases, if those are all in groups that have a highest score."""
    secret = next((each for each in groups_in(root) if each.name == "secret"), None)
    if secret is None or root.aggregation == "pass-fail":
        return []
    groups = [e for e in secret.items if isinstance(e, Group) and e.max_score is not None]
    return groups if len(groups) == len(secret.items) else []


class _Problem:
    """One problem's part of `_by_groups`."""

    def __init__(self, method: ProblemMethod, puzzles: Sequence[PuzzleInfo]) -> None:
        self._positions = [n for n, each in enumerate(puzzles) if each.problem == method.id]
        self._root = root = method.grading
        self._groups: dict[str, Group] = {}
        self.method, self.puzzles = method, [puzzles[n] for n in self._positions]
        if root is None or root.max_score is None:
            return
        if subtasks := _subtasks(root):
            samples = (each for each in groups_in(root) if each.name == _SAMPLES and each.items)
            self._groups = {
                each.name.removeprefix("secret/"): each for each in (*samples, *subtasks)
            }
        else:
            self._groups = {"all": root}
        most = {name: self._most(each) for name, each in self._groups.items()}
        self.method = replace(method, grading=None, groups=most)
        within = f"{method.id}/" * bool(method.id)
        self.puzzles = [
            PuzzleInfo(id=within + name, title=name, par=None, problem=method.id, group=name)
            for name in most
        ]

    def runs(self, row: Standing) -> Iterator[tuple[Outcome, Score | None]]:
        """An outcome for each of its `puzzles`, with the points."""
        outcomes = [row.entry.outcomes[n] for n in self._positions]
        if not (self._root and self._groups):
            yield from zip(outcomes, (row.points[n] for n in self._positions), strict=True)
            return
        graded = grades(self._root, outcomes)
        for group in self._groups.values():
            own = [outcomes[n] for n in puzzles_in(group)]
            outcome = as_one(own, group if group is self._root else None)
            earns = outcome.verdict not in _NOT_RUN and group.name in graded and self._most(group)
            score = plain(graded[group.name].score) if earns else 0
            yield replace(outcome, score=score) if outcome.accepted else outcome, score

    def _most(self, group: Group) -> Score:
        is_ignored = group.name == _SAMPLES and self._root and self._root.last_only
        return 0 if is_ignored else group.max_score or 0
