"""The names in a pasted roster: a plain list, a spreadsheet's rows, or the text of a CSV file."""

import re
from collections.abc import Callable, Sequence

from judge.errors import InvalidValueError
from judge.files.table import CsvRow, read_table

# Headings, in lower case and with letters alone.
_FIRST = ("firstname", "givenname", "forename")
_LAST = ("lastname", "familyname", "surname")
_WHOLE = ("name", "names", "fullname", "displayname", "yourname", "studentname", "teamname")
_PERSON = ("student", "entrant", "participant", "team", "username")  # or somebody's name
_OTHER = ("id", "identifier", "idnumber", "email", "emailaddress", "mail", "section", "group")
_SUMS = ("total", "totals", "sum", "average", "overallaverage")

_MOST_TITLE_ROWS = 10
_LONGEST_CELL = 1000
_ADDRESS = re.compile(r"[^\s,;<>()@]+@[^\s,;<>()@]+\.\w+")
_ADDRESS_AFTER_A_NAME = re.compile(rf"[\s,;<(]+{_ADDRESS.pattern}[>)]?[,;]?$")


def names_in(roster: str) -> list[str]:
    """Raises InvalidValueError."""
    roster = roster.removeprefix("\ufeff")
    columns, rows = _under_headings(read_table(roster)) or _without_headings(roster)
    names = []
    for line, cells in rows:
        name = " ".join(" ".join(_cell(cells, n) for n in columns).split())
        if not (name := _ADDRESS_AFTER_A_NAME.sub("", name)):
            raise InvalidValueError(f"line {line} has no name", "give it one, or remove it")
        if _ADDRESS.search(name):
            problem = f"line {line} has a mail address, which the standings would show"
            raise InvalidValueError(problem, "put one name on each line")
        names.append(name)
    return names


def _under_headings(rows: list[CsvRow]) -> tuple[list[int], list[CsvRow]] | None:
    """The columns of the names, and the rows that are people's."""
    for position, (line, cells) in enumerate(rows[:_MOST_TITLE_ROWS]):
        headings = list(map(_letters, cells))
        if not (columns := _named_columns(headings)) or any(map(_is_datum, cells)):
            continue
        if position and len(cells) == 1 and rows[position - 1].line == line - 1:
            problem = f"line {line} is a heading, so the lines above it may be no names"
            raise InvalidValueError(problem, "remove them, or it")
        below = [row for row in rows[position + 1 :] if row.cells != cells]
        if {"student", "lastname"} & set(headings) and {"id", "section"} <= set(headings):
            # Canvas's gradebook has rows about its assignments, with no id.
            below = [row for row in below if _cell(row.cells, headings.index("id"))]
        return columns, _without_sums(below) if cells[1:] else below
    return None


def _named_columns(headings: Sequence[str]) -> list[int]:
    def called(words: Sequence[str]) -> list[int]:
        return [headings.index(word) for word in words if word in headings][:1]

    first, last, whole = called(_FIRST), called(_LAST), called(_WHOLE)
    if first and last:
        return first + last
    if first and whole and headings[whole[0]] == "name":  # which is then the family's
        return first + whole
    return whole or first or last or (called(_PERSON) if called(_OTHER) else [])


def _without_headings(roster: str) -> tuple[list[int], list[CsvRow]]:
    """Or with some that are not known. A comma before a space is then part of a name."""
    is_table = re.search(r"\t|[;,]\S", re.sub(r'"[^"]*"', "x", roster))
    rows = _without_sums(read_table(roster)) if is_table else read_table(roster, "\t")
    if not rows:
        return [], []
    first, below = rows[0], rows[1:] or rows
    width = max(len(row.cells) for row in rows)
    if width == 1:
        word = _letters(top := first.cells[0])
        # In lower case, or alone, it is more likely a name.
        is_over_people = rows[1:] and word.removesuffix("s") in _PERSON and not top.islower()
        return [0], rows[1:] if word in _OTHER or is_over_people else rows

    def having(test: Callable[[str], bool], among: list[CsvRow]) -> list[int]:
        return sorted({n for row in among for n, cell in enumerate(row.cells) if test(cell)})

    texts = having(lambda cell: bool(cell) and not _is_datum(cell), below)
    if len(texts) > 1:
        remedy = "put the heading Name above the names, or First name and Last name"
        raise InvalidValueError("several columns could hold the names", remedy)
    data = having(_is_datum, below)
    if data and not any(map(_is_datum, first.cells)):
        if not any(_cell(first.cells, n) for n in data):
            problem = f"line {first.line} has fewer cells than the rest, so it may be a title"
            raise InvalidValueError(problem, "remove it, or put the heading Name above the names")
        rows = below  # words above numbers or addresses are headings
    return texts or [0], rows


def _without_sums(rows: list[CsvRow]) -> list[CsvRow]:
    is_sum = bool(rows) and _letters(next(filter(None, rows[-1].cells))) in _SUMS
    return rows[:-1] if is_sum else rows


def _is_datum(cell: str) -> bool:
    """A number, a date or an address."""
    cell = cell[:_LONGEST_CELL]
    return bool(_ADDRESS.fullmatch(cell) or re.fullmatch(r"[-+#]?\d[\d\W]*", cell))


def _cell(cells: Sequence[str], column: int) -> str:
    return cells[column][:_LONGEST_CELL] if column < len(cells) else ""


def _letters(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).lower()
