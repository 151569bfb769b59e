"""Giving a package the time limit that was derived for it."""

import dataclasses
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from judge.contest.model import Contest, Problem
from judge.contest.package.importer import wall_seconds_for
from judge.results import SettingValues


def lacking_time_limits(contest: Contest) -> list[Problem]:
    return [each for each in contest.problems if each.package and each.package.needs_time_limit]


def with_time_limit(problem: Problem, seconds: float) -> Problem:
    assert problem.package is not None
    limits = replace(problem.settings.limits, cpu_seconds=seconds)
    if not problem.package.states_wall_limit:
        limits = replace(limits, wall_seconds=wall_seconds_for(seconds))
    return dataclasses.replace(
        problem,
        settings=replace(problem.settings, limits=limits),
        package=dataclasses.replace(problem.package, needs_time_limit=False),
    )


def with_time_limits(contest: Contest, seconds: Mapping[str, float]) -> Contest:
    """`seconds` is by problem, and need not have them all."""
    problems = (
        with_time_limit(each, seconds[each.id]) if each.id in seconds else each
        for each in contest.problems
    )
    return dataclasses.replace(contest, problems=tuple(problems))


def with_recorded_time_limits(contest: Contest, values: SettingValues) -> Contest:
    """Those that a stored run had, or a kit promised. To derive one again might give another."""
    return with_time_limits(contest, _recorded(contest, values))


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
    stated = {each.id: values.get(each.within("limits")) for each in lacking_time_limits(contest)}
    return {id_: limits["cpu_seconds"] for id_, limits in stated.items() if limits}
