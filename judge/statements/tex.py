"""LaTeX as tokens, with its own macros, its conditions and its `\\input` worked out."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from judge.contest.package.notes import CONDITION, VERBATIM_ENVIRONMENTS
from judge.statements.folder import Folder, Place

PARAGRAPH, CODE, LISTING = "\\par", "\\verb", "\\verbatim"

_MOST_TOKENS = 500_000
_FIXED = "\0"  # before a command that is not to be expanded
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
    r"|\\[^\n]|\\(?=\n)|#[1-9#]|.",
    re.DOTALL,
)
_NEW_COMMANDS = ("\\newcommand", "\\renewcommand", "\\providecommand", "\\DeclareRobustCommand")


class Token(NamedTuple):
    text: str  # a character, a command with its backslash, or such as `\begin{center}`
    place: Place
    literal: str = ""  # of `CODE` and `LISTING`, and of white space


class TooLongError(Exception):
    def __init__(self, token: Token) -> None:
        self.token = token


def tokens_of(text: str, place: Place) -> Iterator[Token]:
    for match in _TOKEN.finditer(text):
        if match["environment"]:
            yield Token(LISTING, place, match["listing"])
        elif match["mark"] or match["braced"]:
            yield Token(CODE, place, match["code"] or match["braced"] or "")
        elif match["link"]:
            yield Token(match["link"], place)
            yield from tokens_of(re.sub(r"\\?%", r"\\%", match["address"]), place)
        elif match["name"]:
            yield Token(f"{match['environment_end']}{{{match['name']}}}", place)
        elif match["paragraph"] or match["space"]:
            yield Token(PARAGRAPH if match["paragraph"] else " ", place, match[0])
        elif not match["comment"]:
            yield Token(match["word"] or ("\\ " if match[0] == "\\" else match[0]), place)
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


class _Macro(NamedTuple):
    body: list[Token]
    arguments: int = 0
    default: list[Token] | None = None  # of the first, which is then optional


class Expander:
    """A definition holds from where it stands to the end, whatever group it is in."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._macros: dict[str, _Macro] = {}
        self._conditions = {"\\iftrue": True, "\\iffalse": False, "\\ifplastex": True}
        self._files: list[str] = []  # those that are being read
        self._room = _MOST_TOKENS

    def expanded(self, text: str, place: Place) -> list[Token]:
        """Raises TooLongError."""
        self._files.append(place.file)
        rest, done = Tokens(), list[Token]()
        self._put_back(rest, tokens_of(text, place), Token("the text", place))
        while rest and (token := rest.popleft()).text not in ("\\endinput", "\\end{document}"):
            done += self._expand(token, rest)
        self._files.pop()
        return done

    def _put_back(self, rest: Tokens, tokens: Iterable[Token], cause: Token) -> None:
        taken = []
        for token in tokens:
            self._room -= 1 + len(token.literal) // 10
            if self._room < 0:
                raise TooLongError(cause)
            taken.append(token)
        rest.put_back(taken)

    def _expand(self, token: Token, rest: Tokens) -> list[Token]:
        """Returns what is left to draw of it."""
        name = token.text
        if not name.startswith("\\"):
            return [token._replace(text=name[1:]) if name.startswith(_FIXED) else token]
        if name in self._macros:
            self._call(token, rest)
        elif name in ("\\input", "\\include"):
            return self._input(token, rest)
        elif not (self._define(token, rest) or self._decide(token, rest)):
            return [token]
        return []

    def _call(self, token: Token, rest: Tokens) -> None:
        macro, given = self._macros[token.text], []
        if macro.default is not None:
            given.append(macro.default if (option := rest.option()) is None else option)
        given += [rest.argument() for _ in range(macro.arguments - len(given))]
        values = {f"#{number}": each for number, each in enumerate(given, 1)}
        filled = (part for each in macro.body for part in values.get(each.text, [each]))
        self._put_back(rest, filled, token)

    def _input(self, token: Token, rest: Tokens) -> list[Token]:
        written = plain(rest.until("}") if rest.take("{") else rest.until(" ", PARAGRAPH))
        if not (found := self._folder.read(written.strip('"'), token.place, is_tex=True)):
            return []
        name, text = found
        if name in self._files:
            self._folder.warn(token.place, f"{name} includes itself", "remove this \\input")
            return []
        return self.expanded(text, Place(name, 1))

    def _define(self, token: Token, rest: Tokens) -> bool:
        def text(latex: str) -> list[Token]:
            return list(tokens_of(latex, token.place))

        if token.text in (*_NEW_COMMANDS, "\\newenvironment", "\\renewenvironment"):
            name, count = map(plain, rest.arguments("{["))
            default = rest.option()
            macro = _Macro(rest.argument(), int(count) if count in [*"123456789"] else 0, default)
            if token.text.endswith("environment"):
                self._macros[f"\\begin{{{name}}}"] = macro._replace(body=text("{") + macro.body)
                self._macros[f"\\end{{{name}}}"] = _Macro(rest.argument() + text("}"))
            elif token.text != "\\providecommand" or name not in self._macros:
                self._macros[name] = macro
        elif token.text in ("\\def", "\\gdef", "\\edef"):
            name, parameters = plain(rest.argument()), plain(rest.until("{"))
            self._macros[name] = _Macro(rest.until("}"), min(parameters.count("#"), 9))
        elif token.text == "\\DeclareMathOperator":
            command, words = rest.arguments("{{")
            self._macros[plain(command)] = _Macro(text("\\operatorname{") + words + text("}"))
        elif token.text == "\\let":
            name = plain(rest.argument())
            rest.take("=")
            self._let(name, rest.argument())
        elif token.text == "\\newif":
            self._conditions[plain(rest.argument())] = False
        else:
            return False
        return True

    def _let(self, name: str, meaning: list[Token]) -> None:
        if (other := plain(meaning)) in self._conditions:
            self._conditions[name] = self._conditions[other]
        else:  # the other may be defined anew, in terms of this one
            fixed = [each._replace(text=_FIXED + each.text) for each in meaning]
            self._macros[name] = self._macros.get(other, _Macro(fixed))

    def _decide(self, token: Token, rest: Tokens) -> bool:
        name = token.text
        setting = re.fullmatch(r"\\(\w+)(true|false)", name)
        if name in self._conditions or name == "\\ifdefined":
            if not self._conditions.get(name, name == "\\ifdefined" and self._is_defined(rest)):
                self._skip(token, rest, "\\else", "\\fi")
        elif setting and f"\\if{setting[1]}" in self._conditions:
            self._conditions[f"\\if{setting[1]}"] = setting[2] == "true"
        elif self._opens_a_condition(name):  # either branch may be for the judges alone
            problem = f"{name[:60]} cannot be worked out, so the page lacks what depends on it"
            self._folder.warn(token.place, problem, "declare it with \\newif, or do without it")
            self._skip(token, rest, "\\fi")
        elif name == "\\else":
            self._skip(token, rest, "\\fi")
        else:
            return name == "\\fi"
        return True

    def _is_defined(self, rest: Tokens) -> bool:
        return plain(rest.argument()) in self._macros

    def _opens_a_condition(self, name: str) -> bool:
        is_macro = name in self._macros
        return name in self._conditions or bool(re.fullmatch(CONDITION, name) and not is_macro)

    def _skip(self, start: Token, rest: Tokens, *ends: str) -> None:
        depth = 0
        while rest:
            name = rest.popleft().text
            if name in ends and not depth:
                return
            depth += self._opens_a_condition(name) - (name == "\\fi")
        self._folder.warn(start.place, f"{start.text} hides all the rest", "close it with \\fi")
