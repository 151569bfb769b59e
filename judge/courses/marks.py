"""Putting each student's mark into a course site's sheet."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from math import floor
from pathlib import Path
from typing import NamedTuple

from judge.courses.gradebooks import Gradebook, Row, number_in, read_gradebook
from judge.courses.sheet import Sheet
from judge.errors import Fault, InputError
from judge.results import EntryReport, Results, Standing
from judge.scoring.numbers import exact, plain
from judge.scoring.scores import full_marks

_EXCUSED = "ex"  # in Canvas


class Marked(NamedTuple):
    content: bytes
    summary: str
    warnings: list[str]


def fill_sheet(path: Path, column: str | None, results: Results) -> Marked:
    if (full := full_marks(results.puzzles, results.method)) is None:
        problem = "cannot be filled in, since a total has no full marks"
        raise InputError(Fault(path, None, problem, "set 'scoring: points', and run again"))
    sheet = Sheet(path)
    book = read_gradebook(sheet, column, results.title)
    pairs = list(_matched(results.standings, book))
    marks, left, cut = {}, defaultdict(list), []
    for standing, row in pairs:
        is_ruled_out = standing.ruling is not None and standing.ruling.kind == "disqualify"
        if row.mark.text.lower() == _EXCUSED:
            left["excused, and left so"].append(row.name)
        elif not (is_ruled_out or all(each.is_final for each in standing.entry.outcomes)):
            left["not judged, through no fault of theirs, so left as they were"].append(row.name)
        else:
            share = Fraction(0) if is_ruled_out else exact(standing.score or 0) / full
            cut += [row.name] * (not 0 <= share <= 1)
            marks[row.mark] = mark = _written(
                min(Fraction(1), max(Fraction(0), share)) * book.maximum, book
            )
            if row.mark.text and number_in(row.mark.text) != number_in(mark):
                left[f"had another mark in '{book.column}', which is replaced"].append(row.name)
    rows, names = {row.mark for _, row in pairs}, {each.entry.name for each, _ in pairs}
    left["kept between 0 and the maximum"] = cut
    left["in the sheet, but sent nothing"] = [r.name for r in book.rows if r.mark not in rows]
    left["sent something, but not in the sheet"] = [
        each.entry.name for each in results.standings if each.entry.name not in names
    ]
    if not pairs:
        remedy = "download the sheet and the submissions from the same assignment"
        raise InputError(Fault(path, None, "has none of the students who were judged", remedy))
    count = f"{len(marks)} mark{'s' * (len(marks) != 1)}"
    return Marked(
        sheet.with_cells(marks),
        f"{count} out of {plain(book.maximum)} in the column '{book.column}'",
        [f"{why}: {'; '.join(who)}" for why, who in left.items() if who],
    )


def _matched(standings: Sequence[Standing], book: Gradebook) -> Iterator[tuple[Standing, Row]]:
    """By the site's id. For work that came by another way, by an id or a name that is unique."""
    by_id = {row.id: row for row in book.rows}
    by_other: dict[str, list[Row]] = defaultdict(list)
    for row in book.rows:
        for key in _keys((row.name, *row.known_as)):
            by_other[key].append(row)
    claims: dict[str, list[tuple[bool, Standing, Row]]] = defaultdict(list)
    for standing in standings:
        student = standing.entry.student
        if is_sure := student is not None and student.site == book.site:
            rows = [by_id[student.id]] if student and student.id in by_id else []
        else:
            fitting = (by_other.get(key, []) for key in _keys(_called(standing.entry)))
            rows = next(filter(None, fitting), [])
        if len(rows) == 1:
            claims[rows[0].id].append((is_sure, standing, rows[0]))
    for rivals in claims.values():
        if len(best := [each for each in rivals if each[0]] or rivals) == 1:
            yield best[0][1:]


def _called(entry: EntryReport) -> list[str]:
    return [entry.student.id, entry.student.name] if entry.student else [entry.name]


def _keys(names: Iterable[str]) -> list[str]:
    """In any case and order of words: "Last, First" is "First Last"."""
    keys = (" ".join(sorted(re.findall(r"\w+", name.casefold()))) for name in names)
    return list(filter(None, dict.fromkeys(keys)))


def _written(mark: Fraction, book: Gradebook) -> str:
    """To two decimals, and never rounded up past the maximum, which Moodle would pass over."""
    cents = min(floor(mark * 100 + Fraction(1, 2)), floor(book.maximum * 100))
    return f"{cents // 100}{book.decimal_mark}{cents % 100:02}"
