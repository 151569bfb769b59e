"""Where the students and the marks are in Moodle's worksheet and in Canvas's gradebook.

Headers may be in any language, so columns are told by their content and their order.
"""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from judge.courses.sheet import Cell, Sheet
from judge.errors import Fault, InputError, did_you_mean
from judge.files.text import one_line
from judge.results import Site

_NUMBER = re.compile(r"\d{1,9}([.,]\d{1,9})?")
_PARTICIPANT = re.compile(r"\D+(\d+)")
_ASSIGNMENT = re.compile(r"(.*) \(\d+\)", re.DOTALL)


class Row(NamedTuple):
    id: str
    name: str  # safe to print
    known_as: Sequence[str]  # all that identifies the student, such as a login
    mark: Cell


class Gradebook(NamedTuple):
    site: Site
    column: str  # safe to print
    maximum: Fraction
    decimal_mark: str
    rows: list[Row]


def read_gradebook(sheet: Sheet, column: str | None, title: str) -> Gradebook:
    """`column` is the teacher's choice. The contest's `title` may serve in its place."""
    header, *rows = sheet.rows or [[]]
    for row in rows:
        if len(row) < len(header):
            problem = f"this row has {len(row)} cells, and the header {len(header)}"
            raise InputError(Fault(sheet.path, sheet.line_of(row[0]), problem, "mend it"))
    names = [one_line(cell.text) for cell in header]
    if len(names) > 3 and ("ID" in names[1:3] or any(map(_ASSIGNMENT.fullmatch, names))):
        return _canvas(sheet, names, rows, column, title)
    if rows and len(names) > 3 and all(_PARTICIPANT.fullmatch(row[0].text) for row in rows):
        return _moodle(sheet, names, rows, column)
    problem = "is neither Moodle's grading worksheet nor Canvas's gradebook"
    raise InputError(Fault(sheet.path, 1, problem, "download one, and keep its first columns"))


def _moodle(
    sheet: Sheet, names: list[str], rows: list[list[Cell]], column: str | None
) -> Gradebook:
    """The maximum is the last column with one number for all, and the grade comes before it."""

    def is_maximum(n: int) -> bool:
        is_marked = all(_NUMBER.fullmatch(r[n - 1].text) or not r[n - 1].text for r in rows)
        return (
            is_marked and len({r[n].text for r in rows}) == 1 and bool(number_in(rows[0][n].text))
        )

    called = [n for n, name in enumerate(names) if name.lower() == "maximum grade"]
    named = (n for n in called if number_in(rows[0][n].text))
    maximum = next(named, None) or next(filter(is_maximum, range(len(names) - 1, 1, -1)), None)
    if maximum is None:
        remedy = "have the assignment graded in points, not on a scale, and download it again"
        raise InputError(Fault(sheet.path, 1, "has no maximum grade", remedy))
    grade = maximum - 1 if column is None else _named(sheet, column, dict(enumerate(names)))
    # With blind marking there are no names, and the second column is the status.
    has_names = maximum > 2 and 2 * len({row[1].text for row in rows}) > len(rows)
    students = [
        Row(
            id=_PARTICIPANT.sub(r"\1", row[0].text),
            name=one_line(row[has_names].text),
            known_as=[cell.text for cell in row[1:grade]],
            mark=row[grade],
        )
        for row in rows
    ]
    return _gradebook("moodle", sheet, names[grade], rows[0][maximum], students)


def _canvas(
    sheet: Sheet, names: list[str], rows: list[list[Cell]], column: str | None, title: str
) -> Gradebook:
    id_ = names.index("ID") if "ID" in names else 1
    titles = {n: match[1] for n, name in enumerate(names) if (match := _ASSIGNMENT.fullmatch(name))}
    if column is not None:
        full = {n: names[n] for n in titles if names[n].casefold() == column.casefold()}
        grade = next(iter(full)) if full else _named(sheet, column, titles)
    elif len(fitting := [n for n in titles if titles[n] == title] or list(titles)) == 1:
        [grade] = fitting
    else:
        remedy = f"give --column with one of: {', '.join(titles.values())}"
        remedy = remedy if titles else "make the assignment in Canvas, and export it again"
        raise InputError(Fault(sheet.path, 1, f"has {len(titles)} assignments", remedy))
    possible = (row[grade] for row in rows if not row[id_].text and number_in(row[grade].text))
    if (maximum := next(possible, None)) is None:
        problem = f"has no points possible for {names[grade]}"
        raise InputError(Fault(sheet.path, 1, problem, "give it some, and export it again"))
    students = [
        Row(
            id=row[id_].text,
            name=one_line(", ".join(cell.text for cell in row[:id_])),
            known_as=[cell.text for cell in row[id_ + 1 : min(titles)]],
            mark=row[grade],
        )
        for row in rows
        if row[id_].text
    ]
    return _gradebook("canvas", sheet, names[grade], maximum, students)


def _gradebook(site: Site, sheet: Sheet, column: str, maximum: Cell, rows: list[Row]) -> Gradebook:
    has_commas = "," in maximum.text or ("." not in maximum.text and sheet.separator == ";")
    return Gradebook(site, column, number_in(maximum.text), "," if has_commas else ".", rows)


def _named(sheet: Sheet, column: str, titles: dict[int, str]) -> int:
    fitting = [n for n, title in titles.items() if title.casefold() == column.casefold()]
    if len(fitting) == 1:
        return fitting[0]
    problem = f"has {len(fitting) or 'no'} columns called '{one_line(column)}'"
    remedy = did_you_mean(column, titles.values(), f"use one of: {', '.join(titles.values())}")
    raise InputError(Fault(sheet.path, 1, problem, "add its (number)" if fitting else remedy))


def number_in(text: str) -> Fraction:
    """0 for anything else."""
    return Fraction(text.replace(",", ".") if _NUMBER.fullmatch(text) else 0)
