"""What a site's files say to a reader, whichever bytes a host or a library has put that in.

Hosts minify, rewrite links, hide mail addresses, and add scripts and banners.
"""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape
from html.parser import HTMLParser
from itertools import accumulate

from judge.report import wording
from judge.results import Results, Standing

FRONT_PAGE = "index.html"

_HIDING = re.compile(r"display:none|visibility:hidden", re.IGNORECASE)
_STYLES_TEXT = re.compile(r"""(?<![\w-])content\s*:([^;}]*)""", re.IGNORECASE)
_FIGURE = re.compile(r"-?\d+(?:\.(\d+))?")
# Between the chunks of a page's text, where no text can have them.
_CELL, _HIDDEN = "\ud800", "\ud801"


@dataclass(frozen=True)
class Likeness:
    """Of a file that says what it should."""

    restyled: bool = False  # it has other styles or scripts
    added: str = ""  # text before or after all that it should have


def likeness(name: str, seen: bytes, expected: bytes) -> Likeness | None:
    """None if it says something else."""
    if seen.replace(b"\r\n", b"\n") == expected.replace(b"\r\n", b"\n"):
        return Likeness()
    text, wanted = (each.decode("utf-8-sig", "replace") for each in (seen, expected))
    if name.endswith(".html"):
        return _Page(text).likeness(_Page(wanted))
    if name.endswith((".css", ".js")):
        return Likeness(restyled=True) if _styles_text(text) <= _styles_text(wanted) else None
    if name.endswith(".json"):
        with contextlib.suppress(ValueError, RecursionError):
            return Likeness() if json.loads(text) == json.loads(wanted) else None
    is_only_laid_out = name == "leaderboard.txt" and _bare(text) == _bare(wanted)
    return Likeness() if is_only_laid_out else None


def false_rows(front_page: bytes, results: Results) -> Iterator[str]:
    """Every version of the judge draws a row as the rank, the name, the score and then the time."""
    rows = [row for row in _Page(front_page.decode(errors="replace")).standings if row[2:]]
    if len(rows[1:]) != len(results.standings):
        yield f"{FRONT_PAGE} has other entries than the evidence gives"
        return
    scored = wording.Figures(results).has_scores
    for cells, row in zip(rows[1:], results.standings, strict=True):
        if not _shows(cells, row, scored):
            yield f"{row.entry.name}: {FRONT_PAGE} does not give it the rank, score and time it has"


def _shows(cells: list[list[str]], row: Standing, scored: bool) -> bool:
    rank, (name, score, *others) = "".join(cells[0][:1]), ("".join(each) for each in cells[1:])
    figure = _FIGURE.fullmatch(score)
    time = _bare(wording.duration(row.cpu_seconds))
    return (
        rank.rstrip("=") == str(row.rank or "\N{EN DASH}")
        and name.startswith(_bare(row.entry.name))
        and (row.cpu_seconds is None or any(each.startswith(time) for each in others))
        and (
            row.score is None
            or not scored
            or score == wording.number(row.score)
            or bool(figure and abs(float(score) - row.score) < 0.51 * 0.1 ** len(figure[1] or ""))
        )
    )


def _bare(text: str) -> str:
    return "".join(text.split())


def _styles_text(styles: str) -> set[str]:
    """The letters and digits that a style sheet puts on the page."""
    return {re.sub(r"\W", "", each) for each in _STYLES_TEXT.findall(styles)} - {""}


class _Page(HTMLParser):
    """It counts on no end tag that a minifier may leave out."""

    # A minifier may leave a title's < bare, which not every Python's parser takes for text.
    CDATA_CONTENT_ELEMENTS = ("script", "style", "title")  # type: ignore[misc]

    def __init__(self, html: str) -> None:
        super().__init__()
        self.standings: list[list[list[str]]] = []  # rows of cells of chunks
        self._chunks: list[str] = []
        self._title = ""
        self._looks: list[str] = []  # all that can change how the text is shown
        self._within = ""  # the element, if its text is not on the page
        self._in_standings = False
        with contextlib.suppress(AssertionError, ValueError):  # the parser gives up on a page
            self.feed(html)
            self.close()

    def likeness(self, expected: "_Page") -> Likeness | None:
        bare, wanted = list(map(_bare, self._chunks)), _bare("".join(expected._chunks))
        start = "".join(bare).find(wanted)
        has_its_styles = _styles_text(";".join(self._looks)) <= _styles_text(
            ";".join(expected._looks)
        )
        if start < 0 or _bare(self._title) != _bare(expected._title) or not has_its_styles:
            return None
        ends = accumulate(map(len, bare))
        added = (
            chunk
            for chunk, own, end in zip(self._chunks, bare, ends, strict=True)
            if (end - len(own) < start or end > start + len(wanted)) and own not in (_CELL, _HIDDEN)
        )
        return Likeness(self._looks != expected._looks, " ".join(" ".join(added).split()))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        style = _bare(values.get("style", "")).rstrip(";")
        self._looks += filter(None, (values.get("class"), style))
        if tag in ("script", "style", "link"):
            self._looks.append(tag + values.get("src", "") + values.get("href", ""))
        if self._within:
            return
        if tag in ("script", "style", "noscript", "template", "title"):
            self._within = tag
        elif hidden_address := values.get("data-cfemail"):
            self._add(_mail_address(hidden_address))
            self._within = tag
        elif "hidden" in values or _HIDING.search(style):
            self._chunks.append(_HIDDEN)
        if tag == "table":
            self._in_standings = values.get("id") == "standings"
        elif tag in ("tr", "td", "th"):
            self._chunks.append(_CELL)
            if self._in_standings and tag == "tr":
                self.standings.append([])
            elif self._in_standings and self.standings:
                self.standings[-1].append([])

    def handle_endtag(self, tag: str) -> None:
        if tag == self._within:
            self._within = ""
        elif tag == "table":
            self._in_standings = False

    def handle_data(self, data: str) -> None:
        if not self._within:
            self._add(data)
        elif self._within == "title":
            self._title += unescape(data)
        elif self._within == "style":
            self._looks.append(data)

    def _add(self, text: str) -> None:
        if bare := _bare(text):
            self._chunks.append(text)
            if self._in_standings and self.standings and self.standings[-1]:
                self.standings[-1][-1].append(bare)


def _mail_address(hidden: str) -> str:
    """Cloudflare sends one in hexadecimal, each byte masked by the first, for a script to show."""
    with contextlib.suppress(ValueError):
        mask, *masked = bytes.fromhex(hidden)
        return bytes(each ^ mask for each in masked).decode()
    return hidden
