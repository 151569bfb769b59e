"""A finished run as an earlier judge stored it, and the method that ranked it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from judge.errors import Fault, InputError
from judge.results import METHOD_VERSION, EntryReport, Ruling
from judge.upgrade.settings import FIRST_DEFAULTS, upgraded_values

# Format 1 has only these words for what is now a field.
_MAYBE_STALLED = "a busy machine may have held it up; the next run tries it again"
_NOT_FINAL = "these standings are not final"  # which a later ruling can make untrue
# And these are all that any earlier outcome has for its `code`, and for `varied`.
_SKIPPED = "an earlier puzzle was failed"
_OF_THE_MACHINE = re.compile(
    r"over its limit of \S+ (s of|MB of memory|processes)|killed by signal 4 "
)
_VARIED = {
    "its results differed between attempts; the worst one counts",
    "it passed when it was checked, but failed in a timed run",
}


def upgrade_results(results: dict[str, Any], path: Path) -> None:
    """In place."""
    origin, is_first = results.get("origin") or {}, "version" not in results["method"]
    if is_first:
        origin["digests"], origin["settings"] = origin.get("settings"), FIRST_DEFAULTS
        _name_doubts(results)
        for row in results["standings"]:
            row["score"] = round(sum(run.get("score", 0) for run in row["entry"]["outcomes"]), 9)
    elif origin.pop("version", None):
        origin["settings"] = upgraded_values(origin["settings"])
    if "remedies" not in results:
        results["remedies"] = dict(each.partition("; ")[::2] for each in results["warnings"])
        results["warnings"] = list(results["remedies"])
    for row in results["standings"]:
        for outcome in row["entry"]["outcomes"]:
            upgrade_outcome(outcome)
    if upgrade_method(results["method"], path):
        for row in results["standings"]:
            row["entry"]["recorded"] = recorded_rank(row["score"], row["rank"])


def upgrade_outcome(outcome: dict[str, Any]) -> None:
    """In place, whether it is stored or published."""
    reason = outcome.get("reason", "")
    if outcome["verdict"] == "NA" and reason == _SKIPPED:
        outcome["code"] = "skipped"
    elif outcome["verdict"] in ("RTE", "CE") and _OF_THE_MACHINE.search(reason):
        outcome["code"] = "machine"
    if _VARIED.intersection(outcome.get("warnings", ())):
        outcome["varied"] = True


def upgrade_method(method: dict[str, Any], path: Path) -> bool:
    """In place. True if it is one that we no longer have, so that its ranks stand as recorded."""
    version = method.setdefault("version", 1)
    if version > METHOD_VERSION:  # to rank by ours would give other ranks in silence
        problem = f"is ranked by method {version}, and this judge knows up to {METHOD_VERSION}"
        raise InputError(Fault(path, None, problem, "upgrade judge"))
    if version == 1:
        method["problems"] = [{"objective": method["objective"]}]
    return bool(version < METHOD_VERSION)


def recorded_rank(score: object, rank: object) -> dict[str, object] | None:
    return None if rank is None else {"score": score, "rank": rank}


def as_published(
    entries: Sequence[EntryReport], ranks: Mapping[str, int | None], rulings: Sequence[Ruling]
) -> list[EntryReport]:
    """Without one that a ruling set aside, its rivals may have tied otherwise than in the run.

    Only the `ranks` that the run was published with can tell how.
    """
    aside = {each.entries[0] for each in rulings if each.sets_aside}
    aside &= {name for name, rank in ranks.items() if rank is None}
    scores = {each.recorded.score for each in entries if each.recorded and each.name in aside}
    ranks = before_orders(ranks, (each.entries for each in rulings if each.kind == "order"))

    def regrouped(entry: EntryReport) -> EntryReport:
        if not (entry.recorded and entry.recorded.score in scores):
            return entry
        rank = ranks.get(entry.name)
        return replace(entry, recorded=replace(entry.recorded, rank=rank) if rank else None)

    return list(map(regrouped, entries))


def before_orders(ranks: Mapping[str, Any], orders: Iterable[Sequence[str]]) -> dict[str, Any]:
    """Those that an `order` ruling placed shared a rank with any that come next."""
    placed: dict[str, int] = {}
    next_to = {}
    for order in orders:
        first = ranks.get(order[0])
        if first and all(ranks.get(name) == first + n for n, name in enumerate(order)):
            placed |= dict.fromkeys(order, first)
            next_to[first + len(order)] = first
    return {name: placed.get(name, next_to.get(rank, rank)) for name, rank in ranks.items()}


def _name_doubts(results: dict[str, Any]) -> None:
    results["warnings"] = [each for each in results["warnings"] if not each.startswith(_NOT_FINAL)]
    for outcome in (each for row in results["standings"] for each in row["entry"]["outcomes"]):
        if _MAYBE_STALLED in outcome.get("warnings", ()):
            outcome["doubt"] = "stall"
        elif outcome["verdict"] == "JE" and outcome.get("reason", "").startswith("the checker"):
            outcome["doubt"] = "checker"
