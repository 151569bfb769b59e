"""The leaders' scores over time, as lines in a square of 100 by 100. Better is up."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from judge.judging.judgements import choose, report_of
from judge.results import EntryReport, Score
from judge.scoring.numbers import badness
from judge.server.live import Live
from judge.submissions.log import History, Submission

_MOST_LINES = 6
_MOST_DOTS = 200  # on a line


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


def score_plot(live: Live, now: datetime) -> ScorePlot | None:
    """None if no entry has had a score. A submission that had none leaves a gap."""
    results, histories = live.board().results, {}
    for name in [row.entry.name for row in results.standings if row.rank][:_MOST_LINES]:
        past = list(_past(live, live.submissions.history(name)))[-_MOST_DOTS:]
        scores = live.scores_of([report for _, report in past])
        histories[name] = [(at, score) for (at, _), score in zip(past, scores, strict=True)]
    known = [(at, score) for each in histories.values() for at, score in each if score is not None]
    if not known:
        return None
    objective = results.method.objective
    best, *_, worst = sorted([score for _, score in known] * 2, key=lambda s: badness(s, objective))
    end = now.timestamp()
    start = min(end, *(at for at, _ in known))

    def series(name: str, history: Sequence[tuple[float, Score | None]]) -> Series:
        places = [
            min(100, max(0, round(100 * (at - start) / max(1, end - start), 2)))
            for at, _ in history
        ]
        steps, dots, was_drawn = [], [], False
        for x, until, (_, score) in zip(places, [*places[1:], 100], history, strict=True):
            if score is not None:
                y = round(100 * abs((score - best) / (worst - best)), 2) if worst != best else 0
                steps.append(f"V{y}H{until}" if was_drawn else f"M{x} {y}H{until}")
                dots.append(f"M{x} {y}h0")
            was_drawn = score is not None
        return Series(name, "".join(steps), "".join(dots))

    lines = [series(name, history) for name, history in histories.items()]
    return ScorePlot(lines, best, worst, datetime.fromtimestamp(start, UTC), now)


def _past(live: Live, history: History) -> Iterator[tuple[float, EntryReport]]:
    """What counted after each submission. One that has once lost its place never regains it."""
    contest, counting = live.edition.live, list[Submission]()
    by_hand = [each for each in history.submissions if each.is_by_hand]
    dating = {history.dated_by(e, p.id, contest.settings) for e in by_hand for p in contest.in_play}
    for each in history.in_time(contest.settings):
        if all(live.judgements(each)):
            choice = choose(History(history.name, (*counting, each)), contest, live.known)
            needed = dating | {submission for submission, _ in choice.needed()}
            counting = [one for one in choice.history.submissions if one in needed]
            yield each.received.timestamp(), report_of(choice, contest, live.known)
