"""The rows of a table that someone saved as CSV or copied from a spreadsheet."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from judge.errors import InvalidValueError

if TYPE_CHECKING:
    from _csv import Reader

_SAMPLED_ROWS = 50
_FORMULA_STARTS = ("=", "+", "-", "@")
_CODE_FENCE = re.compile(r"```\w*")

csv.field_size_limit(1 << 30)  # a cell may hold an essay, and callers limit the whole text


class CsvRow(NamedTuple):
    line: int
    cells: list[str]


def read_table(text: str, separator: str | None = None) -> list[CsvRow]:
    """Cells are stripped, empty rows left out, and short ones left short.

    Raises InvalidValueError.
    """
    if stated := re.match(r"sep=([,;\t|])[,;\t]*(?=[\r\n])", text):  # Excel's own first line
        separator, text = stated[1], text[stated.end() :]
    separator = separator or max("\t,;", key=lambda each: _fit(text, each))
    reader, rows, line = _reader(text, separator, strict=True), [], 1
    try:
        for cells in reader:
            if (whole := "".join(cells).strip()) and not _CODE_FENCE.fullmatch(whole):
                rows.append(CsvRow(line, [cell.strip() for cell in cells]))
            line = reader.line_num + 1
    except csv.Error:
        problem = f"line {line} cannot be read"
        raise InvalidValueError(problem, "check the quotation marks from there on") from None
    return rows


def inert(cell: object) -> object:
    """A spreadsheet would run such text as a formula, quoted or not."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell


def _fit(text: str, separator: str) -> tuple[int, int]:
    """How many rows it splits alike, and into how many cells. `csv.Sniffer` trips on a title."""
    widths = Counter(map(len, islice(_reader(text, separator, strict=False), _SAMPLED_ROWS)))
    return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))


def _reader(text: str, separator: str, *, strict: bool) -> "Reader":
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
