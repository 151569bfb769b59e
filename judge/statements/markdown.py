"""Markdown and HTML as they go on a page, with the pictures beside them."""

import html
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from markdown_it.token import Token

from judge.report.site.markup import NEXT_SAMPLE, REMAINING_SAMPLES, cleaned
from judge.statements.commonmark import FORMULAS, is_prose, markdown_parser, visible_markdown
from judge.statements.folder import Folder
from judge.statements.hidden import without_hidden
from judge.statements.latex import Latex

_SAMPLES = {"{{nextsample}}": NEXT_SAMPLE, "{{remainingsamples}}": REMAINING_SAMPLES}
_CODE_OR_SAMPLES = re.compile(r"<code.*?</code>|\{\{\w+samples?\}\}", re.DOTALL)


def from_markdown(text: str, name: str, folder: Folder) -> str:
    """Raises TooLongError."""
    latex = Latex(folder)

    def formula(_: Any, tokens: Sequence[Token], position: int, *__: Any) -> str:
        source, kind = tokens[position].content, tokens[position].type
        place = folder.place_of(name, f"${source}", source.strip().partition("\n")[0])
        if "\n" not in source and re.search(r"(?<!\\)%", source):
            problem = "a % hides the rest of its formula"
            folder.warn(place, problem, "write \\% for the sign, or \\bmod for a remainder")
        return latex.formula(source, place, is_display=kind != "math_inline")

    def tag(_: Any, tokens: Sequence[Token], position: int, *__: Any) -> str:
        return html.escape(source) if is_prose(source := tokens[position].content) else source

    parser, text = markdown_parser(), visible_markdown(text, name, folder)
    parser.add_render_rule("html_inline", tag)
    for kind in FORMULAS:
        parser.add_render_rule(kind, formula)
    drawn = re.sub(r' style="text-align:(\w+)"', r' class="to-\1"', parser.render(text))
    drawn = drawn.replace("<table>", '<table class="ruled">')
    drawn = _CODE_OR_SAMPLES.sub(lambda found: _SAMPLES.get(found[0], found[0]), drawn)
    return _fitted(drawn, name, folder)


def from_html(text: str, name: str, folder: Folder) -> str:
    return _fitted(without_hidden(text, name, folder), name, folder)


def _fitted(text: str, name: str, folder: Folder) -> str:
    """Its highest heading comes next beneath the problem's title."""

    def source(address: str) -> str | None:
        if address.startswith("data:"):
            return address
        written = unquote(re.split(r"[?#]", html.unescape(address))[0])
        picture = folder.picture(written, folder.place_of(name, written, address))
        return picture.source if picture else None

    highest = min(map(int, re.findall(r"<[hH]([1-6])\b", text)), default=3)
    text = re.sub(
        r"(</?)[hH]([1-6])\b", lambda tag: f"{tag[1]}h{min(6, int(tag[2]) + 3 - highest)}", text
    )
    return cleaned(text, source)
