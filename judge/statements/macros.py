"""Working out a statement's own macros, its conditions and its `\\input`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from itertools import chain, islice, pairwise, takewhile
from typing import NamedTuple

from judge.statements.folder import Folder, Place
from judge.statements.tex import PARAGRAPH, Span, Token, Tokens, nesting, plain, tokens_of

_MOST_TOKENS = 500_000
_FIXED = "\0"  # before a command that is not to be expanded
# Those of ifthen, etoolbox and babel take their branches as arguments, and have no \fi.
_CONDITION = (
    r"\\if(?!f\b|thenelse|bool|toggle|blank|str(?:equal|empty)|language|(?:cs)?(?:un)?def\b"
    r"|def(?:empty|string|void)|(?:num|dim)(?:comp|equal|greater|less|odd))[a-zA-Z]*"
)
# Those of problemtools' class, which a statement may provide for where that is not loaded
_OF_THE_CLASS = ("\\problemname", "\\illustration", "\\nextsample", "\\remainingsamples")
_PHANTOMS = ("\\phantom", "\\hphantom", "\\vphantom")
_SHAPE = {*"{}$^_+-=", "\\frac", "\\dfrac", "\\binom", "\\sqrt", "\\sum", "\\int", "\\quad"}
_WIDEST_PHANTOM = 30  # in digits; no line breaks within one
_DEFS = ("\\def", "\\gdef", "\\edef")
_NEW_ENVIRONMENTS = ("\\newenvironment", "\\renewenvironment")
_NOT_UNDERSTOOD = {  # definitions, by how many arguments they have
    **dict.fromkeys(("\\NewDocumentCommand", "\\RenewDocumentCommand"), "{{{"),
    **dict.fromkeys(("\\NewEnviron", "\\RenewEnviron"), "{[[{"),
}
_NEW_COMMANDS = ("\\newcommand", "\\renewcommand", "\\providecommand", "\\DeclareRobustCommand")

_DEFINITIONS = {*_NEW_COMMANDS, *_NEW_ENVIRONMENTS, *_DEFS, *_NOT_UNDERSTOOD}
_DEFINITIONS |= {"\\let", "\\excludecomment"}


class TooLongError(Exception):
    def __init__(self, token: Token) -> None:
        self.token = token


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
    arguments: Sequence[str] = ()  # for each, the token that ends it if it is delimited
    default: list[Token] | None = None  # of the first, which is then optional
    opening: Sequence[str] = ()  # the tokens that come before the first


class _Hiding(Enum):
    """The meaning of a command or an environment whose text is not for readers."""

    COMMENT = auto()
    PERHAPS = auto()  # its definition cannot be worked out


_Meaning = _Macro | _Hiding | bool  # the last is a condition's


class Expander:
    """What a group changes is undone at its end, but a name that is new in one stays known."""

    def __init__(self, folder: Folder, *, is_for_paper: bool = False) -> None:
        self.used = set[Span | None]()  # all that is left to draw, or had a say in that
        self.texts: dict[str, str] = {}  # of the files that were read
        self._folder = folder
        self._meanings: dict[str, _Meaning] = {"\\iftrue": True, "\\iffalse": False}
        self._meanings |= dict.fromkeys(("\\ifplastex", "\\ifmmode"), not is_for_paper)
        self._meanings["\\ifpdf"] = is_for_paper
        self._groups: list[dict[str, _Meaning]] = []  # those that are open, with what to restore
        self._definitions = defaultdict[str, set[Span | None]](set)  # less the bodies; till used
        self._files: list[str] = []  # those that are being read
        self._room = _MOST_TOKENS

    def expanded(self, text: str, place: Place) -> list[Token]:
        """Raises TooLongError."""
        self._room += len(text) * (place.file not in self.texts)  # only repetition is limited
        self.texts[place.file] = text
        self._files.append(place.file)
        done = self._worked_out(tokens_of(text, place), Token("the text", place))
        self._files.pop()
        return done

    def _worked_out(self, tokens: Iterable[Token], cause: Token) -> list[Token]:
        rest, done = _Input(), list[Token]()
        self._put_back(rest, tokens, cause)
        while rest and (token := rest.popleft()).text not in ("\\endinput", "\\end{document}"):
            done += self._expand(token, rest)
            self.used |= rest.taken
            rest.taken = set()
        self.used |= rest.taken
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
        if name.removeprefix(_FIXED) in _PHANTOMS and name not in self._meanings:
            return _blanked(token._replace(text=name.removeprefix(_FIXED)), rest)
        if name.startswith(_FIXED):
            return [token._replace(text=name[1:])]
        if isinstance(meaning := self._meanings.get(name), _Macro):
            self._call(token, meaning, rest)
        elif isinstance(meaning, _Hiding):
            self._hide(token, meaning, rest)
        elif name in ("\\input", "\\include"):
            return self._input(token, rest)
        elif not (name[0] == "\\" and (self._define(token, rest) or self._decide(token, rest))):
            if (step := nesting(token)) > 0:
                self._groups.append({})
            elif step and self._groups:
                self._meanings |= self._groups.pop()
            return [token]
        return []

    def _call(self, token: Token, macro: _Macro, rest: _Input) -> None:
        given = []
        for each in macro.opening:
            rest.take(each)
        if macro.default is not None:
            given.append(macro.default if (option := rest.option()) is None else option)
        given += [rest.until(e) if e else rest.argument() for e in macro.arguments[len(given) :]]
        rest.set_aside(*given)
        self._use(token.text)
        values = {f"#{number}": each for number, each in enumerate(given, 1)}
        filled = (part for each in macro.body for part in values.get(each.text, [_inner(each)]))
        self._put_back(rest, filled, token)

    def _hide(self, token: Token, why: _Hiding, rest: _Input) -> None:
        if why is _Hiding.PERHAPS:
            self._leave_out(token, "define it with \\newcommand, under no condition but a \\newif")
        if nesting(token):
            rest.body(token.text[7:-1])
        else:
            while rest and rest[0].text in "[{":
                rest.option("[]" if rest[0].text == "[" else "{}")
        rest.taken = set()

    def _leave_out(self, token: Token, remedy: str) -> None:
        problem = f"{token.text[:60]} cannot be worked out, so what depends on it is left out"
        self._folder.warn(token.place, problem, remedy)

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
        if token.text == "\\let":
            name = plain(rest.argument())
            rest.take("=")
            self._set(name, self._meaning_of(rest.argument()))
        elif token.text == "\\newif":
            self._set(plain(rest.argument()), False)
        elif token.text in (*_DEFINITIONS, "\\DeclareMathOperator"):
            for name, meaning in self._definition(token, rest).items():
                self._set(name, meaning, is_global=token.text == "\\gdef")
                self._definitions[name] |= rest.taken
            rest.taken = set()
        else:
            return False
        return True

    def _definition(self, token: Token, rest: _Input) -> dict[str, _Meaning]:
        def text(latex: str) -> list[Token]:
            return list(tokens_of(latex, token.place, token.span))

        if token.text in _DEFS:
            name, parameters = plain(rest.argument()), [e.text for e in rest.until("{")]
            rest.set_aside(body := rest.until("}"))
            body = self._worked_out(body, token) if token.text == "\\edef" else body
            following = (b for a, b in pairwise([*parameters, ""]) if a.startswith("#"))
            ends = ["" if each.startswith("#") else each for each in following]
            opening = list(takewhile(lambda each: not each.startswith("#"), parameters))
            return {name: _Macro(body, ends, opening=opening)}
        if token.text == "\\DeclareMathOperator":
            command, words = rest.arguments("{{")
            return {plain(command): _Macro(text("\\operatorname{") + words + text("}"))}
        if token.text == "\\excludecomment":
            return {_named(rest.argument()): _Hiding.COMMENT}
        if token.text in _NOT_UNDERSTOOD:
            named, *others = rest.arguments(_NOT_UNDERSTOOD[token.text])
            rest.set_aside(*others)
            return {_named(named): _Hiding.PERHAPS}
        name, count = map(plain, rest.arguments("{["))
        default = rest.option()
        macro = _Macro(
            rest.argument(), [""] * (int(count) if count in [*"123456789"] else 0), default
        )
        rest.set_aside(macro.body, default or ())
        if token.text not in _NEW_ENVIRONMENTS:
            is_provided = token.text == "\\providecommand" and self._is_defined(name)
            return {} if is_provided else {name: macro}
        rest.set_aside(ending := rest.argument())
        if any(each.text == "\\comment" for each in macro.body):
            return {f"\\begin{{{name}}}": _Hiding.COMMENT}
        return {
            f"\\begin{{{name}}}": macro._replace(body=text("{") + macro.body),
            f"\\end{{{name}}}": _Macro(ending + text("}")),
        }

    def _set(self, name: str, meaning: _Meaning, *, is_global: bool = False) -> None:
        if self._groups and name in self._meanings and not is_global:
            self._groups[-1].setdefault(name, self._meanings[name])
        self._meanings[name] = meaning

    def _use(self, name: str) -> None:
        self.used.update(self._definitions.pop(name, ()))

    def _meaning_of(self, tokens: list[Token]) -> _Meaning:
        """As it is now, since the name may be defined anew in terms of its copy."""
        self._use(name := plain(tokens))
        return self._meanings.get(name, _Macro([e._replace(text=_FIXED + e.text) for e in tokens]))

    def _is_defined(self, name: str) -> bool:
        self._use(name)
        return name in self._meanings or name in _OF_THE_CLASS

    def _decide(self, token: Token, rest: _Input) -> bool:
        name = token.text
        if is_reversed := name == "\\unless" and bool(rest):
            name = rest.popleft().text
        if (holds := self._truth(name, rest)) is not None:
            if holds == is_reversed:
                self._skip(token, rest, "\\else", "\\fi")
        elif condition := self._condition_set_by(name):
            self._set(condition, name.endswith("true"))
        elif name.startswith("\\if") and name != "\\iff":
            self._leave_out(token._replace(text=name), "declare it with \\newif, or do without it")
            self._pass_over(token._replace(text=name), rest)
        elif name == "\\else":
            self._skip(token, rest, "\\fi")
        else:
            return name == "\\fi"
        return True

    def _truth(self, name: str, rest: _Input) -> bool | None:
        """None unless it is a condition that can be worked out."""
        first, second, *_ = *(each.text for each in islice(rest, 2)), "", ""
        if name == "\\ifdefined":
            return self._is_defined(plain(rest.argument()))
        if name == "\\ifx" and second == "\\undefined":
            return not self._is_defined(plain(rest.arguments("{{")[0]))
        if name == "\\if" and first == "0" != second:
            return not rest.take("0")  # as in C, to put text out of the way
        return holds if isinstance(holds := self._meanings.get(name), bool) else None

    def _condition_set_by(self, name: str) -> str | None:
        setting = re.fullmatch(r"\\(\w+)(?:true|false)", name)
        condition = f"\\if{setting[1]}" if setting else ""
        return condition if isinstance(self._meanings.get(condition), bool) else None

    def _pass_over(self, condition: Token, rest: _Input) -> None:
        """Either branch may be for the judges alone, and so may what they define."""
        if self._opens_a_condition(name := condition.text):
            skipped = Tokens(self._skip(condition, rest, "\\fi"))
        else:
            count = (
                5 if "comp" in name else 4 if re.search("equal|greater|less|string", name) else 3
            )
            skipped = Tokens(chain(*rest.arguments("{" * count)))
        rest.taken = set()
        while skipped:
            if (name := skipped.popleft().text) in _DEFINITIONS:
                name = _named(*skipped.arguments("{"))
                if name.startswith("\\if"):
                    self._meanings.pop(name, None)
                else:
                    self._set(name, _Hiding.PERHAPS)
            elif other := self._condition_set_by(name):
                del self._meanings[other]

    def _opens_a_condition(self, name: str) -> bool:
        if name in self._meanings:
            return isinstance(self._meanings[name], bool)
        return re.fullmatch(_CONDITION, name) is not None

    def _skip(self, start: Token, rest: _Input, *ends: str) -> list[Token]:
        depth, skipped = 0, []
        while rest and (depth or rest[0].text not in ends):
            skipped.append(token := rest.popleft())
            depth += self._opens_a_condition(token.text) - (token.text == "\\fi")
        rest.set_aside(skipped)
        if not rest.take(*ends):
            self._folder.warn(start.place, f"{start.text} hides all the rest", "close it with \\fi")
        return skipped


def _blanked(phantom: Token, rest: _Input) -> list[Token]:
    """Its argument keeps its shape and has zeros for the rest, so it takes about the same room."""
    unseen, zeros = rest.argument(), iter("0" * _WIDEST_PHANTOM)
    if any(each.text not in (*_SHAPE, "0") for each in unseen):
        rest.set_aside(each for each in unseen if each.text not in _SHAPE)
    room = filter(None, (e.text if e.text in _SHAPE else next(zeros, "") for e in unseen))
    return [phantom, *(Token(each, phantom.place) for each in ("{", *room, "}"))]


def _named(tokens: Iterable[Token]) -> str:
    """The token that calls a command, or that begins an environment."""
    return name if (name := plain(tokens)).startswith("\\") else f"\\begin{{{name}}}"


def _inner(token: Token) -> Token:
    """A macro that defines another doubles the marks of that one's parameters."""
    text = token.text
    return token._replace(text=text[text.count("#") // 2 :]) if text.startswith("##") else token
