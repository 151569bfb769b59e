"""An entry among the others, puzzle by puzzle: its figures and colours, and against one rival."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from judge.report import wording
from judge.report.wording import Figures
from judge.results import Outcome, PuzzleInfo, Results, Score, Standing, Verdict
from judge.scoring.formats import format_named
from judge.scoring.numbers import badness, over_par, total

MOST_ROWS = 40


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


class Difference(NamedTuple):
    position: int  # of the puzzle
    lead: int  # 1 if the entry did better than its rival there, and -1 if worse
    behind_by: Score  # in score, where both have one
    slower_by: float  # in seconds, likewise


class HeadToHead(NamedTuple):
    role: str
    rival: Standing
    summary: str
    rows: Sequence[Difference]  # those that matter most, in the puzzles' order
    by_time: bool  # the two have one score


def head_to_heads(results: Results, figures: Figures, place: int) -> Iterator[HeadToHead]:
    """For the row at `place`: against the winner, and against the entry above it."""
    rows, row = results.standings, results.standings[place]
    if not rows[0].rank or wording.failed_before_running(
        list(zip(results.puzzles, row.entry.outcomes, strict=True))
    ):
        return
    above = next((n for n in range(place - 1, 0, -1) if rows[n].rank), None)
    if place:
        is_alone = rows[1].rank != 1
        yield _against(
            row, rows[0], "the winner" if is_alone else "a joint winner", results, figures
        )
    elif rows[1:] and rows[1].rank:
        yield _against(row, rows[1], "the next entry", results, figures)
    if above and not (row.ruling and row.ruling.sets_aside):
        yield _against(row, rows[above], "the next above", results, figures)


def _against(
    row: Standing, rival: Standing, role: str, results: Results, figures: Figures
) -> HeadToHead:
    found = [_difference(row, rival, n, results) for n in range(len(results.puzzles))]
    by_time = row.score is not None and row.score == rival.score
    weightiest = sorted(
        found, key=lambda each: (not each.lead, -abs(each.behind_by), -abs(each.slower_by))
    )
    summary = _summary(row, rival, results, figures)
    return HeadToHead(role, rival, summary, sorted(weightiest[:MOST_ROWS]), by_time)


def _difference(row: Standing, rival: Standing, position: int, results: Results) -> Difference:
    own, theirs = row.entry.outcomes[position], rival.entry.outcomes[position]
    terms = (row.points[position], rival.points[position])
    behind_by: Score = 0
    if terms[0] is not None and terms[1] is not None:
        behind_by = badness(total((terms[0], -terms[1])), results.method.objective)
    lead = own.accepted - theirs.accepted
    if own.accepted and theirs.accepted:
        lead = (behind_by < 0) - (behind_by > 0)
    are_timed = own.accepted and theirs.accepted and own.cpu_seconds and theirs.cpu_seconds
    slower_by = (own.cpu_seconds or 0) - (theirs.cpu_seconds or 0) if are_timed else 0
    return Difference(position, lead, behind_by, slower_by)


def _summary(row: Standing, rival: Standing, results: Results, figures: Figures) -> str:
    if row.score is None or rival.score is None:
        return "It has no score, since it did not pass every puzzle."
    if row.score != rival.score:
        gap = badness(total((row.score, -rival.score)), results.method.objective)
        shown = figures.score(abs(gap))
        adjusted = ", with adjustments" * bool(row.adjustments or rival.adjustments)
        return f"It is {'behind' if gap > 0 else 'ahead'} by {shown}{adjusted}."
    same = "The scores are equal" if figures.has_scores else "Both passed every puzzle"
    if row.lost_tie or rival.lost_tie:
        return f"{same}. {'This entry' if row.lost_tie else 'Its rival'} {wording.LOST_TIE}."
    shared = " They share a rank." * (row.rank == rival.rank)
    if not (row.cpu_seconds and rival.cpu_seconds):
        return f"{same}.{shared}"
    more = row.cpu_seconds / rival.cpu_seconds - 1
    took = (
        f"{more + 1:.1f} times as long"
        if more >= 1
        else f"{abs(more):.1%} {'more' if more > 0 else 'less'} time"
    )
    return f"{same}, and it took {took}.{shared}"
