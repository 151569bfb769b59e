"""What HTML keeps from its readers: comments, and elements that are marked as hidden."""

import re
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser
from itertools import pairwise
from typing import Literal, NamedTuple

from markdown_it.common.html_blocks import block_names

from judge.statements.folder import Folder

_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)", re.I)
_VOID = {
    "area",
    "base",
    "br",
    "col",
    "embed",
    "hr",
    "img",
    "input",
    "link",
    "meta",
    "source",
    "wbr",
}
_ROWS = ("tr", "tbody", "tfoot")
# Elements that need no end tag, by the start tags that end them
_ENDED_BY = {
    "p": (*block_names, "pre"),
    "li": ("li",),
    "tr": _ROWS,
    **dict.fromkeys(("dt", "dd"), ("dt", "dd")),
    **dict.fromkeys(("td", "th"), ("td", "th", *_ROWS)),
}


class Cut(NamedTuple):
    start: int
    end: int
    replacement: str = ""


def after_cuts(text: str, cuts: Iterable[Cut]) -> str:
    """One that lies within another is passed over."""
    parts, done = list[str](), 0
    for start, end, replacement in sorted(cuts, key=lambda each: (each.start, -each.end)):
        if start >= done:
            parts += text[done:start], replacement
            done = end
    return "".join(parts) + text[done:]


def without_hidden(text: str, name: str, folder: Folder, markup: str | None = None) -> str:
    """If only parts of the text are HTML, `markup` has those in their places, among spaces."""
    cuts = list(_hidden(text if markup is None else markup))
    if unclosed := [each.start for each in cuts if each.end > len(text)]:
        opening = text[min(unclosed) :].partition("\n")[0][:60]
        problem = f"'{opening}' is not closed, so it hides all the rest"
        folder.warn(folder.place_of(name, opening), problem, "close it")
    return after_cuts(text, cuts)


class _Event(NamedTuple):
    at: int
    kind: Literal["start", "end", "comment", "other"]
    tag: str = ""
    hides: bool = False


class _Reader(HTMLParser):
    """Of a text that is one line, so that a column is an offset."""

    def __init__(self) -> None:
        super().__init__()
        self.events: list[_Event] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        own = dict(attrs)
        hides = tag == "template" or "hidden" in own or _HIDING_STYLE.search(own.get("style") or "")
        self.events.append(_Event(self.getpos()[1], "start", tag, bool(hides)))

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)  # a browser ignores the slash

    def handle_endtag(self, tag: str) -> None:
        self.events.append(_Event(self.getpos()[1], "end", tag))

    def handle_comment(self, data: str) -> None:
        self.events.append(_Event(self.getpos()[1], "comment"))

    def handle_data(self, data: str) -> None:
        self.events.append(_Event(self.getpos()[1], "other"))

    def handle_decl(self, decl: str) -> None:
        self.handle_data(decl)


def _hidden(html: str) -> Iterator[Cut]:
    """What is not closed ends beyond the text."""
    reader, beyond = _Reader(), len(html) + 1
    # The library gives up at a marked section that it does not know, and a browser ignores them.
    reader.feed(html.replace("\n", " ").replace("<![", "<? ") + " -->")
    reader.close()
    opened: list[_Event] = []
    for event, following in pairwise([*reader.events, _Event(beyond, "other")]):
        closed = []
        if event.kind == "start":
            while opened and event.tag in _ENDED_BY.get(opened[-1].tag, ()):
                closed.append(opened.pop())
            opened += [event] * (event.tag not in _VOID)
        elif event.kind == "end" and any(each.tag == event.tag for each in reversed(opened)):
            while (own := opened.pop()).tag != event.tag:
                closed.append(own)
            yield from [Cut(own.at, following.at)] * own.hides
        if event.kind == "comment" or (event.hides and event.tag in _VOID):
            yield Cut(event.at, following.at)
        yield from (Cut(each.at, event.at) for each in closed if each.hides)
    yield from (Cut(each.at, beyond) for each in opened if each.hides)
