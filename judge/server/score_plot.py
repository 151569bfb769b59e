"""The leaders' scores over time, as lines in a square of 100 by 100. Better is up."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from judge.results import Results, Ruling, Score
from judge.scoring.formats import format_of
from judge.scoring.numbers import badness
from judge.scoring.scores import score_entries
from judge.server.records.scores import Scores

_MOST_LINES = 6


class Series(NamedTuple):
    name: str
    steps: str  # these two are paths for SVG
    dots: str


class ScorePlot(NamedTuple):
    lines: Sequence[Series]
    best: Score
    worst: Score
    start: datetime
    end: datetime


def score_plot(results: Results, scores: Scores, puzzles: str) -> ScorePlot | None:
    """None if no entry has had a score. A version that had none leaves a gap."""
    histories = _histories(results, scores, puzzles)
    known = [(at, score) for each in histories.values() for at, score in each if score is not None]
    if not known:
        return None
    objective = results.method.objective
    best, *_, worst = sorted([score for _, score in known] * 2, key=lambda s: badness(s, objective))
    start, end = min(at for at, _ in known), results.finished.timestamp() + 1

    def series(name: str, history: Sequence[tuple[float, Score | None]]) -> Series:
        places = [max(0, round(100 * (at - start) / max(1, end - start), 2)) for at, _ in history]
        steps, dots, was_drawn = [], [], False
        for x, until, (_, score) in zip(places, [*places[1:], 100], history, strict=True):
            if score is not None:
                y = round(100 * abs((score - best) / (worst - best)), 2) if worst != best else 0
                steps.append(f"V{y}H{until}" if was_drawn else f"M{x} {y}H{until}")
                dots.append(f"M{x} {y}h0")
            was_drawn = score is not None
        return Series(name, "".join(steps), "".join(dots))

    lines = [series(name, history) for name, history in histories.items()]
    return ScorePlot(lines, best, worst, datetime.fromtimestamp(start, UTC), results.finished)


def _histories(
    results: Results, scores: Scores, puzzles: str
) -> dict[str, list[tuple[float, Score | None]]]:
    """Each earlier version is scored against today's field, as if it were out of competition."""
    leaders = [row.entry.name for row in results.standings if row.rank][:_MOST_LINES]
    versions = {
        f"{name}/{number}": (name, since, report)  # no entry has such a name
        for name in leaders
        for number, (since, report) in enumerate(scores.history(name, puzzles))
    }
    needs_rivals = format_of(results.method).needs_rivals
    field = [row.entry for row in results.standings if row.rank and needs_rivals]
    scored = score_entries(
        [*field, *(replace(report, name=key) for key, (*_, report) in versions.items())],
        results.puzzles,
        results.method,
        (Ruling(kind="out_of_competition", entries=(key,), reason="") for key in versions),
    )
    histories: dict[str, list[tuple[float, Score | None]]] = {}
    for key, (name, since, _) in versions.items():
        histories.setdefault(name, []).append((since, scored[key].score))
    return histories
