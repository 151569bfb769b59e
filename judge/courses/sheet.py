"""A CSV file in which cells can be changed, and every other byte stays as it was."""

import codecs
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from judge.errors import Fault, InputError
from judge.files.text import decode_text, read_bytes

_MAX_BYTES = 64 << 20
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class Cell(NamedTuple):
    text: str
    start: int
    end: int


class Sheet:
    def __init__(self, path: Path) -> None:
        self.path = path
        data = read_bytes(path, max_bytes=_MAX_BYTES)
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise InputError(Fault(path, None, "is a workbook", "save it as CSV"))
        decode_text(data, name=path)  # which refuses what is no text
        self._mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
        self._encoding, data = _MARKS.get(self._mark, "utf-8"), data[len(self._mark) :]
        try:
            self._text = data.decode(self._encoding)
        except UnicodeDecodeError:  # in any old code page, Latin-1 gives each byte back
            self._encoding, self._text = "latin-1", data.decode("latin-1")
        stated = re.match(r"sep=(.)\r?\n", self._text)
        start = stated.end() if stated else 0
        header = re.sub(r'"[^"]*"', "", re.split(r"[\r\n]", self._text[start:], maxsplit=1)[0])
        self.separator = stated[1] if stated else max(",;\t", key=header.count)
        self.rows = [row for row in self._rows(start) if any(cell.text for cell in row)]

    def line_of(self, cell: Cell) -> int:
        return self._text.count("\n", 0, cell.start) + 1

    def with_cells(self, texts: Mapping[Cell, str]) -> bytes:
        """The texts hold no quotation mark or line break."""
        pieces, position = list[str](), 0
        for cell in sorted(texts, key=lambda each: each.start):
            is_quoted = (
                self.separator in texts[cell] or self._text[cell.start : cell.end][:1] == '"'
            )
            pieces += (
                self._text[position : cell.start],
                f'"{texts[cell]}"' if is_quoted else texts[cell],
            )
            position = cell.end
        return self._mark + "".join([*pieces, self._text[position:]]).encode(self._encoding)

    def _rows(self, position: int) -> list[list[Cell]]:
        """The csv module would not say where a cell is."""
        between = re.escape(self.separator)
        cell = re.compile(rf'("(?:[^"]|"")*+"|)([^{between}\r\n]*)({between}|\r\n?|\n|\Z)')
        rows: list[list[Cell]] = [[]]
        while match := cell.match(self._text, position):
            text = match[1][1:-1].replace('""', '"') + match[2]
            rows[-1].append(Cell(text.strip(), position, match.end(2)))
            if not match[3]:
                break
            if match[3] != self.separator:
                rows.append([])
            position = match.end()
        return rows
