"""Taking out of LaTeX the comments, which a statement's setters wrote for one another."""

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


def without_notes(text: bytes, *, keep_lines: bool) -> bytes:
    """With `keep_lines`, each line keeps its number."""

    def kept(found: re.Match[bytes]) -> bytes:
        """The % that follows text stays, since it joins two lines."""
        if found["lines"]:
            return b"%\n" * found[0].count(b"\n") * keep_lines
        return found["ending"] or found[0]

    return _TEX_COMMENT.sub(kept, text)
