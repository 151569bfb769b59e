"""Taking out of a statement the comments, which its setters wrote for one another."""

import re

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
_MARKDOWN_COMMENT = re.compile(
    rb"(^[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ ]++)?"  # a fence may be in a list or a quotation
    rb"(?:(`{3,99}+)[^`\n]*+$.*?(?:^[ \t>]*+\2|\Z)|(~{3,99}+).*?(?:^[ \t>]*+\3|\Z))"
    rb"|\\[\\`]|(`{1,9}+)(?!`)(?:[^\n]|\n(?=[a-zA-Z])){1,999}?(?<!`)\4(?!`)|`++)"
    rb"|<!--.*?(?:-->|\Z)"
    rb"|^\[[^\]\n]{1,99}+\]:[ ]*+(?:#|<>)[ ]++[(\"'][^\n]*+",  # as in [//]: # (a comment)
    re.DOTALL | re.MULTILINE,
)
_HTML_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.DOTALL)


def without_notes(text: bytes, form: str, *, keep_lines: bool) -> bytes:
    """`form` is a file's suffix. With `keep_lines`, each line of LaTeX keeps its number."""
    if form in (".md", ".tex"):
        text = re.sub(rb"\r(?!\n)", b"\n", text)
    if form == ".md":
        return _MARKDOWN_COMMENT.sub(rb"\1", text)
    if form != ".tex":
        return _HTML_COMMENT.sub(b"", text) if form == ".html" else text

    def kept(found: re.Match[bytes]) -> bytes:
        """The % that follows text stays, since it joins two lines."""
        if found["lines"]:
            return b"%\n" * found[0].count(b"\n") * keep_lines
        return found["ending"] or found[0]

    return _TEX_COMMENT.sub(kept, text)
