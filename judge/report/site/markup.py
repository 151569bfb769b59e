"""The HTML that a statement may have. Whatever else it holds is left out.

An audit gives this a stranger's evidence. So it takes time in proportion to the text and always
gives the same bytes, which a library that parses as a browser does would not. Each tag is written
afresh, and none of them changes how a browser reads what follows.
"""

import re
from collections.abc import Callable, Iterator

NEXT_SAMPLE, REMAINING_SAMPLES = '<hr class="next-sample">', '<hr class="remaining-samples">'
COLOURS = ("red", "green", "blue", "orange", "purple", "gray")
PICTURE_FILE = r"[0-9a-f]{64}\.(?:png|jpg|gif|webp)"

_VOID = {"br", "hr", "img", "wbr"}
_ENDS_ITS_LIKE = {"p", "li", "dt", "dd", "tr", "td", "th"}
_HTML = (
    "a b blockquote caption center code del div dl em figcaption figure h3 h4 h5 h6 i kbd ol pre "
    "q s samp small span strong sub sup table tbody tfoot thead tt u ul var"
)
_MATHML = (
    "math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub "
    "msubsup msup mtable mtd mtext mtr munder munderover"
)
ELEMENTS = {*_VOID, *_ENDS_ITS_LIKE, *_HTML.split(), *_MATHML.split()}
_NOT_TEXT = {"script", "style", "title", "template", "svg", "annotation"}

_CLASS = (
    r"to-(?:center|right)|tenths-\d\d?|aside|box|boxed|ruled|display|unbroken|wrapped|missing"
    r"|capitals|upright|framed|phantom|labelled-item|footnotes-list|footnotes-sep|aligned"
    rf"|next-sample|remaining-samples|{'|'.join(COLOURS)}"
)
_FOOTNOTE = r"fn(?:ref)?\d{1,4}"
_OF_MATHML = (
    "accent accentunder columnalign depth display displaystyle fence form height largeop "
    "linethickness lspace mathvariant maxsize minsize movablelimits notation rspace scriptlevel "
    "separator stretchy symmetric voffset width"
)
_VALUES = {
    **dict.fromkeys(_OF_MATHML.split(), r"[a-zA-Z0-9 .%+-]{1,30}"),
    **dict.fromkeys(("colspan", "rowspan", "start"), r"[0-9]{1,3}"),
    "class": rf"(?:(?:{_CLASS})\b ?){{1,3}}",
    "id": _FOOTNOTE,
    "href": rf"(?:https?://|mailto:)\S+|#{_FOOTNOTE}",
    "type": r"[aAiI]",
    "alt": r".*",
    "src": r".*",
}
_PICTURE_DATA = r"data:image/(?:png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]*"
_MAX_DEPTH = 100

_PIECE = re.compile(
    r"<!--.*?(?:-->|\Z)|<[!?][^<>]*+>"
    r"|<(?P<end>/?)(?P<tag>[a-zA-Z][\w:-]*+)(?P<rest>(?:\"[^\"<]*+\"|'[^'<]*+'|[^<>])*+)>"
    r"|(?P<text>[^<]++|<)",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([^\s=/]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""")


def cleaned(html: str, source_of: Callable[[str], str | None]) -> str:
    """Every element is closed. `source_of` gives the address to use for a picture, if any."""
    parts, open_tags, skipped = [], list[str](), ""

    def close(tag: str) -> None:
        while open_tags:
            parts.append(f"</{open_tags[-1]}>")
            if open_tags.pop() == tag:
                break

    for piece in _PIECE.finditer(html):
        tag = (piece["tag"] or "").lower()
        is_empty = (piece["rest"] or "").endswith("/")
        if skipped:
            skipped = "" if piece["end"] and tag == skipped else skipped
        elif piece["text"]:
            parts.append(piece["text"].replace("<", "&lt;").replace(">", "&gt;"))
        elif piece["end"]:
            if tag in open_tags:
                close(tag)
        elif tag in _NOT_TEXT:
            skipped = "" if is_empty else tag
        elif tag in ELEMENTS and len(open_tags) < _MAX_DEPTH:
            if tag in _ENDS_ITS_LIKE and open_tags[-1:] == [tag]:
                close(tag)
            parts.append(_start(tag, dict(_attributes(piece["rest"])), source_of))
            open_tags += [tag] * (tag not in _VOID)
            if is_empty and tag in _MATHML.split():
                close(tag)
    close("")
    return "".join(parts)


def on_a_page(html: str, folder: str) -> str:
    """`folder` leads from the page to the pictures."""

    def source_of(source: str) -> str | None:
        if re.fullmatch(PICTURE_FILE, source):
            return folder + source
        return source if re.fullmatch(_PICTURE_DATA, source) else None

    return cleaned(html, source_of)


def _attributes(text: str) -> Iterator[tuple[str, str]]:
    for name, *spellings in _ATTRIBUTE.findall(text):
        value = "".join(spellings)
        if name.lower() in _VALUES and re.fullmatch(_VALUES[name.lower()], value):
            yield name.lower(), value


def _start(tag: str, attributes: dict[str, str], source_of: Callable[[str], str | None]) -> str:
    written = attributes.pop("src", "")
    if tag != "a":  # some browsers follow it on any part of a formula
        attributes.pop("href", None)
    if tag == "img":
        if not (source := source_of(written)):
            return f'<span class="missing">[{_escaped(attributes.get("alt") or "picture")}]</span>'
        attributes = {"src": source, "alt": ""} | attributes
    spelt = "".join(f' {name}="{_escaped(value)}"' for name, value in attributes.items())
    return f"<{tag}{spelt}>"


def _escaped(text: str) -> str:
    """It may hold character references, which stay as they are."""
    return text.replace('"', "&quot;").replace("<", "&lt;").replace(">", "&gt;")
