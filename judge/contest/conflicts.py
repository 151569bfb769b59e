"""Keys of contest.yaml that are sound by themselves, but make no sense together."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime

from judge.contest.folder import PART_FOLDERS
from judge.contest.package.importer import scoring_of
from judge.contest.settings import Settings
from judge.errors import InvalidValueError
from judge.files.printable import printable
from judge.files.text import folded
from judge.games.base import Game
from judge.scoring.formats import format_named

_LAST_YEAR = 9990  # dates end soon after


def contest_conflicts(settings: Settings, games: Sequence[Game]) -> Iterator[InvalidValueError]:
    yield from _time_conflicts(settings)
    for check in (_late_conflicts, _marks_conflicts, _format_conflicts):
        yield from check(settings, games)


def _time_conflicts(settings: Settings) -> Iterator[InvalidValueError]:
    deadlines: dict[tuple[str, ...], datetime] = {
        ("extensions", name): time for name, time in settings.extensions.items()
    }
    if settings.deadline:
        deadlines |= {("deadline",): settings.deadline}
    for key in (key for key in ("late", "extensions") if getattr(settings, key)):
        if settings.deadline is None:
            yield InvalidValueError(f"there is no deadline for {key}", "add 'deadline:'", (key,))
    for keys, time in deadlines.items():
        if settings.start and time <= settings.start:
            yield InvalidValueError("this is not after the start", "set a later time", keys)
        if settings.late and time.year > _LAST_YEAR:
            yield InvalidValueError("this leaves no days for late entries", "set it earlier", keys)
    if settings.freeze and settings.start and settings.freeze < settings.start:
        yield InvalidValueError("this is before the start", "set a later time", ("freeze",))
    for name, count in Counter(map(folded, settings.extensions)).items():
        if count > 1:
            problem = f"extensions name '{printable(name)}' twice"
            yield InvalidValueError(problem, "keep one", ("extensions",))


def counts_conflicts(settings: Settings, *, is_package: bool) -> Iterator[InvalidValueError]:
    allowed = format_named(scoring_of(settings) if is_package else settings.scoring).counts
    if settings.counts not in allowed:
        problem = f"counts cannot be {settings.counts} under 'scoring: {settings.scoring}'"
        yield InvalidValueError(problem, f"set it to {' or '.join(allowed)}", ("counts",))


def _late_conflicts(settings: Settings, games: Sequence[Game]) -> Iterator[InvalidValueError]:
    objectives = {format_named(game.settings.scoring).objective(game.objective) for game in games}
    if settings.late and "min" in objectives:
        problem = "late takes a share off the score, but here the lowest total wins"
        yield InvalidValueError(problem, "set 'scoring: points' or 'scoring: relative'", ("late",))


def _marks_conflicts(settings: Settings, games: Sequence[Game]) -> Iterator[InvalidValueError]:
    scorings = {game.settings.scoring for game in games}
    for scoring in (each for each in scorings if not format_named(each).has_points):
        if settings.full_marks:
            problem = f"there are no full marks under 'scoring: {scoring}'"
            yield InvalidValueError(problem, "set 'scoring: points'", ("full_marks",))


def _format_conflicts(settings: Settings, games: Sequence[Game]) -> Iterator[InvalidValueError]:
    names = sorted({game.settings.scoring for game in games})
    for name in names:
        format_, scoring = format_named(name), f"'scoring: {name}'"
        if format_.needs_rivals and settings.freeze:
            problem = f"under {scoring} an entrant's own score would give the freeze away"
            yield InvalidValueError(problem, "remove it", ("freeze",))
        if not format_.counts_tries:
            continue
        if names[1:]:
            problem = f"{scoring} is for all of a contest's problems, or for none"
            yield InvalidValueError(problem, "state it only at the top", ("scoring",))
        if settings.start is None:
            remedy = "add 'start:' with a time such as 2027-03-06T10:00:00+01:00"
            yield InvalidValueError(
                f"{scoring} counts minutes from the start", remedy, ("scoring",)
            )
        if settings.late:
            yield InvalidValueError(f"late has no place under {scoring}", "remove it", ("late",))


def idle_keys(settings: Settings, *, counts_tries: bool) -> Iterator[InvalidValueError]:
    if settings.icpc and not counts_tries:
        yield InvalidValueError(
            "icpc has no effect", "remove it, or set 'scoring: icpc'", ("icpc",)
        )
    if counts_tries and len(set(settings.problems.values())) > 1:
        problem = "every problem counts as one, whatever it is said to be worth"
        yield InvalidValueError(problem, "give each 1", ("problems",))
    if settings.freeze and not settings.freezes:
        problem = "the freeze is after the deadline, so it hides nothing"
        yield InvalidValueError(problem, "set it earlier, or remove it", ("freeze",))


def id_conflicts(ids: Collection[str]) -> Iterator[InvalidValueError]:
    seen = set(PART_FOLDERS.values())
    for id_ in ids:
        if id_.casefold() in seen:
            problem = f"'{id_}' cannot name a problem, since another folder has that name"
            yield InvalidValueError(problem, "rename it", ("problems", id_))
        seen.add(id_.casefold())
