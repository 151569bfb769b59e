"""Giving a package the time limit that was derived for it."""

from collections.abc import Iterator, Mapping

from judge.contest.model import Contest
from judge.results import SettingValues


def with_recorded_time_limits(contest: Contest, values: SettingValues) -> Contest:
    """Those that a stored run had, or a kit promised. To derive one again might give another."""
    return contest.with_time_limits(_recorded(contest, values))


def outdated_limits(
    contest: Contest, values: SettingValues, derived: Mapping[str, float]
) -> Iterator[str]:
    """Warnings where a kit's `values` have another limit than is `derived` now, by problem."""
    folders = {each.id: each.folder for each in contest.problems}
    for id_, promised in _recorded(contest, values).items():
        if derived.get(id_, promised) != promised:
            yield (
                f"{folders[id_]}: entries get the time limit of {promised:g} s that "
                f"the kit promised, though it would now be {derived[id_]:g} s; to change it, state "
                "a limit and hand out a new kit"
            )


def _recorded(contest: Contest, values: SettingValues) -> dict[str, float]:
    stated = {each.id: values.get(each.within("limits")) for each in contest.lacking_time_limits}
    return {id_: limits["cpu_seconds"] for id_, limits in stated.items() if limits}
