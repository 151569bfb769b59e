"""What keeps standings from being final, and what the organiser can do about it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

from judge.results import Doubt, Standing

_NAMES_SHOWN = 5
_BY_A_RULING = "add a `disqualify` or `out_of_competition` ruling to contest.yaml"
_EXPLANATIONS: dict[Doubt, tuple[str, str]] = {
    "host": ("a fault of this host left {} unjudged", "mend it and use `judge run` again"),
    "checker": (
        "the checker failed on the output of {}",
        "mend the checker and use `judge run` again (`judge feedback` writes out its messages), "
        f"or {_BY_A_RULING}",
    ),
    "stall": (
        "a busy machine may have caused a timeout of {}",
        "use `judge run` again while nothing else is running",
    ),
}


def entries_in_doubt(standings: Iterable[Standing]) -> dict[Doubt, list[str]]:
    """Those whose place may yet change. A ruling that takes an entry's rank settles it."""
    names: dict[Doubt, list[str]] = {doubt: [] for doubt in get_args(Doubt)}
    for row in standings:
        if not (row.ruling and row.ruling.sets_aside):
            for doubt in {each.doubt or "host" for each in row.entry.outcomes if not each.is_final}:
                names[doubt].append(row.entry.name)
    return {doubt: each for doubt, each in names.items() if each}


def explain_doubts(standings: Iterable[Standing]) -> Iterator[tuple[str, str]]:
    """Each problem with its remedy. They name entries, so they are for the organiser only."""
    for doubt, names in entries_in_doubt(standings).items():
        problem, remedy = _EXPLANATIONS[doubt]
        yield problem.format(some_of(names)), remedy


def some_of(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + f" and {more} more" * (more > 0)
