"""Results of format 1 have only words for what is now a field."""

from msgspec.structs import replace

from judge.results import Outcome, Results, Standing, Verdict

_MAYBE_STALLED = "a busy machine may have held it up; the next run tries it again"
_NOT_FINAL = "these standings are not final"  # which a later ruling can make untrue


def upgraded_results(results: Results) -> Results:
    warnings = tuple(each for each in results.warnings if not each.startswith(_NOT_FINAL))
    return replace(results, standings=tuple(map(_row, results.standings)), warnings=warnings)


def _row(row: Standing) -> Standing:
    return replace(row, entry=replace(row.entry, outcomes=tuple(map(_outcome, row.entry.outcomes))))


def _outcome(outcome: Outcome) -> Outcome:
    if _MAYBE_STALLED in outcome.warnings:
        return replace(outcome, doubt="stall")
    if outcome.verdict is Verdict.JUDGE_ERROR and outcome.reason.startswith("the checker"):
        return replace(outcome, doubt="checker")
    return outcome
