"""The names in a pasted roster: a plain list, a spreadsheet's rows, or the text of a CSV file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence

from judge.errors import InvalidValueError

# Headings, in lower case and with letters alone.
_FIRST = ("firstname", "givenname", "forename")
_LAST = ("lastname", "familyname", "surname")
_WHOLE = ("name", "names", "fullname", "yourname", "studentname", "teamname")
_WHOLE_AMONG_OTHERS = ("student", "entrant", "team")  # alone, it could be somebody's name

_ADDRESS = r"[^\s,;<>()@]+@[^\s,;<>()@]+\.\w+"
_ADDRESS_AFTER_A_NAME = re.compile(rf"[\s,;<(]+{_ADDRESS}[>)]?[,;]?$")


def names_in(roster: str) -> list[str]:
    """From the columns that a heading calls names, else the first. Raises InvalidValueError."""
    rows = _rows(roster.removeprefix("\ufeff"))
    columns = _named_columns(rows[0][1]) if rows[1:] else []
    names = []
    for line, cells in rows[bool(columns) :]:
        name = " ".join(cells[n] for n in columns or [0] if n < len(cells))
        if not (name := " ".join(name.split())):
            raise InvalidValueError(f"line {line} has no name", "give it one, or remove it")
        name = _ADDRESS_AFTER_A_NAME.sub("", name[:1000])
        if re.search(_ADDRESS, name) and not re.fullmatch(_ADDRESS, name):
            problem = f"line {line} has a mail address, which the standings would show"
            raise InvalidValueError(problem, "leave one name on each line")
        names.append(name)
    return names


def _rows(roster: str) -> list[tuple[int, list[str]]]:
    """With their lines. A comma before a space is part of a name, as in `Family, Given`."""
    unquoted = re.sub(r'"[^"]*"', "x", roster)
    found = Counter(re.findall(r"[;,](?=\S)", unquoted))
    separator = found.most_common()[0][0] if found and "\t" not in roster else "\t"
    reader = csv.reader(io.StringIO(roster, newline=""), delimiter=separator, strict=True)
    try:
        return [(reader.line_num, cells) for cells in reader if "".join(cells).strip()]
    except csv.Error:
        problem = f"line {reader.line_num} cannot be read"
        raise InvalidValueError(problem, "check the quotation marks up to there") from None


def _named_columns(cells: Sequence[str]) -> list[int]:
    """Empty if this is no row of headings."""
    headings = [re.sub(r"[\W_]", "", cell).lower() for cell in cells]

    def called(words: Sequence[str]) -> list[int]:
        return [n for n, heading in enumerate(headings) if heading in words][:1]

    first, last = called(_FIRST), called(_LAST)
    whole = called(_WHOLE) or (called(_WHOLE_AMONG_OTHERS) if cells[1:] else [])
    return first + last if first and last else whole or first or last
