"""Taking out of a statement what its setters wrote for one another: comments and dead text."""

import re

VERBATIM_ENVIRONMENTS = r"[vV]erbatim\*?|lstlisting|minted"
# Those of ifthen, etoolbox and babel take their branches as arguments, and have no \fi.
CONDITION = (
    r"\\if(?!f\b|thenelse|bool|toggle|blank|str(?:equal|empty)|language|(?:cs)?(?:un)?def\b"
    r"|def(?:empty|string|void)|(?:num|dim)(?:comp|equal|greater|less|odd))[a-zA-Z]*"
)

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
_TEX_CONDITION = re.compile(
    _LITERAL + rb"|\\newif\s*+\\if[a-zA-Z]*|\\let\s*+\\[a-zA-Z@]++[\s=]*+\\if[a-zA-Z]*"
    rb"|(?:(?P<false>\\iffalse|\\unless\s*+\\iftrue|\\if ?0(?!0))|(?P<else>\\else)|(?P<fi>\\fi))"
    rb"(?:(?<=0)|(?![a-zA-Z]))[ \t]*+(?:\r?\n)?"
    rb"|(?P<end>\\end\s*+\{document\}|^\\endinput(?![a-zA-Z]))(?:[ \t\r]*+\n)?"
    rb"|(?P<other>" + CONDITION.encode() + rb"+)|\\.",
    re.DOTALL | re.MULTILINE,
)
_TEX_MACRO = re.compile(rb"\\(?:(?:new|renew|provide)command\*?|def)\s*+\{?(\\if[a-zA-Z]++)")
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

    return _without_false_branches(_TEX_COMMENT.sub(kept, text), keep_lines)


def _without_false_branches(text: bytes, keep_lines: bool) -> bytes:
    """One that is never closed runs to the end, and leaves its `\\iffalse` to show why."""
    parts, start = [], 0  # of the text that is neither kept nor dropped yet
    is_false: list[bool] = []  # for each condition that is open
    hidden_at = 0  # the depth of the one whose text is being dropped
    macros = set(_TEX_MACRO.findall(text))

    def drop(end: int) -> int:
        lines = text.count(b"\n", start, end)
        parts.append(b"%\n" * (lines if keep_lines else 1) if lines else b"{}")
        return end

    for found in _TEX_CONDITION.finditer(text):
        if found["end"] and not is_false:
            return b"".join(parts) + text[start : found.end()]
        if found["false"] or (found["other"] and found["other"] not in macros):
            is_false.append(bool(found["false"]) and not hidden_at)
            if is_false[-1]:
                parts.append(text[start : found.start()])
                start, hidden_at = found.start(), len(is_false)
        elif is_false and (found["else"] or found["fi"]):
            if hidden_at == len(is_false):
                start, hidden_at = drop(found.end()), 0
            elif is_false[-1] and found["fi"]:
                parts.append(text[start : found.start()])
                start = found.start()
                start = drop(found.end())
            if found["fi"]:
                is_false.pop()
    return b"".join(parts) + (b"\\iffalse" if hidden_at else text[start:])
