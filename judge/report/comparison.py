"""What `judge validate --against` says of two entries."""

import math
from collections.abc import Iterator

from msgspec import Struct
from rich.console import RenderableType

from judge.contest.settings import MOST_SECONDS
from judge.judging.comparing import Comparison
from judge.report import wording
from judge.report.as_json import json_text, private_results
from judge.report.terminal import Indented
from judge.report.wording import Figures
from judge.results import Results
from judge.scoring.statistics import Interval

_MOST_PLACES = 7


class _Against(Struct):
    name: str
    ratio: float | None
    interval: Interval | None
    rounds: int
    text: str


class _Compared(Struct):
    against: _Against


def comparison_json(results: Results, found: Comparison) -> str:
    text = " ".join(_sentences(found))
    against = _Against(found.names[1], found.ratio, found.interval, found.rounds, text)
    return json_text(private_results(results), _Compared(against))


def comparison_text(found: Comparison) -> list[RenderableType]:
    first, *rest = _sentences(found)
    return ["", Indented(first, 0, "bold"), *(Indented(each, 0) for each in rest)]


def _sentences(found: Comparison) -> Iterator[str]:
    if found.timed:
        yield _verdict(found)
        if found.ratio and not found.is_same_source:
            yield from _on_the_ratio(found, found.ratio, found.timed)
        yield from _on_the_ranking(found, found.timed)
    yield from _not_timed(found)


def _verdict(found: Comparison) -> str:
    """It is read off the interval, so that the two cannot disagree."""
    (name, other), ratio = found.names, found.ratio
    if found.is_same_source:
        return f"{name} and {other} are the same source, and so have the same time."
    if ratio is None:
        return f"{name} and {other} have no ratio, since one of them failed in every timed round."
    if found.interval is None:
        return f"There were too few rounds to tell {name} and {other} apart."
    if found.interval.low <= 1 <= found.interval.high:
        return f"{name} and {other} are {wording.TOO_CLOSE}."
    if ratio < 1:
        return f"{name} is faster than {other}: it takes {_share(1 - ratio)} less CPU time."
    size = f"{_share(ratio - 1)} more" if ratio < 1.995 else f"{ratio:.1f} times the"
    return f"{name} is slower than {other}: it takes {size} CPU time."


def _share(share: float) -> str:
    """With so many digits that it is neither 0% nor 100%."""
    places = max(0, -1 - math.floor(math.log10(min(share, 1 - share))))
    return f"{share:.{places}%}"


def _on_the_ratio(found: Comparison, ratio: float, timed: Results) -> Iterator[str]:
    ids = ", ".join(each.id for each in timed.problems)
    basis = f"from {wording.counted(found.rounds, 'round')}{f' on {ids}' * bool(ids)}"
    is_shown, most = False, math.inf  # the gap, or as much as it may be
    if found.interval:
        low, high = found.interval
        shown = figures(ratio, low, high)
        yield f"The ratio is {shown[0]}, with a 95% interval of {shown[1]} to {shown[2]}, {basis}."
        is_shown = not low <= 1 <= high
        most = (max(ratio, 1 / ratio) if is_shown else max(high, 1 / low)) - 1
    else:
        yield f"The ratio so far is {ratio:.2g}, {basis}."
    if timed.method.tie_break == "adaptive" and most <= timed.method.margin:
        yield f"A gap within the margin of {wording.percent(timed.method.margin)} breaks no tie."
    elif not is_shown:
        seconds = min(MOST_SECONDS, 10 * math.ceil(found.next_budget_seconds / 10))
        yield f"To look for longer, add `--budget {seconds}`."


def figures(ratio: float, low: float, high: float) -> list[str]:
    """With two digits of the interval's width, and so many that neither end is rounded to 1."""
    places = max(1, 1 - math.floor(math.log10(min(high - low, low))))
    while places < _MOST_PLACES and 1 in (round(low, places), round(high, places)):
        places += 1
    return [f"{each:.{places}f}" for each in (ratio, low, high)]


def _on_the_ranking(found: Comparison, timed: Results) -> Iterator[str]:
    """Whatever could keep the faster of the two from ranking first."""
    (name, other), score = found.names, Figures(timed).score
    ours, theirs = sorted(timed.standings, key=lambda row: row.entry.name != name)
    if ours.score != theirs.score:
        how = "better" if ours.rank == 1 else "worse"
        scores = f"{score(ours.score)} {timed.unit} against {score(theirs.score)}"
        yield f"{name} scores {how} than {other}, {scores}, and the score comes before time."
    if timed.method.tie_break == "none":
        yield "In this contest, time breaks no tie."
    for each in found.worse_when_timed:
        yield f"In a timed run, {each} failed or scored worse than when it was checked."


def _not_timed(found: Comparison) -> Iterator[str]:
    """Why, for each such problem."""
    entries = {row.entry.name: row.entry for row in found.checked.standings}
    runs = {name: wording.by_problem(entries[name], found.checked) for name in found.names}
    for id_ in (each.id for each in found.checked.problems):
        name = next((n for n in runs if wording.first_failure(runs[n][id_])), None)
        if name and not wording.was_attempted(runs[name][id_]):
            yield f"They were not timed on {id_}, which {name} does not answer."
        elif name:
            failure = wording.first_failure(runs[name][id_])
            yield f"They were not timed{f' on {id_}' * bool(id_)}, because of {name}: {failure}"
