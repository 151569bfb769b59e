"""Taking out of a statement what its setters wrote for one another: comments, and hidden HTML."""

import re
from collections import Counter
from collections.abc import Iterator

VERBATIM_ENVIRONMENTS = r"[vV]erbatim\*?|lstlisting|minted"

# What only looks as if it held a comment or a command
_LITERAL = (
    rf"\\begin\{{(?P<environment>{VERBATIM_ENVIRONMENTS})\}}.*?(?:\\end\{{(?P=environment)\}}|\Z)"
    r"|\\(?:verb\*?|lstinline(?:\[[^\]\n]{0,99}\])?)(?P<mark>[^a-zA-Z\s\[{])[^\n]{0,999}?(?P=mark)"
    r"|\\(?:url|href|lstinline)\{[^}\n]{0,999}"
).encode()
_TEX_COMMENT = re.compile(
    rb"(?P<lines>\\begin\s*\{comment\}.*?(?:\\end\s*\{comment\}|\Z)|^[ \t]*+%[^\n]*\n?)"
    rb"|(?P<ending>%)[^\n]*|" + _LITERAL + rb"|\\.",
    re.DOTALL | re.MULTILINE,
)
_HTML_ATTRIBUTE = rb"""([a-z_:][\w.:-]*+)(?:\s*+=\s*+("[^"<]*+"|'[^'<]*+'|[^\s"'=<>`]++))?"""
_HTML = (
    rb"(?P<comment><!--.*?(?:-->|\Z))"
    rb"|<(?P<end>/?)(?P<tag>[a-z][a-z0-9-]*+)"
    rb"(?P<attributes>(?:\s++%s)*+)\s*+(?P<empty>/?)>" % _HTML_ATTRIBUTE
)
_MARKDOWN = (
    rb"^[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ ]++)?"  # a fence may be in a list or a quotation
    rb"(?:(`{3,99}+)[^`\n]*+$.*?(?:^[ \t>]*+\1|\Z)|(~{3,99}+).*?(?:^[ \t>]*+\2|\Z))"
    rb"|\\[\\`]|\\<(?!!)|(`{1,9}+)(?!`)(?:[^\n]|\n(?=[a-z])){1,999}?(?<!`)\3(?!`)|`++"
    rb"|(?P<note>^\[[^\]\n]{1,99}+\]:[ ]*+(?:#|<>)[ ]++[(\"'][^\n]*+)|"  # as in [//]: # (a comment)
)
_MARKUP = {
    form: re.compile(pattern, re.DOTALL | re.MULTILINE | re.IGNORECASE)
    for form, pattern in ((".md", _MARKDOWN + _HTML), (".html", _HTML))
}
_HIDING_STYLE = re.compile(rb"display\s*+:\s*+none|visibility\s*+:\s*+(?:hidden|collapse)")
_NEVER_PROSE = b"div span details section aside figure pre video".split()
_VOID = b"area base br col embed hr img input link meta source track wbr".split()
_ENDS_BY_ITSELF = b"p li dt dd tr td th".split()  # at the next of its kind, or with its parent


def without_notes(text: bytes, form: str, *, keep_lines: bool) -> bytes:
    """`form` is a file's suffix. With `keep_lines`, each line of LaTeX keeps its number."""
    if form in (".md", ".tex"):
        text = re.sub(rb"\r(?!\n)", b"\n", text)
    if form != ".tex":
        return b"".join(_shown(text, _MARKUP[form])) if form in _MARKUP else text

    def kept(found: re.Match[bytes]) -> bytes:
        """The % that follows text stays, since it joins two lines."""
        if found["lines"]:
            return b"%\n" * found[0].count(b"\n") * keep_lines
        return found["ending"] or found[0]

    return _TEX_COMMENT.sub(kept, text)


def _shown(text: bytes, markup: re.Pattern[bytes]) -> Iterator[bytes]:
    """Its parts between the comments and the hidden elements."""
    start = 0
    while found := markup.search(text, start):
        is_hidden = found["tag"] and not found["end"] and _hides(found)
        is_left_out = is_hidden or found.lastgroup in ("comment", "note")
        yield text[start : found.start() if is_left_out else found.end()]
        start = _end_of(found) if is_hidden else found.end()
    yield text[start:]


def _hides(tag: re.Match[bytes]) -> bool:
    name = tag["tag"].lower()
    attributes = dict(re.findall(_HTML_ATTRIBUTE, tag["attributes"].lower()))
    words = {word for word, value in attributes.items() if not value}
    if words - {b"hidden"} and name not in _NEVER_PROSE:
        return False  # as in: print <the hidden number>
    is_styled = bool(_HIDING_STYLE.search(attributes.get(b"style", b"")))
    return is_styled or b"hidden" in attributes or name == b"template"


def _end_of(element: re.Match[bytes]) -> int:
    """One that is not closed runs to the end, as a comment does."""
    name = element["tag"].lower()
    if name in _VOID or (element["empty"] and name not in _ENDS_BY_ITSELF):
        return element.end()
    within = Counter[bytes]()
    for found in element.re.finditer(element.string, element.end()):
        if not (tag := (found["tag"] or b"").lower()) or tag in _VOID:
            continue
        if found["end"] and tag == name and not within[tag]:
            return found.end()
        is_outer = not within[tag] if found["end"] else tag == name and not _is_nested(within)
        if is_outer and name in _ENDS_BY_ITSELF:
            return found.start()
        within[tag] = max(0, within[tag] + (-1 if found["end"] else 1))
    return len(element.string)


def _is_nested(within: Counter[bytes]) -> bool:
    return any(within[each] for each in (b"ul", b"ol", b"dl", b"table"))
