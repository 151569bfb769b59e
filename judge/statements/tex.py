"""LaTeX as tokens, with its own macros, its conditions and its `\\input` worked out."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from judge.contest.package.notes import VERBATIM_ENVIRONMENTS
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
# Those of ifthen, etoolbox and babel take their branches as arguments, and have no \fi.
_CONDITION = (
    r"\\if(?!f\b|thenelse|bool|toggle|blank|str(?:equal|empty)|language|(?:cs)?(?:un)?def\b"
    r"|def(?:empty|string|void)|(?:num|dim)(?:comp|equal|greater|less|odd))[a-zA-Z]*"
)
_NEW_COMMANDS = ("\\newcommand", "\\renewcommand", "\\providecommand", "\\DeclareRobustCommand")


Span = tuple[str, int, int]  # a file, and where something starts and ends in its text


class Token(NamedTuple):
    text: str  # a character, a command with its backslash, or such as `\begin{center}`
    place: Place
    literal: str = ""  # of `CODE` and `LISTING`, and of white space
    span: Span | None = None


class TooLongError(Exception):
    def __init__(self, token: Token) -> None:
        self.token = token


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


class _Input(Tokens):
    """It notes which were taken, for as long as one command is being worked out."""

    def __init__(self) -> None:
        super().__init__()
        self.taken = set[Span | None]()

    def popleft(self) -> Token:
        token = super().popleft()
        self.taken.add(token.span)
        return token

    def set_aside(self, *parts: Iterable[Token]) -> None:
        """They are of no use, unless they come back."""
        self.taken -= {token.span for each in parts for token in each}


class _Macro(NamedTuple):
    body: list[Token]
    arguments: int = 0
    default: list[Token] | None = None  # of the first, which is then optional


class Expander:
    """A definition holds from where it stands to the end, whatever group it is in."""

    def __init__(self, folder: Folder, *, is_for_paper: bool = False) -> None:
        self.used = set[Span | None]()  # all that is left to draw, or had a say in that
        self.texts: dict[str, str] = {}  # of the files that were read
        self._folder = folder
        self._macros: dict[str, _Macro] = {}
        self._definitions = defaultdict[str, set[Span | None]](set)  # less the bodies; till used
        self._conditions = {"\\iftrue": True, "\\iffalse": False, "\\ifplastex": not is_for_paper}
        self._comments = set[str]()  # environments
        self._files: list[str] = []  # those that are being read
        self._room = _MOST_TOKENS

    def expanded(self, text: str, place: Place) -> list[Token]:
        """Raises TooLongError."""
        self._files.append(place.file)
        self.texts[place.file] = text
        rest, done = _Input(), list[Token]()
        self._put_back(rest, tokens_of(text, place), Token("the text", place))
        while rest and (token := rest.popleft()).text not in ("\\endinput", "\\end{document}"):
            done += self._expand(token, rest)
            self.used |= rest.taken
            rest.taken = set()
        self.used |= rest.taken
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

    def _expand(self, token: Token, rest: _Input) -> list[Token]:
        """Returns what is left to draw of it."""
        name = token.text
        if not name.startswith("\\"):
            return [token._replace(text=name[1:]) if name.startswith(_FIXED) else token]
        if name in self._macros:
            self._call(token, rest)
        elif name in ("\\input", "\\include"):
            return self._input(token, rest)
        elif name.startswith("\\begin{") and name[7:-1] in self._comments:
            rest.body(name[7:-1])
            rest.taken = set()
        elif not (self._define(token, rest) or self._decide(token, rest)):
            return [token]
        return []

    def _call(self, token: Token, rest: _Input) -> None:
        macro, given = self._macros[token.text], []
        if macro.default is not None:
            given.append(macro.default if (option := rest.option()) is None else option)
        given += [rest.argument() for _ in range(macro.arguments - len(given))]
        rest.set_aside(*given)
        self._use(token.text)
        values = {f"#{number}": each for number, each in enumerate(given, 1)}
        filled = (part for each in macro.body for part in values.get(each.text, [each]))
        self._put_back(rest, filled, token)

    def _input(self, token: Token, rest: _Input) -> list[Token]:
        written = plain(rest.until("}") if rest.take("{") else rest.until(" ", PARAGRAPH))
        if not (found := self._folder.read(written.strip('"'), token.place, is_tex=True)):
            return []
        name, text = found
        if name in self._files:
            self._folder.warn(token.place, f"{name} includes itself", "remove this \\input")
            return []
        return self.expanded(text, Place(name, 1))

    def _define(self, token: Token, rest: _Input) -> bool:
        def text(latex: str) -> list[Token]:
            return list(tokens_of(latex, token.place, token.span))

        macros = {}
        if token.text in (*_NEW_COMMANDS, "\\newenvironment", "\\renewenvironment"):
            name, count = map(plain, rest.arguments("{["))
            default = rest.option()
            macro = _Macro(rest.argument(), int(count) if count in [*"123456789"] else 0, default)
            rest.set_aside(macro.body, default or ())
            if token.text.endswith("environment"):
                rest.set_aside(ending := rest.argument())
                macros[f"\\begin{{{name}}}"] = macro._replace(body=text("{") + macro.body)
                macros[f"\\end{{{name}}}"] = _Macro(ending + text("}"))
            elif token.text != "\\providecommand" or name not in self._macros:
                macros[name] = macro
        elif token.text in ("\\def", "\\gdef", "\\edef"):
            name, parameters = plain(rest.argument()), plain(rest.until("{"))
            macros[name] = _Macro(rest.until("}"), min(parameters.count("#"), 9))
            rest.set_aside(macros[name].body)
        elif token.text == "\\DeclareMathOperator":
            command, words = rest.arguments("{{")
            macros[plain(command)] = _Macro(text("\\operatorname{") + words + text("}"))
        elif token.text == "\\let":
            name = plain(rest.argument())
            rest.take("=")
            self._let(name, rest.argument())
        elif token.text == "\\newif":
            self._conditions[plain(rest.argument())] = False
        elif token.text == "\\excludecomment":
            self._comments.add(plain(rest.argument()))
        else:
            return False
        self._macros |= macros
        for name in macros:
            self._definitions[name] |= rest.taken
        if macros:
            rest.taken = set()
        return True

    def _use(self, name: str) -> None:
        self.used.update(self._definitions.pop(name, ()))

    def _let(self, name: str, meaning: list[Token]) -> None:
        if (other := plain(meaning)) in self._conditions:
            self._conditions[name] = self._conditions[other]
        else:  # the other may be defined anew, in terms of this one
            self._use(other)
            fixed = [each._replace(text=_FIXED + each.text) for each in meaning]
            self._macros[name] = self._macros.get(other, _Macro(fixed))

    def _decide(self, token: Token, rest: _Input) -> bool:
        name = token.text
        setting = re.fullmatch(r"\\(\w+)(true|false)", name)
        if is_reversed := name == "\\unless" and bool(rest):
            name = rest.popleft().text
        if (holds := self._truth(name, rest)) is not None:
            if holds == is_reversed:
                self._skip(token, rest, "\\else", "\\fi")
        elif setting and f"\\if{setting[1]}" in self._conditions:
            self._conditions[f"\\if{setting[1]}"] = setting[2] == "true"
        elif (
            name.startswith("\\if") and name != "\\iff"
        ):  # either branch may be for the judges alone
            problem = f"{name[:60]} cannot be worked out, so what depends on it is left out"
            self._folder.warn(token.place, problem, "declare it with \\newif, or do without it")
            if self._opens_a_condition(name):
                self._skip(token, rest, "\\fi")
            else:
                while rest.option("{}") is not None:
                    pass
            rest.taken = set()
        elif name == "\\else":
            self._skip(token, rest, "\\fi")
        else:
            return name == "\\fi"
        return True

    def _truth(self, name: str, rest: _Input) -> bool | None:
        """None unless it is a condition that can be worked out."""
        if name == "\\ifdefined":
            self._use(macro := plain(rest.argument()))
            return macro in self._macros
        if name == "\\if" and len(rest) > 1 and rest[0].text == "0" != rest[1].text:
            return not rest.take("0")  # as in C, to put text out of the way
        return self._conditions.get(name)

    def _opens_a_condition(self, name: str) -> bool:
        is_macro = name in self._macros
        return name in self._conditions or bool(re.fullmatch(_CONDITION, name) and not is_macro)

    def _skip(self, start: Token, rest: _Input, *ends: str) -> None:
        depth, skipped = 0, []
        while rest and (depth or rest[0].text not in ends):
            skipped.append(token := rest.popleft())
            depth += self._opens_a_condition(token.text) - (token.text == "\\fi")
        rest.set_aside(skipped)
        if not rest.take(*ends):
            self._folder.warn(start.place, f"{start.text} hides all the rest", "close it with \\fi")
