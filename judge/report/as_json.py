"""The JSON of `judge run` and `judge validate`. Programs rely on every key: add, never rename."""

import json

import msgspec

from judge.report.wording import entry_warnings
from judge.results import Outcome, PuzzleInfo, Results, Standing

FORMAT = 1


def as_json(results: Results) -> str:
    document = {
        "format": FORMAT,
        "title": results.title,
        "game": results.game,
        "sample": results.sample,
        "finished": results.finished.isoformat(),
        "sandbox": results.sandbox,
        "accounting": results.accounting,
        "machine": msgspec.to_builtins(results.machine),
        "tie_break": results.method.tie_break,
        "margin": results.method.margin,
        "seed": results.seed,
        "copy_spread": results.copy_spread,
        "work": msgspec.to_builtins(results.work),
        "warnings": results.warnings,
        "skipped": [{"name": name, "reason": reason} for name, reason in results.skipped.items()],
        "puzzles": [{"id": p.id, "title": p.title, "par": p.par} for p in results.puzzles],
        "entries": [_entry(row, results) for row in results.standings],
    }
    return json.dumps(document, indent=2)


def _entry(row: Standing, results: Results) -> dict[str, object]:
    entry = row.entry
    return {
        "name": entry.name,
        "author": entry.author,
        "language": entry.language,
        "rank": row.rank,
        "too_close": row.too_close,
        "valid": entry.valid,
        "steps": entry.score,
        "over_par": row.over_par,
        "cpu_seconds": _rounded(row.cpu_seconds),
        "cpu_interval": row.cpu_interval and [_rounded(end) for end in row.cpu_interval],
        "rounds": row.rounds,
        "warnings": entry_warnings(entry),
        "build_log": entry.build_log,
        "runs": list(map(_run, results.puzzles, entry.outcomes)),
    }


def _run(puzzle: PuzzleInfo, outcome: Outcome) -> dict[str, object]:
    return {
        "puzzle": puzzle.id,
        "verdict": outcome.verdict,
        "steps": outcome.score,
        "cpu_seconds": _rounded(outcome.cpu_seconds),
        "memory_kb": outcome.memory_kb,
        "reason": outcome.reason,
        "stderr": outcome.stderr,
    }


def _rounded(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds, 9)
