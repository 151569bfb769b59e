"""From all entries' outcomes to their scores. Nothing else decides who has one, and so a rank."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from msgspec.structs import replace

from judge.results import (
    Adjustment,
    EntryReport,
    LatePenalty,
    Method,
    Outcome,
    ProblemMethod,
    PuzzleInfo,
    Ruling,
    Score,
)
from judge.scoring.formats import format_named, format_of
from judge.scoring.formats.base import SortKey
from judge.scoring.grading import Earnings
from judge.scoring.numbers import exact, plain, total

_DIFFERED = "its results differed between attempts; the worst one counts"


@dataclass
class EntryScore:
    """The fields are those of `Standing`."""

    exact: Fraction | None = None  # what it is ranked on
    total: Score | None = None
    points: list[Score | None] = field(default_factory=list)
    problems: dict[str, Score] = field(default_factory=dict)
    best: int = 0
    sole_best: int = 0
    adjustments: list[Adjustment] = field(default_factory=list)

    @property
    def score(self) -> Score | None:
        if self.exact is None:
            return None
        is_the_total = self.total is not None and exact(self.total) == self.exact
        return self.total if is_the_total else plain(self.exact)


def score_entries(
    entries: Sequence[EntryReport],
    puzzles: Sequence[PuzzleInfo],
    method: Method,
    rulings: Iterable[Ruling] = (),
) -> dict[str, EntryScore]:
    """By name. It takes them all together, since a relative score depends on the rivals."""
    scores = {entry.name: _before_problems(entry, len(puzzles)) for entry in entries}
    rulings = [ruling for ruling in rulings if ruling.entries[0] in scores]
    aside = {each.entries[0] for each in rulings if each.sets_aside}
    for problem in method.by_problem.values():
        positions = [n for n, puzzle in enumerate(puzzles) if puzzle.problem == problem.id]
        outcomes = {entry.name: [entry.outcomes[n] for n in positions] for entry in entries}
        own_puzzles = [puzzles[n] for n in positions]
        rivals = [each for name, each in outcomes.items() if name not in aside]
        format_ = format_named(problem.scoring)
        earnings_of = format_.scorer(problem, own_puzzles, rivals)
        out_of = format_.full_marks(problem, own_puzzles) or 1
        scale = 1 if problem.worth is None else exact(problem.worth) / out_of
        for entry in entries:
            score, own = scores[entry.name], outcomes[entry.name]
            earnings, before = earnings_of(own), score.exact or 0
            _note_puzzles(score, earnings, positions, is_a_rival=entry.name not in aside)
            if format_.partial_credit or all(outcome.accepted for outcome in own):
                parts = _by_lateness(entry, problem.id, earnings, positions)
                for days, earned in parts.items():
                    _add_problem(score, earned * scale, problem.id, days, method.late)
                if problem.id:
                    score.problems[problem.id] = plain((score.exact or Fraction(0)) - before)
    for ruling in rulings:
        if ruling.kind == "adjust":
            score = scores[ruling.entries[0]]
            score.exact = None if score.exact is None else score.exact + exact(ruling.by)
            score.adjustments.append(Adjustment(kind="ruling", by=ruling.by, reason=ruling.reason))
    return scores


def sort_keys(
    entries: Iterable[EntryReport], scores: Mapping[str, EntryScore], method: Method
) -> dict[str, SortKey]:
    """By name, of those that have a score."""
    key = format_of(method).sort_key
    own = ((entry, scores[entry.name].exact) for entry in entries)
    return {entry.name: key(entry, score, method) for entry, score in own if score is not None}


def full_marks(puzzles: Sequence[PuzzleInfo], method: Method) -> Fraction | None:
    """A total has none."""
    return exact(method.full_marks) if method.full_marks else highest_score(puzzles, method)


def bonus(score: Score | None, method: Method) -> Score | None:
    """The part of a score that lies above the stated full marks."""
    if score is None or method.full_marks is None:
        return None
    return plain(max(Fraction(0), exact(score) - exact(method.full_marks)))


def highest_score(puzzles: Sequence[PuzzleInfo], method: Method) -> Fraction | None:
    """That the puzzles can earn. None if it has no bound."""
    if method.has_several_problems:
        return sum((exact(each.worth or 0) for each in method.problems), Fraction(0)) or None
    return format_of(method).full_marks(method.problems[0], puzzles) or None


def late_share(days: int, penalty: LatePenalty) -> Fraction:
    """The share of its score that an entry loses."""
    whole = Fraction(1)
    return whole if days > penalty.max_days else min(whole, days * exact(penalty.per_day))


def _before_problems(entry: EntryReport, puzzles: int) -> EntryScore:
    own = total(outcome.score or 0 for outcome in entry.outcomes) if entry.valid else None
    return EntryScore(total=own, points=[None] * puzzles)


def _note_puzzles(
    score: EntryScore, earnings: Earnings, positions: Sequence[int], *, is_a_rival: bool
) -> None:
    for position, each in zip(positions, earnings.puzzles, strict=True):
        score.points[position] = plain(each) if isinstance(each, Fraction) else each
    if is_a_rival:
        score.best += earnings.best
        score.sole_best += earnings.sole_best


def _by_lateness(
    entry: EntryReport, problem: str, earnings: Earnings, positions: Sequence[int]
) -> dict[int, Fraction]:
    """What it earned on a problem, by the days late of the submissions that earned it."""
    days = [entry.puzzles_late[n] for n in positions] if entry.puzzles_late else []
    if len(set(days)) < 2:
        return {days[0] if days else entry.days_late.get(problem, 0): earnings.score}
    parts = dict.fromkeys(sorted(days), Fraction(0))
    for count, earned in zip(days, earnings.puzzles, strict=True):
        parts[count] += earned if isinstance(earned, Fraction) else exact(earned or 0)
    return parts


def _add_problem(
    score: EntryScore, earned: Fraction, problem: str, days: int, penalty: LatePenalty | None
) -> None:
    if penalty and earned and days:
        share = late_share(days, penalty)
        what = f"{problem} was " * bool(problem) + f"{days} day{'s' * (days > 1)} late"
        reason = f"{what}, which costs {plain(100 * share)}%"
        earned -= (lost := share * abs(earned))
        score.adjustments.append(Adjustment(kind="late", by=plain(-lost), reason=reason))
    score.exact = (score.exact or 0) + earned


def how_bad(
    outcome: Outcome, puzzle: PuzzleInfo, method: ProblemMethod
) -> tuple[bool, bool, Score | Fraction]:
    """Of a run. Higher is worse, and a certain failure is worse than one that is in doubt."""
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
