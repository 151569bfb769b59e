"""The JSON that commands print and publish. Programs rely on every key: add, never rename."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from judge.errors import Fault
from judge.files.printable import printable
from judge.report.board import Board
from judge.report.verification import Verification, package_keys
from judge.report.wording import entry_warnings
from judge.results import Outcome, PuzzleInfo, Results, Standing

FORMAT = 1


def as_json(results: Results, **more: object) -> str:
    return json.dumps(private_document(results, **more), indent=2)


def private_document(results: Results, **more: object) -> dict[str, Any]:
    """For the organiser and for an entry's own author: it has the logs."""
    document: dict[str, Any] = _document(results) | more
    _add_scoring(document, results)
    document["work"] = msgspec.to_builtins(results.work)
    document["skipped"] = [{"name": name, "reason": why} for name, why in results.skipped.items()]
    document["identical"] = results.identical
    document["cluster_machines"] = msgspec.to_builtins(results.cluster_machines)
    document["timed_on"] = [
        {"machine": place.machine, "core": place.core, "rounds": rounds}
        for place, rounds in Counter(results.places).items()
    ]
    for entry, row in zip(document["entries"], results.standings, strict=True):
        entry["build_log"] = row.entry.build_log or "\n".join(
            f"{problem}:\n{log}" for problem, log in row.entry.build_logs.items()
        )
        student = row.entry.student
        entry["student"] = student and {"site": student.site, "id": student.id}
        for run, outcome in zip(entry["runs"], row.entry.outcomes, strict=True):
            run |= {"memory_kb": outcome.memory_kb, "stderr": outcome.stderr}
            if outcome.note and not results.sample:  # `validate` prints this for an entrant
                run["judge_message"] = outcome.note
    return document


def refusal_json(reason: str) -> str:
    """For a submission that was not filed."""
    return json.dumps({"format": FORMAT, "submission": None, "refused": reason}, indent=2)


def untried_json(submission: object) -> str:
    """For one that was filed, with no samples to try it on."""
    return json.dumps({"format": FORMAT, "submission": submission, "entries": []}, indent=2)


def verification_json(
    packages: Sequence[Verification], faults: Iterable[Fault], warnings: Iterable[str]
) -> str:
    """A package that is the whole contest has its keys at the top."""
    document: dict[str, Any] = {"format": FORMAT}
    document["faults"] = [
        {"path": printable(str(each.path)), "line": each.line}
        | {"problem": each.problem, "remedy": each.remedy}
        for each in faults
    ]
    document["warnings"] = list(map(printable, warnings))
    document["problems"] = [package_keys(each) for each in packages if each.id]
    if packages and not packages[0].id:
        document |= package_keys(packages[0])
    return json.dumps(document, indent=2)


def public_json(board: Board) -> str:
    document = _document(board.results)
    _add_scoring(document, board.results)
    document |= {
        "objective": board.results.method.objective,
        "unit": board.results.unit,
        "revealed": board.revealed,
        "provisional": board.provisional,
        "practice": board.settings.practice,
        "fingerprint": board.fingerprint,
        "gone": [
            {"name": each.name, "previous_rank": each.rank}
            for each in (board.previous.gone if board.previous else ())
        ],
    }
    for entry, row in zip(document["entries"], board.results.standings, strict=True):
        entry["previous_rank"] = board.previous_rank(row)
    return json.dumps(document, indent=2) + "\n"


def _add_scoring(document: dict[str, Any], results: Results) -> None:
    methods = results.method.by_problem
    document["part"] = results.part
    document["scoring"] = methods[""].scoring if "" in methods else "points"
    document["problems"] = [
        {"id": each.id, "title": each.title, "game": each.game}
        | {"scoring": methods[each.id].scoring, "worth": methods[each.id].worth}
        for each in results.problems
        if each.id
    ]
    for keys, puzzle in zip(document["puzzles"], results.puzzles, strict=True):
        keys |= {"points": None if puzzle.group else puzzle.points, "group": puzzle.group}
    for entry, row in zip(document["entries"], results.standings, strict=True):
        entry |= {"score": row.score, "problems": row.problems}
        entry |= {"best": row.best, "sole_best": row.sole_best}
        entry["adjustments"] = msgspec.to_builtins(row.adjustments)
        if first := next((each for each in row.adjustments if each.kind == "ruling"), None):
            entry["ruling"] = entry["ruling"] or {"kind": "adjust", "reason": first.reason}
        for run, points in zip(entry["runs"], row.points, strict=True):
            run["points"] = points


def _document(results: Results) -> dict[str, Any]:
    return {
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
        "warnings": results.warnings,
        "puzzles": [{"id": p.id, "title": p.title, "par": p.par} for p in results.puzzles],
        "entries": [_entry(row, results) for row in results.standings],
    }


def _entry(row: Standing, results: Results) -> dict[str, object]:
    entry = row.entry
    return {
        "name": entry.name,
        "author": entry.author,
        "language": entry.language,
        "rank": row.rank,
        "too_close": row.too_close,
        "valid": entry.valid,
        "steps": row.total,
        "over_par": row.over_par,
        "cpu_seconds": _rounded(row.cpu_seconds),
        "cpu_interval": row.cpu_interval and [_rounded(end) for end in row.cpu_interval],
        "rounds": row.rounds,
        "warnings": entry_warnings(entry),
        "late": entry.late,
        "ruling": row.ruling and {"kind": row.ruling.kind, "reason": row.ruling.reason},
        "runs": list(map(_run, results.puzzles, entry.outcomes)),
    }


def _run(puzzle: PuzzleInfo, outcome: Outcome) -> dict[str, object]:
    return {
        "puzzle": puzzle.id,
        "verdict": outcome.verdict,
        "steps": outcome.score,
        "cpu_seconds": _rounded(outcome.cpu_seconds),
        "reason": outcome.reason,
    }


def _rounded(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds, 9)
