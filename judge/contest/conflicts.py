"""Keys of contest.yaml that make no sense together."""

from collections.abc import Collection, Iterator, Sequence

from judge.contest.folder import PART_FOLDERS
from judge.contest.settings import Settings
from judge.errors import InvalidValueError
from judge.games.base import Game, Puzzle
from judge.scoring.formats import format_named

_LAST_YEAR = 9990  # dates end soon after


def scoring_conflicts(settings: Settings) -> Iterator[InvalidValueError]:
    """Within one problem."""
    format_ = format_named(settings.scoring)
    if settings.groups and not format_.has_groups:
        problem = f"groups have no effect with 'scoring: {settings.scoring}'"
        yield InvalidValueError(problem, "remove them, or set 'scoring: points'", ("groups",))
    if settings.objective == "min" and format_.checker_gives_points:
        problem = f"objective is min, but with 'scoring: {settings.scoring}' the most points win"
        yield InvalidValueError(problem, "remove it, or set 'scoring: relative'", ("objective",))


def contest_conflicts(settings: Settings, games: Sequence[Game]) -> Iterator[InvalidValueError]:
    if settings.late and settings.deadline is None:
        yield InvalidValueError("late needs a deadline", "add 'deadline:'", ("late",))
    elif settings.late and settings.deadline and settings.deadline.year > _LAST_YEAR:
        problem = "the deadline leaves no days for late entries"
        yield InvalidValueError(problem, "set an earlier one", ("deadline",))
    objectives = {format_named(game.settings.scoring).objective(game.objective) for game in games}
    if settings.late and "min" in objectives:
        problem = "late takes a share off the score, but here the lowest total wins"
        yield InvalidValueError(problem, "set 'scoring: points' or 'scoring: relative'", ("late",))


def id_conflicts(ids: Collection[str]) -> Iterator[InvalidValueError]:
    seen = set(PART_FOLDERS.values())
    for id_ in ids:
        if id_.casefold() in seen:
            problem = f"'{id_}' cannot name a problem, since another folder has that name"
            yield InvalidValueError(problem, "rename it", ("problems", id_))
        seen.add(id_.casefold())


def weight_conflicts(
    settings: Settings, secrets: Collection[Puzzle], own_groups: Collection[str]
) -> Iterator[InvalidValueError]:
    """Between the scoring and the secret puzzles. An inherited group may be another problem's."""
    used = {puzzle.group for puzzle in secrets}
    for name in own_groups:
        if name not in used:
            remedy = f"give some 'group: {name}', or remove it"
            yield InvalidValueError(f"no puzzle is in the group '{name}'", remedy, ("groups", name))
    points = [settings.groups[each.group] if each.group else each.points for each in secrets]
    if all(each == 0 for each in points):
        yield InvalidValueError("no puzzle is worth anything", "give some points", ("scoring",))
