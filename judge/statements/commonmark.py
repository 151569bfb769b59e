"""Markdown as a statement has it, and which parts of its source no reader sees."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from judge.report.site.markup import ELEMENTS
from judge.statements.folder import Folder
from judge.statements.hidden import Cut, after_cuts, without_hidden

FORMULAS = ("math_inline", "math_inline_double", "math_block")

_LITERAL = ("code_inline", "code_block", "fence", *FORMULAS)
_OPENERS = "<`$"  # of the inline tokens that are found in the source
_WITHIN_TEXT = (  # those of HTML that no page has, less such as <time>, which is likelier prose
    "abbr acronym annotation audio bdi bdo big button cite dfn font ins mark nobr noscript picture "
    "rp rt ruby semantics strike svg template video"
)
_TAGS = {*ELEMENTS, *block_names, *_WITHIN_TEXT.split()} - {"title"}
_FLAGS = {"hidden", "border", "controls", "download", "markdown", "nowrap", "open"}
# It is meant as a comment even where it is no valid definition, as straight after a paragraph.
_NOTE = re.compile(r"^\[[^\]\n]{1,99}\]: *(?:#|<>) +[(\"'].*", re.MULTILINE)
_BAR = re.compile(r"(?<!\\)\|")
_FORMULA_OR_CODE = re.compile(r"\$(?![\s$])[^$]*+(?<!\s)\$|`[^`]++`")


def markdown_parser(**options: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    parser.use(footnote_plugin)
    return parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, double_inline=True)


def is_prose(tag: str) -> bool:
    """As in `vector<int>`, `1<n and m>2` or `print <the hidden number>`."""
    if "=" in tag or tag[1] in "!?":
        return False
    name, *words = tag.strip("</>").lower().split()
    return not _FLAGS.issuperset(words) if words else name not in _TAGS


class Piece(NamedTuple):
    """A token, and where it starts in the source."""

    token: Token
    start: int
    footnote: str  # the label of the one that it is in, after a ^

    def offsets(self, text: str) -> list[int]:
        """Of each character of its content, which lacks the marks of lists and quotations."""
        found, at = [], self.start
        for each in self.token.content:
            if not each.isspace():
                at = max(at, text.find(each, at))
            found.append(at)
            at += not each.isspace() or text.startswith(each, at)
        return found


def pieces_of(text: str) -> list[Piece]:
    """In the order of the source, definitions among them."""
    parser = markdown_parser(inline_definitions=True, store_labels=True)
    parser.inline.ruler.before("text", "position", _mark_position)
    parser.disable(["footnote_tail", "footnote_inline"])
    starts, pieces, footnotes, at = _line_starts(text), [], [""], 0
    for token in parser.parse(text):
        at = max(at, starts[token.map[0]]) if token.map else at
        if token.type == "footnote_reference_close":
            footnotes.pop()
        pieces.append(Piece(token, at, footnotes[-1]))
        if token.type == "footnote_reference_open":
            footnotes.append(f"^{token.meta['label']}")
        elif token.children:
            openers = {}
            for each in re.finditer(f"[{_OPENERS}]", token.content):
                openers[each.start()] = at = max(at, text.find(each[0], at))
                at += 1
            for before, child in pairwise([token, *token.children]):
                start = openers.get(before.meta.get("position", -1), at)
                pieces.append(Piece(child, start, footnotes[-1]))
    return pieces


def _mark_position(state: StateInline, silent: bool) -> bool:
    """The library says where a block starts, but not where anything within a line does."""
    if not silent and state.src[state.pos] in _OPENERS:
        state.push("position", "", 0).meta["position"] = state.pos
    return False


def _line_starts(text: str) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in text.split("\n"))]


def visible_markdown(text: str, name: str, folder: Folder) -> str:
    text = _with_whole_cells(without_hidden(text, name, folder, _markup_of(text)), name, folder)
    pieces = pieces_of(text)
    is_literal = _literal_in(text, pieces)
    notes = (Cut(*each.span()) for each in _NOTE.finditer(text) if not is_literal[each.start()])
    return after_cuts(text, (*notes, *_unused(text, pieces, name, folder)))


def _markup_of(text: str) -> str:
    """Its HTML among spaces. A comment hides even where Markdown would end it, at a blank line."""
    markup, pieces = [" "] * len(text), pieces_of(text)
    for piece in pieces:
        kind, content = piece.token.type, piece.token.content
        is_tag = kind == "html_inline" and (content[1] == "/" or not is_prose(content))
        if is_tag or kind == "html_block":
            for at in piece.offsets(text):
                markup[at : at + 1] = text[at : at + 1]
    is_literal = _literal_in(text, pieces)
    for each in re.finditer(r"(?<!\\)<!--|-->", text):
        if each[0] == "-->" or not is_literal[each.start()]:
            markup[each.start() : each.end()] = each[0]
    return "".join(markup)


def _with_whole_cells(text: str, name: str, folder: Folder) -> str:
    """A table drops the cells that it has no column for, so a bar as in `$|a|$` would lose text."""
    lines, columns = text.split("\n"), 0

    def has_too_many(row: str) -> bool:
        return len(_BAR.split(row.lstrip("> ").rstrip().strip("|"))) > columns

    for token in markdown_parser().disable("footnote_tail").parse(text) if "|" in text else ():
        columns = 0 if token.type == "table_open" else columns + (token.type == "th_open")
        if token.type == "tr_open" and columns and token.map:
            if has_too_many(written := lines[row := token.map[0]]):
                lines[row] = _FORMULA_OR_CODE.sub(lambda each: _BAR.sub(r"\\|", each[0]), written)
            if has_too_many(lines[row]):
                problem = "a row has more cells than its table has columns, so the page lacks some"
                folder.warn(
                    folder.place_of(name, written), problem, "write \\| for a bar in a cell"
                )
    return "\n".join(lines)


def _literal_in(text: str, pieces: Iterable[Piece]) -> bytearray:
    """For each character, whether it is in code or a formula."""
    marks = bytearray(len(text) + 1)
    for piece in (each for each in pieces if each.token.type in _LITERAL):
        for at in piece.offsets(text):
            marks[at] = True
    return marks


def _unused(text: str, pieces: Sequence[Piece], name: str, folder: Folder) -> Iterator[Cut]:
    """The footnotes and the links' addresses that nothing refers to."""
    defined, uses = defaultdict[str, list[Token]](list), defaultdict[str, set[str]](set)
    for token, _, footnote in pieces:
        if token.type == "footnote_reference_open":
            defined[f"^{token.meta['label']}"].insert(0, token)  # the last counts
        elif token.type == "definition":
            defined[token.meta["id"]].append(token)
        elif "label" in token.meta:
            uses[footnote].add("^" * (token.type == "footnote_ref") + token.meta["label"])
    used, starts = {""}, _line_starts(text)
    for label in (reached := [""]):
        reached += uses[label] - used
        used |= uses[label]
    for label, tokens in defined.items():
        is_a_note = tokens[0].meta.get("url") in ("#", "") and tokens[0].meta["title"]
        for token in tokens[label in used and not is_a_note :]:
            start, end = (starts[line] for line in token.map or (0, 0))
            opening = "[^" if token.type == "footnote_reference_open" else "["
            yield Cut(text.find(opening, start), start + len(text[start:end].rstrip()))
            if opening == "[^":
                problem = f"nothing refers to the footnote [{label[:60]}], so it is left out"
                folder.warn(folder.place_of(name, f"[{label}]:"), problem, "mend its label")
