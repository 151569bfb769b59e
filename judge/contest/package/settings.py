"""A package's limits and conventions as our settings.

The contest.yaml that names the package has the last word, then the package, then what the problem
inherits, then the format's usual value.
"""

from functools import reduce
from typing import Any

from msgspec.structs import replace

from judge.contest.findings import Findings
from judge.contest.package.game import GAME_NAME
from judge.contest.package.languages import known_among, package_rules
from judge.contest.package.metadata import Metadata, words
from judge.contest.settings import RunLimits, Settings, placed
from judge.entries.policy import EntryPolicy
from judge.errors import InvalidValueError
from judge.files.yaml import Document

_USUAL_MEMORY_MB, _USUAL_OUTPUT_MB = 2048, 8


def wall_seconds_for(cpu_seconds: float) -> float:
    return round(2 * cpu_seconds + 1, 3)


def is_stated(document: Document[Settings], *keys: str) -> bool:
    """By this file, or by the one that it inherits from."""
    return document.stating(*keys).states(*keys)


def package_settings(
    metadata: Metadata,
    time_limit: float | None,
    document: Document[Settings],
    settings: Settings,
    findings: Findings,
) -> Settings:
    def chosen(path: str, of_package: Any, usual: Any = None) -> Any:
        keys = tuple(path.split("."))
        ours = reduce(getattr, keys, settings)
        if not document.states(*keys):
            inherited = ours if usual is None or is_stated(document, *keys) else usual
            return inherited if of_package is None else of_package
        if of_package not in (None, ours):
            problem, remedy = f"{path} overrides the package's own", "remove it, unless you mean to"
            findings.warn(document, InvalidValueError(problem, remedy, keys))
        return ours

    def unless_stated(key: str, value: Any) -> Any:
        return getattr(settings.limits, key) if document.states("limits", key) else value

    for key in filter(document.states, placed("not_package")):
        problem = f"{key} is for the package to decide"
        findings.refuse(document, InvalidValueError(problem, "remove it", (key,)))
    stated = metadata.limits
    cpu_seconds = chosen("limits.cpu_seconds", time_limit)
    memory_mb = chosen("limits.memory_mb", stated.memory, _USUAL_MEMORY_MB)
    limits: RunLimits = replace(
        settings.limits,
        cpu_seconds=cpu_seconds,
        wall_seconds=unless_stated("wall_seconds", wall_seconds_for(cpu_seconds)),
        memory_mb=memory_mb,
        stack_mb=unless_stated("stack_mb", memory_mb),
        output_kb=chosen(
            "limits.output_kb", stated.output and stated.output << 10, _USUAL_OUTPUT_MB << 10
        ),
    )
    build_seconds = chosen("entries.build.cpu_seconds", stated.compilation_time)
    build = settings.entries.build
    entries = replace(
        settings.entries,
        languages=chosen("entries.languages", _languages(metadata, settings)),
        own_builds=chosen("entries.own_builds", False),
        source_kb=chosen("entries.source_kb", stated.code),
        build=replace(
            build,
            cpu_seconds=build_seconds,
            wall_seconds=max(build.wall_seconds, 2 * (stated.compilation_time or 0)),
            memory_mb=chosen("entries.build.memory_mb", stated.compilation_memory),
        ),
    )
    decided = {key: getattr(Settings(), key) for key in placed("not_package")} | {
        "game": GAME_NAME,
        "scoring": "points",
        "require_exit_zero": True,
        "interactive": metadata.is_("interactive"),
    }
    # A reveal has none of DOMjudge's files, so the settings say all that follows from them.
    domjudge = metadata.domjudge or settings.domjudge
    return replace(settings, limits=limits, entries=entries, domjudge=domjudge, **decided)


def _languages(metadata: Metadata, settings: Settings) -> tuple[str, ...] | None:
    """Raises InvalidValueError if contest.yaml's languages are at fault."""
    if (codes := words(metadata.languages)) == ("all",):
        return None
    return tuple(known_among(codes, package_rules(EntryPolicy(), settings.languages)))
