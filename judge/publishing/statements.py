"""The statements of the problems that are packages, for the site."""

import re
from html.parser import HTMLParser

from judge.contest.model import Contest
from judge.contest.package.public import public_blob, statement_text, statements
from judge.files.blob import Blob
from judge.files.printable import printable
from judge.files.text import decoded
from judge.report.board import Task
from judge.report.site.names import statement_file

_BLOCKS = ("p", "div", "pre", "ul", "ol", "table", "blockquote", *(f"h{n}" for n in range(1, 7)))
_MARKS = {  # what stands for an element's start and for its end
    **dict.fromkeys(_BLOCKS, ("\n\n", "\n\n")),
    **dict.fromkeys(("br", "tr", "dt", "dd"), ("\n", "")),
    **dict.fromkeys(("td", "th"), ("", "\t")),
    "li": ("\n- ", ""),
    "sup": ("^(", ")"),
    "sub": ("_(", ")"),
}


def published_statements(contest: Contest) -> tuple[dict[str, Task], dict[str, Blob]]:
    """By problem, and the PDFs among them by their names on the site. English comes first."""
    tasks, pdfs = {}, {}
    for problem in contest.in_play:
        if package := problem.package:
            names = statements(package.files)
            pdf = next((each for each in names if each.endswith(".pdf")), None)
            written = next((each for each in names if not each.endswith(".pdf")), "")
            content = statement_text(package, written) if written else b""
            text = str(decoded(content)).replace("\r\n", "\n")
            text = printable(_words_of(text) if written.endswith(".html") else text, keep="\n\t")
            tasks[problem.id] = Task(
                markdown=text * written.endswith(".md"),
                latex=text * written.endswith(".tex"),
                text=text * written.endswith((".html", ".txt")),
                has_pdf=pdf is not None,
            )
            if pdf:
                pdfs[statement_file(problem.id)] = public_blob(package.files, pdf)
    return tasks, pdfs


def _words_of(html: str) -> str:
    """A package is untrusted, so none of its markup reaches a page."""
    reader = _Reader()
    # The parser fails on some marked sections, and holds back text that may not have ended.
    reader.feed(html.replace("<![", "<!") + "\n")
    text = re.sub(r"(?<! ) ++\n", "\n", "".join(reader.parts).replace("\u00a0", " "))
    return re.sub(r"\n{3,}", "\n\n", text).strip()


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts = ["\n"]
        self._open: set[str] = set()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._open.add(tag)
        picture = f"[{dict(attrs).get('alt') or 'picture'}]"
        self._add(picture if tag == "img" else _MARKS.get(tag, ("", ""))[0])

    def handle_endtag(self, tag: str) -> None:
        self._open.discard(tag)
        self._add(_MARKS.get(tag, ("", ""))[1])

    def handle_data(self, data: str) -> None:
        if "pre" not in self._open:
            data = re.sub(r"\s+", " ", data)
            data = data.lstrip() if self.parts[-1][-1].isspace() else data
        if self._open.isdisjoint(("script", "style", "title", "template")):
            self._add(data)

    def _add(self, text: str) -> None:
        self.parts += [text] if text else []
