"""Moodle's worksheet and Canvas's gradebook: read as people save them, written as the site reads.

Moodle's headings may be in any language, so there columns are also told by content and order.
"""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from judge.errors import Fault, InputError, InvalidValueError, did_you_mean
from judge.files.table import CsvRow, read_table
from judge.files.text import decode_text, one_line, read_bytes
from judge.results import Site

_MAX_BYTES = 64 << 20
_MOST_TITLE_ROWS = 10
_NUMBER = re.compile(r"(\d{1,9}|\d{1,3}(?:[ ,.']\d{3})+(?=[.,]))(?:[.,](\d{1,9}))?(e[-+]?\d\d?)?")
_PARTICIPANT = re.compile(r"(\D+)(\d+)")
_TIME = re.compile(r"'?-|.{0,60}\d:\d\d.{0,10}")  # a dash, if there has been no grade
_ASSIGNMENT = re.compile(r"(.*?) ?[(\uff08](\d+)[)\uff09]")

# The sites find their columns by these exact words.
_MOODLE_HEADINGS = ("Identifier", "Grade", "Last modified (grade)", "Feedback comments")
_CANVAS_HEADINGS = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)


class StudentRow(NamedTuple):
    id: str
    name: str  # safe to print
    cells: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Gradebook:
    path: Path
    site: Site
    header: Sequence[str]
    rows: Sequence[StudentRow]
    about: Sequence[int]  # the columns that tell who a student is, such as a login or a group
    name: int  # the one of those that names them
    grade: int  # the column of the marks
    maximum: Decimal
    comments: int | None = None  # the column of Moodle's feedback comments, if they are enabled

    @property
    def column(self) -> str:
        return self.header[self.grade]

    def as_csv(self, rows: Iterable[Sequence[str]]) -> bytes:
        """Both sites read commas and UTF-8, and a decimal point in every language."""
        file = io.StringIO()
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(self.header)
        if self.site == "canvas":
            blanks = [""] * (self.grade - 1)
            writer.writerow(["    Points Possible", *blanks, f"{self.maximum:.2f}"])
            # Canvas would take an empty cell for a mark that is to be removed.
            rows = (cells for cells in rows if cells[self.grade])
        for cells in rows:
            writer.writerow(self._written(n, cell) for n, cell in enumerate(cells))
        # Moodle passes over a byte-order mark. To Canvas it can be part of the first heading.
        return file.getvalue().encode("utf-8-sig" if self.site == "moodle" else "utf-8")

    def _written(self, column: int, cell: str) -> str:
        if column == self.grade and (mark := number_in(cell)) is not None:
            return f"{mark:f}"
        # A spreadsheet would run such a cell. But a teacher's comment may well begin with a dash.
        starts = ("=", "+", "-", "@") if column in self.about else "="
        return f"'{cell}" if cell.startswith(starts) and cell != "-" else cell


def read_gradebook(path: Path, column: str | None, title: str) -> Gradebook:
    """`column` is the teacher's choice. The contest's `title` may serve in its place."""
    table = rows_of_sheet(read_bytes(path, max_bytes=_MAX_BYTES), path)
    if len(table) < 2:
        raise InputError(Fault(path, None, "has no students", "download it again"))
    if sheet := _canvas_part(path, table):
        return _canvas(sheet, column, title)
    if sheet := _moodle_part(path, table):
        return _moodle(sheet, column)
    problem = "is neither Moodle's grading worksheet nor Canvas's gradebook"
    raise InputError(Fault(path, None, problem, "download one, and keep its first columns"))


def rows_of_sheet(content: bytes, path: Path) -> list[CsvRow]:
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(Fault(path, None, "is a workbook or a zip", "give the sheet, as CSV"))
    try:
        return read_table(decode_text(content, name=path))
    except InvalidValueError as error:
        raise InputError(Fault(path, None, error.problem, error.remedy)) from None


def number_in(text: str) -> Decimal | None:
    """With either decimal mark. Thousands may be set apart if decimals follow."""
    if not (match := _NUMBER.fullmatch(unicodedata.normalize("NFKC", text).lower())):
        return None
    whole = re.sub(r"\D", "", match[1])
    return Decimal(f"{whole}.{match[2] or ''}{match[3] or ''}")


class _Sheet:
    """The headings, and the rows below them."""

    def __init__(self, path: Path, header: CsvRow, rows: list[CsvRow], id_column: int) -> None:
        self.path, self.line, self.rows, self.id_column = path, header.line, rows, id_column
        self.names = [one_line(cell) for cell in header.cells]
        while not self.names[-1]:
            self.names.pop()
        for line, cells in rows:
            if len(cells) == len(self.names) - 1:  # some programs leave an empty last cell out
                cells.append("")
            if len(cells) < len(self.names) or any(cells[len(header.cells) :]):
                problem = f"this row has {len(cells)} cells, and the header {len(self.names)}"
                raise self.error(problem, "mend it", line)

    def error(self, problem: str, remedy: str, line: int | None = None) -> InputError:
        return InputError(Fault(self.path, line or self.line, problem, remedy))

    def called(self, name: str) -> int | None:
        return next((n for n, each in enumerate(self.names) if _plain(each) == _plain(name)), None)

    def chosen(self, column: str, titles: Mapping[int, str]) -> int:
        fitting = [n for n in titles if _plain(column) in map(_plain, (titles[n], self.names[n]))]
        if len(fitting) == 1:
            return fitting[0]
        problem = f"has {len(fitting) or 'no'} columns called '{one_line(column)}'"
        remedy = did_you_mean(column, titles.values(), f"use one of: {', '.join(titles.values())}")
        raise self.error(problem, "add its (number)" if fitting else remedy)


def _moodle_part(path: Path, table: list[CsvRow]) -> _Sheet | None:
    """Each student's row has a cell such as "Participant 12", and the headings are above them."""
    widest = max(len(row.cells) for row in table)
    headings = (row.cells for row in table[:_MOST_TITLE_ROWS])
    named = (n for cells in headings for n, c in enumerate(cells) if _plain(c) == "identifier")
    id_ = next(named, 0)
    matches = [_PARTICIPANT.fullmatch("".join(row.cells[id_ : id_ + 1])) for row in table]
    labels = Counter(match[1].casefold() for match in matches if match)
    if widest < 4 or not labels:
        return None
    label = max(reversed(labels), key=labels.__getitem__)  # a title, too, may end in a number
    positions = [n for n, match in enumerate(matches) if match and match[1].casefold() == label]
    if not (above := table[: positions[0]]):
        return None
    header = max(above, key=lambda row: len(set(row.cells) - {""}))
    return _Sheet(path, header, [table[n] for n in positions], id_)


def _moodle(sheet: _Sheet, column: str | None) -> Gradebook:
    """The maximum is the last column with one number for all, and the grade comes before it."""
    rows, id_, width = [row.cells for row in sheet.rows], sheet.id_column, len(sheet.names)

    def is_maximum(n: int) -> bool:
        is_marked = all(number_in(row[n - 1]) is not None or not row[n - 1] for row in rows)
        return (
            is_marked and len(numbers := {number_in(row[n]) for row in rows}) == 1 and all(numbers)
        )

    if (maximum := sheet.called("Maximum grade")) is None:
        maximum = next(filter(is_maximum, range(width - 1, 1, -1)), None)
    if maximum is None or sheet.called("Scale") is not None:
        remedy = "have the assignment graded in points, not on a scale, and download it again"
        raise sheet.error("has no maximum grade", remedy)
    most = _maximum_in(rows[0][maximum])
    for line, cells in sheet.rows:
        if not most or number_in(cells[maximum]) != most:
            problem = f"the maximum grade is '{one_line(cells[maximum][:40])}' here"
            raise sheet.error(problem, "write the same in every row, as in 100.00", line)
    assert most is not None
    if column is not None:
        grade = sheet.chosen(column, dict(enumerate(sheet.names)))
    elif sheet.called("Maximum grade") is not None:
        grade = sheet.chosen("Grade", dict(enumerate(sheet.names)))
    else:
        grade = maximum - 1
    about = [n for n in range(min(id_, grade) + 1, max(id_, grade)) if n != maximum]
    # With blind marking there are no names, and the second column is the status.
    if (name := sheet.called("Full name")) is None:
        name = about[0] if about and 2 * len({row[about[0]] for row in rows}) > len(rows) else id_
    students = [
        StudentRow(_PARTICIPANT.sub(r"\2", row[id_]), one_line(row[name] or row[id_]), row[:width])
        for row in rows
    ]
    return Gradebook(
        path=sheet.path,
        site="moodle",
        header=[_spelled(each, _MOODLE_HEADINGS) for each in sheet.names],
        rows=students,
        about=[id_, *about],
        name=name,
        grade=grade,
        maximum=most,
        comments=_comments_column(sheet),
    )


def _comments_column(sheet: _Sheet) -> int | None:
    """It is the last, and follows the time of the grade."""
    if sheet.called("Last modified (grade)") is not None:
        return sheet.called("Feedback comments")
    last = len(sheet.names) - 1
    are_times = [all(_TIME.fullmatch(row.cells[n]) for row in sheet.rows) for n in (last - 1, last)]
    return last if are_times == [True, False] else None


def _canvas_part(path: Path, table: list[CsvRow]) -> _Sheet | None:
    for position, row in enumerate(table[:_MOST_TITLE_ROWS]):
        names = [_spelled(cell, _CANVAS_HEADINGS) for cell in row.cells]
        if "ID" in names and {"Student", "LastName"} & set(names):
            id_ = names.index("ID")
            rows = [each for each in table[position + 1 :] if each.cells[1:]]
            return _Sheet(path, row, rows, id_)
    return None


def _canvas(sheet: _Sheet, column: str | None, title: str) -> Gradebook:
    """Only who the students are, and our column: an import of any other could undo later grades."""
    matches = {n: m for n, name in enumerate(sheet.names) if (m := _ASSIGNMENT.fullmatch(name))}
    titles, id_ = {n: match[1] for n, match in matches.items()}, sheet.id_column
    students = [row for row in sheet.rows if row.cells[id_]]
    if column is not None:
        grade = sheet.chosen(column, titles)
    elif len(fitting := [n for n in titles if _plain(titles[n]) == _plain(title)]) == 1:
        [grade] = fitting
    elif len(titles) == 1:
        [grade] = titles
        if any(number_in(row.cells[grade]) is not None for row in students):
            problem = f"its only assignment, {titles[grade]}, has marks and another title"
            raise sheet.error(problem, f"if it is this one, give --column '{titles[grade]}'")
    else:
        remedy = f"give --column with one of: {', '.join(titles.values())}"
        remedy = remedy if titles else "make the assignment in Canvas, and export it again"
        raise sheet.error(f"has {len(titles)} assignments", remedy)
    possible = (_maximum_in(row.cells[grade]) for row in sheet.rows if not row.cells[id_])
    if (maximum := next(filter(None, possible), None)) is None:
        problem = f"has no points possible for {sheet.names[grade]}"
        raise sheet.error(problem, "give it some, and export it again")
    kept = {name: n for name in _CANVAS_HEADINGS if (n := sheet.called(name)) is not None}
    if "Section" not in kept:
        raise sheet.error("has no Section column, which Canvas needs", "export it again")
    rows = []
    for line, cells in students:
        if (number := number_in(cells[id_])) is not None and not cells[id_].isdecimal():
            if number % 1 or "e" in cells[id_].lower():
                problem = f"a spreadsheet has rounded the ID to {cells[id_]}"
                raise sheet.error(problem, "export it again", line)
            cells[id_] = str(int(number))
        name = ", ".join(cells[kept[each]] for each in _CANVAS_HEADINGS[:3] if each in kept)
        rows.append(
            StudentRow(cells[id_], one_line(name), [cells[n] for n in (*kept.values(), grade)])
        )
    return Gradebook(
        path=sheet.path,
        site="canvas",
        header=[*kept, f"{titles[grade]} ({matches[grade][2]})"],
        rows=rows,
        about=[n for n, name in enumerate(kept) if name != "ID"],
        name=0,
        grade=len(kept),
        maximum=maximum,
    )


def _maximum_in(text: str) -> Decimal | None:
    return None if re.fullmatch(r"\d,\d{3}", text) else number_in(text)  # one, or a thousand


def _plain(heading: str) -> str:
    return "".join(unicodedata.normalize("NFKC", heading).casefold().split())


def _spelled(heading: str, usual: Iterable[str]) -> str:
    return next((each for each in usual if _plain(each) == _plain(heading)), heading)
