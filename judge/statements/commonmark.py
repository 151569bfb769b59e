"""Markdown as a statement has it, and which of its lines no reader is led to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

FORMULAS = ("math_inline", "math_inline_double", "math_block")


def markdown_parser(**options: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    parser.use(footnote_plugin)
    return parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, double_inline=True)


def without_unused(text: str) -> str:
    """Less the footnotes and the addresses that nothing refers to. Their lines are left empty."""
    within = [""]  # the text itself, and the footnotes that are open; their labels get a ^
    defined, uses = list[tuple[str, range]](), defaultdict[str, set[str]](set)
    for token in _tokens(text):
        if token.type == "footnote_reference_open":
            within.append(f"^{token.meta['label']}")
            defined.append((within[-1], range(*token.map or [0])))
        elif token.type == "footnote_reference_close":
            within.pop()
        elif token.type == "definition":
            defined.append((token.meta["id"], range(*token.map or [0])))
        elif "label" in token.meta:
            uses[within[-1]].add("^" * (token.type == "footnote_ref") + token.meta["label"])
    used = {""}
    for label in (reached := [""]):
        reached += uses[label] - used
        used |= uses[label]
    unused = {number for label, lines in defined if label not in used for number in lines}
    return "\n".join("" if n in unused else line for n, line in enumerate(text.split("\n")))


def formulas_in(text: str) -> list[str]:
    return [each.content for each in _tokens(text) if each.type in FORMULAS]


def _tokens(text: str) -> Iterator[Token]:
    """Definitions among them, and each footnote where it is written."""
    parser = markdown_parser(inline_definitions=True, store_labels=True)
    return _flat(parser.disable(["footnote_tail", "footnote_inline"]).parse(text))


def _flat(tokens: Iterable[Token]) -> Iterator[Token]:
    for each in tokens:
        yield each
        yield from _flat(each.children or ())
