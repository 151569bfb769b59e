"""The sheet of a teacher's own marks and remarks, read as spreadsheets save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from judge.courses.gradebooks import number_in, rows_of_sheet
from judge.errors import Fault, InputError, InvalidValueError
from judge.files.printable import printable
from judge.files.table import CsvRow, inert
from judge.files.text import JOINERS, folded, one_line
from judge.scoring.numbers import plain, points

_Kind: TypeAlias = Literal["name", "id", "remarks", "marks", "private"]

MANUAL_FILE = "manual.csv"
PLAIN_MARKS = "marks to add"  # the heading in a blank sheet

_HEADINGS: dict[_Kind, str] = {
    "name": r"(full |student |user ?)?name|student|entry|entrant|login",
    "id": r"id|identifier",
    "remarks": r"(.* )?(remarks?|comments?|feedback)",
}
_SUMS = r"(final |total )?(total|sum|score|grade)"
_OF_OTHER_SHEETS = ({"rank", "passed"}, {"grade", "maximum grade"}, {"student", "id", "section"})
_FAILED_FORMULA = re.compile(r"#[A-Z/0]+[!?]|#N/A|#NV|Err:\d+")
_LEAVE_OUT = "put # before its heading to leave it out"


class Given(NamedTuple):
    """A row that has a mark or a remark. Its text is safe to print."""

    line: int
    name: str
    id: str
    marks: Mapping[str, Fraction]  # by the column's heading
    remark: str


class ManualSheet(NamedTuple):
    path: Path
    columns: Sequence[str]  # the headings of those that have any mark
    rows: Sequence[Given]


def blank_sheet(students: Iterable[tuple[str, str]]) -> bytes:
    """For each name and id."""
    file = io.StringIO()
    rows = [(inert(name), inert(id_), "", "") for name, id_ in students]
    csv.writer(file).writerows([("name", "id", PLAIN_MARKS, "remarks"), *rows])
    return file.getvalue().encode("utf-8-sig")


def read_manual_sheet(content: bytes, path: Path, full_marks: Fraction | None) -> ManualSheet:
    """Raises InputError, with the faults of all its rows."""
    table = rows_of_sheet(content, path)
    header = _header(table, path)
    headings, rows, faults = list(map(one_line, header.cells)), list[Given](), list[Fault]()
    for row in table[table.index(header) + 1 :]:
        try:
            rows += _given(row, headings, full_marks)
        except InvalidValueError as error:
            faults.append(Fault(path, row.line, error.problem, error.remedy))
    columns = [each for each in headings if any(each in row.marks for row in rows)]
    for heading in dict.fromkeys(columns):
        if columns.count(heading) > 1:
            problem = f"two columns are called '{heading}'"
            faults.append(Fault(path, header.line, problem, "rename one"))
        elif columns[1:] and re.fullmatch(_SUMS, folded(heading)):
            problem = f"'{heading}' would be added too, as every column of marks is"
            faults.append(Fault(path, header.line, problem, _LEAVE_OUT))
    if faults:
        raise InputError(*faults)
    return ManualSheet(path, columns, rows)


def _kind_of(heading: str) -> _Kind:
    fitting = (kind for kind, form in _HEADINGS.items() if re.fullmatch(form, folded(heading)))
    return "private" if heading.startswith("#") else next(fitting, "marks")


def _header(table: Sequence[CsvRow], path: Path) -> CsvRow:
    """A title may stand above it."""
    remedy = f"start from the {MANUAL_FILE} that `judge feedback` writes"
    for row in table:
        if any(each <= set(map(folded, row.cells)) for each in _OF_OTHER_SHEETS):
            problem = "is a gradebook, whose marks would be counted twice"
            raise InputError(Fault(path, row.line, problem, remedy))
        if {"name", "id"} & set(map(_kind_of, row.cells)):
            return row
    raise InputError(Fault(path, None, "has no column called name", remedy))


def _given(row: CsvRow, headings: Sequence[str], full_marks: Fraction | None) -> Iterator[Given]:
    """Raises InvalidValueError."""
    texts: dict[_Kind, list[str]] = {"name": [], "id": [], "remarks": []}
    marks = {}
    for column, cell in enumerate(row.cells):
        heading = "".join(headings[column : column + 1])
        if not cell or (kind := _kind_of(heading)) == "private":
            continue
        if not heading:
            remedy = "give it one, or put a cell that has a comma in quotation marks"
            raise InvalidValueError(f"{_quoted(cell)} is in a column with no heading", remedy)
        if _FAILED_FORMULA.fullmatch(cell):
            remedy = "mend it, and type ' before a remark that begins with -, + or ="
            raise InvalidValueError(f"'{heading}' has {cell}, a formula that failed", remedy)
        if kind != "marks":
            texts[kind].append(_remark(cell, heading) if kind == "remarks" else one_line(cell))
        elif cell != "-":
            marks[heading] = _mark(cell, heading, full_marks)
    name, id_ = (next(iter(texts[kind]), "") for kind in ("name", "id"))
    if (marks or texts["remarks"]) and not name.startswith("#"):
        yield Given(row.line, name, id_, marks, "\n".join(texts["remarks"]))


def _remark(cell: str, heading: str) -> str:
    if re.fullmatch(r"\d+", cell):  # as 7,5 is if commas part the cells too
        remedy = "write a mark with a decimal point, or the remark in words"
        raise InvalidValueError(f"'{heading}' has only the number {cell[:20]}", remedy)
    return printable(re.sub(r"^'(?=[-+=@])", "", cell), keep=f"\n\t{JOINERS}")


def _mark(cell: str, heading: str, full_marks: Fraction | None) -> Fraction:
    text = unicodedata.normalize("NFKC", cell).replace("\u2212", "-").replace("\u2013", "-")
    sign, digits = re.findall(r"^'?([-+]?) ?(.*)", text, re.DOTALL)[0]
    has = f"'{heading}' has {_quoted(cell)}"
    if digits.startswith("="):
        raise InvalidValueError(f"{has}, a formula", "save the sheet with its values, as CSV")
    if (number := number_in(re.sub(r"^(?=[.,])", "0", digits))) is None:
        remedy = f"write one such as 7.5 or -2, call the column remarks, or {_LEAVE_OUT}"
        raise InvalidValueError(f"{has}, which is no number", remedy)
    if full_marks is None:
        remedy = "give only remarks, or set 'scoring: points' and run again"
        raise InvalidValueError(f"{has}, but these scores are no marks", remedy)
    if (mark := Fraction(number)) > full_marks:
        problem = f"{has}, which is beyond the full marks of {points(plain(full_marks))}"
        raise InvalidValueError(problem, f"mend it, raise full_marks, or {_LEAVE_OUT}")
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits) and 1000 * mark <= full_marks:
        raise InvalidValueError(f"{has}, which can be read in two ways", "use two decimals or none")
    return -mark if sign == "-" else mark


def _quoted(cell: str) -> str:
    return f"'{one_line(cell[:40])}'"
