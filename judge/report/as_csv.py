"""The leaderboard as a gradebook: a row an entry, a column a puzzle."""

import csv
import io
from collections.abc import Mapping

from judge.report import wording
from judge.report.wording import Figures
from judge.results import Results

_FORMULA_STARTS = ("=", "+", "-", "@")


def as_csv(results: Results, remarks: Mapping[str, str] | None = None) -> bytes:
    """`remarks` are further ones, by the entry's name."""
    file = io.StringIO()
    writer = csv.writer(file)
    problems = list(results.method.by_problem) * results.method.has_several_problems
    figures = Figures(results)
    own = {column.in_csv: column.cell for column in figures.columns if column.in_csv}
    scores = ["passed", "score", "over_par", "cpu_seconds", *problems, *own]
    puzzles = [puzzle.id for puzzle in results.puzzles]
    header = ["rank", "name", "author", "language", *scores, *puzzles, "remarks"]
    has_ids = any(row.entry.student for row in results.standings)
    header += ["id"] * has_ids
    writer.writerow(map(_inert, header))
    for row in results.standings:
        entry = row.entry
        said = [(remarks or {}).get(entry.name), *wording.remarks(row, results)]
        cells = [
            *(row.rank, entry.name, entry.author, entry.language),
            *(entry.passed, row.score, row.over_par if entry.valid else None),
            None if row.cpu_seconds is None else f"{row.cpu_seconds:.6f}",
            *(row.problems.get(id_) for id_ in problems),
            *(cell(row) for cell in own.values()),
            *(
                points if figures.has_scores and each.accepted else each.verdict.words
                for each, points in zip(entry.outcomes, row.points, strict=True)
            ),
            "; ".join(filter(None, said)),
            *[entry.student and entry.student.id] * has_ids,
        ]
        writer.writerow(map(_inert, cells))
    return file.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def _inert(cell: object) -> object:
    """A spreadsheet would run such text as a formula, quoted or not."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
