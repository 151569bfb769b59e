"""What an earlier judge's kit promised, or its run used, in the terms of today's contest.yaml."""

from typing import Any, NamedTuple

from judge.results import SettingValues

# Format 1 recorded no values. These are those of its defaults that are no longer ours.
FIRST_DEFAULTS: SettingValues = {
    "timing": {"max_rounds": 200, "budget_seconds": 30.0, "margin": 0.01},
    "limits": {"wall_seconds": 15.0},
}
_ONCE_ON = ("c", "cpp", "rust", "go", "java", "python", "perl", "javascript", "shell")


class Promise(NamedTuple):
    """What a kit told entrants."""

    judge: str  # the version that made it
    method: int  # the version of the ranking method
    values: SettingValues


def promise_of(sealed: SettingValues | None) -> Promise:
    """`sealed` is what the fingerprint covers, which therefore cannot be rewritten."""
    if sealed is None:
        return Promise("0", 1, _without_budget(FIRST_DEFAULTS))
    match sealed:
        case {"judge": str(judge), "ranking_method": int(method), **values}:
            return Promise(judge, method, values)
    is_third = any(key.rpartition("/")[2] == "interactive" for key in sealed)
    made_by = ("0.3.0", 3) if is_third else ("0.2.0", 2)
    return Promise(*made_by, _without_budget(upgraded_values(sealed)))


def _without_budget(values: SettingValues) -> dict[str, Any]:
    """Up to 0.3 a kit sealed how long close rivals were timed."""
    timing = values.get("timing")
    if not isinstance(timing, dict):
        return dict(values)
    return {**values, "timing": {k: v for k, v in timing.items() if k in ("rounds", "margin")}}


def upgraded_values(recorded: SettingValues) -> dict[str, Any]:
    """Up to 0.3 the last submission always counted, no package followed DOMjudge, and outside
    one only nine languages were on."""
    values = dict(recorded)
    for key, named in recorded.items():
        if key.rpartition("/")[2] == "languages" and isinstance(named, dict):
            problem = key.removesuffix("languages")
            values[key] = {name: change for name, change in named.items() if change}
            policy = recorded.get(f"{problem}entries")
            if f"{problem}package" in recorded:
                values |= {f"{problem}domjudge": False, f"{problem}counts": "last"}
            elif isinstance(policy, dict):
                allowed = list(dict.fromkeys((*_ONCE_ON, *named)))
                values[f"{problem}entries"] = {"languages": allowed} | policy
    return values
