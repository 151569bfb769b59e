"""A formula as MathML, in the part of it that every browser draws."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from judge.statements.folder import Folder, Place
from judge.statements.tex import CODE, PARAGRAPH, Token, Tokens, plain

# The library knows few of these, and each is an array with such columns.
ALIGNMENTS = {
    **dict.fromkeys(("align", "aligned", "alignat", "flalign", "split"), "rl" * 6),
    **dict.fromkeys(("gather", "gathered", "multline"), "c"),
    "eqnarray": "rcl",
}
# The library takes what these hold for plain characters, so it is drawn as any other text is.
_TEXT = re.compile(r"\\(text(rm|bf|it|tt|sf|sc|up|normal)?|[mhf]box|emph|num(print)?|(eq)?ref|url)")
_DROPPED = {"\\nonumber": "", "\\notag": "", "\\ensuremath": "", "\\xspace": "", "\\relax": ""}
_DROPPED |= {"\\allowbreak": "", "\\/": "", "\\-": "", "\\vspace": "{", "\\href": "{"}
_SYNONYMS = {PARAGRAPH: " ", "\\bm": "\\boldsymbol", "\\nicefrac": "\\tfrac", "\\sfrac": "\\tfrac"}
_SYNONYMS |= {
    "\\setminus": "\\smallsetminus",
    "\\lvert": "|",
    "\\rvert": "|",
    "≤": "\\le ",
    "≥": "\\ge ",
}
_NEGATED = {"=": "\\ne ", "<": "\\nless ", ">": "\\ngtr "}
_OPENING, _CLOSING, _UNSPACED = {*"([{⌊⌈⟨"}, {*")]}⌋⌉⟩"}, {*"|‖/."}
_THIN = "0.167em"
_RELATIONS = {*"=<>≤≥≠≈≡∈⊆→"}
_UNBROKEN_LENGTH = 12


class Formula:
    def __init__(self, folder: Folder, draw_text: Callable[[list[Token]], str]) -> None:
        self._folder, self._draw_text = folder, draw_text
        self._texts: list[str] = []
        self._places: dict[str, Place] = {}  # of each command

    def drawn(self, tokens: Sequence[Token], place: Place, *, is_display: bool) -> str:
        source = "".join(self._source(Tokens(tokens))).strip()
        source = source if is_display else source.replace("\\binom", "\\tbinom")
        if not source:
            return ""
        try:
            [row] = convert_to_element(source, display="block" if is_display else "inline")
            for each in row.iter():
                each.text = html.unescape(each.text or "")
            for each in list(row.iter()):
                _mend(each)
        except Exception:  # the library's errors have no common class, and not all are its own
            problem = "a formula cannot be drawn, so the page shows its source"
            self._folder.warn(place, f"{problem}: {_as_written(tokens)[:60]}", "look for a slip")
            return f"<code>{html.escape(_as_written(tokens))}</code>"
        if is_display:
            return f'<span class="display"><math display="block">{self._markup(row)}</math></span>'
        return "<wbr>".join(
            f"<math>{''.join(map(self._markup, part))}</math>" for part in _parts(row)
        )

    def _source(self, rest: Tokens) -> Iterator[str]:
        while rest:
            text = (token := rest.popleft()).text
            environment = re.fullmatch(r"\\(begin|end)\{(\w+)\*?\}", text)
            if text == CODE or _TEXT.fullmatch(text):
                braces = [token._replace(text=each) for each in "{}"]
                argument = [] if text == CODE else [braces[0], *rest.argument(), braces[1]]
                self._texts.append(self._draw_text([token, *argument]))
                yield f"\\text{{@{len(self._texts) - 1}}}"
            elif environment and environment[2] in ALIGNMENTS:
                rest.arguments("{" * (text.startswith("\\begin{alignat")))
                columns = f"{{{ALIGNMENTS[environment[2]]}}}" * (environment[1] == "begin")
                yield f"\\{environment[1]}{{array}}{columns}"
            elif text == "\\not" and rest and rest[0].text in _NEGATED:
                yield _NEGATED[rest.popleft().text]
            elif text in _DROPPED:
                rest.arguments(_DROPPED[text])
            elif text == "\\\\":
                if rest and rest[0].text == "[":
                    rest.option()
                yield text
            elif text == "\\operatorname":
                self._texts.append(html.escape(plain(*rest.arguments("{")).replace("\\,", " ")))
                yield f"\\text{{@@{len(self._texts) - 1}}}"
            else:
                self._places.setdefault(text, token.place)
                yield _spelt(_SYNONYMS.get(text, text), rest)

    def _markup(self, element: Element) -> str:
        text = element.text or ""
        if own := re.fullmatch(r"@@?(\d+)", text):
            # Without the span, a browser would give each element within a line of its own.
            return f"<mtext><span>{self._texts[int(own[1])]}</span></mtext>"
        if text in self._places and re.fullmatch(r"\\[a-zA-Z]+", text):
            problem = f"{text} is not known, so the page shows its name"
            self._folder.warn(self._places[text], problem, "define it with \\newcommand")
        attributes = "".join(f' {k}="{html.escape(v)}"' for k, v in element.attrib.items())
        within = html.escape(text, quote=False) + "".join(map(self._markup, element))
        return f"<{element.tag}{attributes}>{within}</{element.tag}>"


def _spelt(text: str, rest: Tokens) -> str:
    """A command's name must not run into the letters after it."""
    return text + " " * bool(text[1:].isalpha() and rest and rest[0].text[0].isalnum())


def _as_written(tokens: Sequence[Token]) -> str:
    rest = Tokens(tokens)
    return "".join(_spelt(rest.popleft().text, rest) for _ in tokens)


def _mend(element: Element) -> None:
    """Where a browser, given the library's MathML, would not set it as TeX does."""
    children = list(element)
    if element.tag == "msup" and children[-1].text in ("\N{PRIME}", "\N{DOUBLE PRIME}"):
        element.tag = "mrow"  # the sign is raised already
    elif element.tag == "mover" and children[-1].text == "\N{HORIZONTAL BAR}":
        element.tag, element[:] = "menclose", children[:1]
        element.set("notation", "top")
    elif element.tag == "mtable" and any(_is_aligned(row) for row in children):
        element.attrib |= {"class": "aligned", "displaystyle": "true"}
    elif element.tag == "mtd" and children and children[0].text in _RELATIONS:
        children[0].set("form", "infix")
    if element.tag not in ("mrow", "mtd", "mstyle", "msqrt"):
        return
    spaced = []
    for before, each, after in zip(
        [None, *children], children, [*children[1:], None], strict=False
    ):
        is_first = before is None or before.text in _OPENING or before.tag == "mspace"
        follows_a_value = not is_first and before is not None and _is_a_value(before)
        if each.text in _UNSPACED or (each.text == "," and len(children) == 1):
            each.attrib |= {"lspace": "0", "rspace": "0"}
        elif each.text in ("\N{MINUS SIGN}", "+", "±") and before is not None:
            each.set("form", "infix" if follows_a_value else "prefix")
        elif each.text == ":":
            each.tag = "mo"
            each.attrib |= {"lspace": _THIN, "rspace": _THIN}
        if not _is_a_function(each):
            spaced.append(each)
            continue
        (each if each.text else each[0]).attrib |= {"lspace": "0", "rspace": "0"}
        takes_a_value = after is not None and after.tag != "mo" and after.text not in _OPENING
        gap = [Element("mspace", width=_THIN)]
        spaced += [*gap * follows_a_value, each, *gap * takes_a_value]
    element[:] = spaced


def _is_a_value(element: Element) -> bool:
    return element.tag != "mo" or element.text in (*_CLOSING, *"!|‖")


def _is_a_function(element: Element) -> bool:
    """Such as log, with any index."""
    name = element[0] if element.tag in ("msub", "msup", "munder") else element
    return name.text != "mod" and bool(re.fullmatch(r"[a-zA-Z]{2,}|@@\d+", name.text or ""))


def _is_aligned(row: Element) -> bool:
    return [cell.get("columnalign") for cell in row][:2] == ["right", "left"]


def _parts(row: Element) -> Iterator[list[Element]]:
    """A browser breaks no line within a formula, so a long one is cut where TeX might break it."""
    part, depth, is_long = [], 0, len("".join(row.itertext())) > _UNBROKEN_LENGTH
    for element in row:
        part.append(element)
        depth += (element.text in _OPENING) - (element.text in _CLOSING)
        may_break = (
            element.text in (*_RELATIONS, *",+·⋅\N{UNION}") and element.get("form") != "prefix"
        )
        if is_long and may_break and (depth <= 0 or len(part) > _UNBROKEN_LENGTH):
            element.set("form", "infix")
            yield part
            part = []
    if part:
        yield part
