"""LaTeX as tokens."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from judge.contest.package.notes import VERBATIM_ENVIRONMENTS
from judge.statements.folder import Place

PARAGRAPH, CODE, LISTING = "\\par", "\\verb", "\\verbatim"

_TOKEN = re.compile(
    rf"\\begin\{{(?P<environment>{VERBATIM_ENVIRONMENTS})\}}"
    r"(?:(?<!\{verbatim\})\[[^\]]{0,999}\])?(?:(?<=minted\}|.{6}\])\{\w+\})?"
    r"(?:[ \t]*\n)?(?P<listing>.*?)(?:\\end\{(?P=environment)\}|\Z)"
    r"|\\(?:verb\*?|lstinline(?:\[[^\]\n]*\])?)(?P<mark>[^a-zA-Z\s{])(?P<code>[^\n]*?)(?P=mark)"
    r"|\\lstinline(?:\[[^\]\n]*\])?\{(?P<braced>[^}\n]*)\}"
    r"|(?P<link>\\(?:url|href))(?P<address>\{[^}\n]{0,999})"
    r"|(?P<environment_end>\\(?:begin|end))\s*\{(?P<name>[\w*@ -]+)\}"
    r"|(?P<word>\\[a-zA-Z]+)[ \t]*+(?:\n[ \t]*+(?!\n))?"
    r"|(?P<comment>%[^\n]*+(?:\n[ \t]*+(?!\n))?)"
    r"|(?P<paragraph>[ \t]*+\n[ \t]*+\n\s*+)|(?P<space>[ \t\n]++)"
    r"|\\[^\n]|\\(?=\n)|#{1,8}[1-9]|.",
    re.DOTALL,
)

Span = tuple[str, int, int]  # a file, and where something starts and ends in its text


class Token(NamedTuple):
    text: str  # a character, a command with its backslash, or such as `\begin{center}`
    place: Place
    literal: str = ""  # of `CODE` and `LISTING`, and of white space
    span: Span | None = None


def tokens_of(text: str, place: Place, within: Span | None = None) -> Iterator[Token]:
    """If the text is not the file's own, its tokens stand `within` a part of that."""
    for match in _TOKEN.finditer(text):
        span = within or (place.file, *match.span())
        if match["environment"]:
            yield Token(LISTING, place, match["listing"], span)
        elif match["mark"] or match["braced"]:
            yield Token(CODE, place, match["code"] or match["braced"] or "", span)
        elif match["link"]:
            yield Token(match["link"], place, "", span)
            yield from tokens_of(re.sub(r"\\?%", r"\\%", match["address"]), place, span)
        elif match["name"]:
            yield Token(f"{match['environment_end']}{{{match['name']}}}", place, "", span)
        elif match["paragraph"] or match["space"]:
            yield Token(PARAGRAPH if match["paragraph"] else " ", place, match[0], span)
        elif not match["comment"]:
            yield Token(match["word"] or ("\\ " if match[0] == "\\" else match[0]), place, "", span)
        if place.line and (lines := match[0].count("\n")):
            place = Place(place.file, place.line + lines)


def plain(tokens: Iterable[Token]) -> str:
    """As a name, an address or an option is meant."""
    texts = (each.text for each in tokens if each.text not in ("{", "}", "\\detokenize"))
    return re.sub(r"\\([_&#%$~ ])", r"\1", "".join(texts)).strip()


def nesting(token: Token) -> int:
    text = token.text
    return text.startswith(("{", "\\begin{")) - text.startswith(("}", "\\end{"))


def split(tokens: Iterable[Token], *marks: str) -> list[list[Token]]:
    """At those that are in no group or environment."""
    parts, depth = [list[Token]()], 0
    for token in tokens:
        depth += nesting(token)
        if token.text in marks and depth <= 0:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


class Tokens(deque[Token]):
    """Those that are still to be read. What is not closed runs to the end."""

    def take(self, *texts: str) -> bool:
        """The next one, if it is one of these."""
        if found := bool(self) and self[0].text in texts:
            self.popleft()
        return found

    def skip_spaces(self) -> None:
        while self.take(" "):
            pass

    def until(self, *ends: str) -> list[Token]:
        taken, depth = [], 0
        while self and not (depth <= 0 and self.take(*ends)):
            taken.append(token := self.popleft())
            depth += (token.text == "{") - (token.text == "}")
        return taken

    def body(self, environment: str) -> list[Token]:
        steps = {f"\\begin{{{environment}}}": 1, f"\\end{{{environment}}}": -1}
        taken, depth = [], 1
        while self and (depth := depth + steps.get((token := self.popleft()).text, 0)):
            taken.append(token)
        return taken

    def argument(self) -> list[Token]:
        self.skip_spaces()
        return self.until("}") if self.take("{") else [self.popleft()] if self else []

    def option(self, brackets: str = "[]") -> list[Token] | None:
        following = next((each.text for each in self if each.text != " "), "")
        if following != brackets[0]:
            return None
        self.skip_spaces()
        self.popleft()
        return self.until(brackets[1])

    def arguments(self, form: str) -> list[list[Token]]:
        """`form` has a { for each argument and a [ for each option. A star is passed over."""
        if form:
            self.take("*")
        return [self.argument() if each == "{" else self.option() or [] for each in form]

    def put_back(self, tokens: Sequence[Token]) -> None:
        self.extendleft(reversed(tokens))
